"""The curiosity reward. The papers give its shape, and RLbT's code the constants."""

from collections import Counter

from playprobe.agents.papers.learning.facts import Facts
from playprobe.agents.papers.learning.table import States

_BASE = 5.0
_PER_DISTANCE = 10.0
_MOST_VISITS = 4
_MOST_REPEATS = 3


class Novelty:
    """What one episode has met."""

    def __init__(self, first: Facts, least_similarity: float) -> None:
        self._least_similarity = least_similarity
        self._facts = set(first)
        self._states = States()
        self._visits = Counter([self._states.add(first)])
        self._taken: Counter[str] = Counter()

    def reward(self, action: str, state: Facts) -> float:
        return self._for_facts(state) + self._for_state(state) + self._for_action(action)

    def _for_facts(self, state: Facts) -> float:
        news = len(state - self._facts)
        self._facts |= state
        return _BASE + news if news else 0.0

    def _for_state(self, state: Facts) -> float:
        """By how far it is from the most similar state in memory."""
        index, similarity = self._states.most_similar(state)
        size = _BASE + _PER_DISTANCE * (1 - similarity)
        if index is None or similarity < self._least_similarity:
            self._visits[self._states.add(state)] += 1
            return size
        self._visits[index] += 1
        return -size if self._visits[index] - 1 > _MOST_VISITS else 0.0

    def _for_action(self, action: str) -> float:
        self._taken[action] += 1
        return -_BASE if self._taken[action] - 1 > _MOST_REPEATS else 0.0
