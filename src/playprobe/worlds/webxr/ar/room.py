"""A scanned room as flat faces: its planes, and the sides of its furniture."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from scipy.spatial.transform import Rotation

from playprobe.core.geometry import Box
from playprobe.worlds.webxr.ar.directions import UP, Array, unit
from playprobe.worlds.webxr.packages import ROOM_SCANS, Packages

HAND_HEIGHT = 1.4
"""How high above the floor the device is held."""

_GRID = 0.1
_KNEE_HEIGHT = 0.3
_HIGHEST_TABLE = 1.1
_LEVEL = 0.95
# The scans' labels, as WebXR spells them where that differs.
_LABELS = {
    "WALL_FACE": "wall",
    "DOOR_FRAME": "door",
    "WINDOW_FRAME": "window",
    "WALL_ART": "wall art",
    "STORAGE": "shelf",
}
_KINDS = {
    **{label: label for label in ("floor", "ceiling", "table", "couch")},
    **dict.fromkeys(("wall", "door", "window", "wall art"), "wall"),
}

Json = Mapping[str, Any]


class Face(NamedTuple):
    """A rectangle. The cross product of its sides points into the room."""

    kind: str
    corner: Array
    across: Array
    along: Array


class Room:
    """In the scan's own coordinates: metres, y up, and the origin where the scanner stood."""

    def __init__(self, name: str, scan: Sequence[Json]) -> None:
        self.name = name
        self._scan = scan
        self.faces = [face for item in scan for face in _faces_of(item)]
        self.kinds = np.array([face.kind for face in self.faces])
        self.corners = np.array([face.corner for face in self.faces])
        self.sides = np.array([(face.across, face.along) for face in self.faces])
        self.normals = unit(np.cross(self.sides[:, 0], self.sides[:, 1]))
        self.lengths: Array = np.linalg.norm(self.sides, axis=2)
        self.centres: Array = self.corners + self.sides.sum(axis=1) / 2
        self.floor = float(self.centres[self.kinds == "floor"][0, 1])

    @classmethod
    def load(cls, name: str, packages: Packages) -> Self:
        file = packages.get(*ROOM_SCANS) / "captures" / f"{name}.json"
        return cls(name, orjson.loads(file.read_bytes())["spatialEntities"])

    def shares(self, points: Array) -> Array:
        """Where points lie over each face, from 0 to 1 along its sides: [point, face, side]."""
        scaled = self.sides / self.lengths[..., None] ** 2
        shares: Array = np.tensordot(points, scaled, (1, 2))
        shares -= np.sum(self.corners[:, None] * scaled, axis=2)
        return shares

    def heights(self, points: Array) -> Array:
        """How far points lie in front of the plane of each face: [point, face]."""
        heights: Array = points @ self.normals.T - np.sum(self.corners * self.normals, axis=1)
        return heights

    def cast(self, origins: Array, directions: Array) -> tuple[Array, Array]:
        """For each ray, how many of its lengths away a face is, or infinity, and its kind."""
        closing = -directions @ self.normals.T
        with np.errstate(divide="ignore", invalid="ignore"):
            away = self.heights(origins) / closing
            drift = self.shares(origins + directions) - self.shares(origins)
            shares = self.shares(origins) + away[..., None] * drift
            hits = (closing > 0) & (away > 0) & np.all((shares >= 0) & (shares <= 1), axis=2)
        away = np.where(hits, away, np.inf)
        return away.min(axis=1), np.where(hits.any(axis=1), self.kinds[away.argmin(axis=1)], "")

    def clearance(self, points: Array) -> Array:
        """The distance from each point to whatever stands as high as it, or nearly."""
        shares = self.shares(points)
        beside = (shares - shares.clip(0, 1)) * self.lengths
        distances = np.sqrt(np.sum(beside**2, axis=2) + self.heights(points) ** 2)
        tops = self.centres[:, 1] + np.abs(self.sides[..., 1]).sum(axis=1) / 2
        in_the_way = (tops > points[:, 1:2] - _KNEE_HEIGHT / 2) & (self.kinds != "ceiling")
        clearance: Array = np.where(in_the_way, distances, np.inf).min(axis=1)
        return clearance

    @cached_property
    def stand(self) -> Array:
        """Where a person has the most room, at the height of the device."""
        (x0, _, z0), (x1, _, z1) = self.box_of("floor")
        grid = product(np.arange(x0, x1, _GRID), np.arange(z0, z1, _GRID))
        points = np.array([(x, self.floor + HAND_HEIGHT, z) for x, z in grid])
        scanner = np.array([[0.001, self.floor + HAND_HEIGHT, 0.001]])
        is_inside = self.cast(scanner, points - scanner)[0] > 1
        is_free = self.cast(points, -UP[None])[1] == "floor"
        points = points[is_inside & is_free]
        knees = points - (HAND_HEIGHT - _KNEE_HEIGHT) * UP
        stand: Array = points[np.minimum(self.clearance(knees), self.clearance(points)).argmax()]
        return stand

    @cached_property
    def focus(self) -> Array:
        """What a person at the stand would look at: a point well inside the nearest table top."""
        is_top = (self.kinds == "table") & (self.centres[:, 1] < self.floor + _HIGHEST_TABLE)
        shares = self.shares(self.stand[None])[0].clip(0.3, 0.7)
        points = self.corners + np.sum(shares[..., None] * self.sides, axis=1)
        points = points[is_top]
        focus: Array = points[np.linalg.norm(points - self.stand, axis=1).argmin()]
        return focus

    def box_of(self, kind: str) -> Box:
        """Of the largest face of a kind."""
        return self.boxes[np.where(self.kinds == kind, self.lengths.prod(axis=1), 0).argmax()]

    @cached_property
    def boxes(self) -> list[Box]:
        reach = np.abs(self.sides).sum(axis=1)
        pairs = zip(self.centres.round(3).tolist(), reach.round(3).tolist(), strict=True)
        return [Box.around(centre, size) for centre, size in pairs]

    def for_page(self, *, with_mesh: bool) -> Json:
        """The whole room's mesh takes megabytes, so it goes only to an app that asks for it."""
        faces = [
            {name: np.asarray(value).tolist() for name, value in face._asdict().items()}
            for face in self.faces
        ]
        scan = [
            {
                "label": _label(item),
                **item["locatable_META"],
                **{key[:-5]: item[key] for key in item if key.startswith(("bounded", "triangle"))},
            }
            for item in self._scan
            if with_mesh or "triangleMesh_META" not in item
        ]
        return {"floor": self.floor, "faces": faces, "scan": scan}


def _label(item: Json) -> str:
    if "triangleMesh_META" in item:
        return "global mesh"
    label: str = item["semanticLabel_META"]
    return _LABELS.get(label, label.lower())


def _numbers(fields: Json, *names: str) -> Array:
    return np.array([fields.get(name, 0.0) for name in names])


def _faces_of(item: Json) -> Iterator[Face]:
    position = _numbers(item["locatable_META"]["position"], *"xyz")
    turn = Rotation.from_quat(_numbers(item["locatable_META"]["orientation"], *"xyzw"))
    kind = _KINDS.get(_label(item), "furniture")
    for corner, across, along in _rectangles(item):
        sides = turn.apply(across), turn.apply(along)
        is_side = kind in ("table", "couch") and unit(np.cross(*sides))[1] < _LEVEL
        yield Face("furniture" if is_side else kind, position + turn.apply(corner), *sides)


def _rectangles(item: Json) -> Iterator[tuple[Array, Array, Array]]:
    if plane := item.get("bounded2D_META"):
        x, z = _numbers(plane["offset"], *"xy")
        width, length = _numbers(plane["extent"], "width", "height")
        yield np.array([x, 0, z]), np.array([width, 0, 0]), np.array([0, 0, length])
    if box := item.get("bounded3D_META"):
        low = _numbers(box["offset"], *"xyz")
        high = low + _numbers(box["extent"], "width", "height", "depth")
        # A box's z points up from its top. What stands above that is the back of a couch.
        high[2] = min(high[2], 0)
        edges = np.diag(high - low)
        for axis in range(3):
            first, second = edges[(axis + 1) % 3], edges[(axis + 2) % 3]
            yield low + edges[axis], first, second
            yield low, second, first
