"""Wherever a nimble player might get: one who jumps, crouches and drops off ledges."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from playprobe.core.geometry import Point
from playprobe.core.graphs import flood
from playprobe.navigation.blocks import Block
from playprobe.navigation.sight import Floats
from playprobe.worlds.scene.floor import SPACING, SceneFloor
from playprobe.worlds.scene.layout import Body, Layout, Thing

HIGHEST_EYE = 2.2

_NIMBLE = Body(room=0.02, climb=1.0, height=1.2)
_EYE_HEIGHTS = 0.3, 1.0, 1.6, HIGHEST_EYE


class Roaming:
    def __init__(self, layout: Layout, solids: list[Block]) -> None:
        things = tuple(Thing("", "", block, is_terrain=True) for block in solids)
        self._floor = SceneFloor(replace(layout, things=things, body=_NIMBLE))
        (x0, _, z0), (x1, _, z1) = layout.ground
        self._border = {
            (x, y, z)
            for x, y, z in self._floor.places
            if min(x - x0, x1 - x, z - z0, z1 - z) < SPACING
        }

    def eyes(self, starts: list[Point]) -> Floats:
        """All that such a player might look from, the starts themselves too."""
        floor, border = self._floor, set(self._border)

        def onward(place: Point) -> Iterator[Point]:
            yield from floor.places[place].exits
            yield from self._landings(place)
            # Beyond the area that was laid out, a way may lead round to any part of its border.
            while place in self._border and border:
                yield border.pop()

        reached = flood(filter(None, map(floor.place_at, starts)), onward)
        places = np.array(sorted(reached)).reshape(-1, 3)
        return np.vstack([starts, *(places + np.array([0, up, 0]) for up in _EYE_HEIGHTS)])

    def _landings(self, place: Point) -> list[Point]:
        """In each cell beside it, the highest place that is not too high."""
        highest = place[1] + _NIMBLE.climb
        cells = ([p for p in cell if p[1] <= highest] for cell in self._floor.beside(place))
        tops = (max(cell, key=lambda point: point[1]) for cell in cells if cell)
        return [top for top in tops if top[1] < place[1] - _NIMBLE.climb]
