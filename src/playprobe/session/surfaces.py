"""Scene coverage: the share of surfaces that a camera has had in view, judged from boxes."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from playprobe.core.geometry import Box, Point
from playprobe.core.observation import Observation
from playprobe.navigation.sight import Floats, in_sight
from playprobe.session.measures import Coverage

VIEW_DEGREES = 90.0
SAMPLES = 2000
MOST_SQUARE_METRES = 200.0
"""Of one object, or a ground that reaches to the horizon would be all that counts."""

_MOST_EYES = 200
_MOST_SCREENS = 200
_CELL = 0.5
_TURNS = 8
_OFF_THE_FACE = 0.02
_HEADROOM = 0.5


class Viewpoints:
    """Where a camera has been, and which ways it has looked from there."""

    def __init__(self, eye_height: float) -> None:
        self._eye_height = eye_height
        self._poses: dict[tuple[int, ...], tuple[Point, Point]] = {}

    def __bool__(self) -> bool:
        return bool(self._poses)

    def note(self, now: Observation) -> None:
        if now.facing and math.isfinite(sum(now.position) + sum(now.facing)):
            (x, y, z), facing = now.position, now.facing
            key = (round(at / _CELL) for at in now.position), (round(f * _TURNS) for f in facing)
            self._poses.setdefault((*key[0], *key[1]), ((x, y + self._eye_height, z), facing))

    def absorb(self, other: "Viewpoints") -> None:
        self._poses |= other._poses

    def grouped(self) -> list[tuple[Point, Floats]]:
        """Eyes and their directions. One eye stands for a cell, which grows until few are left."""
        for doublings in count():
            cells: dict[tuple[int, ...], list[tuple[Point, Point]]] = defaultdict(list)
            for key, pose in self._poses.items():
                cells[tuple(at >> doublings for at in key[:3])].append(pose)
            if len(cells) <= _MOST_EYES:
                break
        return [(poses[0][0], np.array([way for _, way in poses])) for poses in cells.values()]


def surfaces_seen(
    viewpoints: Viewpoints, fixed: Sequence[Box], loose: Sequence[Box], places: Iterable[Point]
) -> Coverage:
    """In sample points. `fixed` boxes hide what is behind them, and `loose` ones do not."""
    views = viewpoints.grouped()
    eyes = np.array([eye for eye, _ in views])
    boxes = np.array([*fixed, *loose], dtype=float).reshape(-1, 2, 3)
    is_finite = np.isfinite(boxes).all(axis=(1, 2))
    boxes, is_fixed = boxes[is_finite], (np.arange(len(boxes)) < len(fixed))[is_finite]
    # A box that the camera has been in is a room, whose faces are seen from inside.
    is_room = np.logical_or.reduce(_contain(boxes, eyes), axis=1)
    screens = boxes[is_fixed & ~is_room]
    screens = screens[np.argsort(-_face_areas(screens).sum(axis=1), kind="stable")[:_MOST_SCREENS]]
    points, normals = _samples(boxes, is_room)
    # What is buried in something else, or faces out of the scene, is no surface to see.
    room = np.vstack([boxes.reshape(-1, 3), eyes, eyes + np.array([0, _HEADROOM, 0]), *places])
    scene = np.array([[room.min(axis=0), room.max(axis=0)]])
    is_open = _contain(scene, points)[0] & ~_contain(screens, points).any(axis=0)
    points, normals = points[is_open], normals[is_open]
    unseen = np.arange(len(points))
    for eye, ways in views:
        rays = points[unseen] - eye
        least = np.linalg.norm(rays, axis=1) * math.cos(math.radians(VIEW_DEGREES / 2))
        is_seen = ((rays * normals[unseen]).sum(axis=1) < 0) & ((ways @ rays.T).max(axis=0) > least)
        is_seen[is_seen] = in_sight(eye, points[unseen[is_seen]], screens)
        unseen = unseen[~is_seen]
    return Coverage(covered=len(points) - len(unseen), total=len(points))


def _contain(boxes: Floats, points: Floats) -> NDArray[np.bool_]:
    inside = np.ones((len(boxes), len(points)), dtype=bool)
    for axis in range(3):
        at = points[:, axis]
        inside &= (boxes[:, 0, axis, None] <= at) & (at <= boxes[:, 1, axis, None])
    return inside


def _face_areas(boxes: Floats) -> Floats:
    """The low faces across x, y and z, then the high ones."""
    sizes = boxes[:, 1] - boxes[:, 0]
    return np.tile(np.roll(sizes, 1, axis=1) * np.roll(sizes, 2, axis=1), 2)


def _samples(boxes: Floats, is_room: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Points spread by area, a little off the faces, and the ways that those face."""
    areas = _face_areas(boxes)
    areas /= np.maximum(areas.sum(axis=1, keepdims=True) / MOST_SQUARE_METRES, 1)
    if not areas.any():
        return np.empty((0, 3)), np.empty((0, 3))
    ends = areas.cumsum()
    owners, faces = np.divmod(
        np.searchsorted(ends, (np.arange(SAMPLES) + 0.5) / SAMPLES * ends[-1]), 6
    )
    sides, axes = np.divmod(faces, 3)
    shares = np.random.default_rng(0).random((SAMPLES, 3))
    shares[np.arange(SAMPLES), axes] = sides
    normals = np.eye(3)[axes] * np.where(sides != is_room[owners], 1, -1)[:, None]
    low, high = boxes[owners, 0], boxes[owners, 1]
    return low + shares * (high - low) + _OFF_THE_FACE * normals, normals
