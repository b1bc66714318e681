"""The states that raw inputs have led to, each with the shortest way there."""

import math
import random
from collections.abc import Hashable, Mapping
from itertools import combinations
from typing import NamedTuple

from playprobe.core.action import Input
from playprobe.core.entity import Value

_BINS = 16
_MOST_VALUES = 1024
"""Whole numbers within such a range, and so many texts, are each a state of their own."""
_PAIRED = 6
_RIVALS = 4


class Trail(NamedTuple):
    """The first steps of an episode."""

    inputs: list[Input]
    steps: int


class _Signal:
    """Sorts values into bins, which widen as the range grows."""

    def __init__(self) -> None:
        self.low, self.high = math.inf, -math.inf
        self.width = 0.0
        self.words: set[Value] = set()

    def bin(self, value: Value) -> Hashable:
        """None until the signal has varied."""
        if isinstance(value, str):
            if len(self.words) < _MOST_VALUES:
                self.words.add(value)
            return value if len(self.words) > 1 and value in self.words else None
        if not self.low <= value <= self.high:
            if not abs(value) < 1e300:
                return None
            self.low, self.high = min(self.low, value), max(self.high, value)
            span = self.high - self.low
            is_exact = isinstance(value, int) and span <= _MOST_VALUES
            self.width = span and (1 if is_exact else math.ldexp(1 / _BINS, math.frexp(span)[1]))
        return (self.width, value // self.width) if self.width else None


class Archive:
    """A state is a bin of one signal, or of two among the first few that vary."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._signals: dict[str, _Signal] = {}
        self._trails: dict[Hashable, Trail] = {}
        self._states: list[Hashable] = []
        self._visits: dict[Hashable, int] = {}

    def __len__(self) -> int:
        return len(self._states)

    def add(self, signals: Mapping[str, Value], trail: Trail) -> bool:
        """Whether anything about the signals is new."""
        singles: list[Hashable] = []
        for name, value in signals.items():
            signal = self._signals.get(name) or self._signals.setdefault(name, _Signal())
            if value is not None and (found := signal.bin(value)) is not None:
                singles.append((name, found))
        known, trails, visits = len(self), self._trails, self._visits
        for state in (*singles, *combinations(singles[:_PAIRED], 2)):
            if (best := trails.get(state)) is None:
                self._states.append(state)
            if best is None or trail.steps < best.steps:
                trails[state] = trail
            visits[state] = visits.get(state, 0) + 1
        return len(self) > known

    def rare(self) -> Trail:
        """The way to a state that was seldom met."""
        if not self._states:
            return Trail([], 0)
        drawn = self._rng.choices(self._states, k=_RIVALS ** self._rng.randint(1, 3))
        state = min(drawn, key=self._visits.__getitem__)
        self._visits[state] += 1
        return self._trails[state]
