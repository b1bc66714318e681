"""Rotations, as quaternions in the order x, y, z, w.

SciPy's `Rotation` takes ten times as long for a single one, and these come one at a time.
"""

import math

Vector = tuple[float, ...]

IDENTITY: Vector = (0.0, 0.0, 0.0, 1.0)


def _normal(rotation: Vector) -> Vector:
    x, y, z, w = rotation
    length = math.hypot(x, y, z, w)
    return x / length, y / length, z / length, w / length


def inverse(rotation: Vector) -> Vector:
    x, y, z, w = rotation
    return -x, -y, -z, w


def product(outer: Vector, inner: Vector) -> Vector:
    (ax, ay, az, aw), (bx, by, bz, bw) = outer, inner
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def rotate(rotation: Vector, point: Vector) -> Vector:
    (x, y, z, w), (px, py, pz) = _normal(rotation), point
    tx, ty, tz = 2 * (y * pz - z * py), 2 * (z * px - x * pz), 2 * (x * py - y * px)
    return (
        px + w * tx + y * tz - z * ty,
        py + w * ty + z * tx - x * tz,
        pz + w * tz + x * ty - y * tx,
    )


def slerp(first: Vector, second: Vector, share: float) -> Vector:
    """That share of the shortest turn from one to the other."""
    *axis, w = product(inverse(first := _normal(first)), _normal(second))
    if not (sine := math.hypot(*axis)):
        return first
    half = share * math.copysign(math.atan2(sine, abs(w)), w)
    return product(first, (*(part * math.sin(half) / sine for part in axis), math.cos(half)))


def yaw(rotation: Vector) -> float:
    """With `pitch` and `roll` as ROS has them: about the fixed axes x, then y, then z."""
    x, y, z, w = _normal(rotation)
    return math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


def pitch(rotation: Vector) -> float:
    x, y, z, w = _normal(rotation)
    return math.asin(max(min(2 * (w * y - z * x), 1.0), -1.0))


def roll(rotation: Vector) -> float:
    x, y, z, w = _normal(rotation)
    return math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))


def tilt(rotation: Vector) -> float:
    """The angle by which the z axis is turned away."""
    x, y, z, w = _normal(rotation)
    return 2 * math.atan2(math.hypot(x, y), math.hypot(z, w))


def turn(first: Vector, second: Vector = IDENTITY) -> float:
    """The angle of the shortest turn from one to the other."""
    x, y, z, w = product(inverse(_normal(first)), _normal(second))
    return 2 * math.atan2(math.hypot(x, y, z), abs(w))
