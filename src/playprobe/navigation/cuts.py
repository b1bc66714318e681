"""VRGuide's dynamic cuts: the planes that bound the shadow in which a box hides a target."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from playprobe.core.geometry import Box, Point, offset

_UP = 1


class Cut(NamedTuple):
    """The plane through a target and one edge of the surface that hides it."""

    target: Point
    normal: Point
    """Of length 1, and towards the hidden side."""
    edge_height: float | None
    """None for an upright edge."""

    def distance(self, eye: Point) -> float:
        """How far it is to the plane; 0 once past it."""
        return max(0.0, _dot(self.normal, offset(self.target, eye)))

    def meets(self, height: float) -> bool:
        """Whether the plane comes to a height on the far side of its edge."""
        edge = self.edge_height
        return edge is None or (height - edge) * (edge - self.target[_UP]) > 0


def cuts(target: Point, eye: Point, boxes: Iterable[Box]) -> list[Cut]:
    """Those of the target's facing surface, the nearest to it on the line to the eye."""
    between = [
        box
        for box in boxes
        if box.crosses(target, eye) and not (box.contains(target) or box.contains(eye))
    ]
    if not between:
        return []
    (_, axis), box = min((_entry(box, target, eye), box) for box in between)
    return list(_cuts_of_face(target, box, axis))


def _entry(box: Box, start: Point, end: Point) -> tuple[float, int]:
    """How far along the segment it enters the box, and the axis that this face is square to."""
    return max(
        (min((low - a) / (b - a), (high - a) / (b - a)), axis)
        for axis, (low, high, a, b) in enumerate(zip(*box, start, end, strict=True))
        if a != b
    )


def _cuts_of_face(target: Point, box: Box, axis: int) -> Iterator[Cut]:
    depth = box.nearest(target)[axis] - target[axis]
    for across in (other for other in range(3) if other != axis):
        for side, inward in ((box.low[across], 1), (box.high[across], -1)):
            width = side - target[across]
            # From beyond that side, the plane would go on into the box.
            if width * inward <= 0:
                scale = inward * math.copysign(1, depth) / math.hypot(depth, width)
                parts = {across: depth * scale, axis: -width * scale}
                x, y, z = (parts.get(index, 0.0) for index in range(3))
                yield Cut(target, (x, y, z), side if across == _UP else None)


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
