"""One rule in one episode, for one choice of entities."""

import math
from collections import deque
from typing import Any

import numpy as np

from playprobe.oracle.language.formulas import FALSE, OPEN, UNKNOWN
from playprobe.oracle.language.functions import LEAST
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
    ) -> None:
        self.tally = tally
        self._rule = rule = tally.rule
        self._observer = observer = network.observer
        self._binding = binding
        self._failing = (FALSE, OPEN) if open_fails else (FALSE,)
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
        wanted = margins and rule.formula.numeric
        self.margins = Margins(network, rule.formula, binding) if wanted else None
        self._changes = self.root.subscribe()
        self._parts = [network.node(part, binding).subscribe() for part in rule.parts]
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
        first, changes, failing = self.tally.first, self._changes, self._failing
        for time, level in changes:
            if level not in first:
                first[level] = time
                if level == UNKNOWN:
                    self.tally.unknown = self._unknown_from(time)
            if self._current is not None and level not in failing:
                self._current.end_ns, self._current = time, None
            elif self._current is None and level in failing:
                self._current = self._violation(time)
        for each in (changes, *self._parts):
            each.clear()
        if final and self._current is not None:
            self._current.end_ns = now - 1
        if self.margins and (pieces := self.margins.run(block, now, final)):
            self._measure(pieces, final)

    def _violation(self, time: int) -> Violation:
        violation = Violation(
            start_ns=time, end_ns=time, values=self._values(time), entities=self._entities()
        )
        self.tally.violations.append(violation)
        if self.margins:
            self._unmeasured.append(violation)
        return violation

    def _measure(self, pieces: Pieces, final: bool) -> None:
        times, values, end = pieces
        self.tally.margin = float(np.fmin.reduce(values, initial=self.tally.margin))
        waiting, current = self._unmeasured, self._current
        reached = [violation for violation in waiting if violation.start_ns < end]
        if not reached:
            return
        ends = [end if violation is current else violation.end_ns for violation in reached]
        first = np.maximum(times.searchsorted([v.start_ns for v in reached], "right") - 1, 0)
        bounds = np.column_stack([first, times.searchsorted(ends)]).ravel()
        least = np.fmin.reduceat(np.append(values, np.nan), bounds)[::2]
        for violation, margin in zip(reached, least.tolist(), strict=True):
            margin = min(margin, math.inf if violation.margin is None else violation.margin)
            violation.margin = margin
            if final or (violation is not current and violation.end_ns <= end):
                waiting.popleft().margin = reported(margin) if margin <= LEAST else None

    def _alarm(self, start: int, now: int) -> Alarm:
        margins = map(reported, map(self.margins.glance, (start, None))) if self.margins else ()
        table = self._rule.table
        return Alarm(
            rule=table.name,
            start_ns=start,
            time_ns=now,
            values=self._values(start),
            margin=next((margin for margin in margins if margin is not None and margin <= 0), None),
            entities=self._entities(),
            situation=table.situation,
            step=table.step,
        )

    def _values(self, time: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for label, cell in self.shown.items():
            if type(value := cell.at(time)) is not tuple:
                values[label] = _storable(value)
            elif len(value) <= LONGEST_KEPT_VECTOR:
                for axis, part in zip("xyzw", value, strict=False):
                    values[f"{label}.{axis}"] = _storable(part)
        return values

    def _entities(self) -> list[str]:
        if not (known := self._observer.entities.latest):
            return []
        named = [each.parts[0] for each in self._rule.sources if isinstance(each, Undeclared)]
        ids = [*self._binding.values(), *(known[name]["id"] for name in named if name in known)]
        return list(dict.fromkeys(ids))

    def _unknown_from(self, time: int) -> list[str]:
        values = {label: cell.at(time) for label, cell in self.shown.items()}
        unknown = [label for label, value in values.items() if value != value]
        return unknown or [
            label for label, value in values.items() if isinstance(value, str | tuple)
        ]


def _storable(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None if value != value else str(value)
    return value
