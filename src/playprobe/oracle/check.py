"""One rule in one episode, for one choice of entities."""

import math
from collections import deque
from typing import Any

import numpy as np

from playprobe.oracle.language.formulas import FALSE, LEVELS, OPEN, TRUE, UNKNOWN
from playprobe.oracle.language.functions import LEAST, is_known
from playprobe.oracle.language.terms import Bound, Undeclared
from playprobe.oracle.logic.margins import Block, Margins
from playprobe.oracle.logic.network import Network, needed_for
from playprobe.oracle.logic.pieces import Pieces
from playprobe.oracle.observing.cells import LONGEST_KEPT_VECTOR, NEVER, Cell
from playprobe.oracle.observing.observer import Binding
from playprobe.oracle.tally import Tally, reported
from playprobe.oracle.verdicts import Alarm, Violation


class Check:
    def __init__(
        self,
        tally: Tally,
        network: Network,
        binding: Binding,
        *,
        margins: bool,
        open_fails: bool,
        played: bool,
    ) -> None:
        self.tally = tally
        self._rule = rule = tally.rule
        self._observer = observer = network.observer
        self._binding = binding
        self._fails = np.array([each == FALSE or (open_fails and each == OPEN) for each in LEVELS])
        self.root = network.node(rule.formula, binding)
        self.nodes = needed_for(self.root)
        self.due = NEVER
        self.shown: dict[str, Cell] = {}
        for label, term in rule.shown.items():
            if isinstance(term, Bound):
                if term.path == ("id",):
                    continue
                label = ".".join((binding[term.variable], *term.path))
            self.shown[label] = observer.cell(term, binding)
        self.sources = {source: observer.cell(source, {}) for source in rule.formula.awaited}
        promises = rule.promises if played else ()
        self._promises = {each: network.node(each, binding).subscribe() for each in promises}
        wanted = margins and rule.formula.numeric
        self.margins = Margins(network, rule.formula, binding) if wanted else None
        self._changes = self.root.subscribe()
        alarming = rule.parts if network.online else ()
        self._parts = [network.node(part, binding).subscribe() for part in alarming]
        self._current: Violation | None = None
        self._unmeasured: deque[Violation] = deque()

    def run(self, now: int, alarms: list[Alarm]) -> None:
        """Decide the instants before `now`, and set `due` to when that is next worth doing."""
        calm = NEVER
        for node in self.nodes:
            if (wait := node.run(now, False)) < calm:
                calm = wait
        self.due = now + calm if calm < NEVER // 2 else NEVER
        for changes in self._parts:
            while changes:
                time, level = changes.popleft()
                if level == FALSE:
                    alarms.append(self._alarm(time, now - 1))

    def account(self, block: Block, now: int, final: bool) -> None:
        """Enter what the nodes have decided in the tally."""
        changes, first = list(self._changes), self.tally.first
        self._changes.clear()
        levels = bytes([level for _, level in changes])
        for level in LEVELS:
            if level not in first and level in levels:
                first[level] = changes[levels.index(level)][0]
                if level == UNKNOWN:
                    self._blame(first[level])
        if (last := levels.rfind(UNKNOWN)) >= 0 or (levels and self.tally.unknown_until == NEVER):
            self.tally.unknown_until = changes[last + 1][0] if last + 1 < len(levels) else NEVER
        if TRUE not in first and FALSE not in first:
            self.tally.near_miss.look(lambda term: self._observer.cell(term, self._binding), block)
        self._note_promises()
        fails = self._fails.take(np.frombuffer(levels, np.uint8))
        turns = np.flatnonzero(np.diff(fails, prepend=self._current is not None))
        if len(turns):
            self._enter([changes[index][0] for index in turns.tolist()])
        if self.margins and (pieces := self.margins.run(block, now, final)):
            self._measure(pieces, final)
        if final and self._current is not None:
            self._current.end_ns = now - 1

    def _note_promises(self) -> None:
        """A window with a deadline may be cut for one entity, but no entity may wait for ever."""
        for formula, changes in self._promises.items():
            promise = formula, tuple(self._binding.values() if formula.open_ended else ())
            for time, level in changes:
                if level == TRUE:
                    self.tally.kept.add(promise)
                elif level == OPEN:
                    self.tally.open.setdefault(promise, time)
            changes.clear()

    def _enter(self, edges: list[int]) -> None:
        """`edges` are the instants at which violations start and end, by turns."""
        if self._current is not None:
            self._current.end_ns = edges.pop(0)
        starts, ends, entities = edges[::2], [*edges[1::2], NEVER], self._entities()
        rows = zip(starts, ends, self._values(starts), strict=False)
        new = [Violation(start, end, values, None, entities) for start, end, values in rows]
        self._current = new[-1] if len(edges) % 2 else None
        self.tally.violations += new
        if self.margins:
            self._unmeasured += new

    def _measure(self, pieces: Pieces, final: bool) -> None:
        times, values, end = pieces
        self.tally.margin = float(np.fmin.reduce(values, initial=self.tally.margin))
        waiting = self._unmeasured
        reached = [violation for violation in waiting if violation.start_ns < end]
        if not reached:
            return
        ends = [min(end, violation.end_ns) for violation in reached]
        first = np.maximum(times.searchsorted([v.start_ns for v in reached], "right") - 1, 0)
        bounds = np.column_stack([first, times.searchsorted(ends)]).ravel()
        least = np.fmin.reduceat(np.append(values, np.nan), bounds)[::2]
        for violation, margin in zip(reached, least.tolist(), strict=True):
            margin = min(margin, math.inf if violation.margin is None else violation.margin)
            violation.margin = margin
            if final or violation.end_ns <= end:
                waiting.popleft().margin = reported(margin) if margin <= LEAST else None

    def _alarm(self, start: int, now: int) -> Alarm:
        margins = map(reported, map(self.margins.glance, (start, None))) if self.margins else ()
        table = self._rule.table
        return Alarm(
            rule=table.name,
            start_ns=start,
            time_ns=now,
            values=self._values([start])[0],
            margin=next((margin for margin in margins if margin is not None and margin <= 0), None),
            entities=self._entities(),
            situation=table.situation,
            step=table.step,
        )

    def _values(self, times: list[int]) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [{} for _ in times]
        columns = {label: cell.at_each(times) for label, cell in self.shown.items()}
        # Vectors come last, as the number that failed is what a reader looks for.
        for label in sorted(columns, key=lambda label: tuple in map(type, columns[label][:1])):
            for row, value in zip(rows, columns[label], strict=True):
                if type(value) not in (tuple, list):
                    row[label] = _storable(value)
                elif type(value) is tuple and len(value) <= LONGEST_KEPT_VECTOR:
                    for axis, part in zip("xyzw", value, strict=False):
                        row[f"{label}.{axis}"] = _storable(part)
        return rows

    def _entities(self) -> list[str]:
        if not (known := self._observer.entities.latest):
            return []
        sources = self._rule.formula.sources
        named = [each.parts[0] for each in sources if isinstance(each, Undeclared)]
        ids = [*self._binding.values(), *(known[name]["id"] for name in named if name in known)]
        return list(dict.fromkeys(ids))

    def _blame(self, time: int) -> None:
        values = {label: cell.at(time) for label, cell in self.shown.items()}
        self.tally.unknown = [label for label, value in values.items() if value != value] or [
            label for label, value in values.items() if isinstance(value, str | tuple | list)
        ]
        self.tally.lacking = [s for s, cell in self.sources.items() if not is_known(cell.at(time))]


def _storable(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if value != value else str(value)
    return value
