"""The content of `model.json`. Guards and effects are text in the grammar of `expressions`."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from playprobe.core.entity import Value
from playprobe.core.geometry import Point

Type = Literal["boolean", "number", "text"]

AT_THE_START = ""
"""Stands among the causes for the state that an entity starts in, as if used once."""


class Variable(BaseModel):
    type: Type
    initial: Value


class State(BaseModel):
    id: str
    position: Point | None = None
    shows: list[str] = []
    """The entities that can be seen from here."""


class Transition(BaseModel):
    id: str
    source: str
    target: str
    guard: str = "true"
    effects: dict[str, str] = {}
    """New values by variable, all worked out from the values before."""
    calls: list[dict[str, Any]] = []
    """The skill calls that take it on a world."""

    @property
    def uses(self) -> str | None:
        return next((call.get("entity") for call in self.calls if call.get("skill") == "use"), None)


class Aspect(BaseModel):
    """What the model foretells of one property of an entity, as true or false."""

    entity: str
    property: str
    initial: bool | None = None
    """None if the property is no Boolean. The aspect is then whether it differs from its start."""
    variable: str | None = None
    """The aspect is as at the start exactly while this is. None if it never changes."""
    listed: bool = False
    """Whether it is known without a look."""
    lasting: bool = True
    """If false, the model holds only up to its first change."""
    unsure: list[list[str]] = []
    """Groups of causes whose part in it is not known. Where uses only flip it, it is a guess while
    any group was used an odd number of times in all; otherwise, once any was used."""

    def is_a_guess(self) -> bool:
        return [AT_THE_START] in self.unsure


class Fact(BaseModel):
    entity: str
    property: str
    value: bool = True
    changed: bool = False
    """If true, `value` is whether the property differs from its start."""


class Evidence(BaseModel):
    """What ties a learned model to the run that it comes from."""

    seed: int
    complete: bool
    """Whether exploration was saturated."""
    entities: dict[str, Point | None]
    """All that existed, with where they first were."""
    reached: list[Fact] = []
    """What the agent brought about and the model accounts for."""
    links: list[tuple[str, str]] = []
    aspects: list[Aspect] = []


class Model(BaseModel):
    format: Literal[1] = 1
    start: str
    states: list[State] = Field(min_length=1)
    variables: dict[str, Variable] = {}
    transitions: list[Transition] = []
    evidence: Evidence | None = None
