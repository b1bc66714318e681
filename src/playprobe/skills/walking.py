"""Getting from place to place."""

import math
from collections.abc import Callable, Generator, Set
from itertools import pairwise

from playprobe.core.action import Action, Move, Wait
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Point
from playprobe.navigation.paths import cheapest_path
from playprobe.navigation.steering import Headway
from playprobe.skills.memory import Memory
from playprobe.skills.passing import get_past, ways_through

Skill = Generator[Action, None, bool]
"""Yields an action for each step, and returns whether it succeeded."""

_STALLED_STEPS = 3
_LONGEST_FALL_SECONDS = 5.0
_BERTH = 3.0
_SECONDS_TO_GIVE_WAY = 2.0
_FRUITLESS_WALKS = 12
# A new place comes into sight with each step, so planning anew at once would only dither.
_LEAST_STEPS_TO_EXPLORE = 6
# Trust in a hint: more than 1 follows it sooner than it tries the way round.
_GREED = 2.0


def path_to(memory: Memory, spots: Set[Point]) -> list[Point] | None:
    start = memory.now.place
    if not spots or start not in memory.terrain.costs or start is None:
        return None
    return cheapest_path(memory.terrain.costs, start, spots)


def walk(
    memory: Memory,
    path: list[Point],
    until: Callable[[], bool] = lambda: False,
    *,
    gives_way: bool = True,
) -> Skill:
    """Follow a path. Fails when it turns out to be barred, or the agent is stuck."""
    terrain, traits = memory.terrain, memory.traits
    stride = traits.speed * traits.step_seconds
    passing = max(0.7 * stride, traits.radius)
    memory.way, index, last = path, 1, len(path) - 1
    headway, closures = Headway(stride / 10), terrain.closures
    while last and not until():
        position = memory.now.position
        while index < last and math.dist(position, path[index]) < passing:
            index, headway.nearest = index + 1, math.inf
        distance = math.dist(position, path[index])
        if distance <= traits.radius:
            break
        if closures != terrain.closures:
            closures = terrain.closures
            if any(end not in terrain.costs[start] for start, end in pairwise(path[index - 1 :])):
                return False
        headway.note(distance)
        if headway.stalled >= _STALLED_STEPS and (yield from get_past(memory, path[index])):
            if index == last:
                break
            index, headway.nearest = index + 1, math.inf
        elif headway.stalled >= _STALLED_STEPS:
            for edge in {(path[index - 1], path[index]), *ways_through(memory, path[index])}:
                terrain.bump(edge)
            yield Move(path[index - 1])
            if gives_way:
                yield from _give_way(memory)
            return False
        yield Move(path[index])
    return True


def _give_way(memory: Memory) -> Skill:
    """Back off from someone who stands in the way, so that they pass or follow."""
    here = memory.now.position
    movers = (e.box for e in memory.now.entities if Affordance.MOVES in e.affordances)
    if not any(math.dist(here, box.nearest(here)) < 2 * memory.traits.radius for box in movers):
        return False
    near = memory.terrain.near(here, 2 * _BERTH)
    if path := path_to(memory, {place for place in near if math.dist(place, here) >= _BERTH}):
        yield from walk(memory, path, gives_way=False)
    for _ in range(round(_SECONDS_TO_GIVE_WAY / memory.traits.step_seconds)):
        yield Wait()
    return True


def explore_along(memory: Memory, path: list[Point]) -> Skill:
    """Walk towards a place on the frontier until it is known."""
    enough = memory.now.seconds + _LEAST_STEPS_TO_EXPLORE * memory.traits.step_seconds
    frontier = memory.terrain.frontier
    return walk(memory, path, lambda: path[-1] not in frontier and memory.now.seconds >= enough)


def travel(
    memory: Memory,
    spots: Callable[[], Set[Point]],
    hint: Point | None = None,
    until: Callable[[], bool] = lambda: False,
) -> Skill:
    """Go to the nearest of some spots. With a hint, explore that way until there is a path."""
    fruitless = 0
    while fruitless < _FRUITLESS_WALKS and not until():
        yield from land(memory)
        known = memory.knowledge
        if path := path_to(memory, spots()):
            if (yield from walk(memory, path, until)):
                return True
        elif hint and (path := _path_to_frontier(memory, hint)):
            yield from explore_along(memory, path)
        else:
            return False
        fruitless = fruitless + 1 if memory.knowledge == known else 0
    return until()


def land(memory: Memory) -> Skill:
    deadline = memory.now.seconds + _LONGEST_FALL_SECONDS
    while memory.now.place is None and memory.now.seconds < deadline:
        yield Wait()
    return memory.now.place is not None


def _path_to_frontier(memory: Memory, hint: Point) -> list[Point] | None:
    terrain, start = memory.terrain, memory.now.place
    if start is None or start not in terrain.costs:
        return None
    return cheapest_path(
        terrain.costs, start, terrain.frontier, lambda place: _GREED * math.dist(place, hint)
    )
