"""The graph over a walkable floor: places on a square grid, any number above each other."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from playprobe.core.geometry import Point, flat_distance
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


def strides(feet: Point, goal: Point, length: float) -> Iterator[Point]:
    """Where a level stride towards a goal may end: straight on, slid along a wall, or halfway."""
    x, y, z = feet
    share = min(1.0, length / (flat_distance(feet, goal) or length))
    dx, dz = (goal[0] - x) * share, (goal[2] - z) * share
    slides = [(dx, 0.0), (0.0, dz)] if abs(dx) > abs(dz) else [(0.0, dz), (dx, 0.0)]
    steps = (dx, dz), *slides, (dx / 2, dz / 2)
    return ((x + east, y, z + south) for east, south in steps if east or south)
