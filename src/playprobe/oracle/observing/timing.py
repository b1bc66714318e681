"""When the messages of a source come: events, counts, rates and ages."""

from collections import deque
from typing import Any

from playprobe.core.event import NS_PER_SECOND
from playprobe.oracle.language.functions import UNKNOWN
from playprobe.oracle.language.terms import Timing
from playprobe.oracle.observing.cells import LATE, LOST, NEVER, Board, Cell, Derived
from playprobe.oracle.observing.routes import Route
from playprobe.oracle.observing.silence import SHORTEST_SILENCE_NS

STEPS = 10
"""What changes while no message comes is brought up to date this often in its span."""
FINEST_AGE_NS = NS_PER_SECOND // 100


class _Timer(Derived):
    """After a lost connection it is unknown, until the next message at least."""

    def __init__(self, board: Board, term: Timing, of: Cell, route: Route, start_ns: int) -> None:
        super().__init__(board, term.height, (of,))
        self._route, self._counts = route, term.op in ("event", "count")
        if self._counts:
            route.keep_origins()
        self._span, self._start = term.span_ns, start_ns
        self._last: int | None = None
        self._messages: deque[int] = deque()
        self._lost = self._late = False

    def update(self, time: int) -> None:
        (of,) = self.inputs
        if of.times and of.times[-1] == time:
            self._late |= of.value is LATE
            if of.value is LOST:
                self._lost = True
            elif of.heard and not (self._counts and self._route.retained):
                self._hear(time)
                self._last, self._lost = time, False
        if (value := UNKNOWN if self._lost else self._at(time)) is not None:
            self.set(time, value)

    def _hear(self, time: int) -> None:
        """`_lost` still tells whether some are missing before this one."""

    def _at(self, time: int) -> Any:
        """The value, or None for no new sample."""
        raise NotImplementedError


class _Event(_Timer):
    def _at(self, time: int) -> bool:
        if time == self._last:
            self.wake(time, time + 1)
        return time == self._last


class _Arrival(_Timer):
    def _at(self, time: int) -> float | None:
        if self._last is None:
            return UNKNOWN if self._late else None
        return time / NS_PER_SECOND if time == self._last else None


class _Age(_Timer):
    """Its span is the limit that it is compared with, if there is one."""

    _due = -NEVER

    def _at(self, time: int) -> float | None:
        if self._last is None and not self._late:
            return None
        if time != self._last and time < self._due:
            self.wake(time, self._due)
            return None
        age = time - (self._start if self._last is None else self._last)
        self._due = time + age_step(self._span, age)
        self.wake(time, self._due)
        return age / NS_PER_SECOND


def age_step(limit_ns: int, age: int) -> int:
    step = max(max(age, limit_ns) // STEPS, 1 if limit_ns else FINEST_AGE_NS)
    return min(step, max(limit_ns - age, 1)) if limit_ns and age <= limit_ns else step


class _Count(_Timer):
    _total = 0
    _blind_until = -NEVER

    def _hear(self, time: int) -> None:
        if self._lost:
            self._blind_until = time + self._span if self._span else NEVER
        self._total += 1
        if self._span:
            self._messages.append(time)

    def _at(self, time: int) -> float:
        messages = self._messages
        while messages and messages[0] <= time - self._span:
            messages.popleft()
        if messages:
            self.wake(time, messages[0] + self._span)
        if time < self._blind_until:
            return UNKNOWN
        return float(len(messages) if self._span else self._total)


class _Rate(_Timer):
    """The messages since the last one that is a span old, for each second since that one.

    Unlike a count in a fixed window, that does not jump by a whole message at the window's edge.
    """

    _overdue = NEVER

    def _hear(self, time: int) -> None:
        if self._lost:
            self._messages.clear()
        self._messages.append(time)

    def _at(self, time: int) -> float | None:
        messages = self._messages
        if not messages:
            return 0.0 if self._late else None
        if time != self._last and time < self._overdue:
            self.wake(time, self._overdue)
            return None
        while len(messages) > 1 and messages[1] <= time - self._span:
            messages.popleft()
        count, elapsed = len(messages) - 1, time - messages[0]
        if elapsed < self._span:
            self._overdue = time + max(self._span, SHORTEST_SILENCE_NS)
        elif time == self._last:
            self._overdue = time + 2 * elapsed // count
        else:
            self._overdue = time + self._span // STEPS + 1 if count else NEVER
        self.wake(time, self._overdue)
        return None if elapsed < self._span else count * NS_PER_SECOND / elapsed


def timer(board: Board, term: Timing, of: Cell, route: Route, start_ns: int) -> Cell:
    kinds = {"event": _Event, "arrival": _Arrival, "age": _Age, "count": _Count, "rate": _Rate}
    return kinds[term.op](board, term, of, route, start_ns)
