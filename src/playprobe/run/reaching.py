"""Gives each target of `--reach` that was met a short plan, and doubts a run that missed one."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from playprobe.core.errors import TargetError, suggest
from playprobe.findings.anchoring import anchored
from playprobe.findings.goal_plans import GoalPlans
from playprobe.findings.raw_shrink import shrink_raw
from playprobe.run.play import Job
from playprobe.run.result import Result
from playprobe.run.result_parts import Reach
from playprobe.session.exploration import Exploration, Progress, Watcher
from playprobe.session.measures import Ended
from playprobe.session.session import Session
from playprobe.session.targets import Target
from playprobe.session.walking import walker_of
from playprobe.skills.plan import Call, describe, is_raw

_STEPS_SHOWN = 12


def add_reach(
    result: Result, run: Exploration, job: Job, functions: Mapping[str, bool], watcher: Watcher
) -> None:
    """`functions` says which have run, in any worker."""
    result.reach = [] if run.targets else None
    for index, target in enumerate(run.targets):
        assert result.reach is not None
        watcher(Progress("Shortening the plans", index, len(run.targets), len(result.findings)))
        way = run.reached.get(target.text)
        plan = way and _shortened(target, *way, run, job)
        has_run = any(has_run for name, has_run in functions.items() if target.is_function(name))
        result.reach.append(Reach(target=target.text, reached=bool(way) or has_run, plan=plan))
        if plan is not None:
            steps = [*map(describe, plan[:_STEPS_SHOWN]), *["..."] * (len(plan) > _STEPS_SHOWN)]
            result.notes.append(f"Reached {target.text}: {'; '.join(steps) or 'at the start'}.")
        elif not has_run:
            result.doubts.append(
                f"Play did not reach {target.text}.{_hint(target, run, functions)}"
            )


def _shortened(
    target: Target, plan: list[Call], shortcut: list[Call], run: Exploration, job: Job
) -> list[Call]:
    world = run.world if is_raw(plan) else walker_of(run.world, job.setup)
    plans = GoalPlans(world, job.setup, lambda now, *_: target.is_met(now), job.shrink_seconds)
    plans.least_detail = target.detail
    with suppress(TimeoutError, KeyboardInterrupt, TargetError):
        if run.ended is not Ended.INTERRUPTED and (needed := plans.attempt(plan)):
            if is_raw(needed):
                session = Session(world, replace(job.setup, rules=None))
                anchor = partial(
                    anchored, session=session, steering=run.steering(), deadline=plans.deadline
                )
                shrink_raw(needed, plans.attempt, shortcut, anchor)
            else:
                plans.cut()
    return plan if plans.best is None else plans.best


def _hint(target: Target, run: Exploration, functions: Mapping[str, bool]) -> str:
    if target.condition:
        problem = target.condition.misspelling(run.facts.entities.values())
        return f" {problem or 'Allow more --time.'}"
    if target.scripts_among(functions):
        return " Allow more --time, or see in the report's coverage what leads there."
    names = {name.rpartition(" ")[2] for name in functions}
    return f" No function has that name, and no such scene was seen.{suggest(target.text, names)}"
