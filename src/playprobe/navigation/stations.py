"""The places that a camera can walk to, as arrays: what each shows, and how far apart they are."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from playprobe.core.geometry import Point
from playprobe.navigation.paths import Graph
from playprobe.navigation.sight import Floats

_SPREAD = 160
# At this distance from the start, stations stand twice as far apart as there.
_NEAR = 8.0
_DETOUR = 1.0
_ALONG_A_ROUTE = 80
_REMEMBERED_WALKS = 10_000_000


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
        self._steps = csr_array((lengths, ends), shape=(len(graph),) * 2, dtype=float)
        self._search = csgraph.dijkstra
        self._metres: dict[int, Floats] = {}
        away = self._search(self._steps, indices=self.index[start])
        self.reachable = np.flatnonzero(np.isfinite(away))
        self.spread = self.sample(self.reachable, _SPREAD, _NEAR + away[self.reachable])
        """A sample of those that can be walked to. Any first few of them are a sample too."""

    def metres(self, stations: Sequence[int]) -> Floats:
        """The length of the walk from each to each."""
        if len(self._metres) * len(self.places) > _REMEMBERED_WALKS:
            self._metres = {s: self._metres[s] for s in stations if s in self._metres}
        if new := [station for station in stations if station not in self._metres]:
            # A row that is no copy would keep all the others alive.
            rows = map(np.copy, self._search(self._steps, indices=new))
            self._metres.update(zip(new, rows, strict=True))
        columns = np.array(stations)
        return np.array([self._metres[station][columns] for station in stations])

    def along(self, route: Sequence[int]) -> NDArray[np.intp]:
        """A sample of those that are hardly a detour on a route."""
        self.metres(route)
        near = np.zeros(len(self.places), dtype=bool)
        for a, b in pairwise(route):
            near |= self._metres[a] + self._metres[b] <= self._metres[a][b] + _DETOUR
        return self.sample(np.flatnonzero(near), _ALONG_A_ROUTE)

    def sample(
        self, stations: NDArray[np.intp], count: int, spacing: Floats | float = 1.0
    ) -> NDArray[np.intp]:
        """Each next one is the farthest from those before, in units of its spacing."""
        x, y, z = self.positions[stations].T.copy()
        chosen, gaps = [], np.full(len(stations), np.inf)
        for _ in range(min(count, len(stations))):
            chosen.append(at := int(gaps.argmax()))
            squares = (x - x[at]) ** 2 + (y - y[at]) ** 2 + (z - z[at]) ** 2
            gaps = np.minimum(gaps, squares / spacing**2)
        return stations[chosen]
