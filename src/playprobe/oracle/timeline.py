"""What the report draws, in bounded memory."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from playprobe.oracle.language.formulas import TRUE
from playprobe.oracle.logic.bulk import Changes
from playprobe.oracle.logic.pieces import union
from playprobe.oracle.observing.cells import NEVER, Numbers, Times
from playprobe.oracle.verdicts import Stretch

BUCKETS = 500
MOST_MARKS = 1500
"""A violation has up to three: its start, its peak and its end."""
MOST_STRETCHES = 5000
MOST_PLOTS = 200


class _Points(NamedTuple):
    """True samples, each with the range of the values from it up to the next."""

    times: Times
    values: Numbers
    low: Numbers
    high: Numbers

    def part(self, start: int | None, stop: int | None) -> "_Points":
        return _Points(self.times[start:stop], *(each[start:stop] for each in self[1:]))

    def only(self, kept: Times) -> "_Points":
        ranges = np.fmin.reduceat(self.low, kept), np.fmax.reduceat(self.high, kept)
        return _Points(self.times[kept], self.values[kept], *ranges)


class Plot:
    """Keeps the least, the greatest and an unknown sample of each of a bounded number of time
    slots, and the samples on both sides of each marked instant."""

    def __init__(self) -> None:
        self.limits: set[float] = set()
        self.marks: dict[int, float] = {}
        self._thinned: list[_Points] = []
        self._raw: list[_Points] = []
        self._size = self._left_over = 0
        self._settled = -NEVER

    def add(self, times: Times, values: Numbers) -> None:
        if self._size > 2 * self._left_over + 8 * BUCKETS or len(self._raw) > BUCKETS:
            self._thin(self._settled)
        if len(times):
            self._raw.append(_Points(times, values, values, values))
            self._size += len(times)

    def settle(self, before: int) -> None:
        """No more marks will come before this time."""
        self._settled = before

    def mark(self, marks: Mapping[int, float]) -> None:
        """Instants with their weights. The lightest give way."""
        self.marks.update(marks)
        if len(self.marks) > 4 * MOST_MARKS:
            self.marks = {time: self.marks[time] for time in self._heaviest()}

    def drawn(self) -> tuple[list[tuple[int, Any]], list[tuple[int, Any, Any]]]:
        """The points and the ranges, as `Timeline` has them."""
        self._thin(NEVER - 1)
        if not self._thinned:
            return [], []
        times, values, low, high = self._merged(4 * BUCKETS)
        if not np.isfinite(values).any():
            return [], []
        last = np.append(times[1:] != times[:-1], True)
        varied = last & ((low < high) | (np.isnan(values) & ~np.isnan(low)))
        points = zip(times[last].tolist(), _finite(values[last]), strict=True)
        ranges = zip(
            times[varied].tolist(), *map(_finite, (low[varied], high[varied])), strict=True
        )
        return list(points), list(ranges)

    def _heaviest(self) -> list[int]:
        if len(self.marks) <= MOST_MARKS:
            return list(self.marks)
        return sorted(self.marks, key=self.marks.__getitem__, reverse=True)[:MOST_MARKS]

    def _thin(self, before: int) -> None:
        """The sample before that time stays too, as it may yet be the neighbour of a mark."""
        raw, self._raw = self._raw, []
        if len(raw) > 1 and self._size < 64 * BUCKETS:
            raw = [_joined(raw)]
        for points in raw:
            count = int(points.times.searchsorted(before))
            count -= count < len(points.times) and count > 0
            if count:
                self._thinned.append(self._sifted(points.part(None, count)))
            if count < len(points.times):
                self._raw.append(points.part(count, None))
        self._raw = [_joined(self._raw)] if len(self._raw) > BUCKETS // 2 else self._raw
        self._size = self._left_over = sum(len(points.times) for points in self._raw)
        if sum(len(points.times) for points in self._thinned) > 16 * BUCKETS + 3 * len(self.marks):
            self._thinned = [self._merged(0)]

    def _sifted(self, points: _Points) -> _Points:
        """A quick first thinning of a long block, by count."""
        if (size := len(points.times) // BUCKETS) < 16:
            return points
        whole = len(points.times) // size * size
        rows, starts = points.values[:whole].reshape(-1, size), np.arange(0, whole, size)
        least, greatest = rows.argmin(axis=1), rows.argmax(axis=1)
        kept = [starts + least, starts + greatest, np.arange(whole, len(points.times))]
        if (holed := np.isnan(points.values[kept[0]])).any():
            for sign in (1, -1):
                filled = np.nan_to_num(sign * rows[holed], nan=np.inf)
                kept.append(starts[holed] + filled.argmin(axis=1))
        return self._kept(points, kept)

    def _merged(self, most: int) -> _Points:
        points = _joined(self._thinned)
        return self._kept(points, _extremes(*points[:2])) if len(points.times) > most else points

    def _kept(self, points: _Points, wanted: list[Times]) -> _Points:
        times, marks = points.times, np.array(self._heaviest(), np.int64)
        marked = times.searchsorted(marks[(times[0] <= marks) & (marks <= times[-1])], "right") - 1
        kept = np.concatenate([[0, len(times) - 1], *wanted, marked - 1, marked, marked + 1])
        return points.only(union([kept.clip(0, len(times) - 1)]))


def _joined(parts: list[_Points]) -> _Points:
    return _Points(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]


def _finite(values: Numbers) -> list[Any]:
    numbers: list[Any] = values.tolist()
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        numbers[index] = None
    return numbers


def _extremes(times: Times, values: Numbers) -> list[Times]:
    width = max(int(times[-1] - times[0]) // BUCKETS, 1)
    starts = union([times.searchsorted(np.arange(times[0], times[-1] + 1, width))])
    sizes = np.diff(starts, append=len(times))
    marks = [values == np.repeat(f.reduceat(values, starts), sizes) for f in (np.fmin, np.fmax)]
    found = (np.flatnonzero(mark) for mark in (*marks, np.isnan(values)))
    return [at[np.minimum(at.searchsorted(starts), len(at) - 1)] for at in found if len(at)]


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
