"""RLbT's goal mode as a solver."""

from playprobe.agents.papers.learning.learner import Learner, LearningOptions
from playprobe.agents.solvers.problem import Outcome, Problem, Search, Solution, SolverOptions


class CuriousOptions(SolverOptions, LearningOptions):
    pass


def learn(problem: Problem) -> Search:
    options = problem.options if isinstance(problem.options, CuriousOptions) else CuriousOptions()
    learner = Learner(problem.player, problem.rng, options, problem.goal)
    problem.keep(learner)
    return _play(learner, resets=problem.resets)


def _play(learner: Learner, *, resets: bool) -> Search:
    yield from learner.play(resets=resets)
    return Solution(Outcome.BUDGET, "The episodes were spent.")
