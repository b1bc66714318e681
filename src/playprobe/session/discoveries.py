"""When a run came upon what was new to it."""

from collections import defaultdict

from playprobe.agents.search.archive import MOST_ENTRIES, Feature
from playprobe.agents.search.features import Signals
from playprobe.core.observation import Observation

_LAST_PART = 1 / 3
_SHORTEST_SECONDS = 10.0
_TRICKLE = 0.02
"""A large game never quite stops yielding a new place or block of code."""


class Discoveries:
    def __init__(self) -> None:
        self.seconds = 0.0
        """How long the run has played, in world time."""
        self._counts: dict[str, int] = defaultdict(int)
        self._rises: dict[str, list[tuple[float, int]]] = defaultdict(list)
        self._signals = Signals()
        self._states: set[Feature] = set()

    def add(self, kind: str, number: int) -> None:
        """What is there before the first step is no discovery."""
        self._counts[kind] += number
        if number and self.seconds:
            self._rises[kind].append((self.seconds, number))

    def count(self, kind: str, total: int) -> None:
        if total > self._counts[kind]:
            self.add(kind, total - self._counts[kind])

    def count_states(self, now: Observation) -> None:
        """A world of axes and signals may have no entity, place or code to discover."""
        if now.controls.axes and not now.screen and len(self._states) < MOST_ENTRIES:
            self._states.update(self._signals.features(now))
            self.count("states", len(self._states))

    def absorb(self, other: "Discoveries") -> None:
        """Of a worker that played at the same time."""
        for kind, rises in other._rises.items():
            self._rises[kind] += [(at / other.seconds * self.seconds, n) for at, n in rises]

    def have_levelled_off(self) -> bool:
        """Whether the last part of the run brought next to nothing of any kind."""
        since = self.seconds - max(_SHORTEST_SECONDS, self.seconds * _LAST_PART)
        return since >= 0 and all(
            sum(n for at, n in rises if at > since) <= _TRICKLE * sum(n for _, n in rises)
            for rises in self._rises.values()
        )
