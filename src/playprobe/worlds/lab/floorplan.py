"""The places of a level: one in each cell that a character can walk to, doors aside."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import product

from playprobe.core.geometry import Point, flat_distance
from playprobe.core.graphs import flood
from playprobe.core.observation import Place
from playprobe.navigation.floor import Cell, Floor
from playprobe.navigation.paths import Steps, cheapest_path
from playprobe.worlds.lab.physics import STRIDE, Physics

_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))
_STRIDES_ACROSS_A_CELL = math.ceil(1 / STRIDE) + 2
_ARRIVED = 0.15
_SAME_LEVEL = 0.7


class Floorplan(Floor):
    def __init__(self, physics: Physics, starts: Iterable[Point]) -> None:
        super().__init__(1)
        self._physics = physics
        sides: dict[Point, list[Point]] = {}
        pending = [start for start in map(self._landing, starts) if start[1] > -math.inf]
        while pending:
            if (place := pending.pop()) not in sides:
                sides[place] = [end for side in _SIDES if (end := self._walk(place, *side))]
                pending.extend(end for end in sides[place] if end[1] > -math.inf)
        # One object for each point saves memory, and spares every search most comparisons.
        points = {place: place for place in sides}
        self.places = {place: _place(place, sides, points) for place in sides}
        self.index(sorted(self.places))
        self._graph = Steps(self.places)
        self._hops: dict[tuple[Point, Point], Point] = {}

    def place_at(self, feet: Point) -> Point | None:
        for place in self.column_at(feet):
            if abs(place[1] - feet[1]) < _SAME_LEVEL:
                return place
        # A body can lean into a cell whose middle is taken by furniture.
        near = (place for place in self.near(feet, 1) if abs(place[1] - feet[1]) < _SAME_LEVEL)
        return next(near, None) if self._physics.floor_below(feet) >= feet[1] else None

    def has_floor_under(self, feet: Point) -> bool:
        return self._landing(feet) in self.places

    def reachable_from_above(self, starts: Iterable[Point]) -> list[Point]:
        return self.reachable(*map(self._landing, filter(self.has_floor_under, starts)))

    def next_hop(self, feet: Point, goal: Point) -> Point:
        """What a character heads for on its way to a goal; its own feet if there is no way."""
        start, end = self.place_at(feet), self.place_at(goal)
        if start is None or end is None:
            return feet
        if start != end and (start, end) not in self._hops:
            path = cheapest_path(self._graph, start, {end}, lambda p: math.dist(p, end))
            self._hops[start, end] = path[1] if path else start
        return goal if start == end else self._hops[start, end]

    def gap_at(self, feet: Point) -> Cell:
        """The first cell of the gap that someone falls through, to name it by."""
        voids, here = self._voids, self.cell_of(feet)
        nearest = min(voids, key=lambda void: (math.dist(void, here), void), default=here)
        return min(flood([nearest], lambda void: voids.intersection(_around(*void))))

    @cached_property
    def _voids(self) -> set[Cell]:
        return {self.cell_of(ledge) for place in self.places.values() for ledge in place.ledges}

    def _landing(self, feet: Point) -> Point:
        return float(feet[0]), float(self._physics.floor_below(feet)), float(feet[2])

    def _walk(self, start: Point, dx: int, dz: int) -> Point | None:
        """Where walking into the next cell ends, by the same physics that agents obey."""
        goal, feet = (start[0] + dx, start[1], start[2] + dz), start
        if self._physics.is_clear(start, goal) and self._landing(goal) == goal:
            return goal
        for _ in range(_STRIDES_ACROSS_A_CELL):
            before, feet = feet, self._physics.stride(feet, goal)
            if flat_distance(feet, goal) < _ARRIVED:
                return self._landing((goal[0], feet[1], goal[2]))
            if math.dist(before, feet) < 1e-6:
                break
        return None


def _around(x: int, z: int) -> Iterable[Cell]:
    return product((x - 1, x, x + 1), (z - 1, z, z + 1))


def _place(
    position: Point, sides: Mapping[Point, list[Point]], points: Mapping[Point, Point]
) -> Place:
    (x, y, z), ends = position, sides[position]
    east_west = [end for end in reversed(ends) if end[1] == y and end[2] == z]
    north_south = [end for end in reversed(ends) if end[1] == y and end[0] == x]
    corners = [
        points[corner]
        for one, other in product(east_west, north_south)
        if (corner := (one[0], y, other[2])) in sides[one] and corner in sides[other]
    ]
    exits = [points[end] for end in ends if end[1] > -math.inf]
    ledges = [(end[0], y, end[2]) for end in ends if end[1] == -math.inf]
    return Place(position, (*exits, *corners), tuple(ledges))
