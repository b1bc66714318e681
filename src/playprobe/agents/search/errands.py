"""What is worth one try each, where a return costs little."""

import random
from collections import Counter, defaultdict

from playprobe.agents.search.archive import Checkpoint
from playprobe.agents.search.contexts import Context
from playprobe.agents.search.episode import Episodes
from playprobe.agents.search.play import tap
from playprobe.agents.search.risks import quits
from playprobe.core.action import Action, Hold

_MOST_RETURNS = {"widget": 2, "pause menu": 6}
"""A widget may be one that cannot be used."""
_TICKS_TO_SETTLE = 20


class Errands:
    def __init__(self, episodes: Episodes, rng: random.Random) -> None:
        self._episodes, self._rng = episodes, rng
        self._returns = Counter[tuple[str, str]]()
        self._pressed: dict[str, set[str]] = defaultdict(set)
        """By scene."""

    def untried_widget(self) -> Checkpoint | None:
        """One that was never tried, or those of a pause menu in yet another scene."""
        tried, entries = self._episodes.play.contexts.tries, self._episodes.archive.entries
        widgets = [("widget", name) for name in self._found("widget") if name not in tried]
        menus = [("pause menu", scene) for scene in self._found("pause menu")]
        for key in (*widgets, *(key for key in menus if _has_untried(entries[key].checkpoint))):
            if self._returns[key] < _MOST_RETURNS[key[0]]:
                self._returns[key] += 1
                return entries[key].checkpoint
        return None

    def first_press(self) -> tuple[list[Action], list[Hold]] | None:
        """A way into a scene, and a control to press before all others, as load before save."""
        controls = [each for each in self._episodes.play.screen.controls if not quits(each)]
        scenes = self._found("scene")
        pairs = [(s, c) for s in scenes for c in controls if c not in self._pressed[s]]
        if not pairs:
            return None
        scene, control = self._rng.choice(pairs)
        self._pressed[scene].add(control)
        way = self._episodes.archive.entries["scene", scene].checkpoint.actions
        return way, [Hold(ticks=_TICKS_TO_SETTLE), tap(control, rest=_TICKS_TO_SETTLE)]

    def _found(self, group: str) -> list[str]:
        return [str(each.value) for each, _ in self._episodes.majors if each.group == group]


def _has_untried(way: Checkpoint) -> bool:
    return isinstance(context := way.context, Context) and len(context.tries) < len(context.widgets)
