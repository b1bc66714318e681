"""Where a player can stand, and which steps between those spots given heights allow."""

from collections.abc import Collection

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from playprobe.worlds.doom.chart import HEIGHT, METRE, NO_SECTOR, RADIUS, STEP_UP, Chart, Line
from playprobe.worlds.doom.grid import CELL, Flags, Floats, Grid, Heights, Ints
from playprobe.worlds.doom.specials import Does

LONGEST_STEP = 58

_BODY = 2 * RADIUS // CELL
_SAMPLES = np.linspace(0, 1, 9)[:, None]
_MOST_CLEARANCE = 2


def is_portal(line: Line) -> bool:
    special = line.special
    return bool(special and special.crossed and special.does in (Does.TELEPORT, Does.EXIT))


class Footing:
    """Spots lie on corners of cells, about one to a square metre, and are known by number."""

    def __init__(self, chart: Chart, grid: Grid, movers: Collection[int]) -> None:
        self._grid = grid
        span = np.arange(_BODY) - _BODY // 2
        self._body = (span[:, None] * grid.width + span).ravel()
        self._soles = (span[1:-1, None] * grid.width + span[1:-1]).ravel()
        """The middle of the body, which spans a crack in the floor."""
        self._barred = ndimage.maximum_filter(grid.barred, _BODY)
        portals = list(filter(is_portal, chart.lines))
        valid, easy = self._room(movers, portals)
        self.standable: list[int] = np.unique(grid.own[valid]).tolist()
        """The sectors that have room for a player, or that move and so may have."""
        self._corners = self._choose(valid, easy, movers)
        self.spots: Floats = (self._corners * CELL + grid.origin).astype(np.float32)
        self.sectors = grid.own.take(self._cells(self._corners))
        self.under = self._under(self._cells(self._corners))
        """For each spot, the sectors that a body there touches."""
        self.tree = KDTree(self.spots)
        self._cut = {step for line in portals for step in self._steps_over(line)}

    def near(self, line: Line, distance: float) -> list[int]:
        """The spots within a distance of a line, and some more."""
        return sorted(self.tree.query_ball_point(line.at(0.5), line.length / 2 + distance))

    def steps_from(self, numbers: list[int]) -> tuple[Ints, Ints]:
        """The starts and ends of the steps that are short enough and lead through no portal."""
        around = self.tree.query_ball_point(self.spots[numbers], LONGEST_STEP, return_sorted=True)
        steps = [
            (start, end)
            for start, ends in zip(numbers, around, strict=True)
            for end in ends
            if end != start and (start, end) not in self._cut
        ]
        starts, ends = np.array(steps, np.intp).reshape(-1, 2).T
        return starts, ends

    def allows(self, starts: Ints, ends: Ints, heights: Heights) -> Flags:
        first, last = self._corners[starts][:, None], self._corners[ends][:, None]
        cells = self._cells(np.rint(first + _SAMPLES * (last - first)).astype(np.intp))
        under = self._under(cells)
        floors = heights.floors.take(under).max(axis=-1)
        ceilings = heights.ceilings.take(under).min(axis=-1)
        before, after = floors[:, :-1], floors[:, 1:]
        fits = (after - before <= STEP_UP) & (ceilings[:, 1:] - np.maximum(before, after) >= HEIGHT)
        # A body is held up by its very edge, but a walk that counts on that ends in a fall.
        soles = self._grid.own.take(cells[..., None] + self._soles)
        lowest = heights.floors.take(soles).max(axis=-1).min(axis=1)
        is_firm = lowest >= np.minimum(floors[:, 0], floors[:, -1]) - 2 * STEP_UP
        allowed: Flags = fits.all(axis=1) & is_firm & ~self._barred.take(cells).any(axis=1)
        return allowed

    def _cells(self, corners: Ints) -> Ints:
        return corners[..., 1] * self._grid.width + corners[..., 0]

    def _under(self, cells: Ints) -> Ints:
        body, grid = cells[..., None] + self._body, self._grid
        return np.concatenate([grid.own.take(body), grid.other.take(body)], axis=-1)

    def _steps_over(self, line: Line) -> set[tuple[int, int]]:
        """A teleporter works from its front only."""
        spots = {n: tuple(self.spots[n].tolist()) for n in self.near(line, LONGEST_STEP)}
        either_way = line.special and line.special.does is Does.EXIT
        return {
            (start, int(end))
            for start, spot in spots.items()
            if either_way or line.locate(spot)[1] > 0
            for end in self.tree.query_ball_point(spot, LONGEST_STEP)
            if end in spots and line.is_crossed(spot, spots[end])
        }

    def _room(self, movers: Collection[int], portals: list[Line]) -> tuple[Flags, Flags]:
        """The corners at which a body fits, and those of them that are clear of edges."""
        grid, (floors, ceilings) = self._grid, self._grid.first
        moves = np.isin(np.arange(len(floors)), list(movers))
        fixed = np.where(moves, -np.inf, floors).astype(np.float32)
        room = np.where(moves, np.inf, ceilings).astype(np.float32)
        floor = ndimage.maximum_filter(np.maximum(fixed[grid.own], fixed[grid.other]), _BODY)
        ceiling = ndimage.minimum_filter(np.minimum(room[grid.own], room[grid.other]), _BODY)
        own_floor, on_mover = floors[grid.own], moves[grid.own]
        valid = ~self._barred & (grid.own != NO_SECTOR) & (ceiling - floor >= HEIGHT)
        valid &= on_mover | (floor - own_floor <= STEP_UP)
        beside_portal = np.zeros(valid.shape, bool)
        for line in portals:
            beside_portal[grid.cells_of(line, behind=True)] = True
        valid &= ~ndimage.maximum_filter(beside_portal, 2)
        relief = ndimage.maximum_filter(own_floor, _BODY) - ndimage.minimum_filter(own_floor, _BODY)
        straddles = ndimage.maximum_filter(on_mover, _BODY) & ~ndimage.minimum_filter(
            on_mover, _BODY
        )
        easy = valid & (relief <= STEP_UP) & ~straddles & ~ndimage.maximum_filter(beside_portal, 4)
        return valid, easy

    def _choose(self, valid: Flags, easy: Flags, movers: Collection[int]) -> Ints:
        """In each square metre, for each level in it, the corner that is best clear of edges."""
        sectors = self._grid.own[valid]
        clearance = np.minimum(ndimage.distance_transform_cdt(easy), _MOST_CLEARANCE)[valid]
        rows, columns = np.nonzero(valid)
        size = METRE // CELL
        off_centre = abs(rows % size - size // 2) + abs(columns % size - size // 2)
        level = self._grid.first.floors[sectors] // METRE * 2 + np.isin(sectors, list(movers))
        groups = np.stack([level, columns // size, rows // size])
        order = np.lexsort((off_centre, -clearance, *groups))
        is_best = np.ones(len(order), bool)
        is_best[1:] = np.diff(groups[:, order]).any(axis=0)
        return np.stack([columns, rows], axis=1)[order[is_best]]
