"""Holds one button of a controller for seconds, as a splash screen or a confirmation asks."""

from playprobe.agents.search.strategies.in_headset import InHeadset, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.core.headset import TRIGGER

_TICKS = 240


class LongPress(InHeadset):
    def offer(self) -> float:
        if not self.is_worn or self.senses is None:
            return 0
        if any(self.senses.values()) or self.play.screen.widgets:
            return 0.3
        return 60 / (1 + self.tries[self.play.screen.scene] / 3) ** 2

    def moves(self) -> Moves:
        scene, hand = self.play.screen.scene, self.any_hand()
        self.tries[scene] += 1
        is_plain = self.tries[scene] % 2
        button = self.button(hand, TRIGGER) if is_plain else self.any_button(hand)
        yield pose(holding=[button], ticks=_TICKS, rest=_TICKS // 2)
