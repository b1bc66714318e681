"""The mean, the integral and the extremes of a number over the last span of time."""

import math
from collections import deque

from playprobe.core.event import NS_PER_SECOND
from playprobe.oracle.language.ambiguity import unknown_for
from playprobe.oracle.language.functions import UNKNOWN
from playprobe.oracle.language.terms import Summary
from playprobe.oracle.observing.cells import ANY_VALUE, NEVER, Board, Cell, Derived, as_number
from playprobe.oracle.observing.extremes import Extremes

STEPS = 50
"""A mean or an integral moves between samples, and is worked out this often in its span."""
FINEST_STEP_NS = NS_PER_SECOND // 50


def step(span_ns: int, since_sample: int) -> int:
    """How long after that a mean or an integral is next worked out."""
    return span_ns // STEPS + 1 if span_ns < NEVER else max(since_sample // STEPS, FINEST_STEP_NS)


class Summarised(Derived):
    """Each value counts for as long as it holds. One unknown instant makes a window unknown."""

    def __init__(self, board: Board, term: Summary, of: Cell) -> None:
        super().__init__(board, term.height, (of,))
        self._op, self._span = term.op, term.span_ns or NEVER
        self._sums = term.op in ("mean", "integral")
        self._extremes = Extremes(self._span)
        self._pieces: deque[tuple[int, float, float]] = deque()
        """The start of each value, the value, and the integral up to that start."""
        self._blind_until = self._due = -NEVER
        self._hole = UNKNOWN
        """Its value while the window holds the latest unknown instant."""

    def update(self, time: int) -> None:
        (of,) = self.inputs
        if not of.times:
            return
        # A new sample has not yet lasted, and so has no part in a mean.
        bounds = self._extremes.at(time) if self._sums and self._extremes else ANY_VALUE
        if sampled := of.times[-1] == time or not self._pieces:
            self._admit(time, float(as_number(of.value)))
            self._hole = unknown_for(of.value) if self._lacking() else self._hole
        if self._lacking() or time < self._blind_until:
            self._due = NEVER if self._lacking() else self._blind_until
            self.set(time, self._hole)
        elif not self._sums:
            value = self._extremes.at(time)[self._op == "max_over"]
            self._due = self._extremes.next_change
            if sampled or value != self.value:
                self.set(time, value)
        elif sampled or time >= self._due:
            self._sum_up(time, *bounds)
        self.wake(time, self._due)

    def _lacking(self) -> bool:
        value = self._pieces[-1][1]
        return not math.isfinite(value) if self._sums else math.isnan(value)

    def _admit(self, time: int, value: float) -> None:
        pieces = self._pieces
        if pieces and self._lacking():
            self._blind_until = min(time + self._span, NEVER)
            pieces.clear()
            self._extremes.clear()
        pieces.append((time, value, _area(pieces[-1], time) if pieces else 0.0))
        while len(pieces) > 1 and (self._span == NEVER or pieces[1][0] <= time - self._span):
            pieces.popleft()
        if not self._lacking():
            self._extremes.admit(time, value)

    def _sum_up(self, time: int, least: float, greatest: float) -> None:
        pieces, start = self._pieces, time - self._span
        total = _area(pieces[-1], time)
        last, value, _ = pieces[-1]
        if self._span == NEVER:
            self._due = time + step(NEVER, time - last) if value else NEVER
            self.set(time, total)
            return
        while len(pieces) > 1 and pieces[1][0] <= start:
            pieces.popleft()
        stride = step(self._span, 0)
        self._due = time + stride - (time - last) % stride
        if self._due - stride - last >= self._span:
            self._due = NEVER
        if pieces[0][0] <= start:
            # Rounding must not take the mean of 0.1 above 0.1.
            seconds = self._span / NS_PER_SECOND
            mean = min(max((total - _area(pieces[0], start)) / seconds, least), greatest)
            self.set(time, mean if self._op == "mean" else mean * seconds)
            return
        self._due = min(self._due, pieces[0][0] + self._span)
        if self._op == "integral":
            self.set(time, total - pieces[0][2])


def _area(piece: tuple[int, float, float], until: int) -> float:
    start, value, before = piece
    return before + value * (until - start) / NS_PER_SECOND
