"""How a body walks, slides, climbs and falls."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, Self

from playprobe.core.geometry import Box, Point
from playprobe.formats.level import Level, Thing
from playprobe.worlds.lab.shapes import HEIGHT, RADIUS, box_of, has_shape, turned

STRIDE = 0.13
"""Metres in one physics tick, walking or falling."""
CLIMB = 0.3
BOTTOM = -12.0
"""Whoever falls below this is out of the world."""

# Sides before corners, or the seams of a straight wall would catch a sliding body.
_AROUND = (0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)


class Solid(NamedTuple):
    x0: float
    z0: float
    x1: float
    z1: float
    bottom: float
    top: float
    """Over the middle; a ramp's rises from there by its slopes."""
    slope_x: float = 0.0
    slope_z: float = 0.0

    @classmethod
    def of(cls, box: Box) -> Self:
        (x0, bottom, z0), (x1, top, z1) = box
        return cls(x0, z0, x1, z1, bottom, top)

    def top_at(self, x: float, z: float) -> float:
        x0, z0, x1, z1, _, top, slope_x, slope_z = self
        return top + slope_x * (x - (x0 + x1) / 2) + slope_z * (z - (z0 + z1) / 2)

    def cells(self, margin: float = 0.0) -> Iterator[tuple[int, int]]:
        """Those that it reaches into, with a margin around it."""
        for x in range(math.floor(self.x0 - margin + 0.5), math.ceil(self.x1 + margin + 0.5)):
            for z in range(math.floor(self.z0 - margin + 0.5), math.ceil(self.z1 + margin + 0.5)):
                yield x, z


_Obstacle = tuple[float, float, float, float, Solid]
"""The least and the most x, then z, at which a body may touch a solid."""


def _obstacle(solid: Solid) -> _Obstacle:
    room = 1.01 * RADIUS
    return solid.x0 - room, solid.x1 + room, solid.z0 - room, solid.z1 + room, solid


def _solid(thing: Thing) -> Solid | None:
    x, y, z = thing.cell
    footprint = (x - 0.5, z - 0.5, x + 0.5, z + 0.5)
    match thing.kind:
        case "floor":
            return Solid(*footprint, y, y)
        case "wall":
            return Solid(*footprint, y, y + 1)
        case "ramp":
            return Solid(*footprint, y, y + 0.5, *turned(-1, 0, thing.facing))
        case "furniture" | "screen" if has_shape(thing):
            return Solid.of(box_of(thing))
    return None


class Physics:
    """The level's fixed solids. Doors and characters are passed to each stride."""

    def __init__(self, level: Level) -> None:
        self._things: dict[tuple[int, int], list[Thing]] = defaultdict(list)
        for thing in level.things:
            x, _, z = thing.cell
            wide = thing.kind in ("furniture", "screen") and (solid := _solid(thing))
            for cell in solid.cells() if wide and solid else [(x, z)]:
                self._things[cell].append(thing)
        self._column, self._near = cache(self._find_column), cache(self._find_near)
        self._obstacle = cache(_obstacle)
        # A stride starts on the ground that the last one ended on.
        self._ground = lru_cache(maxsize=1)(self._find_ground)

    def stride(self, feet: Point, towards: Point, others: Sequence[Solid] = ()) -> Point:
        """Where one tick of walking towards a point leads."""
        x, y, z = feet
        floor, sloping = self._ground(x, y + CLIMB, z)
        # The round foot of a body on a slope clears more than the step in front of it.
        clears = y + CLIMB + RADIUS * sloping
        dx, dz = towards[0] - x, towards[2] - z
        if distance := math.hypot(dx, dz):
            share = STRIDE / distance if distance > STRIDE else 1.0
            x, z = x + dx * share, z + dz * share
        near = self._near(round(x), math.floor(y), round(z))
        for solid in others:
            x, z = _pushed_out(solid, x, z, clears, y + HEIGHT)
        for west, east, north, south, solid in near:
            if west < x < east and north < z < south:
                x, z = _pushed_out(solid, x, z, clears, y + HEIGHT)
        walking = y - floor < 1e-9
        floor, _ = self._ground(x, clears, z)
        return x, floor if walking and y - floor <= CLIMB else max(floor, y - STRIDE), z

    def is_clear(self, start: Point, end: Point) -> bool:
        """Whether nothing solid reaches into the straight lane to a cell at the side."""
        x, y, z = start
        if not (near := self._near(round(x), math.floor(y), round(z))):
            return True
        (x0, x1), (z0, z1) = sorted((x, end[0])), sorted((z, end[2]))
        return all(
            s.x1 < x0 - RADIUS or s.x0 > x1 + RADIUS or s.z1 < z0 - RADIUS or s.z0 > z1 + RADIUS
            for _, _, _, _, s in near
        )

    def floor_below(self, feet: Point) -> float:
        """The height at which a body would come to rest; minus infinity over the void."""
        return self._ground(feet[0], feet[1] + CLIMB, feet[2])[0]

    def standing_height(self, cell: tuple[int, int, int]) -> float:
        """Where the feet of someone put into a cell are."""
        x, y, z = cell
        return max(y, self._ground(x, y + 0.5, z)[0])

    def _find_ground(self, x: float, highest: float, z: float) -> tuple[float, bool]:
        floor, sloping = -math.inf, False
        for solid in self._column(round(x), round(z)):
            x0, z0, x1, z1, _, top, slope_x, slope_z = solid
            if slope_x or slope_z:
                top = solid.top_at(x, z)
            if floor < top <= highest and x0 <= x <= x1 and z0 <= z <= z1:
                floor, sloping = top, bool(slope_x or slope_z)
        return floor, sloping

    def _find_column(self, x: int, z: int) -> tuple[Solid, ...]:
        return tuple(filter(None, map(_solid, self._things.get((x, z), ()))))

    def _find_near(self, column: int, layer: int, row: int) -> tuple[_Obstacle, ...]:
        return tuple(
            self._obstacle(solid)
            for dx, dz in _AROUND
            for solid in self._column(column + dx, row + dz)
            if solid.top > layer and solid.bottom < layer + 1 + HEIGHT
        )


def _pushed_out(
    solid: Solid, x: float, z: float, lowest: float, highest: float
) -> tuple[float, float]:
    x0, z0, x1, z1, bottom, _, _, _ = solid
    dx = x - x0 if x < x0 else x - x1 if x > x1 else 0.0
    dz = z - z0 if z < z0 else z - z1 if z > z1 else 0.0
    squared = dx * dx + dz * dz
    if squared >= RADIUS * RADIUS or bottom >= highest or solid.top_at(x - dx, z - dz) <= lowest:
        return x, z
    if squared:
        push = RADIUS / math.sqrt(squared) - 1
        return x + dx * push, z + dz * push
    # A door has closed on the body.
    ways_out = (x0 - RADIUS, z), (x1 + RADIUS, z), (x, z0 - RADIUS), (x, z1 + RADIUS)
    return min(ways_out, key=lambda way: math.dist(way, (x, z)))
