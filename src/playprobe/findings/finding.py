"""The file of a finding: a plan, and the check that fails at its end."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from playprobe.avatar.start import Start
from playprobe.core.files import MEGABYTE, read_stored, replace_file
from playprobe.core.geometry import Point
from playprobe.core.incident import Kind
from playprobe.models.efsm import Fact
from playprobe.skills.plan import Call, by, from_turns, interactions, turns

Severity = Literal["error", "warning"]

MAX_BYTES = 100 * MEGABYTE
MAX_REPLAYS = 100

_WARNINGS = {
    Kind.CONSOLE_ERROR,
    Kind.SUSPICIOUS_TEXT,
    Kind.LOAD_WARNING,
    Kind.NEVER_USABLE,
    Kind.NO_EFFECT,
    Kind.NEVER_OPENS,
    Kind.OUT_OF_REACH,
}
_OF_TEAMS = {"turns", "mates_routes"}
_EXPECTING = {Kind.NEW_LINK, Kind.CHANGED, Kind.UNREACHABLE, Kind.MISMATCH}


def severity(kind: Kind) -> Severity:
    return "warning" if kind in _WARNINGS else "error"


def file_in(target: str) -> str:
    """The part of a target that may be a path: FILE in `FILE?query` or `scheme:FILE.py:name`."""
    match = re.fullmatch(r"\w+:(.+\.py):\w+", target)
    return match[1] if match else target.partition("?")[0]


class FindingSummary(BaseModel):
    id: str
    kind: Kind
    severity: Severity
    message: str
    entities: list[str]
    interactions: int
    replay: str
    accepted: bool = False


class Check(BaseModel):
    kind: Kind
    key: str
    """Tells this failure from others of its kind. For something absent, the entity."""
    expect: Fact | None = None
    """For a difference from a baseline or a model, what holds there."""


class Screenshot(BaseModel):
    after_calls: int
    file: str
    """In the finding's folder."""


class Finding(BaseModel):
    format: Literal[1] = 1
    id: str
    severity: Severity
    message: str
    entities: list[str] = []
    detail: str = ""
    target: str
    target_from_here: str | None = None
    """The target's file as a path from this one, for a replay from another folder."""
    options: dict[str, Any] = {}
    seed: int = 0
    rules: str | None = None
    start: Start | None = None
    """In a game that the walker played, what comes before the plan."""
    plan: dict[str, list[Call]] = Field(min_length=1)
    """By agent."""
    turns: list[list[str]] = []
    """Who makes their next call, and who at the same time. Without it, the world's first agent."""
    check: Check
    reproduced: int = Field(default=0, ge=0)
    replays: int = Field(default=0, ge=0, le=MAX_REPLAYS)
    """None were made if the run was cut short."""
    only_from_snapshot: bool = False
    """A replay from a snapshot of the start failed, but none from a fresh start."""
    minimal: bool = False
    """Whether no call can be dropped."""
    also: list[str] = []
    """The ids of the other faults that its replays met."""
    found_at: float = 0.0
    route: list[Point] = []
    """Where the replay walks. In a team's, the agent that acts last."""
    mates_routes: list[list[Point]] = []
    screenshots: list[Screenshot] = []

    @model_validator(mode="after")
    def _has_what_its_check_needs(self) -> Self:
        if self.check.kind is Kind.RULE and self.rules is None:
            raise ValueError("a rule's finding needs its rules")
        if self.check.kind in _EXPECTING and not self.check.expect:
            raise ValueError("a difference from a baseline or a model needs what it expects")
        taken = Counter(agent for turn in self.turns for agent in set(turn))
        counts = Counter({agent: len(calls) for agent, calls in self.plan.items()})
        if (self.turns or len(self.plan) > 1) and taken != counts:
            raise ValueError("a team's plan needs its turns: each agent once for each of its calls")
        return self

    @property
    def calls(self) -> list[Call]:
        if not self.turns:
            return [call for calls in self.plan.values() for call in calls]
        left = {agent: iter(calls) for agent, calls in self.plan.items()}
        return from_turns({a: next(left[a]) for a in dict.fromkeys(turn)} for turn in self.turns)

    def with_calls(self, calls: Sequence[Call], first: str) -> Self:
        """Take these for the plan. `first` is the world's first agent."""
        self.plan, self.turns = {}, []
        for turn in turns(calls, first):
            self.turns.append(list(turn))
            for agent, call in turn.items():
                self.plan.setdefault(agent, []).append(by("", call) if call.agent else call)
        if self.plan.keys() <= {first}:
            self.plan, self.turns = {first: self.plan.get(first, [])}, []
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        advice = "Give a file from the findings folder of `playprobe test`."
        return read_stored(path, cls, limit=MAX_BYTES, advice=advice)

    def locate_target(self, file: Path) -> str:
        """The one that it was found in, if that is still where it was from the finding's file."""
        if self.target_from_here is None:
            return self.target
        path = os.path.normpath(file.parent / self.target_from_here)
        found = os.path.exists(path)  # noqa: PTH110 - it never raises
        return self.target.replace(file_in(self.target), path, 1) if found else self.target

    def as_json(self) -> dict[str, Any]:
        unused = [*_OF_TEAMS] * (not self.turns) + ["start"] * (not self.start)
        unused += ["only_from_snapshot"] * (not self.only_from_snapshot)
        return self.model_dump(mode="json", exclude=set(unused))

    def write(self, folder: Path) -> FindingSummary:
        folder.mkdir(exist_ok=True)
        file = folder / f"{self.id}.json"
        replace_file(file, _as_lines(self.as_json()).encode())
        return FindingSummary(
            id=self.id,
            kind=self.check.kind,
            severity=self.severity,
            message=self.message,
            entities=self.entities,
            interactions=interactions(self.calls),
            replay=f"{folder.name}/{file.name}",
        )


def _as_lines(data: dict[str, Any]) -> str:
    """A line for each key and for each call, so that people can read and edit the plan."""
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in data.items()]
    return "{\n" + ",\n".join(lines).replace('{"skill": ', '\n  {"skill": ') + "\n}\n"
