"""Where no things are known, sweeps a hand's ray over the view in rows while its trigger taps."""

import math

from playprobe.agents.search.strategies.in_headset import InHeadset, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.core.headset import TRIGGER, Limb

_WIDTH = 120
_DEGREES_BETWEEN_TAPS = 2
_TICKS_A_TAP = 2
_ROWS_AHEAD = 34
"""So many rows cover what is in front, with gaps of about 2 degrees."""
_LOWEST, _HIGHEST = -25, 35
_GOLDEN = (math.sqrt(5) - 1) / 2


class Scan(InHeadset):
    def offer(self) -> float:
        if not self.is_worn:
            return 0
        if self.things or self.senses is not None:
            return 0.1
        return 100 if self.tries[self.play.screen.scene] < _ROWS_AHEAD else 4

    def moves(self) -> Moves:
        rng, scene = self.rng, self.play.screen.scene
        row = self.tries[scene]
        self.tries[scene] += 1
        # Each row falls into the widest gap that the earlier ones have left.
        up, left = (
            _LOWEST + (_HIGHEST - _LOWEST) * ((0.5 + row * _GOLDEN) % 1),
            _WIDTH / 2 + row % 2,
        )
        if row >= _ROWS_AHEAD and rng.random() < 0.6:
            up, left = rng.uniform(-75, 75), rng.uniform(-180, 180)
        taps = _WIDTH // _DEGREES_BETWEEN_TAPS
        # What is placed in AR goes where the head looks.
        head = Limb("head", turn=(0, round(up, 1), 0))
        yield pose(head, Limb("right", turn=(round(left, 1), round(up, 1), 0)))
        sweep = Limb("right", turn=(-_WIDTH, 0, 0), glides=True, taps=taps)
        yield pose(sweep, holding=[f"right:{TRIGGER}"], ticks=taps * _TICKS_A_TAP, rest=2)
