"""The time from a start or a reset to the next reset or the end.

Samples collect in cells and are accounted for in blocks. Online, a rule is also run as soon as
one of its comparisons changes or one of its deadlines passes, which is what raises alarms.
"""

import heapq
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count
from typing import Any, NamedTuple

from playprobe.core.event import NS_PER_SECOND, Topic
from playprobe.oracle.accounting import Accountant
from playprobe.oracle.check import Check
from playprobe.oracle.clock import MOST_HELD
from playprobe.oracle.language.arrays import Column
from playprobe.oracle.logic.network import Network
from playprobe.oracle.observing.cells import LATE, NEVER, Times
from playprobe.oracle.observing.fields import field_paths
from playprobe.oracle.observing.observer import Binding, Observer
from playprobe.oracle.observing.routes import Route
from playprobe.oracle.observing.sheet import Sheet
from playprobe.oracle.observing.silence import SAME_TIME_NS
from playprobe.oracle.observing.tracks import Lookahead
from playprobe.oracle.rules import Rules
from playprobe.oracle.tally import Record, Tally
from playprobe.oracle.verdicts import Alarm

BLOCK = 4096
"""Instants for each topic between two accounts."""
LEAD_IN_NS = 2 * NS_PER_SECOND

_WORLD = (Topic.ENTITY.value, Topic.AGENT.value)


class Manner(NamedTuple):
    """How to judge. None of it changes a verdict."""

    alarms: bool
    margins: bool
    stagger: float = 1.0
    """The share of a block after which the first account is due."""
    lookahead: Lookahead | None = None
    observer: type[Observer] = Observer


class Episode:
    def __init__(self, rules: Rules, record: Record, start_ns: int, manner: Manner) -> None:
        online, margins = manner.alarms, manner.margins
        self.now = self.end_ns = start_ns
        """`now` is the instant that is open for events, and `end_ns` the last one of the run."""
        self.checks: list[Check] = []
        self._rules, self._record, self._online, self._margins = rules, record, online, margins
        self.observer = manner.observer(
            start_ns, played=record.played, tf_topic=rules.file.tf_topic, lookahead=manner.lookahead
        )
        record.cadences = self.observer.cadences
        self._network = network = Network(self.observer, online=online)
        self._board = self.observer.board
        self._touched, self._routes = self._board.touched, self.observer.routes
        self._repeating: list[Route] = []
        self._woken: dict[Check, None] = {}
        self._deadlines: list[tuple[int, int, Check]] = []
        self._order = count()
        self._accountant = Accountant(rules, record, network, plots=margins)
        for tally in record.tallies:
            network.prepare(tally.rule.formula, set())
            self._choose(tally, {})
        lead_in = rules.file.lead_in
        if lead_in is None:
            lead_in = NEVER if record.played else LEAD_IN_NS
        self._lead_in_ends = start_ns + lead_in
        self._account: Iterator[bool] = iter(())
        self._due = start_ns
        """Nothing happens without a sample until the time has passed this."""
        self._block = BLOCK * max(1, len(self._routes))
        self._countdown = int(self._block * manner.stagger)
        """Instants until the next step of an account."""

    @property
    def due(self) -> int:
        """Until the next message, there is nothing to `advance` for before this time."""
        return self.now if self._touched or self._repeating or self._countdown < 0 else self._due

    def receive(self, time: int, topic: str, data: Any) -> Sequence[Alarm]:
        route = self._routes.get(topic)
        alarms: Sequence[Alarm] = ()
        if time > self.now:
            if self._repeating:
                return [*self._repeat(), *self.receive(time, topic, data)]
            self._countdown -= 1
            if self._touched or time > self._due or self._countdown < 0:
                alarms = self.pass_to(time)
            self.now = time
        elif route is None:
            return alarms
        else:
            self._note_lateness(time, topic, route)
            if route.last_ns == self.now and topic not in _WORLD:
                return self._put_off(route, data)
            time = self.now
        self.end_ns = time
        if route is not None:
            route.last_ns = time
            route.receive(time, data)
        return alarms

    def advance(self, time: int) -> list[Alarm]:
        """All events up to and including this time are in."""
        if time < self.now:
            return []
        alarms = self._repeat() if self._repeating else []
        self.end_ns = time = max(time, self.now)
        if self._touched or time >= self._due or self._countdown < 0:
            return alarms + self.pass_to(time + 1)
        self.now = time + 1
        return alarms

    def _note_lateness(self, time: int, topic: str, route: Route) -> None:
        if route.last_ns is not None and (late := self.now - time) > SAME_TIME_NS:
            self._record.late += 1
            self._record.latest_ns[topic] = max(self._record.latest_ns.get(topic, 0), late)

    def _put_off(self, route: Route, data: Any) -> Sequence[Alarm]:
        """A topic's second message with one time waits, as other topics' first may yet come."""
        if not route.waiting:
            self._repeating.append(route)
        route.waiting.append(data)
        return self._repeat() if len(route.waiting) > MOST_HELD else ()

    def _repeat(self) -> list[Alarm]:
        """Give each of the messages that were put off the next nanosecond."""
        alarms = []
        while routes := self._repeating:
            self._countdown -= 1
            alarms += self.pass_to(self.now + 1)
            for route in routes:
                route.last_ns = self.end_ns = self.now
                route.receive(self.now, route.waiting.popleft())
            self._repeating = [route for route in routes if route.waiting]
        return alarms

    def load(self, times: Times, columns: Mapping[str, Column]) -> None:
        """Take the next rows of a table. The observer is a `Sheet`."""
        assert isinstance(self.observer, Sheet)
        if self.now > self.end_ns:
            deque(self._accounting(self.now, final=False), maxlen=0)
        self.end_ns = self.observer.load(times, columns)
        self.now = self.end_ns + 1

    def lose_all(self) -> list[Alarm]:
        """Make every signal unknown. What came at this very instant is judged first."""
        alarms = self._repeat()
        if any(route.last_ns == self.now for route in self._routes.values()):
            alarms += self.pass_to(self.now + 1)
        self.end_ns = self.now
        self.observer.lose_all(self.now)
        return alarms

    def pass_to(self, time: int) -> list[Alarm]:
        """Close every instant before `time`."""
        board, instant = self._board, self.now
        while instant < time:
            if instant >= self._lead_in_ends:
                self._lead_in_ends = NEVER
                board.close(instant)
                for source in self._rules.sources:
                    if not (cell := self.observer.cell(source, {})).times:
                        cell.set(instant, LATE)
            board.close(instant)
            instant = min(self._lead_in_ends, board.timers[0][0] if board.timers else NEVER)
        self.now = time
        alarms: list[Alarm] = []
        deadlines, woken = self._deadlines, self._woken
        while deadlines and deadlines[0][0] <= time:
            due, _, check = heapq.heappop(deadlines)
            if check.due == due:
                woken[check] = None
        for check in woken:
            before = check.due
            check.run(time, alarms)
            if check.due != before and check.due < NEVER:
                heapq.heappush(deadlines, (check.due, next(self._order), check))
        woken.clear()
        if self._countdown < 0:
            self._countdown = self._block // max(1, len(self.checks))
            if not next(self._account, False):
                self._account = self._accounting(time, final=False)
                next(self._account, False)
        self._due = min(instant, deadlines[0][0] - 1) if deadlines else instant
        return alarms

    def close(self) -> list[Alarm]:
        alarms = self.advance(self.end_ns)
        end = self.end_ns + 1
        deque(chain(self._account, self._accounting(end, final=True)), maxlen=0)
        record, entities = self._record, self.observer.entities
        record.end_ns = max(record.end_ns, self.end_ns)
        record.kinds.update(entities.kinds)
        record.lookalikes |= self.observer.lookalikes
        unheard = not record.heard.keys() >= set(self._rules.sources)
        if unheard or any(tally.unknown for tally in record.tallies):
            for name, data in entities.latest.items():
                record.names.update(field_paths({**data, "id": name}))
        return alarms

    def _choose(self, tally: Tally, binding: Binding, depth: int = 0) -> None:
        """Monitor a rule for each way to give its variables entities, as those come."""
        if depth < len(tally.rule.variables):
            variable, kind = tally.rule.variables[depth]
            self.observer.entities.each(
                kind, lambda name: self._choose(tally, {**binding, variable: name}, depth + 1)
            )
            return
        open_fails = (tally.rule.table.unfinished or self._rules.file.unfinished) == "fail"
        margins, played = self._margins, self._record.played
        check = Check(
            tally, self._network, binding, margins=margins, open_fails=open_fails, played=played
        )
        self.checks.append(check)
        if self._online:
            self._woken[check] = None
            for node in check.comparisons:
                node.on_change.append(partial(self._woken.setdefault, check))

    def _accounting(self, now: int, *, final: bool) -> Iterator[bool]:
        return self._accountant.steps(list(self.checks), now, final=final)
