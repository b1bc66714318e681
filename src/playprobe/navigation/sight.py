"""Lines of sight among boxes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from playprobe.core.geometry import Point

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

TINY = 1e-12
"""Stands in for a zero component of a ray, so that no slab test divides by zero."""
PAIRS_AT_ONCE = 8000
"""Of lines and boxes. More would not stay in the processor's cache."""


def in_sight(eye: Point, targets: Floats, boxes: Floats) -> NDArray[np.bool_]:
    """Which of the targets (n, 3) no box (m, 2, 3) hides from the eye.

    A box that holds the target or the eye hides nothing, so a thing does not hide itself.
    """
    rays = (targets - eye).T
    rays[rays == 0] = TINY
    inverses, offsets = 1 / rays, (boxes - eye).transpose(1, 2, 0)
    if len(targets) * len(boxes) <= PAIRS_AT_ONCE:
        return ~_hidden(offsets, inverses)
    gaps = np.maximum(offsets[0], -offsets[1]).max(axis=0)
    return unstopped(
        rays.T, gaps, lambda some, lines: _hidden(offsets[..., some], inverses[:, lines])
    )


def unstopped(
    rays: Floats, gaps: Floats, stop: Callable[[Indices, Indices], NDArray[np.bool_]]
) -> NDArray[np.bool_]:
    """Which of many lines from one point get past obstacles, whose `gaps` are along one axis.

    `stop` tells which of some lines any of some obstacles stop. The nearest stop most, so few
    lines are left to try on the rest.
    """
    lines, obstacles = np.arange(len(rays)), gaps.argsort()
    lengths, is_clear = np.abs(rays).max(axis=1), np.ones(len(rays), dtype=bool)
    while len(obstacles) and len(lines := lines[lengths[lines] >= gaps[obstacles[0]]]):
        batch = PAIRS_AT_ONCE // len(lines) or 1
        is_clear[lines] = is_past = ~stop(obstacles[:batch], lines)
        lines, obstacles = lines[is_past], obstacles[batch:]
    return is_clear


def _hidden(offsets: Floats, inverses: Floats) -> NDArray[np.bool_]:
    low, high = np.multiply(offsets[..., None], inverses[:, None], order="C")
    enter, leave = np.minimum(low, high).max(axis=0), np.maximum(low, high).min(axis=0)
    return np.asarray(((enter > 0) & (enter <= leave) & (leave < 1)).any(axis=0))
