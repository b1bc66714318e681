"""Solvers: searches that play until a condition holds."""

import random
from collections.abc import Callable

from playprobe.agents.artifacts import Keeps
from playprobe.agents.solvers.blind import wander
from playprobe.agents.solvers.curious import CuriousOptions, learn
from playprobe.agents.solvers.planning import Planning
from playprobe.agents.solvers.problem import Outcome, Problem, Search, Solution, SolverOptions
from playprobe.agents.solvers.published import Sa1, Sa2
from playprobe.core.errors import InputError, suggest
from playprobe.skills.conditions import Condition
from playprobe.skills.player import Player

SOLVERS: dict[str, Callable[[Problem], Search]] = {
    "auto": lambda problem: Planning(problem).search(),
    "sa1": lambda problem: Sa1(problem).search(),
    "sa2": lambda problem: Sa2(problem).search(),
    "curiosity": learn,
    "random": wander,
}


def check_name(solver: str) -> None:
    if solver not in SOLVERS:
        known = [*SOLVERS]
        raise InputError(f"No solver '{solver}' among {', '.join(known)}.{suggest(solver, known)}")


def options_of(solver: str) -> type[SolverOptions]:
    return CuriousOptions if SOLVERS[solver] is learn else SolverOptions


def solve(
    player: Player,
    condition: Condition,
    *,
    solver: str = "auto",
    seed: int = 0,
    resets: bool = True,
    options: SolverOptions | None = None,
    keep: Callable[[Keeps], None] = lambda learner: None,
) -> Search:
    """It has no budget of its own: whoever drives it stops when theirs is spent."""
    check_name(solver)
    problem = Problem(
        player, condition, random.Random(seed), resets, options or SolverOptions(), keep
    )
    search, memory = SOLVERS[solver](problem), player.memory
    habits = player.distracted, player.searches, memory.hopeful
    player.searches = memory.hopeful = False
    try:
        while not condition.holds(memory):
            if not (memory.now.alive or resets):
                return Solution(Outcome.BUDGET, "The agent died, and may not start afresh.")
            yield next(search)
    except StopIteration as end:
        ending: Solution = end.value
        return Solution(ending.outcome, f"{ending.reason} {condition.last_seen(memory)}")
    finally:
        search.close()
        player.distracted, player.searches, memory.hopeful = habits
    return Solution(Outcome.MET)
