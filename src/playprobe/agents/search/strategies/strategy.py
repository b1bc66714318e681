"""What the scheduler asks of a strategy."""

from collections.abc import Iterator

from playprobe.agents.search.play import Play
from playprobe.core.action import Action

Moves = Iterator[Action | tuple[Action, int]]
"""Actions, each alone or with the number of steps for which it is repeated."""


class Strategy:
    def __init__(self, play: Play) -> None:
        self.play, self.rng = play, play.rng

    def offer(self) -> float:
        """Its claim to the time now, before its record counts: 0 if it does not apply, often 1."""
        raise NotImplementedError

    def moves(self) -> Moves:
        """A few seconds of play. It is broken off when the game ends, pauses or changes scene."""
        raise NotImplementedError
