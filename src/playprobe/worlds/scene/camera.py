"""What the camera sees."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from playprobe.core.geometry import Point
from playprobe.navigation.blocks import Blocks, as_point
from playprobe.navigation.sight import PAIRS_AT_ONCE, Floats, Indices, unstopped

# The centre of a block, and a point just inside each corner.
_MARKS = np.array([(0, 0, 0), *product((0.9, -0.9), repeat=3)])
# Surfaces this near each other count as level, so that a sign flat on a wall shows.
FLUSH = 1e-3


def marks(blocks: Blocks, which: Indices) -> Floats:
    """The points of some blocks that are tried for a line of sight (blocks, marks, 3)."""
    offsets = (_MARKS * blocks.halves[which, None]) @ blocks.axes[which]
    return np.asarray(blocks.centres[which, None] + offsets)


def showing(blocks: Blocks, eyes: Floats, points: Floats, owners: Indices) -> NDArray[np.bool_]:
    """Whether the line from each eye to each point hits the point's own block first."""
    rays = points - eyes
    hits = blocks.hits(eyes, rays)
    own = hits[owners, np.arange(len(rays))]
    return np.asarray((own < np.inf) & (own <= hits.min(axis=0, initial=np.inf) + slack(rays)))


def slack(rays: Floats) -> Floats:
    """`FLUSH` as a share of each ray."""
    return np.asarray(FLUSH / np.maximum(np.linalg.norm(rays, axis=1), FLUSH))


def best_mark(blocks: Blocks, index: int, eye: Point) -> Point:
    """The centre of a block or, if only another part of it shows, that part."""
    points = marks(blocks, np.array([index]))[0]
    shows = showing(blocks, np.array(eye), points, np.full(len(points), index))
    return as_point(points[shows.argmax()])


def in_view(blocks: Blocks, which: Indices, eye: Point) -> list[int]:
    """Those of some blocks that show, in whatever direction."""
    points = marks(blocks, which).reshape(-1, 3)
    if len(blocks) * len(points) <= PAIRS_AT_ONCE:
        shows = showing(blocks, np.array(eye), points, which.repeat(len(_MARKS)))
    else:
        rays = points - eye
        own = blocks[which].own_hits(eye, rays.reshape(len(which), -1, 3)).ravel()
        ends = own - slack(rays)

        def stop(some: Indices, lines: Indices) -> NDArray[np.bool_]:
            return np.asarray(blocks[some].hits(eye, rays[lines]).min(axis=0) < ends[lines])

        shows = unstopped(rays, blocks.gaps(eye), stop) & (own < np.inf)
    return list(which[shows.reshape(-1, len(_MARKS)).any(axis=1)].tolist())
