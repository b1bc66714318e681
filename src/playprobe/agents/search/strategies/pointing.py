"""Clicks and drags on things and on any spot: to select and then order, to place, to drop."""

from typing import Any

from playprobe.agents.search.play import tap
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Detail, Hold
from playprobe.core.screen import LEFT_BUTTON, POINTER_BUTTONS


class Point(Strategy):
    def offer(self) -> float:
        play = self.play
        if LEFT_BUTTON not in play.screen.controls:
            return 0
        return 0.5 if play.avatar.can_walk else 2

    def moves(self) -> Moves:
        play, rng = self.play, self.rng
        buttons = [each for each in POINTER_BUTTONS if each in play.screen.controls]
        for _ in range(rng.randint(2, 8)):
            button = LEFT_BUTTON if rng.random() < 0.6 else rng.choice(buttons)
            first, second = self._target(), self._target()
            if (dice := rng.random()) < 0.4:
                yield Hold((button,), 4, detail=Detail.POSE, **first)
                yield Hold((button,), rng.choice((6, 12, 60)), detail=Detail.POSE, **second)
                yield Hold((button,), 4, rest=10, **second)
            else:
                yield tap(LEFT_BUTTON, detail=Detail.POSE, **first)
                if dice < 0.55:
                    yield tap(*play.some_controls(1), detail=Detail.POSE, **second)
                yield tap(button, rest=rng.choice((6, 30)), **second)

    def _target(self) -> dict[str, Any]:
        """Where no things are known, the game may be a canvas in a corner of the page."""
        play = self.play
        areas = [each.id for each in play.widgets if each.kind == "area"]
        if areas and not play.screen.things and self.rng.random() < 0.7:
            return {"at": self.rng.choice(areas), "pointer": play.any_spot()}
        return play.any_target()
