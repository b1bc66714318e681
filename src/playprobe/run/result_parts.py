"""The parts of a result. Each has the keys of one question, and says how that came out."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from playprobe.agents.solvers.problem import Outcome
from playprobe.core.errors import Exit
from playprobe.findings.finding import FindingSummary, Severity
from playprobe.oracle.verdicts import RuleResult, Timeline, Verdict
from playprobe.run.routes import Diversity, Route
from playprobe.session.measures import Cost
from playprobe.skills.plan import Call

Statuses = Iterator[Exit]
"""One for each thing that was judged, so none if the part does not apply."""


class Reach(BaseModel):
    """A target of `--reach`."""

    target: str
    reached: bool
    plan: list[Call] | None = None
    """From a fresh start. None if it was not reached, or only by another worker."""


class Trial(BaseModel):
    """A test that was run, or a mutant that a suite was run on."""

    name: str
    verdict: Literal["passed", "failed", "killed", "survived", "equivalent", "undecided"]
    message: str = ""

    @property
    def fails(self) -> bool:
        return self.verdict in ("failed", "survived")


class Play(BaseModel):
    """What an agent met and learned."""

    agent: str | None = None
    fail_on: Severity = "error"
    shrink_cost: Cost | None = None
    links: list[tuple[str, str]] | None = None
    likely_links: list[tuple[str, str]] | None = None
    """Unconfirmed: they hold if things never seen untouched start as their like do."""
    gestures: list[str] | None = None
    """The ways of interacting that the app was found to use."""
    reach: list[Reach] | None = None
    scope: str | None = None
    """How much was played, and which checks could not be made."""
    findings: list[FindingSummary] = []
    baseline: str | None = None
    routes: list[Route] | None = None
    diversity: Diversity | None = None

    def fails(self, finding: FindingSummary) -> bool:
        return finding.severity in ("error", self.fail_on) and not finding.accepted

    def statuses(self) -> Statuses:
        if any(map(self.fails, self.findings)):
            yield Exit.FAILED
        elif self.agent is not None:
            yield Exit.PASSED


class Question(BaseModel):
    """A goal to meet, or a formula to check."""

    goal: str | None = None
    formula: str | None = None
    outcome: Outcome | Literal["holds", "fails", "bound"] | None = None
    reason: str | None = None
    """Why the goal was not met, or what the formula's outcome rests on."""
    plan: list[Call] | None = None
    """The calls that meet the goal from a fresh start."""
    witness: list[str] | None = None
    loop: int | None = None
    """The index in `witness` from which it repeats for ever."""
    witness_states: list[str] | None = None
    """In words: the start, and where each step of `witness` leads."""

    def statuses(self) -> Statuses:
        match self.outcome:
            case Outcome.MET | "holds":
                yield Exit.PASSED
            case Outcome.UNREACHABLE | "fails":
                yield Exit.FAILED
            case Outcome.BUDGET | "bound":
                yield Exit.NO_ANSWER


class Suite(BaseModel):
    """A suite that was generated, run or scored."""

    criterion: str | None = None
    algorithm: str | None = None
    tests: list[list[str]] | None = None
    runs: list[Trial] | None = None
    mutants: list[Trial] | None = None

    @property
    def trials(self) -> list[Trial]:
        return [*(self.runs or []), *(self.mutants or [])]

    def statuses(self) -> Statuses:
        for trial in self.trials:
            if trial.fails or trial.verdict == "undecided":
                yield Exit.FAILED if trial.fails else Exit.NO_ANSWER
        if self.mutants is not None:
            has_killed = any(mutant.verdict == "killed" for mutant in self.mutants)
            yield Exit.PASSED if has_killed else Exit.NO_ANSWER
        elif self.runs is not None:
            yield Exit.PASSED if self.runs else Exit.NO_ANSWER
        elif self.tests:
            yield Exit.PASSED


class Judging(BaseModel):
    """The verdicts of rules."""

    rules: list[RuleResult] | None = None
    score: float | None = None
    timeline: Timeline | None = None

    def statuses(self) -> Statuses:
        for rule in self.rules or ():
            if rule.verdict is Verdict.NOT_EXERCISED:
                yield from [Exit.FAILED] * rule.required
            elif not rule.accepted:
                yield _OF_VERDICTS[rule.verdict]


_OF_VERDICTS = {
    Verdict.PASSED: Exit.PASSED,
    Verdict.FAILED: Exit.FAILED,
    Verdict.INCONCLUSIVE: Exit.NO_ANSWER,
}
