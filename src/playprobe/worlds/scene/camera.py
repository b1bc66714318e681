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
_PAIRS_AT_ONCE = 20_000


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
    return np.asarray((own < np.inf) & (own <= hits.min(axis=0, initial=np.inf) + slack))


def best_mark(blocks: Blocks, index: int, eye: Point) -> Point:
    """The centre of a block or, if only another part of it shows, that part."""
    points = marks(blocks, np.array([index]))[0]
    shows = showing(blocks, np.array(eye), points, np.full(len(points), index))
    return as_point(points[shows.argmax()])


def in_view(blocks: Blocks, which: NDArray[np.intp], eye: Point) -> list[int]:
    """Those of some blocks that show, in whatever direction."""
    if len(blocks) * len(which) <= _PAIRS_AT_ONCE:
        return _in_view(blocks, which, eye)
    offsets, radii = blocks.centres - eye, np.linalg.norm(blocks.halves, axis=1)
    squares, seen = (offsets**2).sum(axis=1), []
    for index in which.tolist():
        # Only a block whose sphere is near the line to this one can hide it.
        along = offsets @ offsets[index]
        shares = (along / (squares[index] or 1)).clip(0, 1)
        asides = squares - shares * (2 * along - shares * squares[index])
        near = np.flatnonzero(asides <= (radii + radii[index]) ** 2)
        if _in_view(blocks[near], near.searchsorted([index]), eye):
            seen.append(index)
    return seen


def _in_view(blocks: Blocks, which: NDArray[np.intp], eye: Point) -> list[int]:
    points = marks(blocks, which).reshape(-1, 3)
    shows = showing(blocks, np.array(eye), points, which.repeat(len(_MARKS)))
    return list(which[shows.reshape(-1, len(_MARKS)).any(axis=1)].tolist())
