"""Cells hold the samples of signals, and a board keeps derived cells up to date."""

import heapq
import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playprobe.oracle.language.ambiguity import NOT_FINITE, Ambiguous
from playprobe.oracle.language.functions import UNKNOWN

NEVER = 2**63
LONGEST_KEPT_VECTOR = 4
LATE, SILENT, LOST = (float("nan") for _ in range(3))
"""Unknown values that no message brought: the first has not come, the last is stale, or the
connection broke. They are told apart by identity."""
_ORDERED = float, bool
_BULKY = tuple, list, Ambiguous
NO_VALUE, ANY_VALUE = (math.inf, -math.inf), (-math.inf, math.inf)

Times = NDArray[np.int64]
Numbers = NDArray[np.float64]


class Cell:
    """The samples of one signal, back to the oldest instant that a rule has yet to decide."""

    __slots__ = ("board", "high", "low", "readers", "taken", "times", "values", "watchers")

    def __init__(self, board: "Board") -> None:
        self.board = board
        self.times: Any = []
        self.values: Any = []
        self.taken = 0
        self.readers: list[Derived] = []
        self.watchers: list[Callable[[int], tuple[float, float]]] = []
        """Told of changes. Each answers with the range of values that it need not hear of."""
        self.low, self.high = NO_VALUE
        board.cells.append(self)

    @property
    def value(self) -> Any:
        return self.values[-1] if len(self.values) else UNKNOWN

    @property
    def heard(self) -> bool:
        """Whether a message brought its latest sample."""
        return bool(self.values) and not any(self.values[-1] is v for v in (LATE, SILENT, LOST))

    @property
    def measured_ns(self) -> int:
        """What the staleness limit counts from."""
        return int(self.times[-1])

    def set(self, time: int, value: Any) -> None:
        self.times.append(time)
        self.values.append(value)
        if type(value) not in _ORDERED or not self.low <= value <= self.high:
            self.board.touched[self] = None

    def touch(self) -> None:
        """Have readers and watchers look again when the instant closes."""
        self.low, self.high = NO_VALUE
        self.board.touched[self] = None

    def announce(self, time: int) -> None:
        low, high = NO_VALUE if self.readers else ANY_VALUE
        for watcher in self.watchers:
            least, most = watcher(time)
            low, high = max(low, least), min(high, most)
        self.low, self.high = low, high
        values = self.values
        if len(values) > 1 and type(old := values[-2]) in _BULKY:
            values[-2] = _shrunk(old)

    def at(self, time: int) -> Any:
        index = bisect_right(self.times, time)
        return self.values[index - 1] if index else UNKNOWN

    def at_each(self, times: list[int]) -> list[Any]:
        return [self.at(time) for time in times]

    def first_known(self) -> int | None:
        samples = zip(self.times, self.values, strict=True)
        return next((t for t, value in samples if value == value or type(value) is Ambiguous), None)

    def texts(self, since: int) -> list[str]:
        values = self.values[max(bisect_right(self.times, since) - 1, 0) :]
        return list(dict.fromkeys(value for value in values if type(value) is str))

    def take(self, before: int) -> tuple[Times, Numbers]:
        """The samples since the last call, after the one that held then. Text is NaN."""
        first, self.taken = max(self.taken - 1, 0), bisect_left(self.times, before)
        times, values = self.times[first : self.taken], self.values[first : self.taken]
        try:
            numbers = array("d", values)
        except TypeError:
            numbers = array("d", map(as_number, values))
        times, values = np.array(times, np.int64), np.frombuffer(numbers)
        if len(times) > 1 and not (moved := times[1:] != times[:-1]).all():
            last = np.append(moved, True)
            return times[last], values[last]
        return times, values

    def forget(self, before: int) -> None:
        """Drop the samples that ended before a time, once they are the greater part."""
        if (old := bisect_left(self.times, before) - 1) > len(self.times) // 2:
            self.times, self.values = self.times[old:], self.values[old:]
            self.taken = max(self.taken - old, 0)


class Derived(Cell):
    """A cell that is worked out from others, once in each instant in which they have samples."""

    __slots__ = ("_reminder", "inputs", "queued", "rank")

    def __init__(self, board: "Board", rank: int, inputs: Sequence[Cell]) -> None:
        super().__init__(board)
        self.rank = rank
        self.queued = False
        self._reminder = -NEVER
        self.inputs: list[Cell] = []
        for cell in inputs:
            self.read(cell)
        board.queue(self)

    def read(self, cell: Cell) -> None:
        self.inputs.append(cell)
        cell.readers.append(self)
        cell.low, cell.high = NO_VALUE

    def wake(self, now: int, due: int) -> None:
        """Have it updated by that time. An earlier reminder serves, as it will ask again then."""
        if due < NEVER and not now < self._reminder <= due:
            self._reminder = due
            self.board.remind(self, due)

    def update(self, time: int) -> None:
        raise NotImplementedError


class Board:
    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self.touched: dict[Cell, None] = {}
        self.timers: list[tuple[int, int, Derived]] = []
        self._queue: list[tuple[int, int, Derived]] = []
        self._order = count()
        self._marker = Cell(self)

    def queue(self, cell: Derived) -> None:
        """Update a cell when the instant closes, after everything of a lower rank."""
        if not cell.queued:
            cell.queued = True
            heapq.heappush(self._queue, (cell.rank, next(self._order), cell))
            if not self.touched:
                self.touched[self._marker] = None

    def remind(self, cell: Derived, time: int) -> None:
        heapq.heappush(self.timers, (time, next(self._order), cell))

    def close(self, time: int) -> None:
        """All events of this instant are in: work out what follows from them."""
        while self.timers and self.timers[0][0] <= time:
            self.queue(heapq.heappop(self.timers)[2])
        touched, queue = self.touched, self._queue
        while True:
            for cell in touched:
                for reader in cell.readers:
                    if not reader.queued:
                        self.queue(reader)
                cell.announce(time)
            touched.clear()
            if not queue:
                return
            derived = heapq.heappop(queue)[2]
            derived.queued = False
            derived.update(time)


def _shrunk(value: Any) -> Any:
    """What is kept of a past sample: no list."""
    if type(value) is Ambiguous:
        return NOT_FINITE if type(value.readings[-1]) in _BULKY else value
    return value if type(value) is tuple and len(value) <= LONGEST_KEPT_VECTOR else ()


def as_number(value: Any) -> float:
    return value if isinstance(value, float | int) else UNKNOWN
