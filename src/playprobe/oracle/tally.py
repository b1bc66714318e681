"""What is known about each rule over all episodes, and the verdict that follows from it."""

import math
from dataclasses import dataclass, field

from playprobe.core.errors import suggest
from playprobe.core.event import NS_PER_SECOND, Topic
from playprobe.core.text import listed
from playprobe.oracle.language.formulas import EARLY, MOOT, OPEN, TRUE, UNKNOWN, Formula, Guard
from playprobe.oracle.language.functions import LEAST
from playprobe.oracle.language.schema import RuleFile
from playprobe.oracle.language.terms import Field, Source
from playprobe.oracle.near_misses import NearMiss
from playprobe.oracle.observing.silence import SHORTEST_SILENCE_NS, Cadence
from playprobe.oracle.rules import Rule
from playprobe.oracle.timeline import MOST_PLOTS, Band, Plot
from playprobe.oracle.verdicts import RuleResult, Verdict, Violation

HOPELESS_NS = NS_PER_SECOND
"""No rule passes on a topic whose message came this much too late."""

Promise = tuple[Formula, tuple[str, ...]]
"""A part of a rule that looks ahead, and the entities for which it counts on its own."""


@dataclass
class Tally:
    rule: Rule
    near_miss: NearMiss
    violations: list[Violation] = field(default_factory=list)
    margin: float = math.inf
    first: dict[int, int] = field(default_factory=dict)
    """The first instant of each level that the rule had."""
    unknown: list[str] = field(default_factory=list)
    """The signals to blame for the first unknown instant."""
    lacking: list[Source] = field(default_factory=list)
    """The sources that were unknown then."""
    ambiguous: bool = False
    """Whether one of them had a bridge's null."""
    unknown_until: int = 0
    """The end of the last unknown stretch."""
    kept: set[Promise] = field(default_factory=set)
    open: dict[Promise, int] = field(default_factory=dict)
    """When each promise was first made that an episode ended on."""


@dataclass
class Record:
    tallies: list[Tally]
    bands: dict[str, Band]
    plots: dict[str, Plot] = field(default_factory=dict)
    heard: dict[Source, int] = field(default_factory=dict)
    """When each first had a value."""
    cadences: dict[Source, Cadence] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    """What could have been named in a played run."""
    kinds: set[str] = field(default_factory=set)
    lookalikes: dict[tuple[str, str], None] = field(default_factory=dict)
    played: bool = False
    start_ns: int | None = None
    end_ns: int = 0
    late: int = 0
    latest_ns: dict[str, int] = field(default_factory=dict)
    """How late the latest of each topic's late messages was."""
    doubt: str = ""
    """Why no rule can pass."""

    def plot(self, label: str) -> Plot | None:
        if label not in self.plots and len(self.plots) < MOST_PLOTS:
            self.plots[label] = Plot()
        return self.plots.get(label)

    def result(self, tally: Tally, file: RuleFile) -> RuleResult:
        table = tally.rule.table
        verdict, reason = self._verdict(tally, file)
        near_miss = tally.near_miss.words() if verdict is Verdict.NOT_EXERCISED else ""
        # Margins pass over what is unknown, so one may contradict the verdict.
        held = TRUE in tally.first and tally.margin >= -LEAST
        has_margin = tally.margin <= LEAST if verdict is Verdict.FAILED else held
        return RuleResult(
            **table.model_dump(exclude={"required", "unfinished", "merge"}),
            required=file.required if table.required is None else table.required,
            verdict=verdict,
            reason=f"{reason.removesuffix('.')}: {near_miss}." if near_miss else reason,
            near_miss=near_miss,
            violations=sorted(tally.violations, key=lambda violation: violation.start_ns),
            margin=reported(tally.margin) if has_margin else None,
        )

    def _verdict(self, tally: Tally, file: RuleFile) -> tuple[Verdict, str]:
        if tally.violations:
            return Verdict.FAILED, ""
        if reason := self.doubt or self._lateness(tally.rule, file) or self._lack(tally, file):
            return Verdict.INCONCLUSIVE, reason
        if absent := self.absent(tally.rule.kinds):
            advice = "" if self.played else " To range over a list, name it under [signals]."
            return Verdict.NOT_EXERCISED, absent[0] + advice
        if TRUE in tally.first:
            return Verdict.PASSED, ""
        return Verdict.NOT_EXERCISED, self._why_idle(tally)

    def _lateness(self, rule: Rule, file: RuleFile) -> str:
        topics = {source.topic for source in rule.formula.sources if isinstance(source, Field)}
        if not all(isinstance(source, Field) for source in rule.formula.sources) or rule.kinds:
            topics |= {"", *Topic, file.tf_topic}
        if (late := max((self.latest_ns.get(t, 0) for t in topics), default=0)) <= HOPELESS_NS:
            return ""
        return (
            f"A message was {late / NS_PER_SECOND:.3f} s late, or the clock went back. "
            "Raise lateness, or choose another clock."
        )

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
        if UNKNOWN in first and not self._had_no_news(tally):
            return self._why_unknown(tally)
        if unfinished := self._unfinished(tally, file):
            return unfinished
        if TRUE not in first and (MOOT in first or first.keys() == {EARLY}):
            return "For lack of data, it is unknown whether the rule ever applied."
        return ""

    def _had_no_news(self, tally: Tally) -> bool:
        """Whether the rule was unknown only before any of its topics spoke, all on change."""
        cadences = [self.cadences.get(source) for source in tally.rule.formula.awaited]
        firsts = [c.first_ns for c in cadences if c and c.on_change and c.first_ns is not None]
        if not firsts or len(firsts) < len(cadences):
            return False
        return tally.unknown_until <= min(firsts) <= self.end_ns - SHORTEST_SILENCE_NS

    def _why_unknown(self, tally: Tally) -> str:
        time = tally.first[UNKNOWN]
        if tally.ambiguous:
            return (
                f"At {self._when(time)}, {listed(tally.unknown)} depended on a null, which the "
                "bridge sends for NaN and for both infinities. Leave those out of a list, as in "
                "min(r for r in ranges if r >= 0.05), or use --foxglove."
            )
        for source in tally.lacking if not self.played else ():
            if (came := self.heard.get(source, time)) > time:
                return (
                    f"At {self._when(time)}, '{source.label}' had no value yet. Its first came at "
                    f"{self._when(came)}. If that is in order, raise lead_in or give it an initial "
                    "value."
                )
            if source in self.cadences and self.cadences[source].lapsed:
                return (
                    f"At {self._when(time)}, '{source.label}' had fallen silent after coming "
                    'regularly. If its last value still holds then, give it stale = "0s".'
                )
        names = ", ".join(tally.unknown) or "a value that it needs"
        advice = "" if names in self.names else suggest(names, self.names)
        lack = "was missing, stale, NaN or of the wrong type"
        return f"At {self._when(time)}, {names} {lack}.{advice}"

    def _unfinished(self, tally: Tally, file: RuleFile) -> str:
        first, unfinished = tally.first, tally.rule.table.unfinished or file.unfinished
        if OPEN not in first or unfinished == "ignore":
            return ""
        if unfinished or not (self.played and TRUE in first):
            return (
                f"The run ended before the instant at {self._when(first[OPEN])} could be judged. "
                'Record for longer, or set unfinished = "ignore" or "fail".'
            )
        for (formula, entities), time in tally.open.items():
            if (formula, entities) not in tally.kept:
                while isinstance(formula, Guard):
                    formula = formula.body
                awaited = listed(dict.fromkeys(atom.text for atom in formula.atoms))
                concerning = f" for {', '.join(entities)}" if entities else ""
                return (
                    f"From {self._when(time)} on it waited for {awaited}{concerning}, and that "
                    'promise was never kept. Give it a deadline, or set unfinished = "fail".'
                )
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
