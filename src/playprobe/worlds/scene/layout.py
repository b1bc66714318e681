"""What a scene is made of."""

import math
from dataclasses import dataclass

from playprobe.core.entity import Affordance
from playprobe.core.geometry import Box, Point
from playprobe.core.incident import Incident
from playprobe.navigation.blocks import Block


@dataclass(frozen=True, slots=True)
class Body:
    room: float = 0.2
    """How far a place keeps from what is solid."""
    climb: float = 0.3
    """What is lower is stepped onto."""
    height: float = 1.7


@dataclass(frozen=True, slots=True)
class Patrol:
    """To and fro along a straight line, at a steady speed."""

    offset: Point
    """Of the far end from the start."""
    speed: float

    def shift(self, seconds: float) -> Point:
        x, y, z = self.offset
        share = 1 - abs(seconds * self.speed / math.hypot(x, y, z) % 2 - 1)
        return x * share, y * share, z * share


@dataclass(frozen=True, slots=True)
class Thing:
    """Each hides what is behind it."""

    id: str
    kind: str
    block: Block
    affordances: frozenset[Affordance] = frozenset()
    patrol: Patrol | None = None
    appears: float = 0.0
    vanishes: float = math.inf
    breed: str = ""
    is_terrain: bool = False
    """Whether it is solid without `BLOCKS`, which would tell agents to keep off its bounds."""

    @property
    def is_solid(self) -> bool:
        return self.is_terrain or Affordance.BLOCKS in self.affordances

    @property
    def is_fixed(self) -> bool:
        return self.patrol is None and (self.appears, self.vanishes) == (0, math.inf)


@dataclass(frozen=True, slots=True)
class Layout:
    things: tuple[Thing, ...]
    ground: Box
    """The player stays above it, and stands on its top where nothing else is underfoot."""
    start: Point
    """Of the feet."""
    facing: Point
    incidents: tuple[Incident, ...] = ()
    """What the first step reports."""
    body: Body = Body()
    is_bottomless: bool = False
    """Whether only solids can be stood on, so that `ground` is a mere limit."""
