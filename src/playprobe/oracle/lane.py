"""Some rules of a file, with a clock and a run of their own."""

from collections import deque
from collections.abc import Iterable, Sequence

from playprobe.core.event import NS_PER_SECOND, Event, Topic
from playprobe.oracle.clock import HeaderClock, TopicClock
from playprobe.oracle.episode import LEAD_IN_NS, Episode, Manner
from playprobe.oracle.near_misses import NearMiss
from playprobe.oracle.observing.cells import NEVER
from playprobe.oracle.observing.tracks import LOOKAHEAD_NS, Lookahead
from playprobe.oracle.rules import Rules
from playprobe.oracle.tally import Record, Tally
from playprobe.oracle.timeline import Band
from playprobe.oracle.verdicts import Alarm

GAP = "/playprobe/gap"
END = "/playprobe/end"
RESET = Topic.RESET.value
CONTROL = frozenset([RESET, GAP, END])

_PLAYED = frozenset(topic.value for topic in Topic)


class Lane:
    def __init__(self, rules: Rules, manner: Manner, begin_ns: int | None) -> None:
        """Without `begin_ns`, the run starts with the first message that the rules read."""
        self.rules = rules
        tallies = [Tally(rule, NearMiss(rule.formula)) for rule in rules.rules]
        self.record = Record(tallies, {name: Band() for name in rules.phases})
        self.episode: Episode | None = None
        self._clock: HeaderClock | None = TopicClock(rules.clock) if rules.clock else None
        if rules.file.clock.lower() == "header":
            self._clock = HeaderClock(rules.file.lateness)
        rates = rules.interpolated
        self._lookahead = Lookahead(rates, rules.file.tf_topic) if rates else None
        self._manner = manner._replace(lookahead=self._lookahead)
        self._held: deque[Event] = deque()
        """Events that wait for the samples after them."""
        self._begin_ns = begin_ns
        self._first_ns: int | None = None
        self._received_ns = 0
        self.direct = self._clock is None and self._lookahead is None
        """Whether messages may go straight to the episode."""

    @property
    def due(self) -> int:
        """Until the next message, there is nothing to `advance` for before this time."""
        if self._clock is not None:
            return NEVER
        if self.episode is None and not self._held and self._begin_ns is None:
            return NEVER
        return self.episode.due if self.direct and self.episode else -NEVER

    def feed(self, event: Event) -> Sequence[Alarm]:
        if self.direct and self.episode and event.topic not in CONTROL:
            return self.episode.receive(*event)
        if self._clock is None:
            return self._delay([event])
        self._received_ns = event.time_ns
        if event.topic != GAP and event.topic not in self.rules.topics:
            return ()
        if self._first_ns is None:
            self._first_ns = event.time_ns
        return self._delay(self._clock.retime(event))

    def advance(self, time_ns: int) -> Sequence[Alarm]:
        if self._clock is not None:
            return ()
        if self._lookahead is None:
            return self._pass(time_ns)
        self._received_ns = time_ns
        return self._release(time_ns - LOOKAHEAD_NS)

    def finish(self, time_ns: int | None, doubt: str) -> None:
        if self._clock is not None:
            self._received_ns = time_ns or self._received_ns
            self._delay(self._clock.drain())
        elif time_ns is not None or self._received_ns:
            self._delay([Event(max(time_ns or 0, self._received_ns), END, None)])
        self._deliver(self._held)
        self._close()
        self.record.doubt = doubt or self._doubt_about_time()

    def start(self, time_ns: int) -> Episode:
        if self.record.start_ns is None:
            self.record.start_ns = self.record.end_ns = time_ns
        self.episode = Episode(self.rules, self.record, time_ns, self._manner)
        return self.episode

    def _delay(self, events: Iterable[Event]) -> list[Alarm]:
        """Each instant is closed with exactly the samples of the next `LOOKAHEAD_NS` at hand."""
        if self._lookahead is None:
            return self._deliver(events)
        alarms = []
        for event in events:
            alarms += self._release(event.time_ns - LOOKAHEAD_NS - 1)
            self._lookahead.receive(event)
            self._held.append(event)
        return alarms

    def _release(self, time_ns: int) -> list[Alarm]:
        alarms, held = [], self._held
        while held and held[0].time_ns <= time_ns:
            alarms += self._deliver([held.popleft()])
        return alarms + self._pass(time_ns)

    def _pass(self, time_ns: int) -> list[Alarm]:
        begin = self._begin_ns if self._clock is None else None
        if self.episode is None and begin is not None and begin < time_ns:
            self.start(begin)
        return self.episode.advance(time_ns) if self.episode else []

    def _deliver(self, events: Iterable[Event]) -> list[Alarm]:
        alarms: list[Alarm] = []
        for time, topic, data in events:
            if topic == RESET:
                alarms += self._close()
            if (episode := self.episode or self._open(time, topic)) is not None:
                alarms += episode.receive(time, topic, data)
                if topic == GAP:
                    alarms += episode.lose_all()
        return alarms

    def _open(self, time: int, topic: str) -> Episode | None:
        read = topic == RESET or topic in self.rules.topics
        if read and topic in _PLAYED:
            self.record.played = True
        elif self._clock is None and self._begin_ns is not None and (read or topic in (GAP, END)):
            return self.start(min(self._begin_ns, time))
        return self.start(time) if read else None

    def _close(self) -> list[Alarm]:
        episode, self.episode = self.episode, None
        return episode.close() if episode else []

    def _doubt_about_time(self) -> str:
        """Stamps come with messages, so they cannot show that the messages are missing."""
        clock, file = self._clock, self.rules.file
        if clock is not None and clock.now is None:
            return (
                f"No message that the rule reads gave a time for the clock '{file.clock}'. To go "
                'by the stamps of one topic, write clock = "TOPIC:header.stamp".'
            )
        limited = any(each.expires for each in self.record.cadences.values())
        if clock is None or self.rules.clock or not limited:
            return ""
        if clock.halted(self._received_ns):
            return (
                "The stamped messages stopped long before the run did, and with them the clock "
                "that would have made their signals stale."
            )
        lead_in = LEAD_IN_NS if file.lead_in is None else file.lead_in
        begin, first = self._begin_ns, self._first_ns
        if begin is not None and first is not None and first - begin > lead_in:
            return (
                f"Its first message came {(first - begin) / NS_PER_SECOND:.3f} s after the run "
                "began. If that is in order, raise lead_in."
            )
        return ""
