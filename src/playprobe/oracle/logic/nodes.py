"""Truth over time, as streams of changes. Work is done for each change, not for each sample.

A node has decided every instant before its `frontier`, and has queued its changes so far for
each of its readers. Time is whole nanoseconds.
"""

import math
import operator
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from playprobe.oracle.language.ambiguity import Ambiguous
from playprobe.oracle.language.formulas import EARLY, FALSE, TRUE, UNKNOWN, Atom, Chain, Window
from playprobe.oracle.logic import bulk
from playprobe.oracle.logic.bulk import Changes, changed
from playprobe.oracle.logic.tables import PAIR, Table
from playprobe.oracle.observing.cells import NEVER, NO_VALUE, Cell, Numbers, Times, as_number

UNSET = -1
_CODES = FALSE, TRUE, UNKNOWN

TESTS: dict[str, Callable[[Any, float], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class Node:
    inputs: tuple["Node", ...] = ()
    rank = 0

    def __init__(self, start: int) -> None:
        self._start = self.frontier = start
        self.pace = start
        """While no level changes, the frontier cannot outrun this plus the time that passes."""
        self.level = UNSET
        self._readers: list[Changes] = []

    def subscribe(self, *, packs: bool = False) -> Changes:
        self._readers.append(changes := Changes(packs=packs))
        if self.level != UNSET:
            changes.append((max(self.frontier - 1, self._start), self.level))
        return changes

    def emit(self, time: int, level: int) -> None:
        self.level = level
        change = time, level
        for changes in self._readers:
            changes.append(change)

    def emit_all(self, times: Times, levels: Times) -> None:
        """Those of the levels that are changes."""
        new = changed(levels, self.level)
        self.level, times, levels = int(levels[-1]), times[new], levels[new]
        for changes in self._readers:
            changes.add(times, levels)

    def run(self, now: int, final: bool) -> int:
        """Decide what the instants before `now` allow, or all of them if the run ends there.

        Returns how much time must pass, at least, before it can change with no new sample.
        """
        self.frontier = self.pace = now
        return NEVER


class Constant(Node):
    def __init__(self, start: int, level: int) -> None:
        super().__init__(start)
        self.level = level


class Comparison(Node):
    """Takes its samples one by one as a watcher of its cell, or as arrays."""

    def __init__(self, start: int, atom: Atom, cell: Cell) -> None:
        super().__init__(start)
        self.cell = cell
        self.on_change: list[Callable[[], None]] = []
        self._test, self._threshold = TESTS[atom.op], atom.threshold
        self._ties = ties = atom.ties
        self._below = -math.inf, math.nextafter(min((ties.low, *ties.twins)), -math.inf)
        self._above = math.nextafter(max((ties.high, *ties.twins)), math.inf), math.inf

    def watch(self, time: int) -> tuple[float, float]:
        value = as_number(self.cell.value)
        if value != value:
            level, calm = self._agreed(value) if self.cell.times else EARLY, NO_VALUE
        else:
            side = self._below if value < self._threshold else self._above
            if side[0] <= value <= side[1]:
                level, calm = TRUE if self._test(value, self._threshold) else FALSE, side
            else:
                level, calm = self._level_of(value), (value, value)
        if level != self.level:
            self.emit(time, level)
            for call in self.on_change:
                call()
        return calm

    def absorb(self, times: Times, values: Numbers) -> None:
        first = int(times.searchsorted(self.frontier, "right"))
        if first == 0 and self.level == UNSET:
            self.emit(self.frontier, EARLY)
        times, values = times[max(first - 1, 0) :], values[max(first - 1, 0) :]
        if not len(times):
            return
        codes = self._test(values, self._threshold).view(np.uint8)
        if self._ties.inexact:
            codes[self._ties.among(values)] = self._test(self._threshold, self._threshold)
        if math.isnan(values.max()):
            codes[lacking := np.isnan(values)] = _CODES.index(UNKNOWN)
            if isinstance(self.cell.values, list):  # An array holds nothing ambiguous.
                found = self.cell.at_each(times[lacking].tolist())
                codes[lacking] = [_CODES.index(self._agreed(value)) for value in found]
        at = np.append(0, np.flatnonzero(codes[1:] != codes[:-1]) + 1)
        self.emit_all(np.maximum(times[at], self.frontier), np.take(_CODES, codes[at]))

    def _level_of(self, value: float) -> int:
        if value != value:
            return UNKNOWN
        holds = self._test(self._threshold if self._ties.among(value) else value, self._threshold)
        return TRUE if holds else FALSE

    def _agreed(self, value: Any) -> int:
        """Of a value that is no number: the level that all its readings have."""
        if type(value) is not Ambiguous:
            return UNKNOWN
        numbers = [as_number(each) for each in value.readings]
        if min(numbers) < self._threshold < max(numbers):
            return UNKNOWN  # Another mixture of a list's nulls may equal it.
        first, *others = set(map(self._level_of, numbers))
        return UNKNOWN if others else first


class Combination(Node):
    """Two nodes, instant by instant. It goes ahead of one where the other alone decides."""

    def __init__(self, start: int, table: Table, left: Node, right: Node) -> None:
        super().__init__(start)
        self.inputs = left, right
        self._table = table
        self._queues = left.subscribe(packs=True), right.subscribe(packs=True)
        self._levels = UNSET, UNSET

    def run(self, now: int, final: bool) -> int:
        left, right = self._queues
        left_end, right_end = self.inputs[0].frontier, self.inputs[1].frontier
        if left.packed or right.packed:
            self._run_in_bulk(min(left_end, right_end))
        rows, by_left, by_right = self._table
        time, (a, b) = self.frontier, self._levels
        a_end = left[0][0] if left else left_end
        b_end = right[0][0] if right else right_end
        while True:
            while a_end <= time and left:
                a = left.popleft()[1]
                a_end = left[0][0] if left else left_end
            while b_end <= time and right:
                b = right.popleft()[1]
                b_end = right[0][0] if right else right_end
            if a_end > time and a in by_left:
                level, end = by_left[a], a_end
            elif b_end > time and b in by_right:
                level, end = by_right[b], b_end
            elif a_end > time and b_end > time:
                level, end = rows[a][b], a_end if a_end < b_end else b_end
            else:
                break
            if level != self.level:
                self.level = level
                for reader in self._readers:
                    reader.append((time, level))
            time = end
        self.frontier, self._levels = time, (a, b)
        if time == now:
            self.pace = now
            return NEVER
        return self._calm()

    def _run_in_bulk(self, end: int) -> None:
        if end > self.frontier:
            found = bulk.combined(self._table, self._queues, self._levels, self.frontier, end)
            self.emit_all(*found[:2])
            self.frontier, self._levels = end, found[2]
        for queue in self._queues:
            if queue.packed:
                queue.add_unpacked(*queue.drained())

    def _calm(self) -> int:
        time, (a, b), (left, right) = self.frontier, self._levels, self._queues
        paces = [time if node.frontier > time else node.pace for node in self.inputs]
        self.pace = max(
            min(paces),
            paces[0] if a in self._table.by_left else -NEVER,
            paces[1] if b in self._table.by_right else -NEVER,
        )
        if a == UNSET or b == UNSET or self._table.rows[a][b] != self.level:
            return time - self.pace + 1
        return (left or right)[0][0] - self.pace if left or right else NEVER


class Machine(Node):
    """A state that each level of the input moves on. The same level twice must not move it."""

    def __init__(
        self, start: int, step: Callable[[Any, int], tuple[Hashable, int]], source: Node
    ) -> None:
        super().__init__(start)
        self.inputs = (source,)
        self._step = step
        self._state: Hashable = None
        self._changes = source.subscribe()

    def run(self, now: int, final: bool) -> int:
        changes = self._changes
        while changes:
            time, symbol = changes.popleft()
            self._state, level = self._step(self._state, symbol)
            if level != self.level:
                self.emit(time, level)
        self.frontier, self.pace = self.inputs[0].frontier, self.inputs[0].pace
        return NEVER


class Until(Node):
    """Reads pairs of levels, and holds them back until one of them decides."""

    def __init__(self, start: int, chain: Chain, pairs: Node) -> None:
        super().__init__(start)
        self.inputs = (pairs,)
        self._chain = chain
        self._changes = pairs.subscribe()
        self._waiting: list[tuple[int, int, int]] = []

    def run(self, now: int, final: bool) -> int:
        every = self._chain.every
        while self._changes:
            time, pair = self._changes.popleft()
            left, right = divmod(pair, PAIR)
            if right == EARLY and not every:
                right = UNKNOWN
            self._waiting.append((time, left, right))
            if right <= left if every else right >= left:
                self._resolve(right)
        if final:
            self._resolve(self._chain.beyond)
        self.frontier, self.pace = self.inputs[0].frontier, self.inputs[0].pace
        if self._waiting:
            self.frontier, self.pace = self._waiting[0][0], -NEVER
        return NEVER

    def _resolve(self, level: int) -> None:
        outer, inner = (min, max) if self._chain.every else (max, min)
        decided = []
        while self._waiting:
            time, left, right = self._waiting.pop()
            decided.append((time, level := outer(right, inner(left, level))))
        for time, level in reversed(decided):
            if level != self.level:
                self.emit(time, level)


class Sliding(Node):
    """The least or the greatest level in a window, by a queue of the candidates for it."""

    def __init__(self, start: int, window: Window, source: Node) -> None:
        super().__init__(start)
        self.inputs = (source,)
        self._window = window
        self._changes = source.subscribe(packs=True)
        neutral, self._decisive = (TRUE, FALSE) if window.every else (FALSE, TRUE)
        self._candidates = deque([[neutral, NEVER]])
        """Each level with the instant at which it leaves the window."""
        self._past = self._waits = window.low < 0
        # A window looks back no further than the first message, and a deadline excuses nothing.
        self._early = neutral if self._past else EARLY if window.every else UNKNOWN

    def run(self, now: int, final: bool) -> int:
        changes, known = self._changes, self.inputs[0].frontier
        if changes.packed:
            bulk.drop_pauses(changes, self._decisive, self._window.high - self._window.low)
        if self._waits and self._pass_lead_in(known):
            return NEVER
        if final and not self._past:
            changes.append((now, self._window.beyond))
            known = NEVER
        low, high = self._window.low, self._window.high
        level, leaves = self._slide(known, now)
        lag = low if level == self._decisive else high
        self.pace = now if self.frontier == now else self.inputs[0].pace - lag
        if level != self.level:
            return self.frontier - self.pace + 1
        return min(leaves, changes[0][0] - high if changes else NEVER) - self.pace + 1

    def _pass_lead_in(self, known: int) -> bool:
        changes = self._changes
        if changes and changes[0][1] == EARLY:
            self.emit(changes.popleft()[0], EARLY)
        self.frontier, self.pace = changes[0][0] if changes else known, self.inputs[0].pace
        self._waits = not changes
        return self._waits

    def _slide(self, known: int, now: int) -> tuple[int, int]:
        """Move the frontier as far as it goes, and give the best candidate there."""
        changes, candidates, decisive = self._changes, self._candidates, self._decisive
        low, high, time = self._window.low, self._window.high, self.frontier
        width = high - low
        beats = operator.le if self._window.every else operator.ge
        while True:
            while changes and changes[0][0] - high <= time:
                start, level = changes.popleft()
                brief = changes and changes[0][0] - start <= width
                if brief and changes[0][1] == decisive == candidates[-1][0]:
                    changes.popleft()  # No window fits in so short a pause.
                    continue
                if level == EARLY:
                    level = self._early
                candidates[-1][1] = start - low
                while candidates and beats(level, candidates[-1][0]):
                    candidates.pop()
                candidates.append([level, NEVER])
            while candidates[0][1] <= time:
                candidates.popleft()
            level, leaves = candidates[0]
            # A decisive level decides every window that holds it, whatever else is to come.
            end = (changes[0][0] if changes else known) - (low if level == decisive else high)
            if leaves < end:
                end = leaves
            if end <= time or time == now:
                self.frontier = time
                return level, leaves
            if level != self.level:
                self.emit(time, level)
            time = end if end < now else now
