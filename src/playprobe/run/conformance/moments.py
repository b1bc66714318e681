"""What must hold of every observation, and from each to the next."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from playprobe.core.action import Grab, Move, Press, Release, Wait
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import flat_distance
from playprobe.core.observation import Observation
from playprobe.core.world import Traits
from playprobe.run.conformance.audit import Audit, Topic
from playprobe.run.conformance.tape import Episode, Moment

SLACK = 1.5
"""How many times a declared speed or reach may be exceeded."""

_FARTHEST_PLACE = 3.0
_STREAK = 3
_ENOUGH_MOVES = 10


def inspect(episodes: Sequence[Episode], traits: Traits, audit: Audit) -> None:
    sound = [[moment for moment in episode if not moment.is_broken] for episode in episodes]
    lists: dict[int, Sequence[Entity]] = {}
    for episode in sound:
        for moment in episode:
            now = moment.now
            lists |= {id(each): each for each in (now.entities, now.listing, moment.truth) if each}
            _whereabouts(now, traits, audit)
            _offers(moment, traits, audit)
        _clock(episode, traits, audit)
        _identities(episode, audit)
        _uses(episode, audit)
    for entities in lists.values():
        _entities(entities, audit)
    steps = [pair for episode in sound for pair in pairwise(episode)]
    _speed(steps, traits, audit)
    _grabs(steps, audit)
    _presses([pair for episode in episodes for pair in pairwise(episode)], audit)


def _entities(entities: Sequence[Entity], audit: Audit) -> None:
    for name, count in Counter(entity.id for entity in entities).items():
        if count > 1:
            audit.blame(Topic.IDS, "shared", f"{count} entities have the id '{name}'.", name)
    for entity in entities:
        if any(low > high for low, high in zip(*entity.box, strict=True)):
            message = f"The box of '{entity.id}' has its low corner above its high one."
            audit.blame(Topic.OBSERVATIONS, "box", message, entity.id)


def _whereabouts(now: Observation, traits: Traits, audit: Audit) -> None:
    if now.facing and not math.isclose(length := math.hypot(*now.facing), 1, abs_tol=0.01):
        audit.blame(Topic.OBSERVATIONS, "facing", f"'facing' is {length:.3g} long, and not 1.")
    if now.place is None:
        return
    if not (place := next((each for each in now.places if each.position == now.place), None)):
        message = f"The player's place, {now.place}, is not among 'places'."
        audit.blame(Topic.OBSERVATIONS, "place", message)
        return
    # A place on a lift keeps its name while the player rides.
    gap = (flat_distance if traits.shifting else math.dist)(now.place, now.position)
    if gap > max([_FARTHEST_PLACE, *(math.dist(now.place, end) for end in place.exits)]):
        audit.blame(Topic.OBSERVATIONS, "astray", f"The player is {gap:.1f} m from its place.")


def _offers(moment: Moment, traits: Traits, audit: Audit) -> None:
    now = moment.now
    if not now.ready:
        return
    known = {e.id: e for e in (*(moment.truth or ()), *(now.listing or ()), *now.entities)}
    for name in now.ready:
        if name not in known:
            audit.blame(Topic.IDS, "ready", f"'{name}' is ready, but is no entity.", name)
        elif (gap := math.dist(known[name].box.nearest(now.position), now.position)) > (
            SLACK * traits.reach
        ):
            message = f"'{name}' is ready {gap:.1f} m away, but 'reach' is {traits.reach:g}."
            audit.blame(Topic.OBSERVATIONS, "reach", message, name)


def _clock(episode: Episode, traits: Traits, audit: Audit) -> None:
    if len(episode) < 2:
        return
    passed = (episode[-1].now.seconds - episode[0].now.seconds) / (len(episode) - 1)
    if any(after.now.seconds < before.now.seconds for before, after in pairwise(episode)):
        audit.blame(Topic.OBSERVATIONS, "clock", "'seconds' runs backwards.")
    elif not passed >= traits.step_seconds * (0.5 if traits.realtime else 0.99):
        message = f"A step adds {passed:.3g} to 'seconds', but lasts {traits.step_seconds:g} s."
        audit.blame(Topic.OBSERVATIONS, "clock", message)


def _identities(episode: Episode, audit: Audit) -> None:
    """An app may swap a thing for its like now and then, but not at every step."""
    kinds: dict[str, str] = {}
    renamings = 0
    for before, after in pairwise(episode):
        if before.things is after.things and kinds:
            renamings = 0
            continue
        for entity in (*before.things, *after.things):
            if (kind := kinds.setdefault(entity.id, entity.kind)) != entity.kind:
                message = f"'{entity.id}' names first a '{kind}' and then a '{entity.kind}'."
                audit.blame(Topic.IDS, "kind", message, entity.id)
        renamed = renaming(before.things, after.things)
        if (renamings := renamings + 1 if renamed else 0) >= _STREAK:
            audit.blame(Topic.IDS, "step", f"Ids change from step to step: {renamed}.")


def renaming(before: Sequence[Entity], after: Sequence[Entity]) -> str | None:
    """An example of a thing that has stayed as it was under another id."""
    old, new = {entity.id for entity in before}, {entity.id for entity in after}
    gone = {(each.kind, each.box): each.id for each in before if each.id not in new}
    come = (each for each in after if each.id not in old and (each.kind, each.box) in gone)
    return next((f"'{gone[each.kind, each.box]}' became '{each.id}'" for each in come), None)


def _uses(episode: Episode, audit: Audit) -> None:
    streaks: Counter[str] = Counter()
    for moment in episode:
        action, now = moment.action, moment.now
        idle = now.used if isinstance(action, Wait) else ()
        streaks = Counter({name: streaks[name] + 1 for name in idle})
        if lasting := [name for name, count in streaks.items() if count >= _STREAK]:
            message = f"'{lasting[0]}' stays in 'used' while the player waits. It is for one step."
            audit.blame(Topic.ACTIONS, "used", message)
        if isinstance(action, Release) and now.holding:
            audit.blame(Topic.ACTIONS, "release", f"'release' leaves '{now.holding}' held.")


def _speed(steps: Sequence[tuple[Moment, Moment]], traits: Traits, audit: Audit) -> None:
    """The median, since a body may take time to get going, or be teleported."""
    speeds = [
        flat_distance(before.now.position, after.now.position)
        / max(after.now.seconds - before.now.seconds, traits.step_seconds)
        for before, after in steps
        if isinstance(after.action, Move) and before.now.position != after.now.position
    ]
    if len(speeds) < _ENOUGH_MOVES:
        return
    declared = f"but 'speed' is {traits.speed:g}"
    if (usual := statistics.median(speeds)) > SLACK * traits.speed:
        audit.blame(Topic.ACTIONS, "speed", f"'move' goes at {usual:.2g} m/s, {declared}.")
    elif max(speeds) < traits.speed / SLACK**2:
        audit.blame(Topic.ACTIONS, "speed", f"'move' goes at {max(speeds):.2g} m/s, {declared}.")


def _grabs(steps: Sequence[tuple[Moment, Moment]], audit: Audit) -> None:
    outcomes = [
        (action.entity, after.now.holding)
        for before, after in steps
        if isinstance(action := after.action, Grab) and action.entity in before.now.ready
    ]
    if outcomes and not any(name == held for name, held in outcomes):
        name, held = outcomes[0]
        message = f"No grab of what is ready works: after one of '{name}', 'holding' is {held!r}."
        audit.blame(Topic.ACTIONS, "grab", message)


def _presses(steps: Sequence[tuple[Moment, Moment]], audit: Audit) -> None:
    """A press may miss, but not every one."""
    outcomes = [
        (action.entity, after.now.used)
        for before, after in steps
        if isinstance(action := after.action, Press) and action.entity in before.now.ready
    ]
    if outcomes and not any(name in used for name, used in outcomes):
        name, used = outcomes[0]
        message = f"No press on what is ready works: after one on '{name}', 'used' is {[*used]}."
        audit.blame(Topic.ACTIONS, "press", message)
    views = {id(after.now.entities): after.now.entities for _, after in steps}.values()
    if not outcomes and any(Affordance.SELECTABLE in e.affordances for v in views for e in v):
        audit.doubts[Topic.ACTIONS] = (
            "Nothing that is selectable became ready, so 'press' was not tried. "
            "Check that the solids or places lead to it. If it is far away, give more --steps."
        )
