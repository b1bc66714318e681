"""Judges a stream of events as it comes.

A rule's verdict must not depend on the other rules. Where the messages themselves set the clock
or start the run, rules that read different topics are therefore judged apart, each in a lane.
"""

import math
from collections.abc import Mapping, Sequence

from playprobe.core.event import Event
from playprobe.oracle.episode import Episode, Manner
from playprobe.oracle.judgement import judgement
from playprobe.oracle.lane import CONTROL, END, GAP, Lane
from playprobe.oracle.observing.cells import NEVER
from playprobe.oracle.rules import Rules
from playprobe.oracle.tally import reported
from playprobe.oracle.verdicts import Alarm, Judgement

__all__ = ["BEGIN", "END", "GAP", "START", "Monitor"]

START = "/playprobe/start"
"""A watch listens from here on, and the system may come up later."""
BEGIN = "/playprobe/begin"
"""The system runs from here on. Without either mark, it does from the first event."""


class Monitor:
    """Times that callers give are receive times.

    An instant is judged once a later event or `advance` shows that all its events are in.
    """

    def __init__(self, rules: Rules, *, alarms: bool = True, margins: bool = True) -> None:
        """Without `alarms`, rules are judged in blocks only. Without `margins`, nothing is
        measured or plotted. Either is faster, and gives the same verdicts."""
        self.rules = rules
        self._manner = Manner(alarms, margins)
        self._lanes: list[Lane] = []
        self._readers: dict[str, list[Lane]] | None = None
        """The lanes of each topic, if they are apart."""
        self._fed: dict[Lane, None] = {}
        """Those that had a message since the last `advance`."""
        self._calm_until = -NEVER
        """The others have nothing to do before this time."""
        self._advanced_ns: int | None = None
        self._direct: Episode | None = None
        """Takes the messages, if there is nothing else to do with them."""
        self._watching = False
        self._begin_ns: int | None = None
        self._now_ns: int | None = None

    def feed(self, event: Event) -> Sequence[Alarm]:
        time, topic, data = event
        if self._direct is not None and topic not in CONTROL:
            return self._direct.receive(time, topic, data)
        if not self._lanes:
            if topic == START:
                self._watching, self._begin_ns = True, None
            elif topic == BEGIN or (self._begin_ns is None and not self._watching):
                self._begin_ns = time
            if topic in (START, BEGIN):
                return ()
            self._divide()
        self._now_ns, lanes = time, self._lanes
        if self._readers is not None and topic not in CONTROL:
            lanes = self._readers.get(topic, [])
        alarms: list[Alarm] = []
        for lane in lanes:
            alarms += lane.feed(event)
            self._fed[lane] = None
        if len(self._lanes) == 1 and self._lanes[0].direct:
            self._direct, self._now_ns = self._lanes[0].episode, None
        return alarms

    def advance(self, time_ns: int) -> Sequence[Alarm]:
        """All events up to and including this time are in. Other clocks pay it no heed."""
        if not self._lanes and self._begin_ns is not None:
            self._divide()
        if self._readers is None:
            return [alarm for lane in self._lanes for alarm in lane.advance(time_ns)]
        fed, self._fed, self._advanced_ns = self._fed, {}, time_ns
        lanes = fed if time_ns < self._calm_until else self._lanes
        calm_until = self._calm_until if lanes is fed else NEVER
        alarms: list[Alarm] = []
        for lane in lanes:
            if (due := lane.due) <= time_ns:
                alarms += lane.advance(time_ns)
                due = lane.due
            if due < calm_until:
                calm_until = due
        self._calm_until = calm_until
        return alarms

    def gap(self, time_ns: int) -> Sequence[Alarm]:
        """Messages may be lost from here on, so each signal is unknown until its next one."""
        return self.feed(Event(time_ns, GAP, None))

    def margins(self) -> Mapping[str, float]:
        """How near each numeric rule in scope is to failing now, with no regard to windows."""
        margins: dict[str, float] = {}
        for check in (each for lane in self._lanes if lane.episode for each in lane.episode.checks):
            if check.margins and (margin := reported(check.margins.glance(None))) is not None:
                name = check.tally.rule.table.name
                margins[name] = min(margin, margins.get(name, math.inf))
        return margins

    def finish(self, time_ns: int | None = None, *, doubt: str = "") -> Judgement:
        """End the run. A `doubt` is why no rule can be said to have passed."""
        if not self._lanes:
            self._divide()
        self._direct = None
        for lane in self._lanes:
            if self._advanced_ns is not None:
                lane.advance(self._advanced_ns)
            lane.finish(self._now_ns if time_ns is None else time_ns, doubt)
        return judgement(self.rules, [lane.record for lane in self._lanes])

    def _divide(self) -> None:
        stamped, begin = self.rules.file.clock.lower() == "header", self._begin_ns
        apart = stamped or (begin is None and self._watching and not self.rules.clock)
        parts = self.rules.by_topics if apart else self.rules.by_delay
        # A simulator that is slow to start has not begun, which only a watch can know.
        begin = None if stamped and self._watching else begin
        self._lanes = [
            Lane(part, self._manner._replace(stagger=number / len(parts)), begin)
            for number, part in enumerate(parts, 1)
        ]
        if apart:
            self._readers = {}
            for lane in self._lanes:
                for topic in lane.rules.topics:
                    self._readers.setdefault(topic, []).append(lane)
