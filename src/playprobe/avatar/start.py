"""Where the search hands a game over to those that walk, and the worlds that allow it."""

from typing import Protocol, runtime_checkable

from pydantic import BaseModel, ConfigDict, Field

from playprobe.core.errors import TargetError
from playprobe.core.world import World
from playprobe.skills.plan import HoldControls, Steering


class NoWalkerError(TargetError):
    """No body walks there."""


class Start(BaseModel):
    """A state in which raw controls move a body through a level in three dimensions."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    ways: tuple[tuple[HoldControls, ...], ...] = Field(min_length=1)
    """From a fresh start into the level and, should the body not move yet, on until it does."""
    steering: Steering
    level: str = ""
    """Its scene, unless it is the game's first."""


@runtime_checkable
class HasWalker(Protocol):
    """A world with raw controls only, of a game that may also be played by walking."""

    def walker(self, start: Start, deadline: float) -> World:
        """One level as a world that takes `Move` and `Press`. Closing either closes both.

        It raises `NoWalkerError`, or a `TargetError` if it is not ready by that monotonic time.
        """

    def first_walker(self) -> World | None:
        """That of the first level, if it is known."""
