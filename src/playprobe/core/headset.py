"""A head and two hands, as raw controls of any engine.

A controller's buttons are among `Screen.controls`: `left:trigger`, `right:grip`, `right:a`,
`right:b`, `left:x`, `left:y`, `left:stick` for its click, and `left:stick_up` and so on. A tracked
hand pinches with its trigger.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from playprobe.core.geometry import Point

Hand = Literal["left", "right"]
HANDS: tuple[Hand, Hand] = "right", "left"
Sense = Literal["grasp", "poke", "ray", "body"]
"""How a thing is noticed: by an area of the hand, by touching it, by its ray, or by walking in."""
TRIGGER, GRIP = "trigger", "grip"

# These last for as long as they are held.
SYSTEM_MENU = "xr:menu"
LEFT_OFF, RIGHT_OFF = "xr:left_off", "xr:right_off"
"""The controller is disconnected."""

# These happen when they are pressed.
RECENTRE = "xr:recentre"
USE_HANDS, USE_CONTROLLERS = "xr:hands", "xr:controllers"
EXIT, ENTER = "xr:exit", "xr:enter"


@dataclass(frozen=True, slots=True)
class Limb:
    """Where the head or a hand goes in a `Hold`. It stays there until it is sent elsewhere."""

    name: Literal["head", "left", "right"]
    at: str = ""
    """The thing that it points at. It must be in sight."""
    spot: Point | None = None
    """From 0 to 1 along x, y and z of that thing's box. By default, a point of it that shows."""
    touches: bool = False
    """Whether it goes to the thing. The player first walks up to it, which takes ticks more."""
    offset: Point = (0, 0, 0)
    """Metres from the thing or, without one, from the limb's rest. The head takes it as a step."""
    turn: tuple[float, float, float] = (0, 0, 0)
    """Degrees to the left, up and anticlockwise, from facing the thing or else straight ahead."""
    glides: bool = False
    """Whether it moves all through the ticks, and not before buttons go down. Without `at`, its
    offset and turn then count from where it is."""
    taps: int = 0
    """If not 0, this hand's buttons go down and up so many times, and are not held."""


@dataclass(slots=True)
class Headset:
    is_worn: bool = True
    """Whether the app is in XR now. If not, limbs do nothing."""
    events: tuple[str, ...] = ()
    """What can befall the app now, such as `xr:menu`. A `Hold` takes them among its controls."""
    senses: Mapping[str, tuple[Sense, ...]] | None = None
    """By id, for the things that heed a touch. None from a world that cannot tell."""
