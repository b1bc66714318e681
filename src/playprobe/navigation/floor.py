"""The graph over a walkable floor: places on a square grid, any number above each other."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import product

from playprobe.core.geometry import Point
from playprobe.core.graphs import flood
from playprobe.core.observation import Place

Cell = tuple[int, int]

AROUND = [step for step in product((-1, 0, 1), repeat=2) if any(step)]
"""The steps to the eight neighbours of a cell."""


class Floor:
    """Each world finds the places and their exits by its own physics."""

    def __init__(self, spacing: float) -> None:
        self.spacing = spacing
        self.places: dict[Point, Place] = {}
        self.columns: dict[Cell, list[Point]] = defaultdict(list)
        self.place: Callable[[Point, tuple[Point, ...]], Place] = cache(Place)
        """The same position and exits give the same object, which agents then know at a glance."""

    def survey(self, start: Point, exits_of: Callable[[Point], Iterable[Point]]) -> None:
        """Add a place and all that it leads to, unless they are known."""

        def add(point: Point) -> Sequence[Point]:
            if point in self.places:
                return ()
            self.places[point] = self.place(point, tuple(exits_of(point)))
            self.index([point])
            return self.places[point].exits

        flood([start], add)

    def index(self, points: Iterable[Point]) -> None:
        for point in points:
            self.columns[self.cell_of(point)].append(point)

    def cell_of(self, point: Point) -> Cell:
        return round(point[0] / self.spacing), round(point[2] / self.spacing)

    def column_at(self, point: Point) -> Sequence[Point]:
        return self.columns.get(self.cell_of(point), ())

    def near(self, point: Point, cells: int) -> list[Point]:
        """The places at any height that are at most so many cells away, the nearest first."""
        x, z = self.cell_of(point)
        square = product(range(x - cells, x + cells + 1), range(z - cells, z + cells + 1))
        places = (place for cell in square for place in self.columns.get(cell, ()))
        return sorted(places, key=lambda place: math.dist(place, point))

    def reachable(self, *starts: Point) -> list[Point]:
        return sorted(flood(starts, lambda place: self.places[place].exits))
