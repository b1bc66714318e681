"""Heading for a point, in whatever world and by whatever means."""

import math
from collections.abc import Iterator

from playprobe.core.geometry import Point, along, flat_distance, offset


def stride_towards(feet: Point, goal: Point, length: float) -> Point:
    """Where it ends if nothing is in the way. The length is that seen from above."""
    return along(feet, offset(feet, goal), min(1.0, length / (flat_distance(feet, goal) or length)))


def strides(feet: Point, goal: Point, length: float) -> Iterator[Point]:
    """Where a level stride towards a goal may end: straight on, slid along a wall, or halfway."""
    (x0, y, z0), (x1, _, z1) = feet, stride_towards(feet, goal, length)
    slides = [(x1, z0), (x0, z1)] if abs(x1 - x0) > abs(z1 - z0) else [(x0, z1), (x1, z0)]
    ends = (x1, z1), *slides, ((x0 + x1) / 2, (z0 + z1) / 2)
    return ((x, y, z) for x, z in ends if (x, z) != (x0, z0))


class Headway:
    """Notices that a body has stopped getting nearer to a point."""

    def __init__(self, least_gain: float, distance: float = math.inf) -> None:
        self.nearest, self._least_gain = distance, least_gain
        self.stalled = 0
        """The time since it last gained."""

    def note(self, distance: float, time: int = 1) -> None:
        self.stalled += time
        if distance < self.nearest - self._least_gain:
            self.nearest, self.stalled = distance, 0
