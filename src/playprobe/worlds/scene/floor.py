"""Where the player can walk: a grid of places on the ground and on top of what is solid."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from playprobe.core.geometry import Point
from playprobe.core.observation import Place
from playprobe.navigation.blocks import Blocks
from playprobe.navigation.floor import Floor
from playprobe.navigation.sight import Floats, Indices
from playprobe.navigation.steering import strides
from playprobe.worlds.scene.layout import Layout

SPACING = 0.5
RADIUS = 0.2
EYE_HEIGHT = 1.6

# Agents expect to pass at half their radius, so the body must stop a little nearer than that.
_CLEARANCE = 0.4 * RADIUS
_PASSING_ROOM = 0.55 * RADIUS
# Bridges the seams between the tiles of a floor.
_FOOT = 0.05, 0.0, 0.05
_HAIR = 1e-3
_DOWN = 0.0, -1.0, 0.0
_TILE = 16 * SPACING
_ONWARD = (1, 0), (1, 1), (0, 1), (-1, 1)


class SceneFloor(Floor):
    def __init__(self, layout: Layout) -> None:
        super().__init__(SPACING)
        solids = Blocks.of([t.block for t in layout.things if t.is_fixed and t.is_solid])
        self._ground, self._body, self._solids = layout.ground, layout.body, solids
        self._is_bottomless = layout.is_bottomless
        self._waist = np.array([0, (layout.body.height + layout.body.climb) / 2, 0])
        self._barriers, self._supports = self.barriers(solids), solids.swollen(_FOOT)
        self.index(self._standing_room())
        exits: dict[Point, list[Point]] = {p: [] for each in self.columns.values() for p in each}
        for start, end in self._open_steps():
            exits[start].append(end)
            exits[end].append(start)
        self.places = {point: Place(point, tuple(ends)) for point, ends in exits.items()}

    def barriers(self, solids: Blocks, margin: float = _CLEARANCE) -> Blocks:
        """Where the waist cannot be."""
        return solids.swollen((margin, (self._body.height - self._body.climb) / 2, margin))

    def beside(self, place: Point) -> Iterator[list[Point]]:
        """The places at all heights in each of the four neighbouring cells."""
        column, row = self.cell_of(place)
        cells = (column - 1, row), (column + 1, row), (column, row - 1), (column, row + 1)
        return (self.columns.get(cell, []) for cell in cells)

    def place_at(self, feet: Point) -> Point | None:
        """The nearest place on the player's side of any wall."""
        for place in self.column_at(feet):
            if math.dist(place, feet) < self._body.room + _CLEARANCE:
                return place
        near = self.near(feet, 2)
        free = (place for place in near if not self._is_barred(self._barriers, feet, place))
        return next(free, near[0] if near else None)

    def stride(self, feet: Point, goal: Point, length: float, movers: Blocks | None) -> Point:
        """Where a stride towards a goal ends, sliding along what is in the way."""
        for end in filter(None, map(self._footing, strides(feet, goal, length))):
            if not any(self._is_barred(b, feet, end) for b in (self._barriers, movers) if b):
                return end
        return feet

    def _footing(self, point: Point) -> Point | None:
        x, y, z = point
        (x0, _, z0), (x1, level, z1) = self._ground
        if not (x0 <= x <= x1 and z0 <= z <= z1):
            return None
        climb = self._body.climb
        drop = float(self._supports.hits((x, y + climb, z), _DOWN).min(initial=np.inf))
        height = max(-np.inf if self._is_bottomless else level, round(y + climb - drop, 4))
        return (x, height, z) if height >= y - climb - _HAIR else None

    def _is_barred(self, walls: Blocks, start: Point, end: Point) -> bool:
        """One that has closed on the player lets go."""
        return bool((walls.hits(start + self._waist, np.subtract(end, start)) <= 1).any())

    def _standing_room(self) -> Iterator[Point]:
        (x0, _, z0), (x1, level, z1) = self._ground
        xs, zs = (
            np.arange(math.ceil(low / SPACING), math.floor(high / SPACING) + 1) * SPACING
            for low, high in ((x0, x1), (z0, z1))
        )
        grid = np.array(list(product(xs, [level], zs)), float).reshape(-1, 3)
        for which, near in self._by_tile(grid):
            columns, supports, climb = grid[which], near.swollen(_FOOT), self._body.climb
            enter, leave = supports.spans(columns, _DOWN)
            blocks, under = np.nonzero((enter <= leave) & (enter < 0))
            tops = columns[under]
            tops[:, 1] = (level - enter[blocks, under]).round(4)
            points = np.unique(tops if self._is_bottomless else np.vstack([columns, tops]), axis=0)
            enter, leave = self.barriers(near, self._body.room).spans(points + self._waist, _DOWN)
            crowded = ((enter < 0) & (leave > 0)).any(axis=0)
            buried = (supports.hits(points + np.array([0, climb, 0]), _DOWN) < climb - _HAIR).any(
                axis=0
            )
            yield from ((x, y, z) for x, y, z in points[~(crowded | buried)].tolist())

    def _open_steps(self) -> Iterator[tuple[Point, Point]]:
        steps = [
            (start, end)
            for (column, row), starts in self.columns.items()
            for east, south in _ONWARD
            for start, end in product(starts, self.columns.get((column + east, row + south), ()))
            if abs(start[1] - end[1]) <= self._body.climb
        ]
        margin = min(_PASSING_ROOM, 0.9 * self._body.room)
        ends = np.array(steps, float).reshape(-1, 2, 3)
        for which, near in self._by_tile(ends[:, 0]):
            starts, rays = ends[which, 0] + self._waist, ends[which, 1] - ends[which, 0]
            barred = (self.barriers(near, margin).hits(starts, rays) < 1).any(axis=0)
            yield from (steps[index] for index in which[~barred].tolist())

    def _by_tile(self, points: Floats) -> Iterator[tuple[Indices, Blocks]]:
        """The indices of the points in each tile, with the solids that matter there."""
        tiles = np.floor(points[:, ::2] / _TILE)
        order = np.lexsort(tiles.T)
        firsts = np.flatnonzero(np.diff(tiles[order], axis=0, prepend=np.nan).any(axis=1))
        ranges = self._solids.extents[:, ::2] + _TILE / 2 + 2 * SPACING
        for which in np.split(order, firsts)[1:]:
            away = np.abs(self._solids.centres[:, ::2] - (tiles[which[0]] + 0.5) * _TILE)
            yield which, self._solids[(away <= ranges).all(axis=1)]
