"""The time from a start or a reset to the next reset or the end.

Samples collect in cells and are accounted for in blocks. Online, a rule is also run as soon as
one of its comparisons changes or one of its deadlines passes, which is what raises alarms.
"""

import heapq
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count
from typing import Any

from playprobe.core.event import NS_PER_SECOND, Topic
from playprobe.oracle.check import Check
from playprobe.oracle.language.functions import UNKNOWN, is_known
from playprobe.oracle.logic.network import Network
from playprobe.oracle.logic.nodes import Comparison
from playprobe.oracle.observing.cells import NEVER, Cell, Numbers, Times
from playprobe.oracle.observing.fields import field_paths
from playprobe.oracle.observing.observer import Binding, Observer, Route
from playprobe.oracle.rules import Rules
from playprobe.oracle.tally import Record, Tally
from playprobe.oracle.verdicts import Alarm

BLOCK = 4096
"""Instants for each topic between two accounts."""
LEAD_IN_NS = 2 * NS_PER_SECOND
ROUNDING_NS = 1000
"""A message that is late by no more than this was only moved by one with the same time."""

_WORLD = (Topic.ENTITY.value, Topic.AGENT.value)


class Episode:
    def __init__(
        self, rules: Rules, record: Record, start_ns: int, *, online: bool, margins: bool
    ) -> None:
        self.now = self.end_ns = start_ns
        """`now` is the instant that is open for events, and `end_ns` the last one of the run."""
        self.checks: list[Check] = []
        self._rules, self._record, self._online, self._margins = rules, record, online, margins
        self.observer = Observer(start_ns, played=record.played, tf_topic=rules.file.tf_topic)
        self._network = network = Network(self.observer, online=online)
        self._board = self.observer.board
        self._touched, self._routes = self._board.touched, self.observer.routes
        self._woken: dict[Check, None] = {}
        self._deadlines: list[tuple[int, int, Check]] = []
        self._order = count()
        self._phases = {name: network.node(f, {}).subscribe() for name, f in rules.phases.items()}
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
        self._countdown = self._block = BLOCK * max(1, len(self._routes))
        """Instants until the next step of an account."""

    def receive(self, time: int, topic: str, data: Any) -> Sequence[Alarm]:
        route = self._routes.get(topic)
        alarms: Sequence[Alarm] = ()
        if time <= self.now:
            time = self._placed(time, topic, route)
        if time > self.now:
            self._countdown -= 1
            if self._touched or time > self._due or self._countdown < 0:
                alarms = self.pass_to(time)
            self.now = time
        self.end_ns = time
        if route is not None:
            route.last_ns = time
            route.receive(time, data)
        return alarms

    def _placed(self, time: int, topic: str, route: Route | None) -> int:
        """A late message counts from now. A topic's messages with one time follow each other."""
        if route is None:
            return self.end_ns
        if route.last_ns is not None and self.now - time > ROUNDING_NS:
            self._record.late += 1
            self._record.latest_ns = max(self._record.latest_ns, self.now - time)
        return self.now + (route.last_ns == self.now and topic not in _WORLD)

    def load(self, times: Times, columns: Mapping[Cell, Numbers]) -> None:
        """Take all samples of the run as one block. No cell may be derived."""
        for cell, values in columns.items():
            cell.times, cell.values = times, values
        self.end_ns = int(times[-1])
        self.now = self.end_ns + 1

    def lose_all(self) -> list[Alarm]:
        """Make every signal unknown. What came at this very instant is judged first."""
        heard_now = any(route.last_ns == self.now for route in self._routes.values())
        alarms = self.pass_to(self.now + 1) if heard_now else []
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
                for source in self._rules.awaited:
                    if not (cell := self.observer.cell(source, {})).times:
                        cell.set(instant, UNKNOWN)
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
        end = self.end_ns + 1
        alarms = self.pass_to(end) if end > self.now else []
        deque(chain(self._account, self._accounting(end, final=True)), maxlen=0)
        record, entities = self._record, self.observer.entities
        record.end_ns = max(record.end_ns, self.end_ns)
        record.kinds.update(entities.kinds)
        record.lookalikes |= self.observer.lookalikes
        unheard = not record.heard.issuperset(self._rules.sources)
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
        check = Check(tally, self._network, binding, margins=self._margins, open_fails=open_fails)
        self.checks.append(check)
        if self._online:
            self._woken[check] = None
            for node in check.nodes:
                if isinstance(node, Comparison):
                    node.on_change.append(partial(self._woken.setdefault, check))

    def _accounting(self, now: int, *, final: bool) -> Iterator[bool]:
        """A step for each rule, spread over the next block so that no alarm waits for them all."""
        checks, cells = list(self.checks), list(self._board.cells)
        block = _Block(now)
        for node in self._network.nodes:
            if not self._online and isinstance(node, Comparison):
                node.absorb(*block[node.cell])
            node.run(now, final)
        for name, changes in self._phases.items():
            self._record.bands[name].add(changes, now - 1 if final else None)
        needed, plotted = dict.fromkeys(cells, now), set()
        for check in checks:
            check.account(block, now, final)
            for label, cell in check.shown.items():
                needed[cell] = min(needed[cell], check.root.frontier)
                if self._margins and label not in plotted:
                    plotted.add(label)
                    self._record.plot(label, *block[cell])
            yield True
        for source in self._rules.sources:
            values = self.observer.cell(source, {}).values
            if source not in self._record.heard and any(map(is_known, values)):
                self._record.heard.add(source)
        for cell, time in needed.items():
            cell.forget(time)


class _Block(dict[Cell, tuple[Times, Numbers]]):
    """The new samples of each cell as arrays, made when they are first asked for."""

    def __init__(self, end: int) -> None:
        self._end = end

    def __missing__(self, cell: Cell) -> tuple[Times, Numbers]:
        return self.setdefault(cell, cell.take(self._end))
