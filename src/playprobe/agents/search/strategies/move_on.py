"""Leaves a menu, a pause or a game over by a known way, when more is left to find elsewhere."""

from collections import Counter

from playprobe.agents.search.contexts import Press
from playprobe.agents.search.play import Play, tap
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Hold

_TICKS_BETWEEN_APPRAISALS = 300


class MoveOn(Strategy):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._appraised: tuple[object, int] = None, 0
        self._exit: Press | None = None
        self._doubled: set[Press] = set()
        self._uses: Counter[tuple[int, Press | None]] = Counter()
        """In each episode, lest two screens send it back and forth."""

    def offer(self) -> float:
        play = self.play
        if self._appraised != (due := (play.context, play.ticks // _TICKS_BETWEEN_APPRAISALS)):
            self._appraised = due
            play.contexts.appraise()
        self._exit = play.contexts.best_exit(play.context, {w.id for w in play.screen.widgets})
        if not self._exit or play.is_expendable:
            return 0
        return 25 / (1 + self._uses[play.episodes, self._exit]) ** 3

    def moves(self) -> Moves:
        assert self._exit
        context = self.play.context
        self._uses[self.play.episodes, self._exit] += 1
        yield (press := tap(self._exit.control, at=self._exit.widget))
        # The way out is often a fade, during which a second press does harm.
        if self.play.context is context and self._exit not in self._doubled:
            self._doubled.add(self._exit)
            yield press
        for _ in range(5):
            if self.play.context is context:
                yield Hold(ticks=30)
