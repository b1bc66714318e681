"""As much of a system as a search has asked for, within bounds."""

import math
import time
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from playprobe.core.graphs import Path
from playprobe.models.checking.systems import System

DEFAULT_STATES = 1_000_000
STATES, DEPTH, TIME, TOO_INTRICATE = "states", "depth", "time", "formula"
"""What may cut a search short."""


class Bounds(NamedTuple):
    states: int = DEFAULT_STATES
    depth: float = math.inf
    seconds: float = math.inf


class BoundError(Exception):
    """Its text says which bound was reached."""


class Witness(NamedTuple):
    steps: list[Any]
    states: list[Any]
    """The start, and where each step leads."""
    loop: int | None = None
    """The step from which it repeats. Past the last one, it stays in a state with no successor."""


class Answer(NamedTuple):
    witness: Witness | None
    states: int
    """How many were met."""
    cut_by: str = ""
    """The bound that left it open whether there is a witness or, with one, a shorter."""


class Graph:
    """States are numbered as they are met. The start is 0."""

    def __init__(self, system: System, bounds: Bounds) -> None:
        self.system, self.bounds = system, bounds
        self.states: list[Any] = [system.start]
        self.clipped: set[int] = set()
        """Those with a successor beyond the bound on depth."""
        self._numbers: dict[Hashable, int] = {system.start: 0}
        self._depths = [0]
        self._successors: dict[int, Path[int]] = {}
        self._deadline = time.monotonic() + bounds.seconds

    def successors(self, number: int) -> Path[int]:
        """One step for each."""
        if (known := self._successors.get(number)) is not None:
            return known
        steps: dict[int, Any] = {}
        for step, state in self.system.successors(self.states[number]):
            self.check(len(self.states))
            if (target := self._numbers.get(state)) is None:
                if self._depths[number] >= self.bounds.depth:
                    self.clipped.add(number)
                    continue
                target = self._numbers[state] = len(self.states)
                self.states.append(state)
                self._depths.append(self._depths[number] + 1)
            steps.setdefault(target, step)
        known = self._successors[number] = [(step, target) for target, step in steps.items()]
        return known

    def is_deadlock(self, number: int) -> bool:
        return not self.successors(number) and number not in self.clipped

    def check(self, states: int) -> None:
        if states > self.bounds.states:
            raise BoundError(STATES)
        if time.monotonic() > self._deadline:
            raise BoundError(TIME)

    def witness(self, path: Sequence[tuple[Any, int]], loop: int | None = None) -> Witness:
        states = [self.states[number] for number in (0, *(number for _, number in path))]
        return Witness([step for step, _ in path], states, loop)
