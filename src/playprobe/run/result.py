"""The content of `result.json`. A key that does not apply to a command is left out."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel

from playprobe.agents.solvers.task import Outcome
from playprobe.core.errors import Exit
from playprobe.findings.finding import FindingSummary, Severity
from playprobe.oracle.verdicts import RuleResult, Timeline, Verdict
from playprobe.run.routes import Diversity, Route
from playprobe.session.measures import Cost, Coverage, Ended
from playprobe.skills.plan import Call


class Command(StrEnum):
    """What made a result. `watch` counts as `check`."""

    TEST = "test"
    SOLVE = "solve"
    RUN = "run"
    MUTATE = "mutate"
    GENERATE = "generate"
    VERIFY = "verify"
    CHECK = "check"
    COMPARE = "compare"


class Trial(BaseModel):
    """A test that was run, or a mutant that a suite was run on."""

    name: str
    verdict: Literal["passed", "failed", "killed", "survived", "equivalent", "undecided"]
    message: str = ""

    @property
    def fails(self) -> bool:
        return self.verdict in ("failed", "survived")


class Result(BaseModel):
    format: Literal[1] = 1
    target: str
    agent: str | None = None
    seed: int | None = None
    ended: Ended | None = None
    fail_on: Severity = "error"
    cost: Cost | None = None
    shrink_cost: Cost | None = None
    coverage: dict[str, Coverage] | None = None
    progress: list[tuple[float, int]] | None = None
    links: list[tuple[str, str]] | None = None
    likely_links: list[tuple[str, str]] | None = None
    """Unconfirmed: they hold if things never seen untouched start as their like do."""
    gestures: list[str] | None = None
    """The ways of interacting that the app was found to use."""
    scope: str | None = None
    """How much was played, and which checks could not be made."""
    findings: list[FindingSummary] = []
    baseline: str | None = None
    goal: str | None = None
    formula: str | None = None
    outcome: Outcome | Literal["holds", "fails", "bound"] | None = None
    reason: str | None = None
    """Why the goal was not met, or what the formula's outcome rests on."""
    plan: list[Call] | None = None
    """The calls that meet the goal from a fresh start."""
    routes: list[Route] | None = None
    diversity: Diversity | None = None
    witness: list[str] | None = None
    loop: int | None = None
    """The index in `witness` from which it repeats for ever."""
    witness_states: list[str] | None = None
    """In words: the start, and where each step of `witness` leads."""
    criterion: str | None = None
    algorithm: str | None = None
    tests: list[list[str]] | None = None
    runs: list[Trial] | None = None
    mutants: list[Trial] | None = None
    rules: list[RuleResult] | None = None
    score: float | None = None
    timeline: Timeline | None = None
    doubts: list[str] = []
    """Why a run that found nothing wrong is still no answer."""
    notes: list[str] = []

    def fails(self, finding: FindingSummary) -> bool:
        return finding.severity in ("error", self.fail_on) and not finding.accepted

    @property
    def command(self) -> Command:
        marks = {
            Command.VERIFY: self.formula,
            Command.MUTATE: self.mutants,
            Command.RUN: self.runs,
            Command.GENERATE: self.algorithm,
            Command.SOLVE: self.goal,
            Command.TEST: self.agent,
        }
        return next((name for name, mark in marks.items() if mark is not None), Command.CHECK)

    @property
    def trials(self) -> list[Trial]:
        return [*(self.runs or []), *(self.mutants or [])]

    @property
    def exit(self) -> Exit:
        rules = self.rules or []
        verdicts = {rule.verdict for rule in rules if not rule.accepted}
        if Verdict.FAILED in verdicts or any(map(self.fails, self.findings)):
            return Exit.FAILED
        if self.outcome in (Outcome.UNREACHABLE, "fails") or any(t.fails for t in self.trials):
            return Exit.FAILED
        if any(rule.required and rule.verdict is Verdict.NOT_EXERCISED for rule in rules):
            return Exit.FAILED
        undecided = (
            Verdict.INCONCLUSIVE in verdicts
            or self.outcome in (Outcome.BUDGET, "bound")
            or any(trial.verdict == "undecided" for trial in self.trials)
        )
        if self.doubts or undecided or not self._judged_anything:
            return Exit.NO_ANSWER
        return Exit.PASSED

    @property
    def _judged_anything(self) -> bool:
        if self.mutants is not None:
            return any(mutant.verdict == "killed" for mutant in self.mutants)
        if self.runs is not None:
            return bool(self.runs)
        passed = any(r.verdict is Verdict.PASSED and not r.accepted for r in self.rules or [])
        return self.agent is not None or passed or self.outcome == "holds" or bool(self.tests)

    def as_json(self) -> dict[str, Any]:
        return {
            key: value for key, value in self.model_dump(mode="json").items() if value is not None
        }
