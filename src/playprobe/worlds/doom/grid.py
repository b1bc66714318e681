"""The map as small square cells, in which walking and sight are cheap to work out."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playprobe.worlds.doom.chart import HEIGHT, NO_SECTOR, Chart, Line, Spot

CELL = 8
Floats = NDArray[np.float32]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

_MARGIN = 4 * CELL
_SOLID = 1e6


class Heights(NamedTuple):
    """By sector. The last entry is for `NO_SECTOR`, which has no room."""

    floors: Floats
    ceilings: Floats

    @classmethod
    def of(cls, floors: Iterable[float], ceilings: Iterable[float]) -> Self:
        return cls(
            np.array([*floors, _SOLID], np.float32), np.array([*ceilings, -_SOLID], np.float32)
        )

    def copy(self) -> "Heights":
        return Heights(self.floors.copy(), self.ceilings.copy())


class Grid:
    """Its arrays are indexed by row and column."""

    def __init__(self, chart: Chart) -> None:
        self.origin = np.floor_divide(chart.low, _MARGIN) * _MARGIN - _MARGIN
        self.width, self.depth = map(int, (chart.high - self.origin + _MARGIN) // CELL + 1)
        self.first = Heights.of(*zip(*(sector[:2] for sector in chart.sectors), strict=True))
        self.own = self._fill(chart.lines)
        """The sector at the middle of each cell."""
        self.other = self.own.copy()
        """The tightest other sector that reaches into the cell, or else its own."""
        self.barred = np.zeros(self.own.shape, bool)
        """By a wall, a fence or a solid thing."""
        room = self.first.ceilings - self.first.floors
        for line in sorted(chart.lines, key=lambda line: -min(room[line.front], room[line.back])):
            cells = self.cells_of(line, behind=line.blocking)
            self.barred[cells] |= line.blocking
            tight, wide = sorted((line.front, line.back), key=room.__getitem__)
            self.other[cells] = np.where(self.own[cells] == tight, wide, tight)
        for (x, y), radius, hangs_down in chart.obstacles:
            if room[self.sector_at((x, y))] - hangs_down < HEIGHT:
                corners = np.array([(x - radius, y - radius), (x + radius, y + radius)])
                (left, low), (right, high) = np.rint(self.scaled(corners)).astype(int).clip(0)
                self.barred[low:high, left:right] = True

    def scaled(self, spots: NDArray[np.floating]) -> NDArray[np.floating]:
        """In cells from the origin."""
        scaled: NDArray[np.floating] = (spots - self.origin) / CELL
        return scaled

    def sector_at(self, spot: Spot, *, only_if_sure: bool = False) -> int:
        column, row = (int(part) for part in self.scaled(np.array(spot)) // 1)
        if not (0 <= row < self.depth and 0 <= column < self.width):
            return NO_SECTOR
        sector = int(self.own[row, column])
        return NO_SECTOR if only_if_sure and sector != self.other[row, column] else sector

    def cells_of(self, line: Line, *, behind: bool) -> tuple[Ints, Ints]:
        """Those that it cuts. If it runs between cells: none, or those `behind` it."""
        count = int(line.length / 2) + 1
        start, end = self.scaled(np.array([line.at(share, -0.01 * behind) for share in (0, 1)]))
        points = start + (np.arange(count)[:, None] + 0.5) / count * (end - start)
        columns, rows = points[(points % 1 > 0).all(axis=1)].astype(np.intp).T
        return rows, columns

    def _fill(self, lines: list[Line]) -> NDArray[np.int32]:
        """Along each row, every line that it crosses says which sector comes next."""
        rows, xs, sectors = [], [], []
        for line in lines:
            (x0, y0), (x1, y1) = self.scaled(np.array([line.start, line.end])) - 0.5
            crossed = np.arange(np.ceil(min(y0, y1)), np.ceil(max(y0, y1)))
            rows.append(crossed)
            # Just above the middle, so that lines which meet there come in order.
            xs.append(x0 + (crossed + 1e-4 - y0) * (x1 - x0) / (y1 - y0 or 1))
            sectors.append(np.full(len(crossed), line.front if y1 > y0 else line.back))
        row, x, sector = map(np.concatenate, (rows, xs, sectors))
        order = np.lexsort((sector, x, row))
        starts = (row * self.width + np.ceil(x)).astype(int)[order]
        lengths = np.diff([0, *starts, self.depth * self.width])
        runs = np.array([NO_SECTOR, *sector[order]], np.int32)
        filled = np.repeat(runs, lengths).reshape(self.depth, self.width)
        filled[:3] = filled[-3:] = filled[:, :3] = filled[:, -3:] = NO_SECTOR
        return filled
