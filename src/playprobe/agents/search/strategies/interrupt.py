"""Pauses, cancels or restarts in the middle of something, and tries each such key by itself."""

from collections import Counter
from collections.abc import Hashable

from playprobe.agents.search.play import Play, tap
from playprobe.agents.search.risks import quits
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Detail, Hold


class Interrupt(Strategy):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._tries: Counter[tuple[Hashable, str]] = Counter()

    def offer(self) -> float:
        play = self.play
        if not self._risky():
            return 0
        if play.is_expendable:
            return 8
        # The way out of a pause is often the key that led into it.
        return (
            3 if play.screen.is_paused or not self._tries[self._key(self._least_tried())] else 0.03
        )

    def moves(self) -> Moves:
        play, rng, control = self.play, self.rng, self._least_tried()
        is_first = not self._tries[self._key(control)]
        self._tries[self._key(control)] += 1
        if not is_first and rng.random() < 0.5:
            yield Hold(play.some_controls(2), rng.choice((3, 10, 30)), detail=Detail.POSE)
        yield tap(control, rest=20 if is_first else rng.choice((1, 20)))
        if not is_first and rng.random() < 0.3:
            yield tap(control, rest=20)

    def _key(self, control: str) -> tuple[Hashable, str]:
        return self.play.context.key[:3], control

    def _least_tried(self) -> str:
        return min(self._risky(), key=lambda control: self._tries[self._key(control)])

    def _risky(self) -> list[str]:
        """Other strategies try the rest. One that quits is for the end of an episode, and once."""
        play, place = self.play, self.play.context.key[:3]
        return [
            control
            for control in play.screen.controls
            if play.risks.is_risky(place, control)
            if not quits(control) or (play.is_expendable and not self._tries[self._key(control)])
        ]
