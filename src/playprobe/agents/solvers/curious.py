"""RLbT's goal mode as a solver."""

from playprobe.agents.papers.learning.learner import Learner, LearningOptions
from playprobe.agents.solvers.task import Outcome, Search, Solution, SolverOptions, Task


class CuriousOptions(SolverOptions, LearningOptions):
    pass


def learn(task: Task) -> Search:
    options = task.options if isinstance(task.options, CuriousOptions) else CuriousOptions()
    learner = Learner(task.player, task.rng, options, task.goal)
    task.keep(learner)
    return _play(learner, resets=task.resets)


def _play(learner: Learner, *, resets: bool) -> Search:
    yield from learner.play(resets=resets)
    return Solution(Outcome.BUDGET, "The episodes were spent.")
