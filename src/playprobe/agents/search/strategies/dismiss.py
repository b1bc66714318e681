"""Presses on through a dialogue or a cut scene, until the body can be steered again."""

from collections import Counter

from playprobe.agents.search.play import Play, tap
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.avatar.travel import wiggle

_MOST_PRESSES = 25


class Dismiss(Strategy):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._tries: Counter[str] = Counter()
        self._successes: Counter[str] = Counter()
        self._failures: Counter[int] = Counter()
        """By episode."""

    def offer(self) -> float:
        play = self.play
        if not (play.avatar.is_frozen and play.actions) or play.screen.is_paused:
            return 0
        return 60 / (1 + self._failures[play.episodes]) ** 2

    def moves(self) -> Moves:
        play, tried = self.play, set[str]()
        while untried := [each for each in play.actions if each not in tried]:
            tried.add(control := self.rng.choices(untried, [*map(self._odds, untried)])[0])
            self._tries[control] += 1
            # The first press may only finish the line that is being written.
            patience = 2
            for _ in range(_MOST_PRESSES):
                texts = play.screen.texts
                yield tap(control, rest=12)
                if (yield from wiggle(play.avatar)):
                    self._successes[control] += 1
                    return
                if not (patience := 2 if play.screen.texts != texts else patience - 1):
                    break
            if len(tried) > 2 + self._failures[play.episodes]:
                break
        self._failures[play.episodes] += 1

    def _odds(self, control: str) -> float:
        share = (self._successes[control] + 0.2) / (self._tries[control] + 1)
        return share**2 * self.play.safety(control)
