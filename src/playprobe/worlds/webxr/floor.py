"""Where the player can walk: a level grid of places, cut by solid geometry.

Geometry that no box outlines comes as the cells that its surface passes through. There are two
cells to the distance between places, so a wall between two places has a cell of its own.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from playprobe.core.geometry import Box, Point, flat_distance
from playprobe.core.graphs import flood
from playprobe.core.observation import Place
from playprobe.navigation.floor import AROUND, Cell, Floor
from playprobe.navigation.sight import in_sight
from playprobe.navigation.steering import strides

SPACING = 0.5
CELL = SPACING / 2
RADIUS = 0.2
EYE_HEIGHT = 1.6

# Agents expect to pass at half their radius, so the body must stop a little nearer than that.
_CLEARANCE = 0.4 * RADIUS
_STANDING_ROOM = 0.5 * RADIUS + 0.001
_REMEMBERED_VIEWS = 4096


class Area(NamedTuple):
    """The first and last columns and rows of places."""

    left: int
    back: int
    right: int
    front: int

    @classmethod
    def around(cls, points: Iterable[Point], margin: float) -> "Area":
        xs, _, zs = zip(*points, strict=True)
        lows = (math.floor((min(axis) - margin) / SPACING) for axis in (xs, zs))
        highs = (math.ceil((max(axis) + margin) / SPACING) for axis in (xs, zs))
        return cls(*lows, *highs)

    def joined(self, other: "Area") -> "Area":
        return Area(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def clipped(self, other: "Area") -> "Area":
        return Area(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def holds(self, point: Point) -> bool:
        column, row = round(point[0] / SPACING), round(point[2] / SPACING)
        return self.left <= column <= self.right and self.back <= row <= self.front


def _cell_at(x: float, z: float) -> Cell:
    return math.floor(x / CELL + 0.5), math.floor(z / CELL + 0.5)


def _widened(boxes: Iterable[Box], margin: float, near: Point, reach: float) -> list[Box]:
    """Those near a point, as columns without floor or ceiling."""
    x, _, z = near
    return [
        Box((x0 - margin, -1e9, z0 - margin), (x1 + margin, 1e9, z1 + margin))
        for (x0, _, z0), (x1, _, z1) in boxes
        if x0 - reach < x < x1 + reach and z0 - reach < z < z1 + reach
    ]


class PageFloor(Floor):
    def __init__(
        self,
        area: Area,
        level: float,
        solid: frozenset[Cell],
        screening: frozenset[Cell],
        known: dict[Point, Place],
        last: "PageFloor | None",
    ) -> None:
        """Places are taken from `known` where their exits are the same, and put there if not."""
        super().__init__(SPACING)
        self.area = area
        self.level = level
        self._solid = solid
        columns = range(2 * area.left, 2 * area.right + 1, 2)
        rows = range(2 * area.back, 2 * area.front + 1, 2)
        self._points = {
            cell: (cell[0] * CELL, level, cell[1] * CELL)
            for cell in product(columns, rows)
            if cell not in solid
        }
        self.index(self._points.values())
        # A thing that turns changes a few cells at every step.
        kept = last._places_unchanged_by(solid) if last and last.area == area else {}
        for cell, point in self._points.items():
            if point not in kept:
                exits = tuple(self._exits(cell))
                if point not in known or known[point].exits != exits:
                    known[point] = Place(point, exits)
            self.places[point] = kept.get(point) or known[point]
        self._targets = np.array(list(self.places), dtype=float).reshape(-1, 3)
        self._screening = np.zeros((2 * len(columns), 2 * len(rows)), dtype=bool)
        for column, row in screening:
            if columns.start <= column < columns.stop and rows.start <= row < rows.stop:
                self._screening[column - columns.start, row - rows.start] = True
        self.view = lru_cache(_REMEMBERED_VIEWS)(self._look)

    def place_at(self, feet: Point, barriers: Sequence[Box]) -> Point | None:
        """The nearest place with room to stand, on the player's side of any wall."""
        near = self.near(feet, 3)
        crowded = _widened(barriers, _STANDING_ROOM, feet, 4 * SPACING)
        walls = self._walls(feet, barriers, 4 * SPACING)
        roomy = (point for point in near if not any(box.contains(point) for box in crowded))
        reachable = (point for point in roomy if self._is_free(feet, point, walls))
        return next(reachable, near[0] if near else None)

    def stride(self, feet: Point, goal: Point, length: float, barriers: Sequence[Box]) -> Point:
        """Where a stride towards a goal ends, sliding along what is in the way."""
        walls = self._walls(feet, barriers, length + RADIUS)
        ends = filter(self.area.holds, strides(feet, goal, length))
        return next((end for end in ends if self._is_free(feet, end, walls)), feet)

    def reachable_past(self, start: Point, barriers: Sequence[Box]) -> list[Point]:
        def onward(here: Point) -> Iterator[Point]:
            walls = _widened(barriers, _STANDING_ROOM, here, 2 * SPACING)
            exits = self.places[here].exits
            return (end for end in exits if not any(wall.crosses(here, end) for wall in walls))

        return sorted(flood([start], onward))

    def _places_unchanged_by(self, solid: frozenset[Cell]) -> dict[Point, Place]:
        places = dict(self.places)
        for column, row in solid ^ self._solid:
            for x, z in product(range(column - 2, column + 3), range(row - 2, row + 3)):
                places.pop((x * CELL, self.level, z * CELL), None)
        return places

    def _walls(self, feet: Point, barriers: Sequence[Box], reach: float) -> list[Box]:
        """One that has closed on the player lets go."""
        return [
            box for box in _widened(barriers, _CLEARANCE, feet, reach) if not box.contains(feet)
        ]

    def _is_free(self, start: Point, end: Point, walls: Sequence[Box]) -> bool:
        if any(wall.crosses(start, end) or wall.contains(end) for wall in walls):
            return False
        samples = math.ceil(4 * flat_distance(start, end) / CELL) if self._solid else 0
        before = first = _cell_at(start[0], start[2])
        for sample in range(1, samples + 1):
            x, _, z = (a + (b - a) * sample / samples for a, b in zip(start, end, strict=True))
            cell = _cell_at(x, z)
            is_pinched = {(cell[0], before[1]), (before[0], cell[1])} <= self._solid
            if cell != first and (cell in self._solid or is_pinched):
                return False
            before = cell
        return True

    def _exits(self, cell: Cell) -> Iterator[Point]:
        column, row = cell
        for east, south in AROUND:
            if end := self._points.get((column + 2 * east, row + 2 * south)):
                swept = ((column + i * east, row + j * south) for i in range(3) for j in range(3))
                if not self._solid or self._solid.isdisjoint(swept):
                    yield end

    def _look(self, place: Point, screens: tuple[Box, ...]) -> tuple[Place, ...]:
        """The places in sight. One inside a screen counts if its edge does, as walls are seen."""
        eye = place[0], self.level + EYE_HEIGHT, place[2]
        targets = self._targets + np.array([0, 0.05, 0])
        seen = in_sight(eye, targets, np.array(screens, dtype=float).reshape(-1, 2, 3))
        if self._screening.any():
            corner = np.array(self.area[:2]) * 2
            start = np.array(place[::2]) / CELL - corner
            rays = targets[seen][:, ::2] / CELL - corner - start
            clear = np.ones(len(rays), dtype=bool)
            for share in np.linspace(0, 1, int(2 * np.abs(rays).max(initial=1))):
                columns, rows = np.rint(start + share * rays).astype(int).T
                clear &= ~self._screening[columns, rows]
            seen[seen] = clear
        own = self.places[place]
        return tuple(
            p for p, shows in zip(self.places.values(), seen, strict=True) if shows or p is own
        )
