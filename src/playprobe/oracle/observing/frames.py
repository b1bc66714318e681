"""The tree of coordinate frames that `/tf` and `/tf_static` describe."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

from playprobe.oracle.language import rotations
from playprobe.oracle.language.ambiguity import ANYTHING, Ambiguous
from playprobe.oracle.language.functions import UNKNOWN, Vector, whole
from playprobe.oracle.language.terms import Frame
from playprobe.oracle.observing.cells import NEVER, SILENT, Board, Derived
from playprobe.oracle.observing.fields import dig, plain
from playprobe.oracle.observing.silence import Cadence

Pose = tuple[Vector, Vector]
"""A translation and a rotation. Either may be unknown."""


class Link(NamedTuple):
    parent: str
    transform: Any
    received_ns: int
    """NEVER for a static link, which does not age."""


def links_in(message: Any) -> Iterator[tuple[str, str, Any]]:
    """Each as its parent, its child and its item of the message."""
    transforms = dig(message, ("transforms",))
    for item in transforms if isinstance(transforms, list | tuple) else ():
        child, parent = dig(item, ("child_frame_id",)), dig(item, ("header", "frame_id"))
        if isinstance(child, str) and isinstance(parent, str):
            yield parent.lstrip("/"), child.lstrip("/"), item


def pose_of(transform: Any) -> Pose:
    return plain(dig(transform, ("translation",))), plain(dig(transform, ("rotation",)))


class FrameTree:
    def __init__(self) -> None:
        self.links: dict[str, Link] = {}
        self.cadences: dict[str, Cadence] = {}
        self.origins: list[Origin] = []

    def receive(self, time: int, data: Any, *, static: bool) -> None:
        if data is None:
            self.lose(static=static)
        moved = set()
        for parent, child, item in links_in(data):
            moved.add(child)
            self.links[child] = Link(parent, item.get("transform"), NEVER if static else time)
            if (cadence := self.cadences.get(child)) is None:
                cadence = self.cadences[child] = Cadence(None)
            if cadence.learning and not static:
                cadence.hear(time, ())
        for origin in self.origins:
            if origin.route is None or not moved.isdisjoint(origin.route):
                origin.moved()

    def lose(self, *, static: bool = False) -> None:
        self.links = {
            child: link._replace(transform=None) if (link.received_ns == NEVER) == static else link
            for child, link in self.links.items()
        }
        for origin in self.origins:
            origin.moved()

    def lineage(self, frame: str) -> list[str]:
        """A frame and those above it. A circle ends where it closes."""
        frames = {frame: None}
        while (link := self.links.get(frame)) and (frame := link.parent) not in frames:
            frames[frame] = None
        return list(frames)


class Origin(Derived):
    """Where one frame stands in another, by the latest transform of each link between them."""

    def __init__(self, board: Board, tree: FrameTree, frame: Frame, cadence: Cadence) -> None:
        super().__init__(board, 1, ())
        self.tree, self._frame, self._cadence = tree, frame, cadence
        self.route: list[str] | None = None
        """The frames whose links it depends on. None while the two are not connected."""
        self._upward = 0
        """How many of them lead up from the frame, and not down to the base."""
        self._moved = True
        tree.origins.append(self)

    @property
    def measured_ns(self) -> int:
        links = self.tree.links
        return min((links[frame].received_ns for frame in self.route or ()), default=NEVER)

    def moved(self) -> None:
        self._moved = True
        self.board.queue(self)

    def update(self, time: int) -> None:
        moved, self._moved = self._moved, False
        if moved:
            self._connect()
        if self.route is None:
            if self.heard:
                self.set(time, UNKNOWN)
        elif (expiry := self._expiry()) <= time:
            self._cadence.lapse()
            self.set(time, SILENT)
        else:
            if moved:
                self.set(time, self.located({}))
            self.wake(time, expiry)

    def located(self, poses: Mapping[str, Pose]) -> Any:
        """Its value, with these poses in place of the latest ones."""
        links = self.tree.links
        chain = [poses.get(frame) or pose_of(links[frame].transform) for frame in self.route or ()]
        up, down = chain[: self._upward], chain[self._upward :]
        try:
            return whole(_orientation(up, down) if self._frame.orientation else _position(up, down))
        except (TypeError, ValueError, ZeroDivisionError):
            parts: list[Any] = [part for pose in chain for part in pose]
            return ANYTHING if Ambiguous in map(type, parts) else UNKNOWN

    def _connect(self) -> None:
        up, down = self.tree.lineage(self._frame.frame), self.tree.lineage(self._frame.base)
        if (common := next((frame for frame in up if frame in down), None)) is None:
            self.route = None
            return
        self._upward = up.index(common)
        self.route = up[: self._upward] + down[: down.index(common)][::-1]

    def _expiry(self) -> int:
        if self._frame.stale_ns is not None:
            return self.measured_ns + self._cadence.limit_ns + 1 if self._frame.stale_ns else NEVER
        links, cadences = self.tree.links, self.tree.cadences
        limited = (frame for frame in self.route or () if cadences[frame].expires)
        limits = {frame: cadences[frame].limit_ns for frame in limited}
        self._cadence.limit_ns = min(limits.values(), default=NEVER)
        return min((links[f].received_ns + limit + 1 for f, limit in limits.items()), default=NEVER)


def _position(up: list[Pose], down: list[Pose]) -> Vector:
    point: Vector = (0.0, 0.0, 0.0)
    for (x, y, z), turn in up:
        a, b, c = rotations.rotate(turn, point)
        point = a + x, b + y, c + z
    for (x, y, z), turn in down:
        point = rotations.rotate(
            rotations.inverse(turn), (point[0] - x, point[1] - y, point[2] - z)
        )
    return point


def _orientation(up: list[Pose], down: list[Pose]) -> Vector:
    turns = [turn for _, turn in up] + [rotations.inverse(turn) for _, turn in down]
    return reduce(rotations.product, reversed(turns), rotations.IDENTITY)
