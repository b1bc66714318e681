"""Plans: what an agent did, as skill calls that name entities."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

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


Call = Annotated[Use | LookAt | GoTo | StepOff | Pause | Pursue, Field(discriminator="skill")]


def describe(call: Call) -> str:
    """A call as people read it, such as `use(lever2)`."""
    match call:
        case Use(entity=name) | LookAt(entity=name) | Pursue(entity=name):
            argument = name if name.isprintable() else json.dumps(name)
        case GoTo(position=point) | StepOff(towards=point):
            argument = ", ".join(f"{round(coordinate, 2):g}" for coordinate in point)
        case Pause(seconds=seconds):
            argument = f"{seconds:g} s"
    return f"{call.skill}({argument})"
