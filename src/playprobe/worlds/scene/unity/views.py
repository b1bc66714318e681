"""Searches for a line of sight to a block."""

from collections import Counter
from itertools import product

import numpy as np

from playprobe.navigation.blocks import Block, Blocks
from playprobe.navigation.sight import Floats
from playprobe.worlds.scene.camera import slack

_FIRST_BATCH = 32
_LARGEST_BATCH = 2048
_BLOCKS_AT_ONCE = 16
_DIRECTIONS = 500


def lattice(block: Block, shares: tuple[float, ...]) -> Floats:
    offsets = np.array(list(product(shares, repeat=3))) * block.size / 2
    return np.asarray(block.centre + offsets @ block.axes)


def all_round(centre: Floats, radius: float) -> Floats:
    """Points spread evenly over a sphere."""
    heights = np.linspace(-1, 1, _DIRECTIONS)
    turns, widths = np.arange(_DIRECTIONS) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - heights**2)
    return centre + radius * np.array([widths * np.cos(turns), heights, widths * np.sin(turns)]).T


def hiders(target: Block, points: Floats, eyes: Floats, blocks: Blocks) -> list[int] | None:
    """The blocks that stop lines from the eyes to a target's points, or None if one gets through.

    Those that stop most come first.
    """
    own, stopped = Blocks.of([target]), Counter[int]()
    gaps = blocks.gaps(target.centre)
    order = gaps.argsort(kind="stable")
    eyes = eyes[np.linalg.norm(eyes - target.centre, axis=1).argsort(kind="stable")]
    first, size = 0, _FIRST_BATCH
    while len(batch := eyes[first : first + size]):
        first, size = first + size, min(2 * size, _LARGEST_BATCH)
        starts = batch.repeat(len(points), axis=0)
        rays = np.tile(points, (len(batch), 1)) - starts
        ends = own.hits(starts, rays)[0] - slack(rays)
        lines = np.flatnonzero(np.isfinite(ends))
        near = order[gaps[order] <= np.abs(rays).max() + max(target.size)]
        # What hides a thing is mostly near it, so few lines are left for the rest.
        for index in range(0, len(near), _BLOCKS_AT_ONCE):
            some = near[index : index + _BLOCKS_AT_ONCE]
            hits = blocks[some].hits(starts[lines], rays[lines])
            is_stopped = hits.min(axis=0) < ends[lines]
            stopped.update(some[hits.argmin(axis=0)[is_stopped]].tolist())
            if not len(lines := lines[~is_stopped]):
                break
        if len(lines):
            return None
    return [index for index, _ in stopped.most_common()]
