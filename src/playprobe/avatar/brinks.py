"""The edges that the body has walked off, so that it can leap from them the next time."""

import cmath
import math
from collections import defaultdict

from playprobe.avatar.handling import over_ground
from playprobe.core.geometry import Point
from playprobe.core.screen import Pose

_Cell = tuple[str, int, int, int]

_WIDTH = 1.0
"""How far to each side an edge is taken to go on, in heights of the body."""
_MOST_A_CELL = 8


class Brinks:
    def __init__(self) -> None:
        self._known: dict[_Cell, list[tuple[complex, complex]]] = defaultdict(list)
        """Each is the first spot without ground, and the direction in which the body went."""

    def note(self, scene: str, before: Pose, after: Pose) -> None:
        way, sank = _spot(after) - _spot(before), after.position[1] <= before.position[1]
        if before.is_grounded and not after.is_grounded and sank and 0 < abs(way) < 2:
            near = self._known[_cell(scene, before)]
            near[:] = [(_spot(after), way / abs(way)), *near][:_MOST_A_CELL]

    def is_ahead(self, scene: str, pose: Pose, goal: Point, stride: float) -> bool:
        """Whether a stride toward a goal that is no lower would go over one."""
        here, (_, x, y, z) = _spot(pose), _cell(scene, pose)
        way = over_ground(goal, is_flat=pose.is_flat) / pose.size - here
        if not way or goal[1] < pose.position[1] - pose.size:
            return False
        cells = ((scene, x + i, y, z + k) for i in (-1, 0, 1) for k in (-1, 0, 1))
        for spot, direction in (each for cell in cells for each in self._known.get(cell, ())):
            ahead = (spot - here) / direction
            is_beyond = (way / direction).real > ahead.real
            is_facing = math.cos(cmath.phase(way / direction)) > 0.5
            if is_beyond and is_facing and 0 < ahead.real < stride and abs(ahead.imag) < _WIDTH:
                return True
        return False


def _spot(pose: Pose) -> complex:
    return over_ground(pose.position, is_flat=pose.is_flat) / pose.size


def _cell(scene: str, pose: Pose) -> _Cell:
    x, y, z = (round(part / pose.size) for part in pose.position)
    return scene, x, y, z
