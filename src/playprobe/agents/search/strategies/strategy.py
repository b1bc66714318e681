"""What the scheduler asks of a strategy."""

from collections.abc import Iterator
from enum import Enum, auto

from playprobe.agents.search.play import Play
from playprobe.core.action import Action

Moves = Iterator[Action | tuple[Action, int]]
"""Actions, each alone or with the number of steps for which it is repeated."""


class Retry(Enum):
    FROM_THE_SAME_PLACE = auto()
    FROM_THE_ENTRANCE = auto()


class Strategy:
    def __init__(self, play: Play) -> None:
        self.play, self.rng = play, play.rng
        self.retry: Retry | None = None
        """Set if its next turn should start a new episode."""

    def offer(self) -> float:
        """Its claim to the time now, before its record counts: 0 if it does not apply, often 1."""
        raise NotImplementedError

    def moves(self) -> Moves:
        """A few seconds of play. It is broken off when the game ends, pauses or changes scene."""
        raise NotImplementedError
