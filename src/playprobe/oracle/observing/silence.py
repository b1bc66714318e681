"""Tells a periodic signal that has fallen silent from one that speaks only on change."""

from typing import Any

from playprobe.core.event import NS_PER_SECOND
from playprobe.oracle.language.ambiguity import readings
from playprobe.oracle.observing.cells import (
    ANY_VALUE,
    NEVER,
    NO_VALUE,
    SILENT,
    Board,
    Cell,
    Derived,
)

MISSED_PERIODS = 5
SHORTEST_SILENCE_NS = 3 * NS_PER_SECOND
"""A busy recorder stalls for a second or two."""
SHORTEST_STEADY_NS = NS_PER_SECOND
QUICK_NS = NS_PER_SECOND // 5
"""Pauses up to this count as steady however they vary, since networks deliver in bursts."""
JITTER = 1.5
"""Longer pauses count as steady while the longest is at most this many times the shortest."""
REPEATED_PERIODS, REPEATED_SILENCE_NS = 100, 10 * NS_PER_SECOND
"""The limit for a number that came too seldom to show a pace, but only ever repeated itself
or came quickly."""
STEADY_ROWS = 50
"""A shorter table may well be typed by hand, with a row for each change."""
MOST_LEARNT = 10_000
"""A signal that was never steady in this many samples speaks on change."""
SAME_TIME_NS = 1000
"""Messages with one time are set a nanosecond apart."""


class Cadence:
    """How long a signal may be silent: as the rule file says, or as its first samples show.

    It is periodic once it has come steadily for as many periods as it may then miss. A state
    that is new in each message, however steadily, speaks on change.
    """

    def __init__(self, stale_ns: int | None, *, table: bool = False) -> None:
        self.limit_ns = stale_ns or NEVER
        self.learning = stale_ns is None
        self.on_change = not stale_ns
        """Whether nothing so far speaks against that."""
        self.lapsed = False
        """Whether it outlasted a limit that it had not been given."""
        self.first_ns: int | None = None
        self._given, self._table = stale_ns is not None, table
        self._last: tuple[int, Any] | None = None
        self._samples = 0
        self._brief = not table
        """Whether all its samples look like the start of a stream."""
        self._since = self._pauses = self._longest = self._longest_ever = 0
        self._shortest, self._sampled = NEVER, False

    @property
    def expires(self) -> bool:
        return self.limit_ns < NEVER

    def hear(self, time: int, value: Any) -> None:
        if self.first_ns is None:
            self.first_ns = self._since = time
        if not self.learning or (self._last and time - self._last[0] < SAME_TIME_NS):
            return
        measured = type(value) is tuple or (type(value) is float and value % 1 > 0)
        self.on_change &= not measured
        if self._last is not None:
            repeated = type(value) is not list and value == self._last[1]
            pause = time - self._last[0]
            self._brief &= type(value) in (float, tuple) and (
                repeated or (measured and pause <= QUICK_NS)
            )
            counts = pause <= QUICK_NS and type(value) is float
            self._learn(time, pause, measured or repeated or counts or type(value) is list)
        self._last = time, value

    def lapse(self) -> None:
        self.lapsed = not self._given

    def _learn(self, time: int, pause: int, sampled: bool) -> None:
        """`sampled` says that the value is one which a topic would not send only on change."""
        shortest, longest = min(self._shortest, pause), max(self._longest, pause)
        if longest > max(QUICK_NS, JITTER * shortest):
            self._since, self._pauses, self._sampled = time - pause, 0, False
            shortest = longest = pause
        self._shortest, self._longest = shortest, longest
        self._longest_ever = max(self._longest_ever, pause)
        self._samples += 1
        self._pauses += 1
        self._sampled |= sampled
        self.on_change &= not sampled
        proof = max(SHORTEST_STEADY_NS, MISSED_PERIODS * longest)
        enough = self._pauses >= STEADY_ROWS or not self._table
        if self._sampled and enough and time - self._since >= proof:
            self.limit_ns, self.learning = max(proof, SHORTEST_SILENCE_NS), False
            return
        patience = max(REPEATED_SILENCE_NS, REPEATED_PERIODS * self._longest_ever)
        self.limit_ns = patience if self._brief else NEVER
        self.learning = self._samples < MOST_LEARNT


class Watchdog(Derived):
    """Makes a source unknown from the first instant at which it is older than its limit.

    Once the limit is settled it looks only that often, so that a sample costs nothing.
    """

    def __init__(self, board: Board, source: Cell, cadence: Cadence) -> None:
        super().__init__(board, 0, ())
        self._source, self._cadence = source, cadence
        source.watchers.append(self._watch)

    def _watch(self, time: int) -> tuple[float, float]:
        source, cadence = self._source, self._cadence
        settled = not cadence.learning and cadence.first_ns is not None
        if settled and (time < self._reminder or not cadence.expires):
            return ANY_VALUE
        if not source.heard:
            return NO_VALUE
        cadence.hear(source.times[-1], readings(source.value)[-1])
        self._remind(time)
        return NO_VALUE if cadence.learning else ANY_VALUE

    def update(self, time: int) -> None:
        source = self._source
        if not source.heard:
            source.low, source.high = NO_VALUE
        elif source.times[-1] + self._cadence.limit_ns < time:
            self._cadence.lapse()
            source.set(time, SILENT)
        else:
            self._remind(time)

    def _remind(self, time: int) -> None:
        if self._cadence.expires:
            self.wake(time, self._source.times[-1] + self._cadence.limit_ns + 1)
