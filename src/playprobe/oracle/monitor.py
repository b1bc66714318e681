"""Judges a stream of events as it comes."""

import math
from collections.abc import Iterable, Mapping, Sequence

from playprobe.core.event import NS_PER_SECOND, Event, Topic
from playprobe.core.text import listed
from playprobe.oracle.clock import HeaderClock, TopicClock
from playprobe.oracle.episode import Episode
from playprobe.oracle.rules import Rules
from playprobe.oracle.tally import Record, Tally, reported, score
from playprobe.oracle.timeline import Band
from playprobe.oracle.verdicts import Alarm, Judgement, Timeline

START = "/playprobe/start"
BEGIN = "/playprobe/begin"
GAP = "/playprobe/gap"
END = "/playprobe/end"
HOPELESSLY_LATE_NS = NS_PER_SECOND

_RESET = Topic.RESET.value
_CONTROL = frozenset([_RESET, GAP, END])
_PLAYED = frozenset(topic.value for topic in Topic)


class Monitor:
    """Times that callers give are receive times.

    An instant is judged once a later event or `advance` shows that all its events are in.
    """

    def __init__(self, rules: Rules, *, alarms: bool = True, margins: bool = True) -> None:
        """Without `alarms`, rules are judged in blocks only. Without `margins`, nothing is
        measured or plotted. Either is faster, and gives the same verdicts."""
        self.rules = rules
        self._online, self._margins = alarms, margins
        tallies = [Tally(rule) for rule in rules.rules]
        self._record = Record(tallies, {name: Band() for name in rules.phases})
        self._episode: Episode | None = None
        self._received_ns = 0
        self._clock: HeaderClock | None = TopicClock(rules.clock) if rules.clock else None
        if rules.file.clock.lower() == "header":
            self._clock = HeaderClock(rules.file.lateness)

    def feed(self, event: Event) -> Sequence[Alarm]:
        time, topic, data = event
        if self._clock is None:
            if self._episode is not None and topic not in _CONTROL:
                return self._episode.receive(time, topic, data)
            return self._deliver([event])
        self._received_ns = time
        if topic in self.rules.topics or topic == GAP:
            return self._deliver(self._clock.retime(event))
        return ()

    def advance(self, time_ns: int) -> Sequence[Alarm]:
        """All events up to and including this time are in. Other clocks pay it no heed."""
        episode = self._episode
        if episode is None or self._clock is not None or time_ns < episode.now:
            return ()
        episode.end_ns = time_ns
        return episode.pass_to(time_ns + 1)

    def gap(self, time_ns: int) -> Sequence[Alarm]:
        """Messages may be lost from here on, so each signal is unknown until its next one."""
        return self.feed(Event(time_ns, GAP, None))

    def margins(self) -> Mapping[str, float]:
        """How near each numeric rule in scope is to failing now, with no regard to windows."""
        margins: dict[str, float] = {}
        for check in self._episode.checks if self._episode else ():
            if check.margins and (margin := reported(check.margins.glance(None))) is not None:
                name = check.tally.rule.table.name
                margins[name] = min(margin, margins.get(name, math.inf))
        return margins

    def finish(self, time_ns: int | None = None, *, doubt: str = "") -> Judgement:
        """End the run. A `doubt` is why no rule can be said to have passed."""
        if self._clock is not None:
            self._received_ns = time_ns or self._received_ns
            self._deliver(self._clock.drain())
        elif time_ns is not None:
            self._deliver([Event(time_ns, END, None)])
        self._close()
        record, file = self._record, self.rules.file
        record.doubt = doubt or self._doubt_about_time()
        results = [record.result(tally, file) for tally in record.tallies]
        timeline = Timeline(
            start_ns=record.start_ns or 0,
            end_ns=record.end_ns,
            situations={name: record.bands[name].stretches() for name in file.situations},
            steps={name: record.bands[name].stretches() for name in file.steps},
            signals={k: points for k, plot in record.plots.items() if (points := plot.points())},
        )
        return Judgement(
            rules=results, score=score(results), timeline=timeline, notes=self._notes()
        )

    def start(self, time_ns: int) -> Episode:
        record = self._record
        if record.start_ns is None:
            record.start_ns = record.end_ns = time_ns
        self._episode = Episode(
            self.rules, record, time_ns, online=self._online, margins=self._margins
        )
        return self._episode

    def _deliver(self, events: Iterable[Event]) -> list[Alarm]:
        alarms: list[Alarm] = []
        for time, topic, data in events:
            if topic == _RESET:
                alarms += self._close()
            if (episode := self._episode) is None:
                if topic != _RESET and topic not in self.rules.topics:
                    continue
                self._record.played |= topic in _PLAYED
                episode = self.start(time)
            alarms += episode.receive(time, topic, data)
            if topic == GAP:
                alarms += episode.lose_all()
        return alarms

    def _close(self) -> list[Alarm]:
        episode, self._episode = self._episode, None
        return episode.close() if episode else []

    def _doubt_about_time(self) -> str:
        clock, file = self._clock, self.rules.file
        if clock is not None and clock.now is None:
            return f"No message gave a time for the clock '{file.clock}'."
        expires = file.stale or any(signal.stale for signal in file.signals.values())
        if clock and not self.rules.clock and expires and clock.halted(self._received_ns):
            return (
                "The stamped messages stopped long before the run did, and with them the clock "
                "that would have made their signals stale."
            )
        if self._record.latest_ns > HOPELESSLY_LATE_NS:
            return (
                f"A message was {self._record.latest_ns / NS_PER_SECOND:.3f} s late, or the clock "
                "went back. Raise lateness, or choose another clock."
            )
        return ""

    def _notes(self) -> list[str]:
        record = self._record
        notes = record.absent(self.rules.kinds)
        if record.lookalikes:
            pairs = listed(f"{left!r} is not {right!r}" for left, right in record.lookalikes)
            notes.append(f"Text is compared exactly, so {pairs}. Check how each is written.")
        if record.late:
            notes.append(
                f"Late messages: {record.late}, by up to {record.latest_ns / NS_PER_SECOND:.3f} s. "
                "Each counts from the time that the clock had reached."
            )
        return notes
