"""What can be seen from a spot by turning round, past walls, ledges and shut doors."""

import numpy as np

from playprobe.worlds.doom.chart import EYE_HEIGHT, HEIGHT, Spot
from playprobe.worlds.doom.grid import CELL, Flags, Floats, Grid, Heights

RANGE = 512

_RAYS = 160
_SPACING = 6


class Sight:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._distances = np.arange(1, RANGE // _SPACING + 2, dtype=np.float32)[:, None] * _SPACING
        angles = np.arange(_RAYS, dtype=np.float32) * (2 * np.pi / _RAYS)
        self._across = self._distances * np.cos(angles) / CELL
        self._along = self._distances * np.sin(angles) / CELL

    def look(self, spot: Spot, feet: float, heights: Heights) -> None:
        """Find, for each stretch of each ray, the slopes between which the view is still free."""
        grid, self._spot, self._eye = self._grid, np.array(spot, np.float32), feet + EYE_HEIGHT
        column, row = map(float, grid.scaled(np.array(spot)))
        cells = (self._along + row).astype(np.intp) * grid.width
        cells += (self._across + column).astype(np.intp)
        # A ray that leaves the grid has met its solid rim before.
        own, other = grid.own.take(cells, mode="clip"), grid.other.take(cells, mode="clip")
        floors = np.maximum(heights.floors.take(own), heights.floors.take(other))
        ceilings = np.minimum(heights.ceilings.take(own), heights.ceilings.take(other))
        self._lowest = np.maximum.accumulate((floors - self._eye) / self._distances)
        self._highest = np.minimum.accumulate((ceilings - self._eye) / self._distances)

    def shows(self, spots: Floats, bottoms: Floats, height: float = HEIGHT) -> Flags:
        """Whether any part shows of things that stand at these spots."""
        east, north = (spots - self._spot).T
        away = np.maximum(np.hypot(east, north), 1)
        rays = np.rint(np.arctan2(north, east) * (_RAYS / (2 * np.pi))).astype(np.intp) % _RAYS
        stretches = (np.minimum(away, RANGE) // _SPACING - 2).astype(np.intp).clip(0)
        lowest = np.maximum(self._lowest[stretches, rays], (bottoms - self._eye) / away)
        highest = np.minimum(self._highest[stretches, rays], (bottoms + height - self._eye) / away)
        shown: Flags = (away <= RANGE) & (lowest < highest) | (away < 2 * _SPACING)
        return shown
