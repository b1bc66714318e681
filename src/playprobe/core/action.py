"""The primitive actions. Each lasts one step of the world."""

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
class Wait:
    pass


Action = Move | Turn | Aim | Press | Wait


def name_of(action: Action) -> str:
    return type(action).__name__.lower()
