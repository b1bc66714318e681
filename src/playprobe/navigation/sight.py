"""Lines of sight among boxes."""

import numpy as np
from numpy.typing import NDArray

from playprobe.core.geometry import Point

Floats = NDArray[np.float64]

# Stands in for a zero component of a ray, so that no slab test divides by zero.
_TINY = 1e-12


def in_sight(eye: Point, targets: Floats, boxes: Floats) -> NDArray[np.bool_]:
    """Which of the targets (n, 3) no box (m, 2, 3) hides from the eye.

    A box that holds the target or the eye hides nothing, so a thing does not hide itself.
    """
    rays = targets - eye
    rays[rays == 0] = _TINY
    offsets = boxes - eye
    enter = np.full((len(boxes), len(targets)), -np.inf)
    leave = -enter
    for axis in range(3):
        inverse = 1 / rays[:, axis]
        first = offsets[:, 0, axis, None] * inverse
        second = offsets[:, 1, axis, None] * inverse
        np.maximum(enter, np.minimum(first, second), out=enter)
        np.minimum(leave, np.maximum(first, second), out=leave)
    return np.logical_not(((enter > 0) & (enter <= leave) & (leave < 1)).any(axis=0))
