"""Plans: what an agent did, as skill calls that name entities."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict
from itertools import groupby
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from playprobe.core.action import Action, Aim, Move, Press, Turn, Wait, name_of
from playprobe.core.geometry import Point

Seconds = Annotated[float, Field(ge=0, le=86_400)]


class _Call(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Use(_Call):
    skill: Literal["use"] = "use"
    entity: str
    near: Point | None = None
    """Where to search first."""
    patience: Seconds = 0.0
    """How long to wait for it if it is not there."""


class LookAt(_Call):
    skill: Literal["look_at"] = "look_at"
    entity: str
    near: Point | None = None


class GoTo(_Call):
    skill: Literal["go_to"] = "go_to"
    position: Point


class StepOff(_Call):
    skill: Literal["step_off"] = "step_off"
    position: Point
    towards: Point


class Pause(_Call):
    skill: Literal["wait"] = "wait"
    seconds: Seconds


class Pursue(_Call):
    """Explore and use all else, until an entity has been used or has opened."""

    skill: Literal["pursue"] = "pursue"
    entity: str
    near: Point | None = None


class Do(_Call):
    """A primitive action, for a failure that no skill brings about."""

    skill: Literal["do"] = "do"
    action: Literal["move", "turn", "aim", "press", "wait"]
    entity: str = ""
    towards: Point = (0, 0, 0)
    watching: Point | None = None
    steps: int = Field(default=1, ge=1, le=1_000_000)

    def primitive(self) -> Action:
        actions: dict[str, Action] = {
            "move": Move(self.towards, self.watching),
            "turn": Turn(self.towards),
            "aim": Aim(self.entity),
            "press": Press(self.entity),
        }
        return actions.get(self.action, Wait())


Call = Annotated[Use | LookAt | GoTo | StepOff | Pause | Pursue | Do, Field(discriminator="skill")]


def describe(call: Call) -> str:
    """A call as people read it, such as `use(lever2)`."""
    match call:
        case Use(entity=name) | LookAt(entity=name) | Pursue(entity=name):
            argument = _quoted(name)
        case GoTo(position=point) | StepOff(towards=point):
            argument = _coordinates(point)
        case Pause(seconds=seconds):
            argument = f"{seconds:g} s"
        case Do():
            aim = (
                _coordinates(call.towards)
                if call.action in ("move", "turn")
                else _quoted(call.entity)
            )
            return f"{call.action}({aim})" + f" for {call.steps} steps" * (call.steps > 1)
    return f"{call.skill}({argument})"


def as_calls(actions: Iterable[Action]) -> list[Call]:
    return [
        Do.model_validate({"action": name_of(action), "steps": len(list(run)), **asdict(action)})
        for action, run in groupby(actions)
    ]


def interactions(plan: Iterable[Call]) -> int:
    return sum(
        call.steps if isinstance(call, Do) and call.action == "press" else isinstance(call, Use)
        for call in plan
    )


def rounded(point: Point) -> Point | None:
    """To the centimetre, for a file that people read."""
    x, y, z = point
    return (round(x, 2), round(y, 2), round(z, 2)) if math.isfinite(x + y + z) else None


def _quoted(name: str) -> str:
    return name if name.isprintable() else json.dumps(name)


def _coordinates(point: Point) -> str:
    return ", ".join(f"{round(coordinate, 2):g}" for coordinate in point)
