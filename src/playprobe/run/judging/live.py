"""Judging a live stream."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import Any

from playprobe.core.event import NS_PER_SECOND, Event
from playprobe.formats.trace import TraceWriter
from playprobe.oracle import Alarm, Monitor, Rules
from playprobe.oracle.observing.fields import RETAINED
from playprobe.protocol.marks import MARKS, Live, Mark
from playprobe.protocol.payloads import to_json
from playprobe.protocol.stream import Stream
from playprobe.run.folder import Folder
from playprobe.run.judging.intake import Intake
from playprobe.run.result import Result

POLL_SECONDS = 0.05
"""How often a quiet watch looks whether it is to stop."""

Tell = Callable[[str], None]


class Watch:
    """One rule file on one stretch of a stream. All that it judges goes to its trace as well."""

    def __init__(self, rules: Rules, stream: Stream, folder: Folder) -> None:
        self.intake = Intake(rules)
        self._stopping = False
        self._stream = stream
        self._monitor = Monitor(rules)
        self._stack = ExitStack()
        self._trace = self._stack.enter_context(TraceWriter(folder.trace))
        self._by_stamps = rules.file.clock.lower() == "header"
        self._now_ns = 0
        self._current: set[str] = set()
        """The topics heard since the last gap."""
        self._fresh: set[str] = set()
        """The topics on which something was published while we listened."""

    def close(self) -> None:
        self._stack.close()

    def feed(self, event: Event) -> Sequence[Alarm]:
        time_ns, topic, data = event
        if topic in self.intake.topics:
            self._fresh.add(topic)
            return self._message(event)
        if topic == Live.TICK:
            # After the stop only messages count: waiting for them must not use up a deadline.
            if self._stopping:
                return []
            self._now_ns = time_ns
            return self._monitor.advance(time_ns)
        if topic == Live.RETAINED:
            return self._retained(time_ns, *data)
        if topic == Mark.DOUBT and "topic" in data and data["topic"] not in self.intake.topics:
            return []
        if topic == Mark.START:
            self._now_ns = time_ns
            data = {"source": self._stream.url, "topics": sorted(self.intake.topics)}
        elif topic == Mark.GAP:
            self._now_ns = time_ns
            self._current.clear()
        return self._record(Event(time_ns, topic, data)) if topic in MARKS else []

    def remark(self, mark: str, text: str) -> None:
        self._record(Event(self._now_ns, mark, {"text": text}))

    def stop(self, time_ns: int = 0, *, doubt: str = "") -> None:
        """Go on feeding until the stream's `Live.DRAINED` names this watch as its owner."""
        if not self._stopping:
            self._stopping = True
            self._now_ns = max(self._now_ns, time_ns)
            if doubt:
                self.remark(Mark.DOUBT, doubt)
            self._stream.drain(self)

    def finish(self, note: str = "") -> Result:
        if note:
            self.remark(Mark.NOTE, note)
        if kept := ", ".join(sorted(self.intake.heard.keys() - self._fresh)):
            self.remark(
                Mark.NOTE if self._fresh else Mark.DOUBT,
                f"Nothing was published on {kept}. There was only a retained message from before.",
            )
        end = Event(self._now_ns, Mark.END, {})
        self._trace.write(end)
        self.intake.admit(end)
        self.close()
        return self.intake.result(self._stream.url, self._monitor.finish(end.time_ns))

    def _retained(self, time_ns: int, topic: str, message: Any) -> Sequence[Alarm]:
        if topic not in self.intake.topics or topic in self._current:
            return []
        if self._by_stamps and isinstance(header := (message or {}).get("header"), dict):
            # Its stamp is from before the start, and must not set the clock.
            message = {**message, "header": {**header, "stamp": {"sec": 0, "nanosec": 0}}}
        marked = None if message is None else {RETAINED: [], **message}
        return self._message(Event(time_ns, topic, marked))

    def _message(self, event: Event) -> Sequence[Alarm]:
        self._now_ns = event.time_ns
        self._current.add(event.topic)
        return self._record(event)

    def _record(self, event: Event) -> Sequence[Alarm]:
        self._trace.write_json(event.time_ns, event.topic, to_json(event.data))
        return self._monitor.feed(event) if self.intake.admit(event) else []


def watch(
    rules: Rules,
    stream: Stream,
    folder: Folder,
    until: Callable[[], bool],
    tell: Tell,
    fail_fast: bool,
) -> Result:
    """Judge an open stream until told to stop, and then what was still on its way."""
    with closing(Watch(rules, stream, folder)) as run:
        while True:
            for event in stream.inbox.take(POLL_SECONDS):
                if event.topic == Live.DRAINED:
                    return run.finish(event.data.note)
                tell_remark(event, tell)
                for alarm in run.feed(event):
                    tell(describe(alarm))
                    if fail_fast:
                        run.stop()
            if until():
                run.stop()


def tell_remark(event: Event, tell: Tell) -> None:
    if event.topic in (Mark.NOTE, Mark.DOUBT):
        tell(event.data["text"])


def describe(alarm: Alarm) -> str:
    values = ", ".join(f"{name} = {_shown(value)}" for name, value in alarm.values.items())
    return f"'{alarm.rule}' fails at {alarm.start_ns / NS_PER_SECOND:.3f} s: {values}"


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "unknown" if value is None else repr(value)[:80]
