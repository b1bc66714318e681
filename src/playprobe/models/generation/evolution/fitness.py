"""How far a path is from covering each goal. Less is better, and 0 is covered."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from playprobe.expressions import Apply, Expression
from playprobe.models.generation.job import Job, Test
from playprobe.models.terms import Values, compile_tree, type_of

Scores = NDArray[np.float64]
"""A row for each candidate, and a column for each goal."""

_OFF_A_FEASIBLE_PATH = 100
_OFF_AN_INFEASIBLE_PATH = 1000
_ORDERINGS = ("<", "<=", ">", ">=")


@dataclass(frozen=True, eq=False, slots=True)
class Candidate:
    path: Test
    passed: int
    """The steps before the first whose guard is false."""
    fitness: NDArray[np.float64]
    """By goal."""
    total: float


def scores(candidates: Sequence[Candidate]) -> Scores:
    return np.array([each.fitness for each in candidates])


def normalised(distance: float) -> float:
    return distance / (distance + 1) if distance < math.inf else 1


class Fitness:
    """Executes paths, and keeps for each goal the shortest feasible one that covers it."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._archive: dict[int, Test] = {}
        self._function = cache(lambda tree: compile_tree(tree, None, job.machine.terms).value)

    def evaluate(self, path: Test) -> Candidate:
        job, values, passed = self._job, self._job.machine.initial, 0
        job.budget.spent += max(len(path), 1)
        for step in path:
            if not step.is_enabled(values):
                break
            values, passed = step.after(values), passed + 1
        goals = job.graph.goals_on(path)
        if passed == len(path):
            distance, penalty = 0.0, _OFF_A_FEASIBLE_PATH
            self._keep(path, goals)
        else:
            guard = self.distance(path[passed].guard, values)
            distance, penalty = len(path) - passed - 1 + normalised(guard), _OFF_AN_INFEASIBLE_PATH
        fitness = np.full(len(job.graph.goals), distance + penalty + normalised(penalty))
        fitness[list(goals)] = distance
        return Candidate(path, passed, fitness, float(fitness.sum()))

    def distance(self, tree: Expression, values: Values, wanted: bool = True) -> float:
        """How far the values are from giving a guard the truth that is wanted."""
        if self._function(tree)(values) == wanted:
            return 0
        match tree:
            case Apply(op="not", args=(part,)):
                return self.distance(part, values, not wanted)
            case Apply(op="and" | "or" as op, args=parts):
                each = [normalised(self.distance(part, values, wanted)) for part in parts]
                return sum(each) if (op == "and") == wanted else min(each)
            case Apply(op=op, args=(left, right)) if op in (*_ORDERINGS, "==", "!="):
                a, b = self._function(left)(values), self._function(right)(values)
                return abs(a - b) + 1 if type_of(a) == "number" else 1
        return 1

    def _keep(self, path: Test, goals: set[int]) -> None:
        archive, length = self._archive, len(path)
        for goal in goals:
            if goal not in archive or length < len(archive[goal]):
                archive[goal] = path
        self._job.cover(goals)

    def suite(self) -> list[Test]:
        """The archive's tests, those with the most goals first, less any that add none."""
        distinct = {tuple(path): self._job.graph.goals_on(path) for path in self._archive.values()}
        tests, covered = [], set[int]()
        for path, goals in sorted(distinct.items(), key=lambda each: -len(each[1])):
            if path and not goals <= covered:
                tests.append(list(path))
                covered |= goals
        return tests
