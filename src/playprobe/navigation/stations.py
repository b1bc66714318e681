"""The places that a camera can walk to, as arrays: what each shows, and how far apart they are."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from playprobe.core.geometry import Point
from playprobe.navigation.paths import Graph
from playprobe.navigation.sight import Floats, Indices

_SPREAD = 160
# At this distance from the start, stations stand twice as far apart as there.
_NEAR = 8.0
_DETOUR = 1.0
_ALONG_A_ROUTE = 80
_SHORT = 12.0
_LANDMARKS = 16
_SEARCHES_AT_ONCE = 32


class Stations:
    def __init__(self, graph: Graph, start: Point) -> None:
        # SciPy takes a quarter of a second to import, and most runs have no use for it.
        from scipy.sparse import csgraph, csr_array

        self.places = list(graph)
        self.index = {place: index for index, place in enumerate(self.places)}
        self.positions: Floats = np.array(self.places, dtype=float)
        steps = [(a, b) for a in graph for b in graph[a]]
        ends = [self.index[a] for a, _ in steps], [self.index[b] for _, b in steps]
        lengths = [math.dist(a, b) for a, b in steps]
        matrix = csr_array((lengths, ends), shape=(len(graph),) * 2, dtype=float)
        self._search = partial(csgraph.dijkstra, matrix)
        self._short_walks: dict[int, tuple[Indices, Floats]] = {}
        away = self._search(indices=self.index[start])
        self.reachable = np.flatnonzero(np.isfinite(away))
        self.spread = self.sample(self.reachable, _SPREAD, _NEAR + away[self.reachable])
        """A sample of those that can be walked to. Any first few of them are a sample too."""
        self._from_landmarks = [away]
        for _ in range(_LANDMARKS):
            farthest = np.min(self._from_landmarks, axis=0)[self.reachable].argmax()
            self._from_landmarks.append(self._search(indices=self.reachable[farthest]))

    def metres(self, stations: Sequence[int]) -> Floats:
        """The length of the walk from each to each. A long one may be somewhat longer in truth."""
        self._look_around([station for station in stations if station not in self._short_walks])
        count = len(stations)
        # One more column takes the walks to all other places.
        metres, columns = np.full((count, count + 1), _SHORT), np.full(len(self.places), count)
        columns[stations] = range(count)
        # No walk is shorter than the difference between the walks from a landmark to its ends.
        with np.errstate(invalid="ignore"):
            for away in (each[stations] for each in self._from_landmarks):
                np.fmax(metres[:, :-1], away - away[:, None], out=metres[:, :-1])
        for row, station in zip(metres, stations, strict=True):
            ends, lengths = self._short_walks[station]
            row[columns[ends]] = lengths
        return metres[:, :-1]

    def _look_around(self, stations: list[int]) -> None:
        """A search of the whole map from each would make large maps far too slow."""
        for first in range(0, len(stations), _SEARCHES_AT_ONCE):
            some = stations[first : first + _SEARCHES_AT_ONCE]
            for station, away in zip(some, self._search(indices=some, limit=_SHORT), strict=True):
                ends = np.flatnonzero(away < np.inf)
                self._short_walks[station] = ends, away[ends]

    def along(self, route: Sequence[int]) -> Indices:
        """A sample of those that are hardly a detour on a route."""
        near = np.zeros(len(self.places), dtype=bool)
        for end, (from_a, from_b) in zip(
            route[1:], pairwise(self._search(indices=route)), strict=True
        ):
            near |= from_a + from_b <= from_a[end] + _DETOUR
        return self.sample(np.flatnonzero(near), _ALONG_A_ROUTE)

    def sample(self, stations: Indices, count: int, spacing: Floats | float = 1.0) -> Indices:
        """Each next one is the farthest from those before, in units of its spacing."""
        x, y, z = self.positions[stations].T.copy()
        chosen, gaps = [], np.full(len(stations), np.inf)
        for _ in range(min(count, len(stations))):
            chosen.append(at := int(gaps.argmax()))
            squares = (x - x[at]) ** 2 + (y - y[at]) ** 2 + (z - z[at]) ** 2
            gaps = np.minimum(gaps, squares / spacing**2)
        return stations[chosen]
