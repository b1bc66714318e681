"""What the report draws, in bounded memory."""

import numpy as np

from playprobe.oracle.language.formulas import TRUE
from playprobe.oracle.logic.nodes import Changes
from playprobe.oracle.observing.cells import Numbers, Times
from playprobe.oracle.verdicts import Stretch

BUCKETS = 500
MOST_STRETCHES = 5000
MOST_PLOTS = 200


class Plot:
    """The least, the greatest and an unknown sample of each of a bounded number of time slots."""

    def __init__(self) -> None:
        self._parts: list[tuple[Times, Numbers]] = []
        self._size = 0

    def add(self, times: Times, values: Numbers) -> None:
        if len(times):
            self._parts.append((times, values))
            self._size += len(times)
            if self._size > 16 * BUCKETS or len(self._parts) > BUCKETS:
                self._thin()

    def points(self) -> list[tuple[int, float | None]]:
        if not self._parts:
            return []
        times, values = self._thin()
        if not (finite := np.isfinite(values)).any():
            return []
        numbers = np.where(finite, values, None).tolist()  # type: ignore[call-overload]
        return list(dict(zip(times.tolist(), numbers, strict=True)).items())

    def _thin(self) -> tuple[Times, Numbers]:
        times, values = map(np.concatenate, zip(*self._parts, strict=True))
        if len(times) > 4 * BUCKETS:
            kept = _extremes(times, values)
            times, values = times[kept], values[kept]
        self._parts, self._size = [(times, values)], len(times)
        return times, values


def _extremes(times: Times, values: Numbers) -> Times:
    width = max(int(times[-1] - times[0]) // BUCKETS, 1)
    starts = np.unique(times.searchsorted(np.arange(times[0], times[-1] + 1, width)))
    sizes = np.diff(starts, append=len(times))
    kept = [np.array([0, len(times) - 1])]
    marks = [values == np.repeat(f.reduceat(values, starts), sizes) for f in (np.fmin, np.fmax)]
    for mark in (*marks, np.isnan(values)):
        if len(marked := np.flatnonzero(mark)):
            kept.append(marked[np.minimum(marked.searchsorted(starts), len(marked) - 1)])
    return np.unique(np.concatenate(kept))


class Band:
    """When a step or a situation held. Past the limit, the shortest pauses are filled in."""

    def __init__(self) -> None:
        self._edges: list[int] = []

    def add(self, changes: Changes, end: int | None) -> None:
        """`end` closes an episode."""
        edges = self._edges
        for time, level in changes:
            if (level == TRUE) != (len(edges) % 2 == 1):
                edges.append(time)
        changes.clear()
        if end is not None and len(edges) % 2:
            edges.append(end)
        if len(edges) > 2 * MOST_STRETCHES:
            pauses = sorted(range(1, len(edges) - 1, 2), key=lambda i: edges[i + 1] - edges[i])
            filled = {i + side for i in pauses[: -(MOST_STRETCHES // 2)] for side in (0, 1)}
            self._edges = [edge for i, edge in enumerate(edges) if i not in filled]

    def stretches(self) -> list[Stretch]:
        pairs = zip(self._edges[::2], self._edges[1::2], strict=True)
        return [Stretch(start_ns=start, end_ns=end) for start, end in pairs]
