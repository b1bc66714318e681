"""Whether a reset starts afresh, and the same actions give the same run."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from playprobe.core.entity import Entity
from playprobe.core.observation import Observation
from playprobe.run.conformance.audit import Audit, Topic
from playprobe.run.conformance.moments import renaming
from playprobe.run.conformance.tape import Episode, Moment, Tape

# Novelty counts over all resets, and a world may learn its places as it goes.
_NOT_COMPARED = "novelty", "places", "entities", "listing"
_TOLERANCE = 1e-4


class Drift(NamedTuple):
    step: int
    differences: dict[str, str]


def play_again(tape: Tape, episodes: Sequence[Episode]) -> Drift | None:
    """The first step at which an episode goes otherwise than it did."""
    for episode in episodes:
        tape.reset()
        for step, then in enumerate(episode):
            if then.action:
                tape.step(then.action)
            if found := differences(then, tape.episodes[-1][-1], loosely=False):
                return Drift(step, found)
    return None


def compare_starts(starts: Sequence[Moment], audit: Audit, *, realtime: bool) -> bool:
    """Whether all are the same."""
    are_same = True
    for start in starts:
        if start.now.used:
            audit.blame(Topic.RESET, "used", f"After a reset, 'used' is {[*start.now.used]}.")
        if not start.now.alive:
            audit.blame(Topic.RESET, "alive", "After a reset, the player is not alive.")
        if renamed := renaming(starts[0].things, start.things):
            audit.blame(Topic.IDS, "reset", f"Ids change from one run to the next: {renamed}.")
        found = differences(starts[0], start, loosely=realtime)
        for what, difference in found.items():
            if not (renamed and what.endswith((" is there", "'ready'"))):
                audit.blame(Topic.RESET, "start", f"After a reset, {what} {difference}.", what)
        are_same &= not found
    return are_same


def differences(then: Moment, now: Moment, *, loosely: bool) -> dict[str, str]:
    """In real time, things have already moved on a little, so only what lasts is compared."""
    if then.faults != now.faults:
        return {"the faults": f"were {sorted(then.faults)} and are now {sorted(now.faults)}"}
    old, new = dict(_facts(then, loosely)), dict(_facts(now, loosely))
    return {
        what: f"was {old.get(what, False)!r:.80} and is now {new.get(what, False)!r:.80}"
        for what in old | new
        if (what.endswith(" is there") or (what in old and what in new))
        and not _is_close(old.get(what), new.get(what), 1.0 if loosely else _TOLERANCE)
    }


def _facts(moment: Moment, loosely: bool) -> Iterator[tuple[str, Any]]:
    now = moment.now
    if loosely:
        yield "'position'", now.position
    else:
        names = (field.name for field in fields(Observation) if field.name not in _NOT_COMPARED)
        yield from ((f"'{name}'", getattr(now, name)) for name in names)
        if moment.truth:
            yield "what is in sight", _sight(now.entities, moment.truth)
    for entity in moment.things:
        yield f"whether '{entity.id}' is there", True
        yield f"the affordances of '{entity.id}'", sorted(map(str, entity.affordances))
        if loosely:
            lasting = {k: v for k, v in entity.properties.items() if not isinstance(v, float)}
            yield f"the state of '{entity.id}'", repr(lasting)
        else:
            yield f"the state of '{entity.id}'", entity.properties
            yield f"the box of '{entity.id}'", tuple(entity.box)


def _sight(entities: Sequence[Entity], truth: Sequence[Entity]) -> str:
    return f"{len(entities)} of {len(truth)} entities"


def _is_close(a: Any, b: Any, tolerance: float) -> bool:
    if a == b:
        return True
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(_is_close(a[key], b[key], tolerance) for key in a)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_is_close, a, b, [tolerance] * len(a)))
    if isinstance(a, int | float) and isinstance(b, int | float):
        is_flag = isinstance(a, bool) or isinstance(b, bool)
        return (abs(a - b) <= tolerance and not is_flag) or (math.isnan(a) and math.isnan(b))
    return False
