"""Uses each thing right after each other one, by whichever agent is nearest to the second."""

from collections.abc import Callable, Iterator
from functools import partial

from playprobe.agents.auto.tasks import Task
from playprobe.agents.auto.team.dispatch import Dispatcher
from playprobe.core.geometry import Point
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill


class Relay:
    """One task at a time, so that no other use comes between two. It saves time all the same,
    since one who waits at its thing answers a mate's use without a walk.
    """

    def __init__(
        self,
        player: Player,
        dispatcher: Dispatcher,
        pending: dict[str, list[str]],
        is_at_hand: Callable[[str], bool],
    ) -> None:
        self._player = player
        self._memory = player.memory
        self._dispatcher = dispatcher
        self._pending = pending
        self._is_at_hand = is_at_hand

    def tasks(self) -> Iterator[Task]:
        if self._dispatcher.is_at_work:
            return
        memory, pending = self._memory, self._pending
        for first in memory.causality.uses[-1:]:
            spots = {
                n: memory.spots_to_use(n) for n in pending.get(first, ()) if self._is_at_hand(n)
            }
            if self._dispatcher.can_walk_to(set().union(*spots.values())):
                for second, at in spots.items():
                    yield Task(("pair", first, second), at, partial(self._answer, first, second))
                return
            pending[first] = []
        for first in filter(self._is_at_hand, filter(pending.get, pending)):
            yield Task(("pair", first), memory.spots_to_use(first), partial(self._open, first))

    def _open(self, first: str, _: list[Point]) -> Skill:
        return self._player.use(first)

    def _answer(self, first: str, second: str, _: list[Point]) -> Skill:
        self._pending[first].remove(second)
        is_ours = self._dispatcher.colleagues.claim(("pair", first, second))
        return not is_ours or (yield from self._player.use(second))
