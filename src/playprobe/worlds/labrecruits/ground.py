"""The places of a level, from the game's mesh: as in the simulator, the middles of its cells."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

from playprobe.core.geometry import Box, Point
from playprobe.core.graphs import breadth_first
from playprobe.core.observation import Place
from playprobe.navigation.floor import AROUND, Floor
from playprobe.navigation.mesh import Mesh
from playprobe.worlds.lab.shapes import RADIUS
from playprobe.worlds.lab.vision import EYE_HEIGHT
from playprobe.worlds.labrecruits.messages import NavMesh

_MESH_RADIUS = 0.24
_MESH_CLIMB = 0.4
_SAME_LEVEL = 0.7
_REMEMBERED_VIEWS = 10_000

Boxes = tuple[Box, ...]


class Ground(Floor):
    """It grows from where agents stand, so the tops of walls stay out unless a ramp leads there."""

    def __init__(self, source: NavMesh, view_distance: float) -> None:
        super().__init__(1)
        self.source = source
        self._mesh = Mesh(source.triangles(), _MESH_CLIMB)
        self._view_distance = view_distance
        self._in_line = lru_cache(_REMEMBERED_VIEWS)(self._look_around)

    def place_at(self, feet: Point) -> Point | None:
        if not math.isfinite(sum(feet)):
            return None
        x, y, z = round(feet[0]), feet[1], round(feet[2])
        # A body can lean into a cell whose middle is taken by furniture.
        for steps in ([(0, 0)], AROUND):
            spots = [spot for dx, dz in steps for spot in self._spots(x + dx, z + dz)]
            if level := [spot for spot in spots if abs(spot[1] - y) < _SAME_LEVEL]:
                place = min(level, key=lambda spot: math.dist(spot, feet))
                self.survey(place, self._exits)
                return place
        return None

    def in_sight(
        self, here: Point | None, vertices: Iterable[int], shut: Boxes, leaves: Boxes
    ) -> tuple[Place, ...]:
        """The places at the vertices that the game shows, and those in a clear line from here.

        Vertices alone would not do: the middle of a hall has none, and a triangle with one
        corner in sight may run on through a shut door.
        """
        known = self.source.vertices
        shown = (_snapped(*known[index]) for index in vertices if 0 <= index < len(known))
        seen = [*(self._in_line(here, shut + leaves) if here else ()), *shown]
        return tuple(
            self.place(place, _clear_of(leaves, place, self.places[place].exits))
            for place in dict.fromkeys(seen)
            if place in self.places
        )

    def is_clear(self, feet: Point, box: Box) -> bool:
        """Whether level floor leads straight to a box, so that no wall hides its middle."""
        (x, y, z), (to_x, _, to_z) = feet, box.centre
        end = self._mesh.walk(feet, to_x - x, to_z - z)
        return end is not None and max(abs(end - y), abs(end - box.low[1])) < _MESH_CLIMB

    def _spots(self, x: float, z: float) -> list[Point]:
        return sorted({_snapped(x, height, z) for height in self._mesh.heights(x, z)})

    def _exits(self, place: Point) -> Iterable[Point]:
        return filter(None, (self._walk(place, *s) or self._drop(place, *s) for s in AROUND))

    def _walk(self, start: Point, dx: int, dz: int) -> Point | None:
        """The mesh is built for a slimmer body, so both flanks of the walk must lie on it."""
        x, y, z = start
        flank = (RADIUS - _MESH_RADIUS) / math.hypot(dx, dz)
        left = self._mesh.walk((x - dz * flank, y, z + dx * flank), dx, dz)
        right = self._mesh.walk((x + dz * flank, y, z - dx * flank), dx, dz)
        if left is None or right is None:
            return None
        end = _snapped(x + dx, (left + right) / 2, z + dz)
        return None if dx and dz and end[1] != y else end

    def _drop(self, start: Point, dx: int, dz: int) -> Point | None:
        """The mesh has no way down a step. A wall there would show by its top."""
        x, y, z = start
        spots = [] if dx and dz else self._spots(x + dx, z + dz)
        return spots[-1] if spots and spots[-1][1] < y else None

    def _look_around(self, here: Point, opaque: Boxes) -> list[Point]:
        eye = here[0], here[1] + EYE_HEIGHT, here[2]

        def onward(place: Point) -> list[Point]:
            near = _near(place, opaque)
            return [
                end
                for end in self.places[place].exits
                if _cell_before(end, here) == (place[0], place[2])
                and math.dist(end, eye) < self._view_distance
                and not any(box.crosses(place, end) for box in near)
            ]

        return list(breadth_first([here], onward))


def _snapped(x: float, y: float, z: float) -> Point:
    """The mesh floats a little. Floors lie at whole metres, and the middles of ramps between."""
    return float(round(x)), round(y * 2) / 2, float(round(z))


def _cell_before(end: Point, start: Point) -> tuple[float, float] | None:
    """The last cell but one on the line to a place."""
    dx, dz = end[0] - start[0], end[2] - start[2]
    cells = max(abs(dx), abs(dz))
    return (end[0] - round(dx / cells), end[2] - round(dz / cells)) if cells else None


def _near(place: Point, boxes: Boxes, margin: float = 0.0) -> list[Box]:
    """Those within a step, grown so that the path of the feet crosses them."""
    x, _, z = place
    return [
        Box((x0 - margin, y0 - 0.5, z0 - margin), (x1 + margin, y1 - 0.5, z1 + margin))
        for (x0, y0, z0), (x1, y1, z1) in boxes
        if x0 - 2 < x < x1 + 2 and z0 - 2 < z < z1 + 2
    ]


def _clear_of(leaves: Boxes, start: Point, exits: Sequence[Point]) -> tuple[Point, ...]:
    """Without the exits that an open door's leaf bars. From right beside one, a way stays open."""
    for leaf, berth in zip(_near(start, leaves), _near(start, leaves, RADIUS / 2), strict=True):
        barrier = leaf if berth.contains(start) else berth
        if not barrier.contains(start):
            exits = [end for end in exits if not barrier.crosses(start, end)]
    return tuple(exits)
