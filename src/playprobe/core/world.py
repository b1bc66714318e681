"""The world contract. What only some worlds can do is a small protocol of its own."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from playprobe.core.action import Action
from playprobe.core.entity import Entity
from playprobe.core.geometry import Box, Point
from playprobe.core.incident import Incident
from playprobe.core.observation import Observation
from playprobe.core.options import Options


@dataclass(frozen=True, slots=True)
class Traits:
    """What a player would know about the controls before playing."""

    agents: tuple[str, ...]
    step_seconds: float
    speed: float
    """In metres a second."""
    radius: float
    height: float
    reach: float
    """From the feet to the farthest centre of an entity that can be used."""
    latency: float = 0.0
    """How many seconds an effect may take to show."""
    turn_speed: float = math.inf
    """In degrees a second, for a camera that takes time to turn."""
    eye_height: float = 1.6
    inert: bool = False
    """Whether nothing that a player does can change anything, as where no script runs."""
    pocket: bool = False
    """Whether what is grabbed stays in the hand while other things are used, as a key does."""
    shifting: bool = False
    """Whether play reshapes the ground, so that exits come and go and no way is ever ruled out."""
    realtime: bool = False
    """Whether time passes between steps too, so that no two runs are quite the same."""


class World(Protocol):
    @property
    def traits(self) -> Traits: ...

    def reset(self, seed: int) -> None:
        """Start afresh, also after a fatal fault. Faults at start-up come with the first step."""

    def observe(self, agent: str) -> Observation: ...

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        """Let one step pass. An agent without an action waits."""

    def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Blueprint:
    """How a world is built. What it cannot know is None."""

    places: Sequence[Point] | None = None
    """Those that a player could walk to if nothing blocked the way."""
    walls: Sequence[Box] = ()
    """Fixed structure that is no entity, for the map."""
    links: frozenset[tuple[str, str]] | None = None
    states: frozenset[tuple[str, str, bool]] | None = None
    """Every (entity, property, value) that entity-state coverage counts."""


@runtime_checkable
class HasTruth(Protocol):
    """Ground truth goes to the checks and the coverage meter, never to an agent."""

    def truth(self) -> tuple[Entity, ...]:
        """All entities as they are now; the same tuple while none changes."""

    def blueprint(self) -> Blueprint: ...


@runtime_checkable
class HasSnapshots(Protocol):
    def snapshot(self) -> object:
        """None if there can be none just now."""

    def restore(self, snapshot: object) -> None: ...


class Outline(NamedTuple):
    name: str
    role: Literal["view", "patrol", "target"]
    corners: Sequence[tuple[float, float]]
    """Of a closed shape seen from above, as x and z."""


@runtime_checkable
class HasOutlines(Protocol):
    def outlines(self) -> Sequence[Outline]:
        """What to draw beneath routes. No agent sees it."""


@runtime_checkable
class HasScreenshots(Protocol):
    def screenshot(self, agent: str) -> bytes:
        """A JPEG of the agent's view, or no bytes. Taking it changes nothing that follows."""


@runtime_checkable
class HasCodeCoverage(Protocol):
    def code_coverage(self) -> Mapping[str, Mapping[str, bool]]:
        """By measure, such as `lines`: whether each item has run, over all resets so far."""


@runtime_checkable
class HasLog(Protocol):
    def logged(self) -> Sequence[str]:
        """The lines that were printed since the last call, but for those that are faults."""


@runtime_checkable
class HasDoubts(Protocol):
    def doubts(self) -> Sequence[str]:
        """Why a run that has found nothing so far would still be no answer."""


@runtime_checkable
class HasGestures(Protocol):
    def gestures(self) -> Sequence[str]:
        """The ways of interacting that the app was found to use, over all resets so far."""


@dataclass(frozen=True, slots=True)
class Need:
    """Something that a kind of target needs, for `playprobe doctor`."""

    name: str
    present: bool
    remedy: str


@dataclass(frozen=True, slots=True)
class WorldKind:
    """What the `playprobe.worlds` entry points name. Importing one must be cheap."""

    targets: str
    """What it accepts, in words."""
    accepts: Callable[[str], bool]
    options: type[Options]
    open: Callable[[str, Any], World]
    """Takes the target and an instance of `options`."""
    needs: Callable[[], Sequence[Need]] = tuple
    agent: str = "auto"
    """Who plays when `auto` is asked for."""
    rules: str | None = None
    """The pack that judges `test` when no rules are given."""
    extra: str | None = None
    """The one that it needs."""
    set_up: Callable[[str], str] = lambda target: ""
    """The commands that get what else a target needs on Ubuntu, one a line."""
    secrets: Callable[[Any], Iterable[str]] = lambda options: ()
    """The values that these options give the app, and that no output may hold."""
    in_process: bool = False
    """Whether the app's own code runs in our process, and so can end it."""
