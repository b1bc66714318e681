"""Tests or recordings that are judged one by one, and reported together."""

import re
from statistics import fmean

from playprobe.core.errors import Exit
from playprobe.core.text import listed
from playprobe.oracle.verdicts import RuleResult
from playprobe.run.result import Result


class Series:
    def __init__(self) -> None:
        self.doubts: list[str] = []
        self._rules: list[RuleResult] = []
        self._scores: list[float] = []
        self._names: dict[Exit, list[str]] = {status: [] for status in Exit}

    def add(self, name: str, result: Result) -> None:
        """One that has no answer keeps the whole from passing."""
        rules = result.rules or []
        self._rules += [rule.model_copy(update={"name": f"{name}: {rule.name}"}) for rule in rules]
        self._scores += [] if result.score is None else [result.score]
        self._names[result.exit].append(name)
        doubts = result.doubts
        if result.exit is Exit.NO_ANSWER and not doubts:
            undecided = any(rule.verdict == "inconclusive" for rule in rules)
            doubts = [] if undecided else ["No rule applied."]
        self.doubts += [f"{name}: {doubt}" for doubt in doubts]

    def result(self, target: str) -> Result:
        outcomes = {Exit.FAILED: "failed", Exit.NO_ANSWER: "gave no answer", Exit.PASSED: "passed"}
        total = sum(map(len, self._names.values()))
        notes = [
            f"{len(names)} of {total} {words}: {listed(names)}."
            for status, words in outcomes.items()
            if (names := self._names[status])
        ]
        score = fmean(self._scores) if self._scores else None
        return Result(
            target=target, rules=self._rules, score=score, doubts=self.doubts, notes=notes
        )


def numbered(number: int, name: object) -> str:
    """Safe as the name of a folder."""
    return f"{number:03}-{re.sub(r'[^A-Za-z0-9_.-]', '_', str(name)[:60])}"
