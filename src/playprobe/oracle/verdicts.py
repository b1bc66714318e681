"""What the oracle concludes. These models are part of `result.json`."""

from dataclasses import dataclass, field
from enum import StrEnum

from pydantic import BaseModel

from playprobe.core.entity import Value


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"
    NOT_EXERCISED = "not_exercised"


@dataclass(slots=True)
class Stretch:
    start_ns: int
    end_ns: int


@dataclass(slots=True)
class Violation(Stretch):
    values: dict[str, Value | None] = field(default_factory=dict)
    """The rule's signals at the start."""
    margin: float | None = None
    """The most by which it failed."""
    entities: list[str] = field(default_factory=list)
    """The ids that the rule's variables stood for, then those that it names."""
    excess: float | None = None
    """The most by which the demand was missed. Unlike the margin, it leaves out the conditions
    under which the rule applies."""
    peak_ns: int | None = None
    """When that was."""
    peak: dict[str, Value | None] = field(default_factory=dict)
    """The rule's signals then."""

    @property
    def severity(self) -> float:
        """Orders the violations of one rule: by their excess, or else by their length."""
        return self.end_ns - self.start_ns if self.excess is None else self.excess


class Alarm(BaseModel):
    """A violation has become certain, and may still be going on."""

    rule: str
    start_ns: int
    time_ns: int
    """The present, on the rules' clock."""
    values: dict[str, Value | None]
    margin: float | None
    """At one instant. The judgement has the margin over the whole violation."""
    entities: list[str]
    situation: str | None
    step: str | None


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
    weight: float = 1.0
    penalty: float = 1.0
    required: bool = False
    """Whether the file demands that the rule applied."""
    accepted: bool = False
    """Whether it failed in a played run, and the user has accepted all its findings."""
    reason: str = ""
    """Why it is inconclusive or was not exercised."""
    near_miss: str = ""
    """If it was not exercised, how near it came. The reason ends with this."""


class Timeline(BaseModel):
    """What the report draws."""

    start_ns: int
    end_ns: int
    situations: dict[str, list[Stretch]] = {}
    steps: dict[str, list[Stretch]] = {}
    signals: dict[str, list[tuple[int, float | None]]] = {}
    """True samples. Of a long run, only the extremes and those around violations. None is
    unknown."""
    ranges: dict[str, list[tuple[int, float | None, float | None]]] = {}
    """Where other values were left out after a point: its time, and the least and the greatest
    value up to the next one. None is infinite."""
    limits: dict[str, list[float]] = {}
    """The numbers that the rules compare each signal with."""


class Judgement(BaseModel):
    rules: list[RuleResult]
    score: float | None = None
    """From 0 to 1."""
    timeline: Timeline
    notes: list[str] = []
