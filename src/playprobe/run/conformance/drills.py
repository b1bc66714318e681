"""Set exercises that show whether actions do what they declare."""

import math
from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields
from itertools import islice
from typing import get_args

from playprobe.core.action import Action, Move, Press, Turn, Wait, name_of
from playprobe.core.entity import Affordance
from playprobe.core.errors import PlayprobeError
from playprobe.core.geometry import Box, Point, along, degrees_between, flat_distance, offset
from playprobe.core.world import HasCodeCoverage, HasDoubts, HasScreenshots, HasTruth
from playprobe.run.conformance.audit import Audit, Topic
from playprobe.run.conformance.moments import SLACK
from playprobe.run.conformance.tape import Tape
from playprobe.worlds.tcp.world import ProbeWorld

NOBODY = "no such entity"

_SECONDS_TO_LAND = 5.0
_SECONDS_OF_INERTIA = 1.5
_WALK = 2.0
_DIRECTIONS = 4
_MOST_STEPS = 2000
_JPEG = b"\xff\xd8"


def _walking(tape: Tape, audit: Audit) -> None:
    """There and back along exits that nothing blocks."""
    if not _land(tape):
        message = "The player has no place to stand at. Is there a floor under its feet?"
        audit.blame(Topic.OBSERVATIONS, "mid-air", message)
        return
    home = tape.now.place
    for goal in list(islice(_straight_walks(tape), _DIRECTIONS)):
        start = tape.now.position
        if home and (arrived := _walk(tape, goal)) is False:
            message = (
                f"'move' from {_at(start)} towards {_at(goal)} ends at {_at(tape.now.position)}"
            )
            audit.blame(Topic.ACTIONS, "move", f"{message}, though nothing is in the way.")
        if not (home and arrived and _walk(tape, home)):
            return


def _stopping(tape: Tape, audit: Audit) -> None:
    if not _land(tape) or not (goal := next(_straight_walks(tape), None)):
        return
    tape.step(Move(goal))
    left = flat_distance(tape.now.position, goal)
    for _ in range(_steps(tape, left / (tape.traits.speed or 1) + _SECONDS_OF_INERTIA)):
        tape.step(Wait())
    if left > _WALK / 2 and flat_distance(tape.now.position, goal) < left / 4:
        message = "The player walks on while it waits. A 'move' lasts for one step."
        audit.blame(Topic.ACTIONS, "wait", message)


def _turning(tape: Tape, audit: Audit) -> None:
    """A world may lack the action, but one that turns must turn the right way."""
    if not _land(tape) or not (first := tape.now.facing):
        return
    side = (first[2], 0.0, -first[0]) if first[0] or first[2] else (1.0, 0.0, 0.0)
    goal = along(along(tape.now.position, (0, tape.traits.eye_height, 0)), side, 10)
    for _ in range(_steps(tape, 90 / tape.traits.turn_speed + _SECONDS_OF_INERTIA)):
        tape.step(Turn(goal))
    x, _, z = facing = tape.now.facing or first
    is_declared = isinstance(tape.world, ProbeWorld) and "turn" in tape.world.welcome.actions
    is_expected = is_declared or facing != first or tape.traits.turn_speed < math.inf
    if is_expected and not tape.broken and (miss := degrees_between((x, 0, z), side)) > 20:
        message = f"'turn' leaves the player facing {miss:.0f} degrees from its goal."
        audit.blame(Topic.ACTIONS, "turn", message)


def _overreaching(tape: Tape, audit: Audit) -> None:
    _land(tape)
    feet, reach = tape.now.position, tape.traits.reach
    usable = (e for e in tape.episodes[-1][-1].things if Affordance.SELECTABLE in e.affordances)
    gaps = {entity.id: math.dist(feet, entity.box.nearest(feet)) for entity in usable}
    name = max(gaps, key=gaps.__getitem__, default=None)
    if name and gaps[name] > SLACK * reach and name not in tape.now.ready:
        tape.step(Press(name))
        if name in tape.now.used:
            message = f"'press' uses '{name}' from {gaps[name]:.1f} m, but 'reach' is {reach:g}."
            audit.blame(Topic.ACTIONS, "reach", message)


def _idle_actions(tape: Tape, audit: Audit) -> None:
    """An action that a world lacks, or that names nothing, is taken for waiting."""
    for kind in get_args(Action):
        needed = (field.type for field in fields(kind) if field.default is MISSING)
        action = kind(*({str: NOBODY, Point: tape.now.position}.get(each, 0) for each in needed))
        try:
            tape.step(action)
            problem = "".join(fault.message for fault in tape.faults if fault.fatal)
        except PlayprobeError as error:
            problem = str(error)
        if problem:
            message = f"{action} should be taken for waiting, but: {problem}"
            audit.blame(Topic.ACTIONS, "idle", message, name_of(action))
            tape.reset()
        elif NOBODY in tape.now.used:
            audit.blame(Topic.ACTIONS, "nobody", "'used' names an entity that does not exist.")


def _extras(tape: Tape, audit: Audit) -> None:
    world = tape.world
    image = world.screenshot(tape.agent) if isinstance(world, HasScreenshots) else b""
    if image and not image.startswith(_JPEG):
        audit.blame(Topic.REPLIES, "screenshot", "The screenshot is no JPEG.")
    if isinstance(world, HasTruth):
        world.blueprint()
    if isinstance(world, HasCodeCoverage):
        world.code_coverage()
    if isinstance(world, HasDoubts):
        world.doubts()


DRILLS: tuple[Callable[[Tape, Audit], None], ...] = (
    _walking,
    _stopping,
    _turning,
    _overreaching,
    _extras,
    _idle_actions,
)


def _land(tape: Tape) -> bool:
    for _ in range(_steps(tape, _SECONDS_TO_LAND)):
        if tape.now.place is not None:
            break
        tape.step(Wait())
    return tape.now.place is not None


def _straight_walks(tape: Tape) -> Iterator[Point]:
    """The far ends of lines of exits from the player's place, in directions that differ most."""
    places, home = {place.position: place for place in tape.now.places}, tape.now.place
    if home is None or home not in places:
        return
    ends = []
    for end in places[home].exits:
        heading = offset(home, end)
        while math.dist(home, end) < _WALK and end in places:
            onward = (e for e in places[end].exits if degrees_between(offset(end, e), heading) < 1)
            if (further := next((e for e in onward if e != end), None)) is None:
                break
            end = further
        if not _is_in_the_way(tape, home, end):
            ends.append(end)
    taken = [home]
    while ends:
        end = max(ends, key=lambda each: min(math.dist(each, other) for other in taken))
        ends.remove(end)
        taken.append(end)
        yield end


def _walk(tape: Tape, goal: Point) -> bool | None:
    """Whether the player got there, or None if the game had a reason to stop it."""
    traits = tape.traits
    near = max(traits.radius, traits.speed * traits.step_seconds, 0.35)
    seconds = 3 * flat_distance(tape.now.position, goal) / (traits.speed or 1)
    is_excused = False
    for _ in range(_steps(tape, seconds + _SECONDS_OF_INERTIA)):
        if flat_distance(tape.now.position, goal) <= near:
            return True
        is_excused |= _is_in_the_way(tape, tape.now.position, goal)
        tape.step(Move(goal))
        is_excused |= not tape.now.alive or tape.now.place is None
    return None if is_excused else False


def _is_in_the_way(tape: Tape, start: Point, end: Point) -> bool:
    obstacles = {Affordance.BLOCKS, Affordance.MOVES, Affordance.TRIGGER, Affordance.HURTS}
    radius, height = tape.traits.radius, tape.traits.height
    below, beside = (-radius, -height, -radius), (radius, -0.01, radius)
    return any(
        Box(along(entity.box.low, below), along(entity.box.high, beside)).crosses(start, end)
        for entity in tape.episodes[-1][-1].things
        if entity.affordances & obstacles
    )


def _steps(tape: Tape, seconds: float) -> int:
    return math.ceil(min(seconds / tape.traits.step_seconds, _MOST_STEPS))


def _at(point: Point) -> str:
    return "({:.1f}, {:.1f}, {:.1f})".format(*point)
