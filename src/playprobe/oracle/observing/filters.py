"""The kinds of derived signal."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from playprobe.oracle.language import functions
from playprobe.oracle.language.ambiguity import ANYTHING, MOST_READINGS, Ambiguous, one_of
from playprobe.oracle.language.functions import UNKNOWN, is_known
from playprobe.oracle.observing.cells import ANY_VALUE, LATE, NEVER, Board, Cell, Derived
from playprobe.oracle.observing.extremes import Extremes


class Computed(Derived):
    def __init__(
        self,
        board: Board,
        rank: int,
        inputs: Sequence[Cell],
        compute: Callable[[], Any],
        *,
        eager: bool,
        asks_known: bool,
    ) -> None:
        super().__init__(board, rank, inputs)
        self._compute = compute
        self._ready, self._asks_known = eager, asks_known

    @property
    def measured_ns(self) -> int:
        return min((cell.measured_ns for cell in self.inputs if cell.times), default=NEVER)

    def update(self, time: int) -> None:
        self._ready = self._ready or all(cell.times for cell in self.inputs)
        if self._ready:
            open_inputs = [c for c in self.inputs if c.values and type(c.values[-1]) is Ambiguous]
            self.set(time, self._by_readings(open_inputs) if open_inputs else self._compute())

    def _by_readings(self, inputs: list[Cell]) -> Any:
        """Try each reading in the place of each ambiguous value."""
        held = {cell: cell.value for cell in inputs}
        choices = [value.readings for value in held.values()]
        if math.prod(map(len, choices)) > MOST_READINGS:
            return ANYTHING
        results = []
        for choice in product(*choices):
            for cell, reading in zip(held, choice, strict=True):
                cell.values[-1] = reading
            results.append(self._compute())
        for cell, value in held.items():
            cell.values[-1] = value
        if ANYTHING not in held.values():
            return one_of(results)
        # It was read as unknown. What is known even so is the same for any value, but for `known`.
        if self._asks_known:
            return one_of([*results, True])
        return one_of(results) if all(map(is_known, results)) else ANYTHING


class Expiring(Derived):
    """Unknown from the first instant at which its source is older than the limit."""

    def __init__(self, board: Board, rank: int, of: Cell, limit_ns: int) -> None:
        super().__init__(board, rank, (of,))
        self._limit = limit_ns

    def update(self, time: int) -> None:
        (source,) = self.inputs
        if not source.times:
            return
        if (expiry := source.measured_ns + self._limit + 1) <= time:
            self.set(time, UNKNOWN)
            return
        if source.times[-1] == time or not self.times:
            self.set(time, source.value)
        self.wake(time, expiry)


class Initialised(Derived):
    def __init__(
        self, board: Board, rank: int, of: Cell, initial: Any, sources: Sequence[Cell]
    ) -> None:
        super().__init__(board, rank, (of,))
        self._initial, self._sources = initial, sources

    def update(self, time: int) -> None:
        (of,) = self.inputs
        if of.times and not any(source.value is LATE for source in self._sources):
            self.set(time, of.value)
        elif not self.times:
            self.set(time, self._initial)


class Debouncing(Derived):
    """Crosses a threshold only once its source has stayed beyond it for the whole span.

    To do so for all thresholds at once, it moves as little as keeps it between the least and
    the greatest value of the last span. Text counts as a step to a value of its own, and a
    vector is unknown.
    """

    def __init__(self, board: Board, rank: int, of: Cell, span_ns: int) -> None:
        super().__init__(board, rank, (of,))
        self._span = span_ns
        self._latest: Any = UNKNOWN
        self._changed = 0
        self._extremes = Extremes(span_ns)
        self._bounds: tuple[float, float] | None = None
        """Where it may stand after a bridge's null, until that makes no difference."""

    def update(self, time: int) -> None:
        (source,) = self.inputs
        if not source.times:
            return
        value, held = UNKNOWN if type(source.value) in (tuple, list) else source.value, self.value
        if value != self._latest:
            self._admit(time, value)
        if type(value) is Ambiguous:
            self._bounds = ANY_VALUE
            self.set(time, ANYTHING)
        elif not is_known(value) or time >= self._changed + self._span:
            self._bounds = None
            self.set(time, value)
        elif self._bounds:
            low, high = (self._moved(bound, time) for bound in self._bounds)
            self._bounds = low, high
            self.set(time, low if low == high else ANYTHING)
        elif not is_known(held):
            self.set(time, value)
        elif self._extremes and isinstance(held, float | bool):
            self.set(time, self._moved(held, time))

    def _admit(self, time: int, value: Any) -> None:
        if isinstance(value, float | bool) and is_known(value):
            for each in (*ANY_VALUE, value) if type(self._latest) is Ambiguous else (value,):
                self._extremes.admit(time, each)
        else:
            self._extremes.clear()
        self._latest, self._changed = value, time
        self.board.remind(self, time + self._span)

    def _moved(self, held: float, time: int) -> float:
        least, greatest = self._extremes.at(time) if self._extremes else ANY_VALUE
        return min(max(held, least), greatest)


class Quantifier(Derived):
    """The lead of a condition over the entities of a kind that exist now."""

    def __init__(self, board: Board, rank: int, every: bool) -> None:
        super().__init__(board, rank, ())
        self._combine = functions.every if every else functions.some
        self._members: list[tuple[Cell, Cell]] = []

    def admit(self, identity: Cell, lead: Cell) -> None:
        self._members.append((identity, lead))
        self.read(identity)
        self.read(lead)
        self.board.queue(self)

    def update(self, time: int) -> None:
        leads = [lead for identity, lead in self._members if is_known(identity.value)]
        heard = [lead.value for lead in leads if lead.times]
        if len(heard) == len(leads):
            self.set(time, self._combine(heard))
        elif self.times:
            self.set(time, self._combine(heard) if heard else self.value)
