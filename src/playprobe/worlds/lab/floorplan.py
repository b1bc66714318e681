"""The places of a level: one in each cell that a character can walk to, doors aside."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product

from playprobe.core.geometry import Point, flat_distance
from playprobe.core.observation import Place
from playprobe.navigation.paths import cheapest_path
from playprobe.worlds.lab.physics import STRIDE, Physics

_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))
_STRIDES_ACROSS_A_CELL = math.ceil(1 / STRIDE) + 2
_ARRIVED = 0.15


class Floorplan:
    def __init__(self, physics: Physics, starts: Iterable[Point]) -> None:
        self._physics = physics
        sides: dict[Point, list[Point]] = {}
        pending = [start for start in map(self._landing, starts) if start[1] > -math.inf]
        while pending:
            if (place := pending.pop()) not in sides:
                sides[place] = [end for side in _SIDES if (end := self._walk(place, *side))]
                pending.extend(end for end in sides[place] if end[1] > -math.inf)
        self.places = {place: _place(place, sides) for place in sides}
        self._graph = {
            point: {end: math.dist(point, end) for end in place.exits}
            for point, place in self.places.items()
        }
        self._by_cell: dict[tuple[int, int], list[Point]] = defaultdict(list)
        for place in sorted(self.places):
            self._by_cell[round(place[0]), round(place[2])].append(place)
        self._hops: dict[tuple[Point, Point], Point] = {}

    def place_at(self, feet: Point) -> Point | None:
        x, y, z = feet
        for place in self._by_cell.get((round(x), round(z)), ()):
            if abs(place[1] - y) < 0.7:
                return place
        # A body can lean into a cell whose middle is taken by furniture.
        cells = product(range(round(x) - 1, round(x) + 2), range(round(z) - 1, round(z) + 2))
        near = [p for cell in cells for p in self._by_cell.get(cell, ()) if abs(p[1] - y) < 0.7]
        standing = self._physics.floor_below(feet) >= y
        return min(near, key=lambda place: math.dist(place, feet)) if near and standing else None

    def reachable(self, starts: Iterable[Point]) -> list[Point]:
        pending = [start for start in map(self._landing, starts) if start in self.places]
        reached = set()
        while pending:
            if (place := pending.pop()) not in reached:
                reached.add(place)
                pending.extend(self.places[place].exits)
        return sorted(reached)

    def next_hop(self, feet: Point, goal: Point) -> Point:
        """What a character heads for on its way to a goal; its own feet if there is no way."""
        start, end = self.place_at(feet), self.place_at(goal)
        if start is None or end is None:
            return feet
        if start != end and (start, end) not in self._hops:
            path = cheapest_path(self._graph, start, {end}, lambda p: math.dist(p, end))
            self._hops[start, end] = path[1] if path else start
        return goal if start == end else self._hops[start, end]

    def gap_at(self, feet: Point) -> tuple[int, int]:
        """The first cell of the gap that someone falls through, to name it by."""
        voids = {(round(x), round(z)) for p in self.places.values() for x, _, z in p.ledges}
        here = round(feet[0]), round(feet[2])
        pending = [min(voids, key=lambda void: (math.dist(void, here), void), default=here)]
        gap = set(pending)
        while pending:
            x, z = pending.pop()
            joined = voids.intersection(product((x - 1, x, x + 1), (z - 1, z, z + 1))) - gap
            gap |= joined
            pending.extend(joined)
        return min(gap)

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


def _place(position: Point, sides: Mapping[Point, list[Point]]) -> Place:
    x, y, z = position
    corners = [
        corner
        for dx, dz in product((-1, 1), repeat=2)
        if (corner := (x + dx, y, z + dz))
        and all(
            side in sides[position] and corner in sides[side]
            for side in ((x + dx, y, z), (x, y, z + dz))
        )
    ]
    exits = [end for end in sides[position] if end[1] > -math.inf]
    ledges = [(end[0], y, end[2]) for end in sides[position] if end[1] == -math.inf]
    return Place(position, (*exits, *corners), tuple(ledges))
