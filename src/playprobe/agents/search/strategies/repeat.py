"""Does one thing many times, and goes on for as long as that brings news or hits land."""

from playprobe.agents.search.play import tap
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Detail
from playprobe.core.screen import LEFT_BUTTON

_MOST_ROUNDS = 30


class Repeat(Strategy):
    def offer(self) -> float:
        return bool(self.play.screen.controls)

    def moves(self) -> Moves:
        play, rng = self.play, self.rng
        rest = rng.choice((1, 6, 20, 40))
        if LEFT_BUTTON in play.screen.controls and rng.random() < 0.5:
            targets = [play.any_target() for _ in range(rng.randint(1, 3))]
            cycle = [tap(LEFT_BUTTON, rest=rest, detail=Detail.POSE, **each) for each in targets]
        else:
            controls = play.some_controls(rng.randint(1, 2), play.actions or None)
            cycle = [tap(control, rest=rest, detail=Detail.POSE) for control in controls]
        for _ in range(_MOST_ROUNDS):
            before = play.gain, play.weapons.hits
            yield from cycle * rng.randint(3, 8)
            if before == (play.gain, play.weapons.hits):
                return
