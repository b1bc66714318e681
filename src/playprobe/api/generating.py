"""`playprobe.generate`."""

import math
import os
from collections.abc import Sequence

from playprobe.api.models import ModelSource, open_model
from playprobe.api.targets import PathLike
from playprobe.models import generation
from playprobe.models.generation import Generated
from playprobe.models.generation.job import DEFAULT_BOUND, DEFAULT_SECONDS, Budget
from playprobe.models.suite import suite_of
from playprobe.report import wording, write_reports
from playprobe.run.earlier import claim
from playprobe.run.folder import DEFAULT_OUT
from playprobe.run.result import Command, Result
from playprobe.session.exploration import Progress, Watcher
from playprobe.session.measures import Cost, Coverage, Ended

_PROGRESS_POINTS = 500


def generate(
    model: ModelSource,
    *,
    out: PathLike = DEFAULT_OUT,
    criterion: str | None = None,
    algorithm: str = "plan",
    k: int = 3,
    seed: int = 0,
    steps: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    bound: int = DEFAULT_BOUND,
    blocked: bool = True,
    on_progress: Watcher = lambda progress: None,
) -> Result:
    """Make a suite as `playprobe generate` does, and write it and the reports to `out`."""
    machine = open_model(model, blocked=blocked)
    source = _name_of(model) or machine.model.name or "model"
    algorithm = algorithm.strip() if "(" in algorithm else algorithm.strip().lower()
    chosen = (criterion or "transition").strip().lower()
    with claim(out, Command.GENERATE, source) as folder:
        budget = Budget(seconds, steps or math.inf, bound)
        made = generation.generate(
            machine,
            chosen,
            algorithm,
            k=k,
            seed=seed,
            budget=budget,
            on_progress=lambda covered, total: on_progress(Progress("Covering", covered, total, 0)),
        )
        # A generator's stop condition says what is wanted, unless a criterion does.
        has_goals = criterion is not None or not generation.is_graphwalkers(algorithm)
        doubts = made.unmet + (_doubts(made, chosen, algorithm, budget) if has_goals else [])
        every = math.ceil(len(made.progress) / _PROGRESS_POINTS)
        result = Result(
            target=source,
            seed=seed,
            ended=Ended.INTERRUPTED if made.interrupted else Ended.BUDGET if doubts else Ended.GOAL,
            cost=Cost(steps=budget.spent, wall_seconds=budget.elapsed),
            coverage={
                key: Coverage(
                    covered=len(each.covered),
                    total=sum(map(len, each)),
                    unreachable=each.infeasible,
                    undecided=each.undecided,
                )
                for key, each in made.measures.items()
            },
            progress=[(round(at, 4), count) for at, count in made.progress[::-every][::-1]],
            criterion=chosen,
            algorithm=algorithm,
            tests=[[step.transition.id for step in test] for test in made.tests],
            doubts=["The search was interrupted."] * made.interrupted + doubts,
            notes=machine.model.left_out,
        )
        folder.save_suite(suite_of(source, machine, made.tests))
        write_reports(result, folder, machine.model)
    return result


def _name_of(model: ModelSource) -> str:
    if isinstance(model, str | os.PathLike):
        return os.fspath(model)
    return " ".join(map(str, model)) if isinstance(model, Sequence) else ""


def _doubts(made: Generated, criterion: str, algorithm: str, budget: Budget) -> list[str]:
    measures = [made.measures[key] for key in generation.CRITERIA[criterion]]
    if not any(map(any, measures)):
        return [f"The model has nothing to cover by the criterion '{criterion}'."]
    if not (undecided := sum(len(each.undecided) for each in measures)):
        return []
    if algorithm != "plan":
        advice = "The algorithm 'plan' may decide more."
    else:
        advice = (
            f"A larger {'--time or --steps' if budget.is_spent else '--bound'} may decide more."
        )
    return [f"Neither covered nor proved infeasible: {wording.count(undecided, 'goal')}. {advice}"]
