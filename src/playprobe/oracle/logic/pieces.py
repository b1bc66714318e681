"""Numbers that change in steps, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from playprobe.oracle.observing.cells import Numbers, Times


class Pieces(NamedTuple):
    """Each value holds from its time to the next one, and the last one up to `end`."""

    times: Times
    values: Numbers
    end: int

    def since(self, start: int) -> "Pieces":
        first = max(int(self.times.searchsorted(start, "right")) - 1, 0)
        times = self.times[first:]
        if len(times) and times[0] < start:
            times = times.copy()
            times[0] = start
        return Pieces(times, self.values[first:], self.end)

    def before(self, end: int) -> "Pieces":
        count = self.times.searchsorted(end)
        return Pieces(self.times[:count], self.values[:count], end)

    def compacted(self) -> "Pieces":
        """Without repeated values, if that is worth a copy."""
        changed = self.values[1:] != self.values[:-1]
        if 2 * np.count_nonzero(changed) >= len(changed):
            return self
        kept = np.append(0, np.flatnonzero(changed) + 1)
        return Pieces(self.times[kept], self.values[kept], self.end)


class Backlog:
    """Pieces that have come and are not used up."""

    def __init__(self, start: int) -> None:
        self.end = start
        self._parts: list[Pieces] = []

    def add(self, pieces: Pieces | None) -> None:
        if pieces is not None:
            self._parts.append(pieces)
            self.end = pieces.end

    def take(self, keep_from: int) -> Pieces:
        whole = self._parts[0]
        if len(self._parts) > 1:
            times, values, _ = zip(*self._parts, strict=True)
            whole = Pieces(np.concatenate(times), np.concatenate(values), self.end)
        self._parts = [whole.since(keep_from)] if keep_from < self.end else []
        return whole


def union(times: Sequence[Times]) -> Times:
    merged = np.sort(np.concatenate(times), kind="stable")
    distinct: Times = merged[np.append(True, merged[1:] != merged[:-1])]
    return distinct


def sliding(times: Times, low: int, high: int, start: int, end: int) -> tuple[Times, Times, Times]:
    """The instants in [start, end) at which a window's pieces change, with its first and last.

    One merge of the instants at which pieces enter and leave gives all three, with no search.
    """
    (entered, come), (left, gone) = (
        times.searchsorted([start + bound + 1, end + bound]) for bound in (high, low)
    )
    edges = np.concatenate([[start], times[entered:come] - high, times[left:gone] - low])
    order = edges.argsort(kind="stable")
    edges = edges[order]
    kept = np.flatnonzero(np.append(edges[1:] != edges[:-1], True))
    leavers = (order > come - entered).cumsum()[kept]
    return edges[kept], leavers + (left - 1), kept - leavers + (entered - 1)


def aligned(parts: Sequence[Pieces]) -> tuple[Times, list[Numbers]]:
    """The values of several series at the times of them all. They must start together."""
    times = max((part.times for part in parts), key=len)
    others = [part.times for part in parts if len(part.times) > 1 and not _same(part.times, times)]
    if others:
        times = union([times, *others])
    return times, [_spread(part, times) for part in parts]


def _same(left: Times, right: Times) -> bool:
    if len(left) != len(right):
        return False
    return left.ctypes.data == right.ctypes.data or np.array_equal(left, right)


def _spread(part: Pieces, times: Times) -> Numbers:
    if len(part.times) == len(times):
        return part.values
    if len(part.times) == 1:
        return np.broadcast_to(part.values, len(times))
    return np.repeat(part.values, np.diff(times.searchsorted(part.times), append=len(times)))


def over_ranges(best: np.ufunc, values: Numbers, first: Times, last: Times) -> Numbers:
    """The best of `values[first : last + 1]` for each pair, as two runs of a power of two."""
    spans, result, width = last - first, np.empty(len(first)), 1
    shortest, longest = spans.min(initial=len(values)) + 1, spans.max(initial=-1) + 1
    while width <= longest:
        if width <= shortest and longest < 2 * width:
            return np.asarray(best(values[first], values[last - (width - 1)]))
        if shortest < 2 * width:
            chosen = np.flatnonzero((width - 1 <= spans) & (spans < 2 * width - 1))
            result[chosen] = best(values[first[chosen]], values[last[chosen] - (width - 1)])
        values, width = best(values[:-width], values[width:]), 2 * width
    return result
