"""What an agent is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from playprobe.core.entity import Entity, Value
from playprobe.core.geometry import Point
from playprobe.core.screen import Screen


@dataclass(frozen=True, slots=True, eq=False)
class Place:
    """A spot to stand on, named by its position.

    Places are compared by identity: a world hands out the same object again until the
    exits change.
    """

    position: Point
    exits: tuple[Point, ...]
    """The places that a straight walk leads to, whatever `BLOCKS` entities stand between."""
    ledges: tuple[Point, ...] = ()
    """Points one step away where nothing stops the player and no floor is to be seen."""


@dataclass(frozen=True, slots=True)
class Axis:
    """One number of a raw action, such as a torque or a choice among buttons."""

    name: str
    low: float
    high: float
    """Both are finite, and both are allowed."""
    whole: bool = False
    """Whether it takes whole numbers only."""

    def nearest(self, value: float) -> float:
        """The allowed value that a world takes `value` for."""
        value = min(max(value, self.low), self.high)
        return round(value) if self.whole else value


@dataclass(frozen=True, slots=True)
class Controls:
    """What the app may heed, besides walking and using things."""

    steers: bool = False
    teleports: bool = False
    keys: tuple[str, ...] = ()
    """Keys and buttons that are aimed at nothing."""
    axes: tuple[Axis, ...] = ()
    """What an `Input` sets, in a world that takes raw actions."""


@dataclass(slots=True)
class Observation:
    seconds: float
    """World time since the last reset."""
    position: Point
    """Of the feet."""
    place: Point | None
    """The place that the agent stands at; None in mid-air."""
    entities: tuple[Entity, ...]
    """In sight now."""
    places: tuple[Place, ...]
    """In sight now, the agent's own among them."""
    listing: tuple[Entity, ...] | None = None
    """Everything in the scene, out of sight too, without properties. Few worlds offer it."""
    ready: tuple[str, ...] = ()
    """The entities that a press would reach now."""
    used: tuple[str, ...] = ()
    """The entities that this agent used in the last step."""
    properties: Mapping[str, Value] = field(default_factory=dict)
    """The agent's own, such as health."""
    alive: bool = True
    facing: Point | None = None
    """The unit vector that the camera looks along, in a world that has one."""
    holding: str | None = None
    controls: Controls = Controls()
    novelty: int = 0
    """How many functions of the app ran for the first time in the last step."""
    cycle: float = 0.0
    """How many seconds pass before what the world does by itself repeats, if it does."""
    over: bool = False
    """Whether the episode has ended for good. No deadline of a rule runs out after that."""
    screen: Screen | None = None
    """In a world that takes `Hold`."""
