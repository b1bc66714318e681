"""The primitive actions. Each lasts one step, and a world that lacks one takes it for waiting."""

from dataclasses import dataclass, field
from enum import IntEnum

from playprobe.core.geometry import Point
from playprobe.core.headset import Limb

TICKS_PER_SECOND = 60


@dataclass(frozen=True, slots=True)
class Move:
    """Walk straight towards a point at full speed, sliding along what is in the way."""

    towards: Point
    watching: Point | None = None
    """Where a camera turns meanwhile. Without it, a world may turn it as it likes."""


@dataclass(frozen=True, slots=True)
class Turn:
    """Face a point, up or down too, as fast as the camera turns."""

    towards: Point


@dataclass(frozen=True, slots=True)
class Aim:
    """Point at an entity. `Observation.ready` says when the aim is true."""

    entity: str


@dataclass(frozen=True, slots=True)
class Press:
    """Use an entity that is ready. `Observation.used` says whether it worked."""

    entity: str


@dataclass(frozen=True, slots=True)
class Grab:
    """Use an entity that is ready, and keep hold of it. `Observation.holding` says if it worked."""

    entity: str


@dataclass(frozen=True, slots=True)
class Bring:
    """Move what is held towards a point at walking speed, as far as the arm goes."""

    towards: Point


@dataclass(frozen=True, slots=True)
class Release:
    """Let go of what is held, which counts as a use of it."""


@dataclass(frozen=True, slots=True)
class Steer:
    """Move towards a point with the app's thumbstick, where `Move` would walk."""

    towards: Point


@dataclass(frozen=True, slots=True)
class Teleport:
    """Ask the app for a teleport to a point on the floor."""

    towards: Point


@dataclass(frozen=True, slots=True)
class Key:
    """Press and release one of `Controls.keys`."""

    key: str


@dataclass(frozen=True, slots=True)
class Input:
    """Set the raw controls: one number for each of `Controls.axes`. Any other count is a wait."""

    values: tuple[float, ...] = ()


class Detail(IntEnum):
    """How much a world must report after a `Hold`. Faults are always reported."""

    NONE = 0
    POSE = 1
    SCREEN = 2
    ENTITIES = 3


@dataclass(frozen=True, slots=True)
class Hold:
    """Hold some of `Screen.controls` for a number of ticks, and let go of all others.

    The pointer moves first, so a pointer button that was up goes down one tick later. While one
    is down, the pointer glides to its goal.
    """

    controls: tuple[str, ...] = ()
    ticks: int = 1
    rest: int = 0
    """Ticks more, after letting go. With none, the controls stay down into the next step."""
    at: str = ""
    """The widget or thing that the pointer is put on."""
    pointer: tuple[float, float] | None = None
    """From 0 to 1 across and down the widget or, without one, the screen."""
    look: tuple[float, float] = (0, 0)
    """Pixels of relative mouse motion, spread over the ticks."""
    text: str = ""
    """Typed, a character in each tick."""
    limbs: tuple[Limb, ...] = ()
    """In a headset. There `at` is short for pointing the right hand at a thing."""

    # What is asked for here changes nothing in the game.
    detail: Detail = field(default=Detail.SCREEN, compare=False)
    watching: str = field(default="", compare=False)
    """The thing for `Screen.focus`."""
    way_to: Point | None = field(default=None, compare=False)
    jump_height: float = field(default=0.0, compare=False)
    """For that way."""


@dataclass(frozen=True, slots=True)
class Wait:
    pass


Action = (
    Move
    | Turn
    | Aim
    | Press
    | Grab
    | Bring
    | Release
    | Steer
    | Teleport
    | Key
    | Input
    | Hold
    | Wait
)
Step = Action | dict[str, Action]
"""What is done in one step: by a lone agent, or by each of a team."""


def name_of(action: Action) -> str:
    return type(action).__name__.lower()
