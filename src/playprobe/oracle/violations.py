"""Enters the violations of one check, and measures each as its margins come."""

import math
from collections import deque
from itertools import takewhile

import numpy as np

from playprobe.oracle.evidence import Evidence
from playprobe.oracle.language.functions import LEAST
from playprobe.oracle.logic.margins import Measured
from playprobe.oracle.observing.cells import NEVER, Numbers, Times
from playprobe.oracle.tally import reported
from playprobe.oracle.verdicts import Violation

FIRST_LISTED = 100
"""So many of a rule's first violations may be listed in a report, however mild they are."""


class Violations:
    def __init__(self, found: list[Violation], evidence: Evidence, *, measured: bool) -> None:
        """`found` is the rule's list, which other checks add to as well."""
        self.current: Violation | None = None
        self._found, self._evidence, self._measured = found, evidence, measured
        self._unmeasured: deque[Violation] = deque()
        self._changed: list[Violation] = []

    def enter(self, edges: list[int]) -> None:
        """`edges` are the instants at which violations start and end, by turns."""
        if self.current is not None:
            self.current.end_ns = edges.pop(0)
            self._changed.append(self.current)
        starts, ends, entities = edges[::2], [*edges[1::2], NEVER], self._evidence.entities()
        rows = zip(starts, ends, self._evidence.values(starts), strict=False)
        new = [Violation(start, end, values, None, entities) for start, end, values in rows]
        self.current = new[-1] if len(edges) % 2 else None
        self._found += new
        self._changed += new
        if self._measured:
            self._unmeasured += new

    def measure(self, measured: Measured, final: bool) -> None:
        times, margins, demands, end = measured
        if not (reached := list(takewhile(lambda each: each.start_ns < end, self._unmeasured))):
            return
        starts = np.array([each.start_ns for each in reached])
        first = np.maximum(times.searchsorted(starts, "right") - 1, 0)
        sizes = np.maximum(times.searchsorted([min(end, v.end_ns) for v in reached]) - first, 1)
        offsets = np.cumsum(sizes) - sizes
        inside = np.repeat(first - offsets, sizes) + np.arange(sizes.sum())
        demands = demands[inside]
        lowest, at = _least(np.where(np.isinf(demands), np.nan, demands), offsets, sizes)
        self._raise_peaks(reached, np.maximum(times[inside[at]], starts).tolist(), lowest.tolist())
        least = np.fmin.reduceat(margins[inside], offsets).tolist()
        for violation, margin in zip(reached, least, strict=True):
            if violation.margin is not None and not margin < violation.margin:
                margin = violation.margin
            violation.margin = margin
            if final or violation.end_ns <= end:
                self._unmeasured.popleft().margin = reported(margin) if margin <= LEAST else None

    def marks(self) -> dict[int, float]:
        """The instants that the changed violations want plotted truly, each with its weight."""
        changed, self._changed = self._changed, []
        early = {id(each) for each in self._found[:FIRST_LISTED]}
        marks = {}
        for each in changed:
            weight = math.inf if id(each) in early else each.severity
            marks[each.start_ns] = marks[each.peak_ns or each.start_ns] = weight
            if each.end_ns < NEVER:
                marks[each.end_ns] = weight
        return marks

    def _raise_peaks(self, reached: list[Violation], times: list[int], lowest: list[float]) -> None:
        later = []
        for violation, time, margin in zip(reached, times, lowest, strict=True):
            if margin <= LEAST and (violation.excess is None or -margin > violation.excess):
                violation.excess, violation.peak_ns = -margin if margin < -LEAST else 0.0, time
                violation.peak = violation.values
                if time > violation.start_ns:
                    later.append(violation)
        rows = self._evidence.values([each.peak_ns or 0 for each in later])
        for violation, values in zip(later, rows, strict=True):
            violation.peak = values
        self._changed += later


def _least(values: Numbers, offsets: Times, sizes: Times) -> tuple[Numbers, Times]:
    """The least of each stretch, and the index at which it first comes."""
    least = np.fmin.reduceat(values, offsets)
    hits = np.append(np.flatnonzero(values == np.repeat(least, sizes)), len(values) - 1)
    return least, hits[hits.searchsorted(offsets)]
