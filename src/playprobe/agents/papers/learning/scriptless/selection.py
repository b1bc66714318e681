"""TESTAR's selection of unvisited actions."""

import random
from collections import Counter
from collections.abc import Callable, Collection

from playprobe.agents.papers.learning.scriptless.model import Hop, StateModel

Permit = Callable[[str, str], bool]
"""Takes a state and one of its unvisited actions. Saying yes grants it to whoever asked."""

_STRAYS_TO_DISTRUST = 3


class UnvisitedFirst:
    def __init__(self, model: StateModel, rng: random.Random, may_take: Permit) -> None:
        self._model = model
        self._rng = rng
        self._may_take = may_take
        self._way: list[Hop] = []
        """It ends with the action that was granted, whose target is unknown."""
        self._strays: Counter[Hop] = Counter()
        """In a row. An abstraction hides things, so an action may lead elsewhere next time."""
        self._distrusted: set[Hop] = set()
        self._taken = {
            action
            for state in model.states.values()
            for action, targets in state.actions.items()
            if targets
        }

    def choose(self, here: str, offered: Collection[str]) -> str | None:
        """An unvisited action, or the next on the way to one. None if it knows of none."""
        while (self._way and self._way[0].source == here) or self.set_out_from(here):
            if (action := self._way[0].action) in offered:
                self._taken.add(action)
                return action
            self._distrusted.add(self._way[0])
            self._way = []
        return None

    def arrive(self, there: str) -> None:
        """After the action that it chose."""
        if len(self._way) > 1:
            hop = self._way[0]
            self._strays[hop] = 0 if there == hop.target else self._strays[hop] + 1
            if self._strays[hop] >= _STRAYS_TO_DISTRUST:
                self._distrusted.add(hop)
        self._way = self._way[1:]

    def set_out_from(self, here: str) -> bool:
        """For the nearest state with unvisited actions, and of those the one with the most."""
        self._way = []
        for layer in self._model.layers(here, self._distrusted):
            wanted = {name: self._unvisited(name) for name in layer}
            for name in sorted(wanted, key=lambda each: -len(wanted[each])):
                hops = self._rng.sample(wanted[name], len(wanted[name]))
                # What was never done in any state promises the most.
                for hop in sorted(hops, key=lambda each: each.action in self._taken):
                    if self._may_take(name, hop.action):
                        self._way = [*layer[name], hop]
                        return True
        return False

    def _unvisited(self, name: str) -> list[Hop]:
        hops = (Hop(name, action, "") for action in self._model.states[name].unvisited())
        return [hop for hop in hops if hop not in self._distrusted]
