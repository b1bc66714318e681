"""An engine's navigation mesh: triangles that can be walked on.

Only where the triangles lie counts, not which vertices they share. Engines repeat vertices, and
let a corner of one triangle touch the side of another.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from playprobe.core.geometry import Point

Corners = tuple[Point, Point, Point]

# Triangles that are this near count as touching.
_CRACK = 0.002
_SLIVER = 1e-9


class _Triangle:
    def __init__(self, corners: Corners, twice_area: float) -> None:
        a, b, c = corners
        self._sides = [_inward(p, q, twice_area) for p, q in ((a, b), (b, c), (c, a))]
        (ux, uy, uz), (vx, vy, vz) = ([p[i] - a[i] for i in range(3)] for p in (b, c))
        self._slopes = (uy * vz - vy * uz) / twice_area, (vy * ux - uy * vx) / twice_area
        self._origin = a
        self._lowest, self._highest = min(a[1], b[1], c[1]), max(a[1], b[1], c[1])

    def height(self, x: float, z: float) -> float:
        (x0, y0, z0), (along_x, along_z) = self._origin, self._slopes
        return min(max(y0 + along_x * (x - x0) + along_z * (z - z0), self._lowest), self._highest)

    def span(self, x: float, z: float, dx: float, dz: float) -> tuple[float, float] | None:
        """The shares of a segment at which it enters and leaves, seen from above."""
        enter, leave = 0.0, 1.0
        for nx, nz, offset in self._sides:
            depth, rate = nx * x + nz * z + offset, nx * dx + nz * dz
            if rate > 0:
                enter = max(enter, -depth / rate)
            elif rate < 0:
                leave = min(leave, -depth / rate)
            elif depth < 0:
                return None
        return (enter, leave) if enter <= leave else None


def _inward(p: Point, q: Point, winding: float) -> tuple[float, float, float]:
    """A side as the factors of x, z and 1 that give the depth inside it."""
    length = math.copysign(math.hypot(q[0] - p[0], q[2] - p[2]), winding)
    nx, nz = (p[2] - q[2]) / length, (q[0] - p[0]) / length
    return nx, nz, _CRACK - nx * p[0] - nz * p[2]


def _squares(xs: Iterable[float], zs: Iterable[float]) -> Iterable[tuple[int, ...]]:
    ends = (sorted(xs), sorted(zs))
    return product(*(range(round(at[0] - _CRACK), round(at[-1] + _CRACK) + 1) for at in ends))


class Mesh:
    def __init__(self, triangles: Iterable[Corners], climb: float) -> None:
        """A walk goes on to the next triangle if the step up or down is `climb` at most."""
        self._climb = climb
        self._by_square: dict[tuple[int, ...], list[_Triangle]] = defaultdict(list)
        for corners in triangles:
            (ax, _, az), (bx, _, bz), (cx, _, cz) = corners
            twice_area = (bx - ax) * (cz - az) - (bz - az) * (cx - ax)
            if abs(twice_area) > _SLIVER:
                triangle = _Triangle(corners, twice_area)
                for square in _squares((ax, bx, cx), (az, bz, cz)):
                    self._by_square[square].append(triangle)

    def heights(self, x: float, z: float) -> list[float]:
        """Of all that can be stood on above and below a point."""
        near = self._by_square.get((round(x), round(z)), ())
        return [triangle.height(x, z) for triangle in near if triangle.span(x, z, 0, 0)]

    def walk(self, start: Point, dx: float, dz: float) -> float | None:
        """The height at which a straight walk ends, or None if it leaves the mesh."""
        x, height, z = start
        squares = _squares((x, x + dx), (z, z + dz))
        near = dict.fromkeys(t for square in squares for t in self._by_square.get(square, ()))
        spans = [(span, triangle) for triangle in near if (span := triangle.span(x, z, dx, dz))]
        done = 0.0
        while done < 1:
            for (enter, leave), triangle in spans:
                if enter <= done < leave:
                    rise = triangle.height(x + dx * done, z + dz * done) - height
                    if abs(rise) <= self._climb:
                        done, height = leave, triangle.height(x + dx * leave, z + dz * leave)
                        break
            else:
                return None
        return height
