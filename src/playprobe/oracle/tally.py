"""What is known about each rule over all episodes, and the verdict that follows from it."""

import math
from dataclasses import dataclass, field

from playprobe.core.errors import suggest
from playprobe.core.event import NS_PER_SECOND
from playprobe.oracle.language.formulas import EARLY, MOOT, OPEN, TRUE, UNKNOWN
from playprobe.oracle.language.functions import LEAST
from playprobe.oracle.language.schema import RuleFile
from playprobe.oracle.language.terms import Source
from playprobe.oracle.observing.cells import Numbers, Times
from playprobe.oracle.rules import Rule
from playprobe.oracle.timeline import MOST_PLOTS, Band, Plot
from playprobe.oracle.verdicts import RuleResult, Verdict, Violation


@dataclass
class Tally:
    rule: Rule
    violations: list[Violation] = field(default_factory=list)
    margin: float = math.inf
    first: dict[int, int] = field(default_factory=dict)
    """The first instant of each level that the rule had."""
    unknown: list[str] = field(default_factory=list)
    """The signals to blame for the first unknown instant."""


@dataclass
class Record:
    tallies: list[Tally]
    bands: dict[str, Band]
    plots: dict[str, Plot] = field(default_factory=dict)
    heard: set[Source] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    """What could have been named in a played run."""
    kinds: set[str] = field(default_factory=set)
    lookalikes: dict[tuple[str, str], None] = field(default_factory=dict)
    played: bool = False
    start_ns: int | None = None
    end_ns: int = 0
    late: int = 0
    latest_ns: int = 0
    """How late the latest of the late messages was."""
    doubt: str = ""
    """Why no rule can pass."""

    def plot(self, label: str, times: Times, values: Numbers) -> None:
        if label in self.plots or len(self.plots) < MOST_PLOTS:
            self.plots.setdefault(label, Plot()).add(times, values)

    def result(self, tally: Tally, file: RuleFile) -> RuleResult:
        table = tally.rule.table
        verdict, reason = self._verdict(tally, file)
        # Margins pass over what is unknown, so one may contradict the verdict.
        held = TRUE in tally.first and tally.margin >= -LEAST
        has_margin = tally.margin <= LEAST if verdict is Verdict.FAILED else held
        return RuleResult(
            **table.model_dump(exclude={"required", "unfinished", "merge"}),
            required=file.required if table.required is None else table.required,
            verdict=verdict,
            reason=reason,
            violations=sorted(tally.violations, key=lambda violation: violation.start_ns),
            margin=reported(tally.margin) if has_margin else None,
        )

    def _verdict(self, tally: Tally, file: RuleFile) -> tuple[Verdict, str]:
        if tally.violations:
            return Verdict.FAILED, ""
        if reason := self.doubt or self._lack(tally, file):
            return Verdict.INCONCLUSIVE, reason
        if absent := self.absent(tally.rule.kinds):
            return Verdict.NOT_EXERCISED, absent[0]
        if TRUE in tally.first:
            return Verdict.PASSED, ""
        return Verdict.NOT_EXERCISED, self._why_idle(tally)

    def _lack(self, tally: Tally, file: RuleFile) -> str:
        first, rule = tally.first, tally.rule
        if self.start_ns is None:
            return "No message came on the topics that the rules read."
        misspelt = frozenset(kind for kind in rule.kinds if suggest(kind, self.kinds))
        if absent := self.absent(misspelt):
            return absent[0]
        for source in rule.formula.awaited:
            if source not in self.heard:
                advice = suggest(source.label, self.names - {source.label})
                return f"'{source.label}' (line {source.line}) never had a value.{advice}"
        if UNKNOWN in first:
            names = ", ".join(tally.unknown) or "a value that it needs"
            when = self._when(first[UNKNOWN])
            advice = "" if names in self.names else suggest(names, self.names)
            return f"At {when}, {names} was missing, stale, NaN or of the wrong type.{advice}"
        unfinished = rule.table.unfinished or file.unfinished
        usual = "ignore" if self.played and TRUE in first else ""
        if OPEN in first and (unfinished or usual) != "ignore":
            return (
                f"The run ended before the instant at {self._when(first[OPEN])} could be judged. "
                'Record for longer, or set unfinished = "ignore" or "fail".'
            )
        if TRUE not in first and (MOOT in first or first.keys() == {EARLY}):
            return "For lack of data, it is unknown whether the rule ever applied."
        return ""

    def _why_idle(self, tally: Tally) -> str:
        table = tally.rule.table
        for word, name in (("situation", table.situation), ("step", table.step)):
            if name is not None and not self.bands[name].stretches():
                return f"The {word} '{name}' never held."
        if OPEN in tally.first:
            return "Each time that it applied, the run ended before its window did."
        return "The condition under which it applies never held."

    def absent(self, kinds: frozenset[str]) -> list[str]:
        return [
            f"There was no entity of the kind '{kind}'.{suggest(kind, sorted(self.kinds))}"
            for kind in sorted(kinds)
            if kind.casefold() not in self.kinds
        ]

    def _when(self, time: int) -> str:
        return f"+{(time - (self.start_ns or 0)) / NS_PER_SECOND:.3f} s"


def reported(margin: float) -> float | None:
    if not math.isfinite(margin):
        return None
    return float(margin) if abs(margin) > LEAST else 0.0


def score(results: list[RuleResult]) -> float | None:
    """The weighted share of credit over the rules that applied, or were required to."""
    counted = [r for r in results if r.verdict is not Verdict.NOT_EXERCISED or r.required]
    decided = [r for r in counted if r.verdict in (Verdict.PASSED, Verdict.FAILED)]
    if not decided or not (total := sum(result.weight for result in counted)):
        return None
    return sum(r.weight * max(0.0, 1 - r.penalty * len(r.violations)) for r in decided) / total
