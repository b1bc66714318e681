"""What the oracle concludes. These models are part of `result.json`."""

from enum import StrEnum

from pydantic import BaseModel

from playprobe.core.entity import Value


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"
    NOT_EXERCISED = "not_exercised"


class Stretch(BaseModel):
    start_ns: int
    end_ns: int


class Violation(Stretch):
    values: dict[str, Value | None] = {}
    """The rule's signals at the start."""
    margin: float | None = None


class RuleResult(BaseModel):
    name: str
    verdict: Verdict
    violations: list[Violation] = []
    margin: float | None = None
    """The least by which it held or, if negative, the most by which it failed."""
    require: str = ""
    situation: str | None = None
    step: str | None = None
    principle: str | None = None
    required: bool = False
    """Whether the file demands that the rule applied."""
    reason: str = ""
    """Why it is inconclusive or was not exercised."""


class Timeline(Stretch):
    """What the report draws."""

    situations: dict[str, list[Stretch]] = {}
    steps: dict[str, list[Stretch]] = {}
    signals: dict[str, list[tuple[int, float | None]]] = {}
    """Thinned to a bounded number of points, extremes kept. None is unknown."""


class Judgement(BaseModel):
    rules: list[RuleResult]
    score: float | None = None
    timeline: Timeline
    notes: list[str] = []
