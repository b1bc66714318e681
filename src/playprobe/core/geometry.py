"""Points and boxes, in metres, with y up."""

import math
from typing import NamedTuple, Self

Point = tuple[float, float, float]


def flat_distance(a: Point, b: Point) -> float:
    """The distance seen from above."""
    return math.hypot(a[0] - b[0], a[2] - b[2])


class Box(NamedTuple):
    """A box whose edges follow the axes."""

    low: Point
    high: Point

    @classmethod
    def around(cls, centre: Point, size: Point) -> Self:
        x, y, z = centre
        dx, dy, dz = size[0] / 2, size[1] / 2, size[2] / 2
        return cls((x - dx, y - dy, z - dz), (x + dx, y + dy, z + dz))

    @property
    def centre(self) -> Point:
        (x0, y0, z0), (x1, y1, z1) = self
        return (x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2

    def nearest(self, point: Point) -> Point:
        """The point of the box that is nearest to `point`."""
        (x0, y0, z0), (x1, y1, z1) = self
        x, y, z = point
        # Several times as quick as `min` and `max`, and most steps ask for it.
        return (
            x0 if x < x0 else x1 if x > x1 else x,
            y0 if y < y0 else y1 if y > y1 else y,
            z0 if z < z0 else z1 if z > z1 else z,
        )

    def contains(self, point: Point) -> bool:
        return self.nearest(point) == point

    def crosses(self, start: Point, end: Point) -> bool:
        """Whether the segment passes through the box; grazing a face does not count."""
        enter, leave = 0.0, 1.0
        for low, high, a, b in zip(self.low, self.high, start, end, strict=True):
            if a == b:
                if not low < a < high:
                    return False
            else:
                first, second = (low - a) / (b - a), (high - a) / (b - a)
                enter, leave = max(enter, min(first, second)), min(leave, max(first, second))
        return enter < leave


def offset(start: Point, end: Point) -> Point:
    return end[0] - start[0], end[1] - start[1], end[2] - start[2]


def along(start: Point, direction: Point, length: float = 1.0) -> Point:
    (x, y, z), (dx, dy, dz) = start, direction
    return x + dx * length, y + dy * length, z + dz * length


def degrees_between(a: Point, b: Point) -> float:
    """Of two directions of any length."""
    (ax, ay, az), (bx, by, bz) = a, b
    across = math.hypot(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)
    return math.degrees(math.atan2(across, ax * bx + ay * by + az * bz))


def turned(facing: Point, towards: Point, degrees: float) -> Point:
    """A unit vector after it has turned towards a direction, by an angle at most."""
    if not 0 < (length := math.hypot(*towards)) < math.inf:
        return facing
    (x, y, z), (gx, gy, gz) = facing, (part / length for part in towards)
    along, angle = x * gx + y * gy + z * gz, math.radians(degrees)
    if along >= math.cos(angle) - 1e-12:
        return gx, gy, gz
    side = gx - along * x, gy - along * y, gz - along * z
    if math.hypot(*side) < 1e-9:
        side = (z, 0.0, -x) if x or z else (1.0, 0.0, 0.0)
    keep, add = math.cos(angle), math.sin(angle) / math.hypot(*side)
    x, y, z = x * keep + side[0] * add, y * keep + side[1] * add, z * keep + side[2] * add
    length = math.hypot(x, y, z)
    return x / length, y / length, z / length
