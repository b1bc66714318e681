"""What the camera sees."""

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
_TESTS_AT_ONCE = 20_000


def marks(blocks: Blocks, which: NDArray[np.intp]) -> Floats:
    """The points of some blocks that are tried for a line of sight (blocks, marks, 3)."""
    offsets = (_MARKS * blocks.halves[which, None]) @ blocks.axes[which]
    return np.asarray(blocks.centres[which, None] + offsets)


def showing(
    blocks: Blocks, eyes: Floats, points: Floats, owners: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Whether the line from each eye to each point hits the point's own block first."""
    rays = points - eyes
    hits = blocks.hits(eyes, rays)
    own = hits[owners, np.arange(len(rays))]
    slack = FLUSH / np.maximum(np.linalg.norm(rays, axis=1), FLUSH)
    return np.asarray((own < np.inf) & (own <= hits.min(axis=0) + slack))


def best_mark(blocks: Blocks, index: int, eye: Point) -> Point:
    """The centre of a block or, if only another part of it shows, that part."""
    points = marks(blocks, np.array([index]))[0]
    shows = showing(blocks, np.array(eye), points, np.full(len(points), index))
    return as_point(points[shows.argmax()])


def in_view(blocks: Blocks, which: NDArray[np.intp], eye: Point) -> list[int]:
    """Those of some blocks that show, in whatever direction."""
    seen, size = [], 1 + _TESTS_AT_ONCE // (len(_MARKS) * len(blocks) or 1)
    for first in range(0, len(which), size):
        batch = which[first : first + size]
        points = marks(blocks, batch).reshape(-1, 3)
        shows = showing(blocks, np.array(eye), points, batch.repeat(len(_MARKS)))
        seen += batch[shows.reshape(len(batch), -1).any(axis=1)].tolist()
    return seen
