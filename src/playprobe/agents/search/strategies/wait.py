"""Does nothing, for seconds or minutes, so that timers run out and the player loses."""

from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Hold

_TICKS_A_STEP = 120
_MOST_STEPS = 40


class Wait(Strategy):
    def offer(self) -> float:
        play = self.play
        if play.now.screen is None:
            return 0
        return 0.05 if play.screen.is_paused else 0.7

    def moves(self) -> Moves:
        context = self.play.context
        # A slow game may get no more than a few episodes.
        most = min(_MOST_STEPS, 4 + self.play.episodes)
        for _ in range(int(most ** (self.rng.random() ** 2))):
            yield Hold(ticks=_TICKS_A_STEP)
            if self.play.context is not context:
                return
