"""What can be seen from where."""

import math
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playprobe.core.geometry import Box, Point
from playprobe.core.observation import Place
from playprobe.formats.level import Thing
from playprobe.navigation.sight import Floats, in_sight
from playprobe.worlds.lab.shapes import box_of

EYE_HEIGHT = 1.458
_DISTRICT = 8
_REMEMBERED_VIEWS = 100_000
_ABOVE_THE_FLOOR = (0, 0.03, 0)


class View(NamedTuple):
    things: tuple[str, ...]
    places: tuple[Place, ...]


class _District(NamedTuple):
    """All that may be in range from one square of the level."""

    structure: Floats
    things: list[Thing]
    boxes: Floats
    places: list[Place]
    points: Floats


def _array(boxes: Sequence[Box]) -> Floats:
    return np.array(boxes, dtype=float).reshape(-1, 2, 3)


def _distances(eye: Point, boxes: Floats) -> Floats:
    gaps = np.maximum(np.maximum(boxes[:, 0] - eye, eye - boxes[:, 1]), 0)
    distances: Floats = np.sqrt((gaps * gaps).sum(axis=1))
    return distances


class Vision:
    """Sight is worked out from the nearest half-metre point, so that views can be remembered."""

    def __init__(
        self,
        structure: Sequence[Box],
        fixtures: Sequence[Thing],
        places: Sequence[Place],
        view_distance: float,
    ) -> None:
        self._range = view_distance
        self._whole = _District(
            _array(structure),
            list(fixtures),
            _array([box_of(thing) for thing in fixtures]),
            list(places),
            np.array([place.position for place in places]).reshape(-1, 3) + _ABOVE_THE_FLOOR,
        )
        self._district = lru_cache(maxsize=None)(self._cut_district)
        self._in_range = lru_cache(maxsize=1)(self._find_in_range)
        self._doors = lru_cache(_REMEMBERED_VIEWS)(self._doors_in_range)
        self._view = lru_cache(_REMEMBERED_VIEWS)(self._look)

    def view(self, feet: Point, opened: Container[str], characters: Mapping[str, Box]) -> View:
        """What someone sees, given the open doors and the boxes of the other characters."""
        x, y, z = feet
        eye = round(x * 2) / 2, round(y * 2) / 2 + EYE_HEIGHT, round(z * 2) / 2
        open_doors = tuple([door for door in self._doors(eye) if door in opened])
        near = characters and tuple(
            (name, box)
            for name, box in characters.items()
            if math.dist(eye, box.nearest(eye)) <= self._range
        )
        view = self._view(eye, open_doors)
        if not near:
            return view
        return View(self._things(eye, open_doors, near), view.places)

    def _around(self, eye: Point) -> _District:
        return self._district(eye[0] // _DISTRICT, eye[2] // _DISTRICT)

    def _cut_district(self, column: float, row: float) -> _District:
        low = np.array([column, row]) * _DISTRICT - self._range
        high = low + _DISTRICT + 2 * self._range

        def inside(lows: Floats, highs: Floats) -> list[int]:
            overlap = (highs[:, ::2] >= low) & (lows[:, ::2] <= high)
            return np.flatnonzero(overlap.all(axis=1)).tolist()

        structure, things, boxes, places, points = self._whole
        kept_things, kept_places = inside(boxes[:, 0], boxes[:, 1]), inside(points, points)
        return _District(
            structure[inside(structure[:, 0], structure[:, 1])],
            [things[index] for index in kept_things],
            boxes[kept_things],
            [places[index] for index in kept_places],
            points[kept_places],
        )

    def _find_in_range(self, eye: Point) -> list[tuple[Thing, Floats]]:
        district = self._around(eye)
        near = np.flatnonzero(_distances(eye, district.boxes) <= self._range).tolist()
        return [(district.things[index], district.boxes[index]) for index in near]

    def _doors_in_range(self, eye: Point) -> list[str]:
        return [thing.id for thing, _ in self._in_range(eye) if thing.kind == "door"]

    def _look(self, eye: Point, open_doors: tuple[str, ...]) -> View:
        district = self._around(eye)
        walls = district.structure[_distances(eye, district.structure) < self._range]
        solids = [
            box
            for thing, box in self._in_range(eye)
            if thing.kind in ("furniture", "screen", "door") and thing.id not in open_doors
        ]
        rays = district.points - eye
        near = np.flatnonzero((rays * rays).sum(axis=1) < self._range**2)
        boxes = np.concatenate([walls, solids]) if solids else walls
        seen = near[in_sight(eye, district.points[near], boxes)].tolist()
        return View(self._things(eye, open_doors), tuple([district.places[i] for i in seen]))

    def _things(
        self, eye: Point, open_doors: tuple[str, ...], characters: Sequence[tuple[str, Box]] = ()
    ) -> tuple[str, ...]:
        fixtures = self._in_range(eye)
        names = [thing.id for thing, _ in fixtures] + [name for name, _ in characters]
        if not names:
            return ()
        boxes = np.array([box for _, box in (*fixtures, *characters)], dtype=float)
        opaque = [thing.kind != "fire" and thing.id not in open_doors for thing, _ in fixtures]
        hiding = [self._around(eye).structure, boxes[opaque + [True] * len(characters)]]
        seen = in_sight(eye, (boxes[:, 0] + boxes[:, 1]) / 2, np.concatenate(hiding))
        return tuple([name for name, visible in zip(names, seen, strict=True) if visible])
