"""The states in which a block that adds to something has run most often, as after the most hits.

Going on from a record until it is broken wins fights and clears levels one step at a time.
"""

import math
import random
from collections import defaultdict
from collections.abc import Mapping

from playprobe.agents.search.archive import Checkpoint
from playprobe.agents.search.contexts import Contexts

_COUNTS_KEPT = 4
_LONGEST_WAY = 36_000
_TICKS_OF_A_LONG_WAY = 10_000
_TICKS_OF_A_RARE_EVENT = 1000


class Records:
    def __init__(self, contexts: Contexts, rng: random.Random) -> None:
        self.broken = 0
        """How many were, in scripts that have code left to run."""
        self._contexts, self._rng = contexts, rng
        self._ways: dict[str, dict[int, Checkpoint]] = defaultdict(dict)
        """By block, the quickest to each of its highest counts. The very highest may be doomed."""

    def note(self, ran: Mapping[str, int], checkpoint: Checkpoint) -> None:
        for block, count in ran.items():
            ways = self._ways[block] if count > 1 and checkpoint.ticks < _LONGEST_WAY else {}
            self.broken += count > max(ways, default=count) and self._interest(block) > 1
            if count not in ways or checkpoint.ticks < ways[count].ticks:
                ways[count] = checkpoint
            if len(ways) > _COUNTS_KEPT:
                del ways[min(ways)]

    def choose(self) -> Checkpoint | None:
        ways, weights = [], []
        for block, by_count in self._ways.items():
            for rank, count in enumerate(sorted(by_count, reverse=True)):
                ways.append(by_count[count])
                weights.append(self._weight(block, count, by_count[count]) / 3**rank)
        if not ways:
            return None
        checkpoint = self._rng.choices(ways, weights)[0]
        checkpoint.picks += 1
        return checkpoint

    def _interest(self, block: str) -> float:
        return self._contexts.interest([block.partition(":")[0]])

    def _weight(self, block: str, count: int, way: Checkpoint) -> float:
        """What happens all the time, such as a footstep, is no achievement. A long way makes
        for a finding that is slow to replay."""
        rarity = min(1, way.ticks / count / _TICKS_OF_A_RARE_EVENT) + 1e-6
        length = 1 + way.ticks / _TICKS_OF_A_LONG_WAY
        return rarity * self._interest(block) / math.sqrt(count) / (1 + way.picks / 3) / length
