"""Holds many controls at once, above all while a scene starts and its objects are not ready."""

from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Hold

_FRESH_TICKS = 10


class Chord(Strategy):
    def offer(self) -> float:
        is_fresh = self.play.ticks - self.play.entered_at <= _FRESH_TICKS
        return (3.0 if is_fresh else 0.1) * bool(self.play.screen.controls)

    def moves(self) -> Moves:
        play, rng = self.play, self.rng
        held = tuple(c for c in play.screen.controls if rng.random() < 0.7 * play.safety(c))
        yield Hold(held, ticks=rng.choice((10, 40, 200)), rest=2)
