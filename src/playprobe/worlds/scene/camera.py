"""Turning the camera, and what it sees."""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray

from playprobe.core.geometry import Point
from playprobe.navigation.blocks import Blocks, as_point
from playprobe.navigation.sight import Floats

# The centre of a block, and a point just inside each corner.
_MARKS = np.array([(0, 0, 0), *product((0.9, -0.9), repeat=3)])
# Surfaces this near each other count as level, so that a sign flat on a wall shows.
FLUSH = 1e-3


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


def marks(blocks: Blocks) -> Floats:
    """The points of each block that are tried for a line of sight (blocks, marks, 3)."""
    return blocks.centres[:, None] + (_MARKS * blocks.halves[:, None]) @ blocks.axes


def showing(
    blocks: Blocks, eyes: Floats, points: Floats, owners: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Whether the line from each eye to each point hits the point's own block first."""
    rays = points - eyes
    hits = blocks.hits(eyes, rays)
    own = hits[owners, np.arange(len(rays))]
    slack = FLUSH / np.maximum(np.linalg.norm(rays, axis=1), FLUSH)
    return np.logical_and(own < np.inf, own <= hits.min(axis=0) + slack)


def best_mark(blocks: Blocks, index: int, eye: Point) -> Point:
    """The centre of a block or, if only another part of it shows, that part."""
    points = marks(blocks[np.array([index])])[0]
    shows = showing(blocks, np.array(eye), points, np.full(len(points), index))
    return as_point(points[shows.argmax()])


def in_view(blocks: Blocks, eye: Point) -> NDArray[np.bool_]:
    """Which blocks show, in whatever direction."""
    points, origin = marks(blocks), np.array(eye)
    seen = showing(blocks, origin, points[:, 0], np.arange(len(blocks)))
    if len(rest := np.flatnonzero(~seen)):
        corners = points[rest, 1:]
        shows = showing(blocks, origin, corners.reshape(-1, 3), rest.repeat(corners.shape[1]))
        seen[rest] = shows.reshape(len(rest), -1).any(axis=1)
    return seen
