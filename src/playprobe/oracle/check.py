"""One rule in one episode, for one choice of entities."""

import numpy as np

from playprobe.oracle.evidence import Evidence
from playprobe.oracle.language.ambiguity import Ambiguous
from playprobe.oracle.language.formulas import EARLY, FALSE, LEVELS, OPEN, TRUE, UNKNOWN
from playprobe.oracle.language.functions import is_known
from playprobe.oracle.logic.bulk import changed
from playprobe.oracle.logic.margins import Block, Margins
from playprobe.oracle.logic.network import Network, needed_for
from playprobe.oracle.logic.nodes import Comparison
from playprobe.oracle.observing.cells import NEVER, Times
from playprobe.oracle.observing.observer import Binding
from playprobe.oracle.tally import Tally, reported
from playprobe.oracle.verdicts import Alarm
from playprobe.oracle.violations import Violations

_UNDECIDED = np.isin(LEVELS, (UNKNOWN, OPEN, EARLY))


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
        self.comparisons = [node for node in self.nodes if isinstance(node, Comparison)]
        self.due = NEVER
        self.evidence = Evidence(rule, observer, binding)
        self._sources = {source: observer.cell(source, {}) for source in rule.formula.awaited}
        self.explaining = {*self.evidence.cells.values(), *self._sources.values()}
        """The cells that it may yet look at from `frontier` on."""
        self.cells = self.explaining.union(node.cell for node in self.comparisons)
        promises = rule.promises if played else ()
        self._promises = {each: network.node(each, binding).subscribe() for each in promises}
        wanted = margins and rule.formula.numeric
        self.margins = Margins(network, rule.formula, rule.demand, binding) if wanted else None
        self.violations = Violations(tally.violations, self.evidence, measured=wanted)
        self._changes = self.root.subscribe(packs=True)
        alarming = rule.parts if network.online else ()
        self._parts = [network.node(part, binding).subscribe() for part in alarming]

    @property
    def frontier(self) -> int:
        """Every violation before this has been entered and measured."""
        return self.margins.frontier if self.margins else self.root.frontier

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
        tally, violations = self.tally, self.violations
        if self._changes or self._changes.packed:
            self._enter(*self._changes.drained())
        if TRUE not in tally.first and FALSE not in tally.first:
            tally.near_miss.look(lambda term: self._observer.cell(term, self._binding), block)
        self._note_promises()
        if self.margins and (measured := self.margins.run(block, now, final)):
            tally.margin = float(np.fmin.reduce(measured.margins, initial=tally.margin))
            violations.measure(measured, final)
        if final and violations.current is not None:
            violations.current.end_ns = now - 1

    def _enter(self, times: Times, levels: Times) -> None:
        tally, text = self.tally, levels.astype(np.uint8).tobytes()
        for level in LEVELS:
            if level not in tally.first and level in text:
                tally.first[level] = int(times[text.index(level)])
                if level == UNKNOWN:
                    self._blame(tally.first[level])
        if (after := text.rfind(UNKNOWN) + 1) or tally.unknown_until == NEVER:
            tally.unknown_until = int(times[after]) if after < len(times) else NEVER
        turns = changed(self._fails[levels], self.violations.current is not None)
        if turns.any():
            self.violations.enter(times[turns].tolist())
        if self.margins:
            turns = changed(_UNDECIDED[levels], not _UNDECIDED[levels[0]])
            self.margins.decisions.add(times[turns], levels[turns])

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

    def _blame(self, time: int) -> None:
        self.tally.unknown = self.evidence.unknown(time)
        self.tally.lacking = [s for s, cell in self._sources.items() if not is_known(cell.at(time))]
        self.tally.ambiguous = any(type(cell.at(time)) is Ambiguous for cell in self.explaining)

    def _alarm(self, start: int, now: int) -> Alarm:
        margins = map(reported, map(self.margins.glance, (start, None))) if self.margins else ()
        table = self._rule.table
        return Alarm(
            rule=table.name,
            start_ns=start,
            time_ns=now,
            values=self.evidence.values([start])[0],
            margin=next((margin for margin in margins if margin is not None and margin <= 0), None),
            entities=self.evidence.entities(),
            situation=table.situation,
            step=table.step,
        )
