"""Has two agents use a thing, or two things side by side, at the same instant."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations_with_replacement, permutations

from playprobe.agents.agent import Script
from playprobe.agents.auto.tasks import TaskRunner
from playprobe.skills.bodies import SIDE_BY_SIDE, Bodies
from playprobe.skills.player import Player
from playprobe.skills.walking import path_to

_USES_BETWEEN_RESTARTS = 8


class Unison:
    """It opens no ways. A pair is tried if two can walk to it now, or from a fresh start."""

    def __init__(
        self, player: Player, bodies: Bodies, runner: TaskRunner, usable: Callable[[], list[str]]
    ) -> None:
        self._player = player
        self._memory = player.memory
        self._bodies = bodies
        self._runner = runner
        self._usable = usable
        self._tried: set[tuple[str, str]] = set()

    def play(self) -> Script:
        pending = [*self._untried()]
        self._tried.update(pending)
        pending = [pair for pair in pending if self._runner.colleagues.claim(("unison", *pair))]
        is_fresh = False
        while pending:
            left = []
            for pair in pending:
                yield from self._runner.restart() if self._is_restart_due() else ()
                if hands := self._hands_for(pair):
                    skills = {hand: self._player.use(name) for hand, name in hands.items()}
                    yield from self._bodies.in_unison(skills, hands)
                else:
                    left.append(pair)
            if not left or (is_fresh and left == pending):
                break
            pending, is_fresh = left, True
            yield from self._runner.restart()

    def _is_restart_due(self) -> bool:
        """Uses may spend what later ones need. Where nobody has walked, a restart costs no way."""
        first = self._bodies.views[self._bodies.team[0]]
        is_worn = len(self._memory.causality.uses) >= _USES_BETWEEN_RESTARTS
        return is_worn and first.place == self._runner.start

    def _untried(self) -> Iterator[tuple[str, str]]:
        centres = {name: self._memory.entities[name].box.centre for name in sorted(self._usable())}
        for pair in combinations_with_replacement(centres, 2):
            if math.dist(*map(centres.__getitem__, pair)) <= SIDE_BY_SIDE:
                yield from () if pair in self._tried else [pair]

    def _hands_for(self, pair: Sequence[str]) -> dict[str, str] | None:
        for hands in permutations(self._bodies.team, 2):
            if all(map(self._can_use, hands, pair)):
                return dict(zip(hands, pair, strict=True))
        return None

    def _can_use(self, hand: str, name: str) -> bool:
        memory = self._memory
        with self._bodies.acting_as(hand):
            is_there = memory.now.alive and not memory.is_missing(name)
            return is_there and bool(path_to(memory, memory.spots_to_use(name)))
