"""How mates keep out of each other's way, and when one may press."""

import math
from collections.abc import Iterable
from itertools import pairwise

from playprobe.core.action import Move
from playprobe.core.geometry import Box, Point, flat_distance
from playprobe.navigation.paths import cheapest_path
from playprobe.skills.bodies import Bodies
from playprobe.skills.memory import Memory

_RADII_FROM_A_GATE = 3
_RADII_FROM_A_WAY = 3
_PLACES_AHEAD = 8
_KNEE = 0.5
_SECONDS_TO_CLEAR_A_GATE = 3.0


class CollisionAvoidance:
    def __init__(self, memory: Memory, bodies: Bodies) -> None:
        self._memory = memory
        self._bodies = bodies
        self._last_press = "", -math.inf
        """Who made it, and at which step."""
        self._asking: dict[str, tuple[int, int]] = {}
        """The steps at which each first and last asked to press."""

    def may_press(self, name: str, entity: str) -> bool:
        """One at a time, so that no effect has two suspects, and not in a mate's face."""
        memory, traits = self._memory, self._memory.traits
        first, last = self._asking.get(name, (0, -1))
        first = first if last + 1 == memory.steps else memory.steps
        self._asking[name] = first, memory.steps
        presser, step = self._last_press
        if presser != name and (memory.steps - step) * traits.step_seconds <= traits.latency:
            return False
        is_patient = (memory.steps - first) * traits.step_seconds < _SECONDS_TO_CLEAR_A_GATE
        shut = self._shut_by(entity)
        for mate, view in self._bodies.views.items():
            if mate == name or not view.alive:
                continue
            if is_patient and _is_at(memory, view.position, shut, 2 * traits.radius):
                return False
            steps = pairwise(self.way_ahead(mate) if shut else ())
            if any(gate.crosses(_lifted(a), _lifted(b)) for a, b in steps for gate in shut):
                return False
        self._last_press = name, memory.steps
        return True

    def way_ahead(self, name: str) -> list[Point]:
        """What is left of the path that it is walking."""
        action, way = self._bodies.actions.get(name), self._bodies.ways.get(name, [])
        if not (isinstance(action, Move) and action.towards in way):
            return []
        return way[max(0, way.index(action.towards) - 1) :]

    def way_aside(self, name: str) -> list[Point] | None:
        """For one who stands where a mate is about to walk."""
        memory, view = self._memory, self._bodies.views[name]
        ways = [self.way_ahead(mate) for mate in self._bodies.team if mate != name]
        berth = _RADII_FROM_A_WAY * memory.traits.radius
        ahead = (place for way in ways for place in way[1:_PLACES_AHEAD])
        if not view.place or view.place not in memory.terrain.costs:
            return None
        if not any(math.dist(view.position, place) < berth for place in ahead):
            return None
        taken = {p for way in ways for place in way for p in memory.terrain.near(place, berth)}
        spots = memory.terrain.places.keys() - taken - near_gates(memory)
        return cheapest_path(memory.terrain.costs, view.place, spots)

    def _shut_by(self, entity: str) -> list[Box]:
        """The open gates that a use is believed to shut."""
        memory, bit = self._memory, self._memory.causality.bits.get(entity, 0)
        forecasts = ((memory.forecast(gate), home) for gate, home in memory.gates.items())
        return [
            home
            for forecast, home in forecasts
            if not forecast.now and (forecast.flipped_by & bit or forecast.set_by.get(entity))
        ]


def is_clear(memory: Memory, position: Point) -> bool:
    gap = _RADII_FROM_A_GATE * memory.traits.radius
    return not _is_at(memory, position, memory.gates.values(), gap)


def near_gates(memory: Memory) -> set[Point]:
    gap = _RADII_FROM_A_GATE * memory.traits.radius
    return {
        place
        for gate in memory.gates.values()
        for place in memory.terrain.around(gate, gap)
        if _is_at(memory, place, [gate], gap)
    }


def _is_at(memory: Memory, feet: Point, gates: Iterable[Box], gap: float) -> bool:
    return any(
        flat_distance(feet, gate.nearest(feet)) < gap
        and gate.low[1] - memory.traits.height < feet[1] < gate.high[1]
        for gate in gates
    )


def _lifted(feet: Point) -> Point:
    return feet[0], feet[1] + _KNEE, feet[2]
