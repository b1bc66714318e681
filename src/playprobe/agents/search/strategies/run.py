"""Where no body is known, keeps one way for seconds and taps another key: run and jump, or fire."""

from collections import Counter

from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Detail, Hold

_WAYS = "key:Right", "key:Left", "key:Up", "key:Down", "key:D", "key:A", "key:W", "key:S"
_MOST_ROUNDS = 10


class Run(Strategy):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._gains: Counter[str] = Counter()
        self._tries: Counter[str] = Counter()
        """Both by key."""

    def offer(self) -> float:
        screen = self.play.screen
        is_blind = not (screen.pose or screen.headset or screen.is_paused)
        return 3.0 * (is_blind and set(_WAYS) <= set(screen.controls))

    def moves(self) -> Moves:
        play, rng = self.play, self.rng
        way = self._choose(list(_WAYS))
        other = self._choose([each for each in play.screen.controls if each != way])
        press, pause = rng.choice((3, 12, 25)), rng.choice((8, 20, 45))
        for _ in range(_MOST_ROUNDS):
            before = play.gain
            for _ in range(rng.randint(1, 4)):
                yield Hold((way, other), press, detail=Detail.POSE)
                yield Hold((way,), pause, detail=Detail.POSE)
            yield Hold((way,))
            self._tries.update((way, other))
            if play.gain > before:
                self._gains.update((way, other))
            elif rng.random() < 0.6:
                return

    def _choose(self, controls: list[str]) -> str:
        """Most of the keys on offer do nothing in any one game."""
        odds = [(self._gains[each] + 1) / (self._tries[each] + 2) for each in controls]
        weights = [o**2 * self.play.safety(each) for o, each in zip(odds, controls, strict=True)]
        return self.rng.choices(controls, weights)[0]
