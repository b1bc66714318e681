"""Getting past what holds a walker up only for a while: doors that shut again, and lifts."""

from collections import Counter
from collections.abc import Generator, Iterator

from playprobe.core.action import Action, Move, Press
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box, Point, flat_distance
from playprobe.skills.memory import Memory
from playprobe.skills.terrain import Edge

_AT_HAND = 1.0
_PRESSES = 2
_STILL_STEPS_BEFORE_A_PRESS = 2
_LONGEST_REST_SECONDS = 4.0
_LONGEST_WAIT_SECONDS = 20.0


def get_past(memory: Memory, waypoint: Point) -> Generator[Action, None, bool]:
    """Push on, and use what is in the way. Heights do not count, since a lift moves."""
    traits, started = memory.traits, memory.now.seconds
    presses: Counter[str] = Counter()
    still = 0
    while memory.now.alive and (in_the_way := _at_hand(memory, waypoint)):
        before = memory.now
        if flat_distance(before.position, waypoint) <= traits.radius:
            return True
        has_rested = still * traits.step_seconds > _LONGEST_REST_SECONDS
        if has_rested or before.seconds > started + _LONGEST_WAIT_SECONDS:
            break
        due = [e.id for e in in_the_way if e.id in before.ready and presses[e.id] < _PRESSES]
        # A press on what is moving would send it back.
        if due and still >= _STILL_STEPS_BEFORE_A_PRESS:
            presses[name := min(due, key=presses.__getitem__)] += 1
            still = 0
            yield Press(name)
        else:
            yield Move(waypoint)
        gained = flat_distance(before.position, waypoint)
        gained -= flat_distance(memory.now.position, waypoint)
        is_astir = gained > traits.radius / 4 or in_the_way != _at_hand(memory, waypoint)
        still = 0 if is_astir else still + 1
    return False


def ways_through(memory: Memory, waypoint: Point) -> Iterator[Edge]:
    """The steps from around here into what would not yield, which would fare no better."""
    terrain, here = memory.terrain, memory.now.position
    for box in (entity.box for entity in _at_hand(memory, waypoint)):
        for start in terrain.near(here, 3 * _AT_HAND):
            if abs(start[1] - here[1]) < _AT_HAND and flat_distance(start, box.nearest(start)):
                ends = terrain.places[start].exits
                yield from ((start, end) for end in ends if _is_over(box, end, memory))


def _is_over(box: Box, feet: Point, memory: Memory) -> bool:
    return flat_distance(feet, box.nearest(feet)) < memory.traits.radius


def _at_hand(memory: Memory, waypoint: Point) -> list[Entity]:
    here = memory.now.position
    if flat_distance(here, waypoint) > 3 * _AT_HAND:
        return []
    return [
        entity
        for entity in memory.now.entities
        if Affordance.YIELDS in entity.affordances
        and flat_distance(here, entity.box.nearest(here)) <= _AT_HAND
    ]
