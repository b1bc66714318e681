"""The messages. Their fields come from the dataclasses of the world contract."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields
from enum import StrEnum
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, TypeVar, get_args

import numpy as np
from pydantic import (
    AfterValidator,
    Base64Bytes,
    BaseModel,
    BeforeValidator,
    Field,
    FiniteFloat,
    create_model,
)

from playprobe.core.action import Action
from playprobe.core.entity import Entity, Value, plain_value
from playprobe.core.geometry import Point
from playprobe.core.incident import Effect, Fault, Incident, Kind, Note
from playprobe.core.observation import Observation, Place
from playprobe.core.world import Blueprint, Traits
from playprobe.navigation.blocks import UPRIGHT, Axes, Block

VERSION = 1
NOT_FINITE = "NaN", "Infinity", "-Infinity"
"""JSON lacks these numbers, so they travel as text."""
ACTIONS = tuple(each.__name__.lower() for each in get_args(Action))
FAULTS = (
    *(Kind.EXCEPTION, Kind.CRASH, Kind.HANG, Kind.NAN_POSITION, Kind.FELL_OUT, Kind.STUCK),
    *(Kind.CONSOLE_ERROR, Kind.LOAD_WARNING, Kind.DEAD_HANDLER, Kind.OUT_OF_REACH, Kind.BAD_VALUE),
)
"""The other kinds are conclusions, which are dropped unless a replay draws them too."""

Item = TypeVar("Item")
Key = TypeVar("Key")


class Capability(StrEnum):
    PLACES = "places"
    """Views have `places` and `place`, so none are derived from the solids."""
    SIGHT = "sight"
    """Views have `entities`, `listing` and `ready`, and frames need not have the whole scene."""
    TRUTH = "truth"
    """Frames have the whole scene even so."""
    BLUEPRINT = "blueprint"
    SCREENSHOT = "screenshot"
    CODE_COVERAGE = "code_coverage"
    DOUBTS = "doubts"
    GESTURES = "gestures"


class Changes(BaseModel, Generic[Item, Key]):
    """How a list differs from what it was in the last frame. A reset empties it."""

    set: list[Item] = []
    gone: list[Key] = []
    only: list[Key] | None = None
    """All that the list now holds, in order, out of whatever was set since the reset."""


def tagged(message: Action | Incident) -> dict[str, object]:
    values = {field.name: getattr(message, field.name) for field in fields(message)}
    if not values.get("former_keys"):
        values.pop("former_keys", None)
    return {"type": type(message).__name__.lower(), **values}


def _model(source: type, name: str = "", **overrides: Any) -> Any:
    """A model with the fields of a dataclass. An override is a type and a default."""
    derived: dict[str, Any] = {}
    for field in fields(source):
        default = ... if field.default is MISSING else field.default
        factory = field.default_factory
        derived[field.name] = field.type, default if factory is MISSING else factory()
    return create_model(name or source.__name__, **(derived | overrides))


def read_as(source: type, **overrides: Any) -> Any:
    """A type that validates as a model and gives the dataclass."""
    names = [field.name for field in fields(source)]
    build = AfterValidator(lambda model: source(**{name: getattr(model, name) for name in names}))
    return Annotated[_model(source, **overrides), build]


def _tagged(source: type, **overrides: Any) -> Any:
    return read_as(source, type=(Literal[source.__name__.lower()], ...), **overrides)


def _one_of(*members: Any) -> Any:
    return Annotated[reduce(or_, members), Field(discriminator="type")]


def _plain(properties: object) -> object:
    if not isinstance(properties, Mapping):
        return properties
    plain = {name: plain_value(each) for name, each in properties.items()}
    for name, each in plain.items():
        if not isinstance(each, Value | None):
            raise ValueError(f"the property '{name}' should be a number, text or a Boolean")
        if each in NOT_FINITE:
            plain[name] = float(each)
    return plain


Properties = Annotated[dict[str, Value | None], BeforeValidator(_plain)]
_LONGEST_SECONDS = 86_400
"""A day, which is the longest pause in a plan."""
_Size = Annotated[float, Field(ge=0, allow_inf_nan=False)]

if TYPE_CHECKING:
    AnyAction = Action
    AnyIncident = Incident
    AnyEntity = Entity
    AnyTraits = Traits
    View = Any
else:
    # From Python 3.12 on, an enum has a signature that pydantic refuses.
    _FaultKind = Annotated[Literal[tuple(map(str, FAULTS))], AfterValidator(lambda k: Kind(k))]
    AnyAction = _one_of(*map(_tagged, get_args(Action)))
    AnyIncident = _one_of(_tagged(Fault, kind=(_FaultKind, ...)), _tagged(Effect), _tagged(Note))
    AnyEntity = read_as(Entity, properties=(Properties, {}))
    AnyTraits = read_as(
        Traits,
        agents=(tuple[str, ...], Field(min_length=1)),
        step_seconds=(Annotated[float, Field(gt=0, le=_LONGEST_SECONDS)], ...),
        latency=(Annotated[_Size, Field(le=_LONGEST_SECONDS)], 0.0),
        eye_height=(_Size, 1.6),
        reach=(Annotated[float, Field(ge=0)], ...),
        turn_speed=(Annotated[float, Field(gt=0)], math.inf),
        **dict.fromkeys(("speed", "radius", "height"), (_Size, ...)),
    )


class EntityChanges(Changes[AnyEntity, str]):
    pass


class PlaceChanges(Changes[Place, Point]):
    pass


if not TYPE_CHECKING:
    View = _model(
        Observation,
        "View",
        seconds=(FiniteFloat | None, None),
        cycle=(_Size, 0.0),
        place=(Point | None, None),
        entities=(EntityChanges | None, None),
        listing=(EntityChanges | None, None),
        places=(PlaceChanges | None, None),
        ready=(tuple[str, ...] | None, None),
        properties=(Properties, {}),
    )


def _square(axes: Axes) -> Axes:
    if not np.allclose(np.inner(axes, axes), np.eye(3), atol=0.01):
        raise ValueError("they must be unit vectors at right angles")
    return axes


class Solid(BaseModel):
    centre: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    size: tuple[_Size, _Size, _Size]
    axes: Annotated[Axes, AfterValidator(_square)] = UPRIGHT

    @property
    def block(self) -> Block:
        return Block(self.centre, self.size, self.axes)


class Hello(BaseModel):
    type: Literal["hello"]
    protocol: int
    """The newest version that the caller speaks."""


class Reset(BaseModel):
    type: Literal["reset"]
    seed: int


class Step(BaseModel):
    type: Literal["step"]
    actions: dict[str, AnyAction]


class Photograph(BaseModel):
    type: Literal["screenshot"]
    agent: str


class Query(BaseModel):
    type: Literal["blueprint", "code_coverage", "doubts", "gestures"]


Request = Annotated[Hello | Reset | Step | Photograph | Query, Field(discriminator="type")]


class Refusal(BaseModel):
    error: str


class Welcome(BaseModel):
    protocol: int
    traits: AnyTraits
    actions: list[str]
    capabilities: list[str] = []
    name: str = ""
    climb: _Size = 0.3
    """The highest step that a player walks onto."""


class Frame(BaseModel, extra="allow"):
    agents: dict[str, View]
    entities: EntityChanges | None = None
    solids: list[Solid] | None = None
    incidents: list[AnyIncident] = []


class Screenshot(BaseModel):
    screenshot: Base64Bytes


class Plan(BaseModel):
    blueprint: Blueprint


class CodeCoverage(BaseModel):
    code_coverage: dict[str, dict[str, bool]]


class Doubts(BaseModel):
    doubts: list[str]


class Gestures(BaseModel):
    gestures: list[str]


Reply = Refusal | Welcome | Frame | Screenshot | Plan | CodeCoverage | Doubts | Gestures
