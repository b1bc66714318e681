"""The places that a camera can walk to, as arrays: what each shows, and how far apart they are."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from playprobe.core.geometry import Point
from playprobe.navigation.paths import Graph
from playprobe.navigation.sight import Floats

SPREAD = 320
"""This many stations are spread evenly over the floor, and tried first."""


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
        first = self.index[start]
        reachable = np.flatnonzero(np.isfinite(self._search(self._steps, indices=first)))
        self.spread = _spread_out(reachable, self.positions[reachable])
        self.others = np.setdiff1d(reachable, self.spread)

    def metres(self, stations: Sequence[int]) -> Floats:
        """The length of the walk from each to each."""
        if new := [station for station in stations if station not in self._metres]:
            self._metres.update(zip(new, self._search(self._steps, indices=new), strict=True))
        columns = np.array(stations)
        return np.array([self._metres[station][columns] for station in stations])


def _spread_out(stations: NDArray[np.intp], positions: Floats) -> NDArray[np.intp]:
    """Each next one is the farthest from those before, so any first few are spread evenly too."""
    chosen, gaps = [], np.full(len(stations), np.inf)
    for _ in range(min(SPREAD, len(stations))):
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.square(positions - positions[chosen[-1]]).sum(axis=1))
    return stations[chosen]
