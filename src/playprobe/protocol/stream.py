"""What all live streams share: one clock, a bounded backlog, gaps and the final drain."""

import queue
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, NamedTuple, Self

from playprobe.core.event import Event
from playprobe.core.files import MEGABYTE
from playprobe.protocol.marks import Live, Mark
from playprobe.protocol.payloads import Decoder, as_message

CONNECT_SECONDS = 10.0
RETRY_SECONDS = 0.25
KEEPALIVE_SECONDS = 5
"""A link that dies without a word is noticed within twice this."""
DRAIN_SECONDS = 5.0
LONGEST_LAG_SECONDS = 3.0
LARGEST_BACKLOG = 64 * MEGABYTE
FLOOD_MESSAGES, FLOOD_BYTES = 1000, 2 * MEGABYTE
"""Once the sockets' buffers are full, Mosquitto queues this many and drops the rest unannounced."""

_PROBE_SECONDS = 0.05
_GRACE_SECONDS = 0.25
"""A publisher's system may hold its last small packet back for 0.2 s (Nagle's algorithm)."""
_QUIET_ROUND_TRIPS = 3
_EVENT_OVERHEAD = 200
"""Bytes that each event counts for besides its payload, so that empty ones are bounded too."""


class Inbox:
    """Stamps events on the network's thread, so a busy monitor cannot make them late.

    Its clock moves only on proof that the link is alive. So a gap starts when the server was last
    heard, not when its loss was noticed, and no deadline runs out in between.
    """

    def __init__(self, capacity: int = LARGEST_BACKLOG) -> None:
        self.received = self.received_bytes = 0
        self._capacity = capacity
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._events: list[Event] = []
        self._size = 0
        # Wall time that a clock adjustment cannot move.
        self._origin_ns = time.time_ns() - time.monotonic_ns()
        self._last_ns = 0

    def put(self, topic: str, data: Any, size: int = 0) -> None:
        """A message, which is dropped if the backlog is full."""
        with self._lock:
            self.received += 1
            self.received_bytes += size
            if self._size > self._capacity:
                return
            self._size += size + _EVENT_OVERHEAD
            if self._size > self._capacity:
                self.gap("Messages came faster than they could be judged, and some were dropped.")
            else:
                self._append(topic, data, time.monotonic_ns())

    def stamp(self, topic: str, data: Any = None) -> None:
        with self._lock:
            self._append(topic, data, time.monotonic_ns())

    def gap(self, reason: str) -> None:
        with self._lock:
            self._append(Mark.GAP, {})
            self._append(Mark.DOUBT, {"text": reason})

    def note(self, text: str) -> None:
        self.stamp(Mark.NOTE, {"text": text})

    def take(self, timeout: float) -> list[Event]:
        """All that waits, then a tick that is earlier than anything still to come."""
        with self._lock:
            if self._events or self._changed.wait(timeout):
                self._append(Live.TICK, None)
            events, self._events, self._size = self._events, [], 0
            return events

    def _append(self, topic: str, data: Any, clock_ns: int = 0) -> None:
        """Without a reading of the clock, it follows the last event at once."""
        now, after = clock_ns and self._origin_ns + clock_ns, self._last_ns + 1
        self._last_ns = now if now > after else after
        if not self._events:
            self._changed.notify()
        self._events.append(Event(self._last_ns, topic, data))


class Drained(NamedTuple):
    owner: object
    note: str = ""


class Stream(ABC):
    """Entering connects and subscribes, and returns once nothing sent from then on is missed."""

    from_ros = False
    """Whether a topic may be latched, which no message shows."""

    def __init__(self, url: str, topics: Collection[str]) -> None:
        self.url = url
        self.topics = frozenset(topics)
        self.inbox = Inbox()
        self.connected = False
        self.unreadable_topics: dict[str, str] = {}
        """Those that are published and can never be heard, each with the reason."""
        self._counted = 0, 0
        self._complained: set[str] = set()
        self._closing = threading.Event()
        self._drains: queue.SimpleQueue[tuple[object, float]] = queue.SimpleQueue()
        self._prober = threading.Thread(target=self._probe, name="probe", daemon=True)

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _close(self) -> None: ...

    @abstractmethod
    def _round_trip(self, timeout: float) -> bool:
        """Whether the server answered, which puts all that it sent before in the inbox."""

    def ask_retained(self, topics: Collection[str]) -> None:  # noqa: B027 - only brokers keep any
        """Have the values that are kept for late subscribers delivered again."""

    def __enter__(self) -> Self:
        self.inbox.stamp(Mark.START)
        self.connected = True
        self._open()
        self._answered_at = time.monotonic()
        self._prober.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._close()
        self._prober.join()

    def drain(self, owner: object) -> None:
        """Have `Live.DRAINED` follow the messages that are still on their way."""
        self._drains.put((owner, time.monotonic()))

    def _probe(self) -> None:
        """Keep the clock going while nothing is published, and carry out the drains."""
        while not self._closing.is_set():
            try:
                owner, since = self._drains.get(timeout=_PROBE_SECONDS)
            except queue.Empty:
                if self._answers():
                    self.inbox.stamp(Live.TICK)
            else:
                self.inbox.stamp(Live.DRAINED, self._drained(owner, since))

    def _answers(self) -> bool:
        """An answer queues behind the messages, so a late one shows that they are late too."""
        answered = self._round_trip(DRAIN_SECONDS)
        now = time.monotonic()
        if self.connected and now - self._answered_at > LONGEST_LAG_SECONDS:
            self.inbox.gap(
                f"The messages of {self.url} were held up for more than {LONGEST_LAG_SECONDS:g} s. "
                "Their times are wrong, and the server may have dropped some."
            )
        messages, size = self._counted
        self._counted = self.inbox.received, self.inbox.received_bytes
        if self._piled_up(self._counted[0] - messages, self._counted[1] - size):
            self.inbox.gap(
                f"Messages piled up at {self.url}, which may have dropped some. Publish slower."
            )
        self._answered_at = now
        return answered

    def _piled_up(self, messages: int, size: int) -> bool:
        """Given what came since the answer before."""
        return messages > FLOOD_MESSAGES and size > FLOOD_BYTES

    def _drained(self, owner: object, since: float) -> Drained:
        """A server with a backlog has more after every round trip, so wait for quiet ones."""
        self._closing.wait(since + _GRACE_SECONDS - time.monotonic())
        quiet = 0
        while quiet < _QUIET_ROUND_TRIPS:
            before = self.inbox.received
            if not self._answers():
                self.inbox.gap(f"{self.url} did not answer at the end. Messages may be missing.")
                return Drained(owner)
            quiet = quiet + 1 if self.inbox.received == before else 0
            if not quiet and time.monotonic() > since + DRAIN_SECONDS:
                return Drained(
                    owner,
                    note=f"Messages were still coming without a pause {DRAIN_SECONDS:g} s after "
                    "the stop. Later ones were not judged.",
                )
        return Drained(owner)

    def _decoded(self, topic: str, decode: Decoder, payload: bytes, advice: str) -> Any:
        try:
            data = decode(payload)
        except ValueError as error:
            if topic not in self._complained:
                self._complained.add(topic)
                self.inbox.note(
                    f"A message on {topic} is unreadable ({error}), so its signals are unknown "
                    f"until the next good one. {advice}"
                )
            return None
        return None if data is None else as_message(data)

    def _lost(self) -> None:
        self.connected = False
        self.inbox.gap(
            f"The connection to {self.url} was lost. Each signal is unknown from then until its "
            "next message."
        )

    def _back(self) -> None:
        self._answered_at = time.monotonic()
        self.connected = True
        self.inbox.note(f"Subscribed again to {self.url}.")
