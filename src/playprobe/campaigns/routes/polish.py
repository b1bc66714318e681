"""Makes a route that was found by chance into one that people can read."""

import math
from contextlib import suppress
from itertools import count

import numpy as np

from playprobe.campaigns.routes.book import Book, Entry
from playprobe.campaigns.routes.runner import BudgetSpentError, Episode, Leg, Runner
from playprobe.core.action import Input, Move, Wait
from playprobe.findings.shrink import shrink

_MOST_TRIES = 300
_STRAIGHTENINGS = 2
_SHORTER = 0.7
_LANDED = 0.35


class Polisher:
    """Whatever it keeps has arrived from a fresh start, and differs from all other routes."""

    def __init__(self, runner: Runner, book: Book, entry: Entry) -> None:
        self._runner, self._book, self._entry = runner, book, entry

    def replays(self) -> bool:
        return self._keeps(self._entry.episode.legs)

    def polish(self) -> None:
        tries = count()

        def keeps(legs: list[Leg]) -> bool:
            if next(tries) >= _MOST_TRIES:
                raise BudgetSpentError
            return self._keeps(legs)

        with suppress(BudgetSpentError):
            for _ in range(_STRAIGHTENINGS * self._runner.walks):
                self._keeps(self._straightened(self._entry.episode))
            shrink(self._entry.episode.legs, keeps)
            self._entry.is_minimal = True

    def _keeps(self, legs: list[Leg]) -> bool:
        runner = self._runner
        runner.reset()
        runner.follow(legs)
        if not runner.has_arrived():
            return False
        episode = runner.episode()
        if is_apart := self._book.may_become(self._entry, episode.track):
            self._book.rewrite(self._entry, episode)
        return is_apart

    def _straightened(self, old: Episode) -> list[Leg]:
        """A short cut ends when the old way did, so all that follows meets the same guards."""
        runner, done = self._runner, 0
        runner.reset()
        while done < len(old.actions) and runner.is_alive:
            walking = (isinstance(action, Move | Wait | Input) for action in old.actions[done:])
            left = len(old.actions) - done
            steps = next((n for n, is_walk in enumerate(walking) if not is_walk), left)
            here = runner.bookmark()
            while steps and not self._cuts_short(old, done, done + steps):
                runner.return_to(here)
                steps = int(steps * _SHORTER)
            if not steps:
                runner.step(old.actions[done])
            done += steps or 1
        return runner.episode().legs

    def _cuts_short(self, old: Episode, start: int, end: int) -> bool:
        runner, (x, z) = self._runner, old.track[end].round(2).tolist()
        stride = runner.traits.speed * runner.traits.step_seconds
        move = Move((x, round(runner.now.position[1], 2), z))
        for _ in range(end - start):
            if not runner.is_alive:
                break
            gap = math.dist(runner.trail.spot, (x, z))
            runner.step(move if gap > stride / 100 else Wait())
            if gap > _LANDED + stride and gap - math.dist(runner.trail.spot, (x, z)) < stride / 2:
                return False
        if runner.has_arrived():
            return self._book.may_become(self._entry, runner.episode().track)
        if not runner.is_alive or math.dist(runner.trail.spot, (x, z)) > _LANDED:
            return False
        track = np.vstack([runner.episode().track, old.track[end:]])
        return end < len(old.actions) and self._book.may_become(self._entry, track)
