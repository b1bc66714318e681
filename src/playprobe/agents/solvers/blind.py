"""The random solver, as a baseline."""

from playprobe.agents.agent import Request
from playprobe.agents.solvers.moves import Moves
from playprobe.agents.solvers.problem import Outcome, Problem, Search, Solution

_USES_PER_EPISODE = 20


def wander(problem: Problem) -> Search:
    """Explore, use anything at random, look at the target, and now and then start afresh."""
    player, moves = problem.player, Moves(problem.player)
    while True:
        for _ in range(_USES_PER_EPISODE):
            while (yield from moves.explore()):
                pass
            yield from moves.look_at(*problem.goal.entities)
            if not (player.memory.now.alive and (usable := moves.usable())):
                break
            yield from player.use(problem.rng.choice(usable))
        else:
            if not problem.resets:
                continue
        if not (problem.resets and player.memory.causality.uses):
            return Solution(Outcome.BUDGET, "There is nothing within reach to use.")
        yield Request.RESET
