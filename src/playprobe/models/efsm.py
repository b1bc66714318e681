"""The content of `model.json`. Guards and effects are text in the grammar of `expressions`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from playprobe.core.entity import Value
from playprobe.core.geometry import Point

Type = Literal["boolean", "number", "text"]

AT_THE_START = ""
"""Stands among the causes for the state that an entity starts in, as if used once."""


NOWHERE = ""
"""Where a walk is before a model's `first` transition, which need have no other source."""


class _Strict(BaseModel):
    # A misspelt `guard` must not pass for a transition without one.
    model_config = ConfigDict(extra="forbid")


class Variable(_Strict):
    type: Type
    initial: Value
    entity: str | None = None
    property: str | None = None
    """With `entity`: what in a world always has the variable's value."""
    part: str = ""


class Element(_Strict):
    id: str
    name: str = ""
    """Of the method that a test class has for it. Names may repeat."""
    part: str = ""
    requirements: list[str] = []
    """Covered by passing it."""
    effects: dict[str, str] = {}
    """New values by variable, all worked out from the values before. A state's apply on entry."""
    properties: dict[str, Any] = {}


class State(Element):
    position: Point | None = None
    shows: list[str] = []
    """The entities that can be seen from here."""
    shared: str = ""
    """States with the same tag offer each other's transitions."""


class Transition(Element):
    source: str
    target: str
    guard: str = "true"
    parameters: dict[str, list[Value]] = {}
    """The values that a test may choose from, by the name that the guard and effects use."""
    weight: float = Field(default=0, ge=0, le=1)
    """Its probability in a weighted walk. Those without one share what is left."""
    dependency: int = Field(default=0, ge=0)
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
    value: Value = True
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
    by_uses_alone: bool = False
    """Whether it is known that no drag or carry brought anything out or opened a way."""


class Part(_Strict):
    """One of the models in a GraphWalker file. Its name is that of its test class."""

    name: str
    generator: str = ""
    path: list[str] = []
    """The transitions that the generator `predefined_path` takes."""
    requirements: list[str] = []


class Model(_Strict):
    format: Literal[1] = 1
    name: str = ""
    start: str = NOWHERE
    first: str | None = None
    """In place of `start`: the transition that every test begins with."""
    states: list[State] = Field(min_length=1)
    variables: dict[str, Variable] = {}
    transitions: list[Transition] = []
    parts: list[Part] = []
    seed: int | None = None
    left_out: list[str] = []
    """What its source has and it lacks, in sentences. Coverage is not counted against these."""
    evidence: Evidence | None = None
