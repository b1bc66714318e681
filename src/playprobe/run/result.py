"""The content of `result.json`. A key that does not apply to a command is left out."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel

from playprobe.agents.solvers.task import Outcome
from playprobe.core.errors import Exit
from playprobe.core.incident import Kind
from playprobe.oracle.verdicts import RuleResult, Timeline, Verdict
from playprobe.skills.plan import Call

Severity = Literal["error", "warning"]


class Ended(StrEnum):
    SATURATED = "saturated"
    GOAL = "goal"
    BUDGET = "budget"
    INTERRUPTED = "interrupted"
    CRASHED = "crashed"


class Cost(BaseModel):
    steps: int = 0
    interactions: int = 0
    world_seconds: float = 0.0
    wall_seconds: float = 0.0


class Coverage(BaseModel):
    covered: int
    total: int | None
    unreachable: list[str] = []
    undecided: list[str] = []


class FindingSummary(BaseModel):
    id: str
    kind: Kind
    severity: Severity
    message: str
    entities: list[str]
    interactions: int
    replay: str
    accepted: bool = False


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
    findings: list[FindingSummary] = []
    baseline: str | None = None
    goal: str | None = None
    outcome: Outcome | None = None
    reason: str | None = None
    """Why the goal was not met."""
    plan: list[Call] | None = None
    """The calls that meet the goal from a fresh start."""
    rules: list[RuleResult] | None = None
    score: float | None = None
    timeline: Timeline | None = None
    doubts: list[str] = []
    """Why a run that found nothing wrong is still no answer."""
    notes: list[str] = []

    def fails(self, finding: FindingSummary) -> bool:
        return finding.severity in ("error", self.fail_on) and not finding.accepted

    @property
    def exit(self) -> Exit:
        rules = self.rules or []
        verdicts = {rule.verdict for rule in rules if not rule.accepted}
        if Verdict.FAILED in verdicts or any(map(self.fails, self.findings)):
            return Exit.FAILED
        if self.outcome in (Outcome.UNREACHABLE, Outcome.FAILS):
            return Exit.FAILED
        if any(rule.required and rule.verdict is Verdict.NOT_EXERCISED for rule in rules):
            return Exit.FAILED
        nothing_judged = self.agent is None and Verdict.PASSED not in verdicts
        undecided = Verdict.INCONCLUSIVE in verdicts or self.outcome is Outcome.BUDGET
        if self.doubts or undecided or nothing_judged:
            return Exit.NO_ANSWER
        return Exit.PASSED

    def as_json(self) -> dict[str, Any]:
        return {
            key: value for key, value in self.model_dump(mode="json").items() if value is not None
        }
