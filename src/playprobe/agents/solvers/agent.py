"""A solver as an agent of the run loop."""

from collections.abc import Mapping
from typing import ClassVar

from pydantic import BaseModel

from playprobe.agents.agent import Script
from playprobe.agents.artifacts import Keeps
from playprobe.agents.directed import Directed
from playprobe.agents.solvers import solve
from playprobe.agents.solvers.problem import Solution, SolverOptions
from playprobe.core.action import Wait
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.skills.conditions import Condition


class Solver(Directed):
    options: ClassVar[type[Options]] = SolverOptions

    def __init__(
        self, traits: Traits, goal: Condition, name: str, seed: int, options: SolverOptions
    ) -> None:
        super().__init__(traits)
        self.solution: Solution | None = None
        """None until it stops of its own accord."""
        self._keepers: list[Keeps] = []
        self._search = solve(
            self.player, goal, solver=name, seed=seed, options=options, keep=self._keepers.append
        )

    def keepsakes(self) -> Mapping[str, BaseModel]:
        return {name: each for keeper in self._keepers for name, each in keeper.keepsakes().items()}

    def play(self) -> Script:
        yield Wait()  # Faults at start-up come with the first step.
        self.solution = yield from self._search
