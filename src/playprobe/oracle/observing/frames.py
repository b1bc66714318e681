"""The tree of coordinate frames that `/tf` and `/tf_static` describe."""

import math
from typing import Any, NamedTuple

from playprobe.oracle.language.functions import UNKNOWN, Vector
from playprobe.oracle.observing.cells import NEVER, Board, Derived
from playprobe.oracle.observing.fields import dig, plain


class _Link(NamedTuple):
    parent: str
    transform: Any
    received_ns: int
    """NEVER for a static link, which does not age."""


class FrameTree:
    def __init__(self) -> None:
        self.links: dict[str, _Link] = {}
        self.origins: list[Origin] = []

    def receive(self, time: int, data: Any, *, static: bool) -> None:
        if data is None:
            self.lose(static=static)
        transforms = dig(data, ("transforms",))
        moved = set()
        for item in transforms if isinstance(transforms, list | tuple) else ():
            child, parent = dig(item, ("child_frame_id",)), dig(item, ("header", "frame_id"))
            if isinstance(child, str) and isinstance(parent, str):
                moved.add(child := child.lstrip("/"))
                link = _Link(parent.lstrip("/"), item.get("transform"), NEVER if static else time)
                self.links[child] = link
        for origin in self.origins:
            if origin.route is None or not moved.isdisjoint(origin.route):
                origin.board.queue(origin)

    def lose(self, *, static: bool = False) -> None:
        self.links = {
            child: link._replace(transform=None) if (link.received_ns == NEVER) == static else link
            for child, link in self.links.items()
        }
        for origin in self.origins:
            origin.board.queue(origin)

    def lineage(self, frame: str) -> list[str]:
        """A frame and those above it. A circle ends where it closes."""
        frames = {frame: None}
        while (link := self.links.get(frame)) and (frame := link.parent) not in frames:
            frames[frame] = None
        return list(frames)


class Origin(Derived):
    """Where one frame stands in another, by the latest transform of each link between them."""

    def __init__(self, board: Board, tree: FrameTree, frame: str, base: str) -> None:
        super().__init__(board, 1, ())
        self._tree, self._frame, self._base = tree, frame, base
        self.route: list[str] | None = None
        """The frames whose links it depends on. None while the two are not connected."""
        tree.origins.append(self)

    @property
    def measured_ns(self) -> int:
        links = self._tree.links
        return min((links[frame].received_ns for frame in self.route or ()), default=NEVER)

    def update(self, time: int) -> None:
        up, down = self._tree.lineage(self._frame), self._tree.lineage(self._base)
        if (common := next((frame for frame in up if frame in down), None)) is None:
            self.route = None
            if self.times:
                self.set(time, UNKNOWN)
            return
        up, down = up[: up.index(common)], down[: down.index(common)]
        self.route = up + down
        try:
            self.set(time, self._position(up, down))
        except (TypeError, ValueError, ZeroDivisionError):
            self.set(time, UNKNOWN)

    def _position(self, up: list[str], down: list[str]) -> Any:
        point: Vector = (0.0, 0.0, 0.0)
        for frame in up:
            shift, turn = self._pose(frame)
            point = tuple(a + b for a, b in zip(_turned(point, turn, 1), shift, strict=True))
        for frame in reversed(down):
            shift, turn = self._pose(frame)
            point = _turned(tuple(a - b for a, b in zip(point, shift, strict=True)), turn, -1)
        return plain(point)

    def _pose(self, frame: str) -> tuple[Vector, Vector]:
        transform = self._tree.links[frame].transform
        return plain(dig(transform, ("translation",))), plain(dig(transform, ("rotation",)))


def _turned(point: Vector, quaternion: Vector, sense: int) -> Vector:
    length = math.hypot(*quaternion)
    x, y, z, w = (part / length for part in quaternion)
    w *= sense
    px, py, pz = point
    tx, ty, tz = 2 * (y * pz - z * py), 2 * (z * px - x * pz), 2 * (x * py - y * px)
    return (
        px + w * tx + y * tz - z * ty,
        py + w * ty + z * tx - x * tz,
        pz + w * tz + x * ty - y * tx,
    )
