"""Getting about by an app's own means, where walking would leave its code untried."""

from playprobe.core.action import Steer, Teleport, Wait
from playprobe.core.geometry import Point, flat_distance
from playprobe.navigation.steering import Headway
from playprobe.skills.memory import Memory
from playprobe.skills.walking import Skill, land, path_to, travel

_SAME_SPOT = 0.5
_LEAP = 3.0
_STALLED_STEPS = 4
_LEGS = 8


def steer_to(memory: Memory, goal: Point) -> Skill:
    """Along known paths. Where none is known yet, straight on, to see more."""
    for _ in range(_LEGS):
        if flat_distance(memory.now.position, goal) <= _SAME_SPOT:
            break
        path = path_to(memory, set(memory.terrain.near(goal, _SAME_SPOT))) or []
        known = memory.knowledge
        for waypoint in [*path[1:], goal]:
            if not (yield from _steer(memory, waypoint)):
                break
        if memory.knowledge == known:
            break
    return flat_distance(memory.now.position, goal) <= _SAME_SPOT


def _steer(memory: Memory, waypoint: Point) -> Skill:
    """A stall says nothing about the map: the app may have no such control at all."""
    stride = memory.traits.speed * memory.traits.step_seconds
    headway = Headway(stride / 10, flat_distance(memory.now.position, waypoint))
    while headway.nearest > stride and headway.stalled < _STALLED_STEPS:
        yield Steer(waypoint)
        headway.note(flat_distance(memory.now.position, waypoint))
    return headway.nearest <= stride


def teleport_to(memory: Memory, goal: Point, hint: Point | None) -> Skill:
    """Walk until it is a leap away, and ask. Where the player lands is for the app to say."""

    def is_a_leap_away() -> bool:
        now = memory.now
        return flat_distance(now.position, goal) <= _LEAP and any(
            flat_distance(place.position, goal) <= _SAME_SPOT for place in now.places
        )

    def spots() -> set[Point]:
        return set(memory.terrain.near(goal, _SAME_SPOT))

    if not (yield from travel(memory, spots, hint, is_a_leap_away)):
        return False
    yield Teleport(goal)
    yield Wait()
    return (yield from land(memory))
