"""What an algorithm is given, and where it leaves its tests."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random
from time import monotonic
from typing import NamedTuple

from playprobe.models.generation.graph import Graph
from playprobe.models.machine import Machine, Step

DEFAULT_SECONDS = 60.0
DEFAULT_BOUND = 200_000

Test = list[Step]


class Measure(NamedTuple):
    covered: list[str]
    infeasible: list[str]
    undecided: list[str]


@dataclass
class Budget:
    seconds: float = DEFAULT_SECONDS
    steps: float = math.inf
    """Of the model, tried in all."""
    bound: int = DEFAULT_BOUND
    """The most configurations that one search of `plan` holds."""
    spent: int = 0
    began: float = field(default_factory=monotonic)

    @property
    def elapsed(self) -> float:
        return monotonic() - self.began

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.steps or self.elapsed >= self.seconds


@dataclass
class Job:
    machine: Machine
    graph: Graph
    dead: set[Step]
    """Proved infeasible by the ranges of the variables."""
    budget: Budget
    random: Random
    on_progress: Callable[[int], None]
    """Told how many more goals are covered."""
    tests: list[Test] = field(default_factory=list)
    infeasible: set[int] = field(default_factory=set)
    open: set[int] = field(init=False)
    """The goals that are neither covered nor proved infeasible."""

    def __post_init__(self) -> None:
        self.open = set(range(len(self.graph.goals)))
        self.cover(self.graph.at_the_start)

    def cover(self, goals: Iterable[int]) -> None:
        if new := self.open.intersection(goals):
            self.open -= new
            self.on_progress(len(new))

    def rule_out(self, goals: Iterable[int]) -> None:
        self.infeasible |= (proved := self.open.intersection(goals))
        self.open -= proved

    @property
    def is_over(self) -> bool:
        return not self.open or self.budget.is_spent
