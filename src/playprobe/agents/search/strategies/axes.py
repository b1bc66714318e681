"""Random values for the axes of a world that takes `Input`, each held for a while."""

from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Input
from playprobe.skills.inputs import any_input

_LONGEST_HOLDS = 1, 4, 16, 64


class RandomAxes(Strategy):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._last: Input | None = None
        self._episode, self._longest = 0, 1

    def offer(self) -> float:
        return bool(self.play.now.controls.axes)

    def moves(self) -> Moves:
        if self._episode != self.play.episodes:
            self._episode, self._longest = self.play.episodes, self.rng.choice(_LONGEST_HOLDS)
        self._last = any_input(self.play.now.controls.axes, self.rng, self._last)
        yield self._last, self.rng.randint(1, self._longest)
