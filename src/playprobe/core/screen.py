"""What a world with raw controls reports. Only `Screen.controls` is needed; the rest helps.

An id reads `Panel/Name`, with `#2` and so on where it repeats. What comes before the `#` is its
type, and things of one type are taken to behave alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from playprobe.core.entity import Value
from playprobe.core.geometry import Point
from playprobe.core.headset import Headset

LEFT_BUTTON, RIGHT_BUTTON, MIDDLE_BUTTON = "mouse:left", "mouse:right", "mouse:middle"
TOUCH = "touch"
POINTER_BUTTONS = LEFT_BUTTON, RIGHT_BUTTON, MIDDLE_BUTTON, TOUCH


def type_of(name: str) -> str:
    return name.partition("#")[0]


@dataclass(slots=True)
class Widget:
    """Something on the screen that takes the pointer."""

    id: str
    kind: Literal["button", "slider", "text", "list", "area", "link"] = "button"
    """An `area` takes clicks, drags or drops, as a card or a unit does. A `link` loads a page."""
    label: str = ""
    scripts: tuple[str, ...] = ()
    """Those that may answer to it, as keys of `Screen.unreached`."""


@dataclass(slots=True)
class Thing:
    """Something in the level that may do something when it is touched, used or hit."""

    id: str
    position: Point
    is_body: bool = False
    """Whether it is solid, as an enemy or a crate is and a trigger is not."""
    is_on_screen: bool = True
    scripts: tuple[str, ...] = ()
    is_tangible: bool = True
    """Whether it has a collider, as a light or a manager has not."""


@dataclass(slots=True)
class Pose:
    """The player's body, in the game's own units and with y up. A flat game has z = 0.

    Angles are radians, anticlockwise from x: about y or, in a flat game, about z.
    """

    body: str
    """Its type. Bodies of one type are taken to be steered alike."""
    position: Point
    size: float
    """The body's height."""
    is_flat: bool = False
    heading: float = 0.0
    """Where the body faces."""
    view: float = 0.0
    """Where the camera faces."""
    pitch: float = 0.0
    """How far up the camera looks."""
    eye: Point | None = None
    is_grounded: bool = False


@dataclass(slots=True)
class Screen:
    """Fields that need more `Detail` than a `Hold` asked for may be left at their defaults."""

    controls: tuple[str, ...] = ()
    """The game's input actions, and such as `key:W`, `mouse:left`, `mouse:wheel_up`, `pad:A`."""
    reset_ticks: int = 0
    """A reset costs about as much time as so many ticks of play. It must not vary between runs."""
    missed: bool = False
    """Whether what `Hold.at` named was not there, so that the pointer stayed where it was."""
    headset: Headset | None = None
    """In an app that is played with one."""

    # From `Detail.POSE` on.
    ran: Mapping[str, int] = field(default_factory=dict)
    """Blocks of the app's code, with how often each has run in this episode. A block is listed
    when it first runs and, if its count may mean progress, whenever that has grown. A name reads
    `FILE:LINE`, or `FILE:LINE NAME` for the start of a function. Where that would repeat,
    `:COLUMN` follows the line."""
    scene: str = ""
    is_paused: bool = False
    pose: Pose | None = None
    focus: Point | None = None
    """Where the thing is that `Hold.at` or `Hold.watching` names, while it is there."""
    way: tuple[Point, ...] = ()
    """Waypoints towards `Hold.way_to`, from a world that can query its colliders."""

    # From `Detail.SCREEN` on.
    widgets: tuple[Widget, ...] = ()
    things: tuple[Thing, ...] = ()
    texts: tuple[str, ...] = ()
    variables: Mapping[str, Value] = field(default_factory=dict)
    """Those that changed since the last report, as `TYPE.NAME`."""
    unreached: Mapping[str, int] = field(default_factory=dict, compare=False)
    """For each script that is live now, how many of its blocks have run in no episode so far."""
    blocks_left: int = field(default=0, compare=False)
    """The same for the whole app."""
    picture: str = ""
    """A coarse hash of what is drawn, from a world that can read nothing else."""
