"""How far things are apart on foot, if every gate were open."""

import math
from collections.abc import Set

from playprobe.core.geometry import Point
from playprobe.navigation.paths import Steps, cheapest_first
from playprobe.skills.terrain import Terrain

_GROWTH_TO_MEASURE_AGAIN = 1.1
_MOST_SOURCES = 128


class Distances:
    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self._steps = Steps(terrain.places)
        self._from: dict[Point, dict[Point, float]] = {}
        self._size = 0

    def between(self, start: Point, spots: Set[Point]) -> float:
        """To the nearest spot. Where no way is known, in a straight line."""
        if (size := len(self._terrain.places)) > self._size * _GROWTH_TO_MEASURE_AGAIN:
            self._from, self._steps, self._size = {}, Steps(self._terrain.places), size
        # Taken out and put back, so that the longest unused is the first.
        known = self._from.pop(start, {}) or dict(cheapest_first(self._steps, start, {}))
        self._from[start] = known
        if len(self._from) > _MOST_SOURCES:
            del self._from[next(iter(self._from))]
        walks = [known[spot] for spot in spots if spot in known]
        return min(walks or [math.dist(start, spot) for spot in spots], default=0.0)
