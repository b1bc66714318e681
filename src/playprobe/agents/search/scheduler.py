"""Gives time to the strategies that have lately found the most for it."""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from playprobe.agents.search.strategies.strategy import Strategy

_HALF_LIFE = 2500
"""In ticks of the strategy's own. Ticks stand in for seconds, so that one seed gives one run."""


@dataclass(slots=True)
class _Arm:
    gain: float = 0.0
    cost: float = 0.0
    usual_cost: float = 150.0

    @property
    def weight(self) -> float:
        """Such that its share of the time, not of the turns, goes by its gain for each tick."""
        return (self.gain + 1) / (self.cost + 600) / self.usual_cost


class Scheduler:
    def __init__(self, strategies: Sequence[Strategy], rng: random.Random) -> None:
        self.strategies = strategies
        self._rng = rng
        self._arms: dict[tuple[Hashable, Strategy], _Arm] = defaultdict(_Arm)

    def choose(self, situation: Hashable) -> Strategy:
        weights = [each.offer() * self._arms[situation, each].weight for each in self.strategies]
        return self._rng.choices(self.strategies, weights)[0]

    def credit(self, situation: Hashable, strategy: Strategy, gain: float, cost: float) -> None:
        arm, kept = self._arms[situation, strategy], 0.5 ** (cost / _HALF_LIFE)
        # The code that a new scene runs at its start says little about the next try.
        arm.gain, arm.cost = arm.gain * kept + min(gain, 6), arm.cost * kept + cost
        arm.usual_cost += (max(cost, 20) - arm.usual_cost) / 4
