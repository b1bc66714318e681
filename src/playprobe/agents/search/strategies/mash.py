"""Presses a random subset of the controls at random, with overlapping holds (swarm testing)."""

from typing import Any

from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Detail, Hold
from playprobe.core.screen import LEFT_BUTTON

_DURATIONS = 3, 10, 30, 90


class Mash(Strategy):
    def offer(self) -> float:
        return 3.0 * bool(self.play.screen.controls)

    def moves(self) -> Moves:
        play, rng = self.play, self.rng
        share, pointing = rng.choice((0.3, 0.6, 1)), rng.choice((0, 0.15, 0.4))
        swarm = [c for c in play.screen.controls if rng.random() < share * play.safety(c)]
        can_click = LEFT_BUTTON in play.screen.controls
        left: dict[str, int] = {}
        for _ in range(rng.randint(8, 40)):
            aim: dict[str, Any] = {}
            if rng.random() >= pointing:
                left.setdefault(rng.choice(swarm or play.some_controls(1)), rng.choice(_DURATIONS))
            elif play.avatar.pose and not play.avatar.pose.is_flat and rng.random() < 0.5:
                aim = {"look": (rng.randint(-150, 150), rng.randint(-40, 40))}
            elif can_click:
                aim = play.any_target()
                left.update({LEFT_BUTTON: rng.choice((3, 3, 30))} if rng.random() < 0.7 else {})
            ticks = min([rng.randint(4, 24), *left.values()])
            yield Hold(tuple(left), ticks, detail=Detail.POSE, **aim)
            left = {name: time - ticks for name, time in left.items() if time - ticks > 2}
