"""Puts events on the clock that a rule file chooses."""

import heapq
from collections.abc import Iterator
from itertools import count

from playprobe.core.event import NS_PER_SECOND, Event
from playprobe.oracle.language.terms import Field
from playprobe.oracle.observing.fields import dig, header_stamp, nanoseconds, parse_path

MOST_HELD = 100_000
"""Messages that wait for a clock. Beyond this the oldest goes on, or is lost if it has no time."""
LONGEST_HALT_NS = 5 * NS_PER_SECOND


class HeaderClock:
    """Each message's own stamp. Messages wait for `lateness`, so that slower ones can pass."""

    def __init__(self, lateness_ns: int) -> None:
        self.now: int | None = None
        self._moved_ns: int | None = None
        self._longest_pause_ns = 0
        self._lateness = lateness_ns
        self._held: list[tuple[int, int, Event]] = []
        self._unstamped: list[Event] = []
        self._order = count()

    def retime(self, event: Event) -> Iterator[Event]:
        stamp = self._stamp(event)
        if stamp is not None and (self.now is None or stamp > self.now):
            self._longest_pause_ns = max(self._longest_pause_ns, self._pause(event.time_ns))
            self.now, self._moved_ns = stamp, event.time_ns
        if self.now is None:
            self._unstamped.append(event)
            del self._unstamped[:-MOST_HELD]
            return
        for early in self._unstamped:
            self._hold(self.now, early)
        self._unstamped.clear()
        self._hold(self.now if stamp is None else stamp, event)
        held = self._held
        while held and (held[0][0] <= self.now - self._lateness or len(held) > MOST_HELD):
            yield heapq.heappop(held)[2]

    def drain(self) -> Iterator[Event]:
        while self._held:
            yield heapq.heappop(self._held)[2]

    def halted(self, time_ns: int) -> bool:
        """Whether, at a receive time, it has stood still for too long to be merely slow."""
        return self._pause(time_ns) > max(LONGEST_HALT_NS, 10 * self._longest_pause_ns)

    def _pause(self, time_ns: int) -> int:
        return 0 if self._moved_ns is None else time_ns - self._moved_ns

    def _hold(self, time: int, event: Event) -> None:
        heapq.heappush(self._held, (time, next(self._order), Event(time, *event[1:])))

    def _stamp(self, event: Event) -> int | None:
        return None if event.topic.endswith("_static") else header_stamp(event.data)


class TopicClock(HeaderClock):
    """The latest time on one topic, such as a simulator's `/clock`."""

    def __init__(self, field: Field) -> None:
        super().__init__(0)
        self._topic = field.topic
        path = parse_path(field.path)
        self._paths = [path] if path else [("clock",), ("data",), ()]

    def _stamp(self, event: Event) -> int | None:
        if event.topic != self._topic:
            return None
        stamps = (nanoseconds(dig(event.data, path)) for path in self._paths)
        return next((stamp for stamp in stamps if stamp is not None), None)
