"""The primitive actions. Each lasts one step, and a world that lacks one takes it for waiting."""

from dataclasses import dataclass

from playprobe.core.geometry import Point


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


@dataclass(frozen=True, slots=True)
class Wait:
    pass


Action = Move | Turn | Aim | Press | Grab | Bring | Release | Steer | Teleport | Key | Input | Wait
Step = Action | dict[str, Action]
"""What is done in one step: by a lone agent, or by each of a team."""


def name_of(action: Action) -> str:
    return type(action).__name__.lower()
