"""Points a hand at the floor, holds a control and lets go, and goes on with what moved the body."""

import math

from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.in_headset import InHeadset, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.core.headset import HANDS, Limb

_TRIES_OF_A_CONTROL = 2
_SKIPPED = "stick_left", "stick_right", "stick_down", "menu"
_LEAP = 0.4
"""In heights of the body, and within a few ticks."""


class Teleport(InHeadset):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._known: dict[str, str] = {}
        """By type of body."""

    def offer(self) -> float:
        body = self.play.avatar.pose
        if not (self.is_worn and body and self.senses is not None):
            return 0
        return 3.0 * bool(body.body in self._known or self._untried(body.body))

    def moves(self) -> Moves:
        avatar, rng = self.play.avatar, self.rng
        assert avatar.pose
        body = avatar.pose.body
        for _ in range(6):
            if not (control := self._known.get(body) or next(iter(self._untried(body)), "")):
                return
            self.tries[body, control] += 1
            hand = next(side for side in HANDS if control.startswith(side))
            if self.things and rng.random() < 0.5:
                yield pose(Limb("head", rng.choice(self.things).id))
            aim = Limb(hand, turn=(rng.randint(-60, 60), rng.randint(-25, 15), 0))
            yield pose(aim, holding=[control], ticks=15)
            before = avatar.pose
            yield pose(ticks=5)
            after = avatar.pose
            if before and after and math.dist(before.position, after.position) > _LEAP * after.size:
                self._known[body] = control

    def _untried(self, body: str) -> list[str]:
        controls = (c for c in self.play.screen.controls if c.partition(":")[2] not in _SKIPPED)
        untried = (each for each in controls if self.tries[body, each] < _TRIES_OF_A_CONTROL)
        return sorted(untried, key=lambda each: self.tries[body, each])
