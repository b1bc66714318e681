"""A whole test run: explore, check, replay and shrink, and sum up."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from playprobe.agents.agent import Strategy
from playprobe.core.errors import TargetError
from playprobe.core.event import Topic
from playprobe.core.text import printable
from playprobe.core.world import (
    Blueprint,
    HasTruth,
    Traits,
    World,
)
from playprobe.formats.trace import TraceWriter
from playprobe.oracle import Verdict
from playprobe.run.absences import absences, is_decisive
from playprobe.run.account import account_of, joint
from playprobe.run.coverage import measure, measure_code
from playprobe.run.exploring import MAX_FINDINGS, Budget, Exploration, Lead, Progress, Watcher
from playprobe.run.findings import severity
from playprobe.run.folder import Folder
from playprobe.run.keeping import keeping
from playprobe.run.replay import ABSENCES
from playprobe.run.result import Ended, Result, Severity
from playprobe.run.setup import Setup
from playprobe.run.stage import Stage
from playprobe.run.triage import Claim, Triage


def _nobody(run: Exploration, watcher: Watcher) -> AbstractContextManager[None]:
    return nullcontext()


@dataclass(frozen=True)
class Job:
    setup: Setup
    agent_name: str
    make_agent: Callable[[Traits], Strategy]
    budget: Budget
    shrink_seconds: float
    """For each finding."""
    fail_on: Severity
    explores: bool = True
    """False for a run towards a goal, which says nothing about what it passed by."""
    until: Callable[[Stage], bool] | None = None
    helpers: Callable[[Exploration, Watcher], AbstractContextManager[None]] = _nobody
    """Other workers, which play while it is entered and add their part as it is left."""
    review: Callable[[Result, list[Lead]], list[Lead]] = lambda result, leads: leads
    """Adds what was learned before the run to its result, and gives the leads to follow."""


def play_in(world: World, job: Job, folder: Folder, watcher: Watcher) -> Result:
    run, result, leads = explore(world, job, folder, watcher)
    triage = Triage(run, job.setup, folder.findings, job.shrink_seconds)
    add_findings(result, leads, triage, folder, watcher)
    return result


def explore(
    world: World, job: Job, folder: Folder, watcher: Watcher
) -> tuple[Exploration, Result, list[Lead]]:
    setup = job.setup
    about = {
        "target": setup.target,
        "agent": job.agent_name,
        "seed": setup.seed,
        "fail_on": job.fail_on,
    }
    with TraceWriter(folder.trace, {k: printable(str(v)) for k, v in about.items()}) as trace:
        run = Exploration(Stage(world, setup, [trace.write]), job.make_agent(world.traits))
        triage = Triage(run, setup, folder.findings, job.shrink_seconds)
        run.draft = lambda lead: triage.draft(lead).as_json()
        started = time.monotonic()
        with keeping(run, folder), job.helpers(run, watcher):
            run.run(job.budget, watcher, job.until)
        seconds = time.monotonic() - started
        blueprint = draw_map(run)
    result = sum_up(job, run, blueprint, seconds)
    leads = [*run.leads.values(), *(absences(run, blueprint) if job.explores else ())]
    return run, result, job.review(result, leads)


def draw_map(run: Exploration) -> Blueprint:
    world, blueprint = run.stage.world, Blueprint()
    if run.is_responsive and isinstance(world, HasTruth):
        blueprint = world.blueprint()
    places = sorted(run.ledger.places.union(blueprint.places or ()))
    walls = [[*box] for box in blueprint.walls]
    run.stage.emit(
        Topic.MAP, {"places": places, "walls": walls, "visited": sorted(run.ledger.inspected)}
    )
    return blueprint


def sum_up(job: Job, run: Exploration, blueprint: Blueprint, seconds: float) -> Result:
    stage = run.stage
    own = account_of(run.agent, stage.world, responsive=run.is_responsive)
    account = joint([own, *run.accounts])
    coverage = measure(run.ledger, blueprint, account.links, decisive=is_decisive(run))
    coverage |= measure_code(account.code)
    firsts = [(round(at, 6), count) for count, at in enumerate(run.ledger.used.values(), 1)]
    result = Result(
        target=job.setup.target,
        agent=job.agent_name,
        seed=job.setup.seed,
        ended=run.ended,
        fail_on=job.fail_on,
        cost=stage.cost.taking(seconds),
        coverage=coverage,
        progress=[(0.0, 0), *firsts],
        links=account.links,
        likely_links=account.likely_links,
        gestures=account.gestures,
        doubts=[*run.doubts, *stage.proofreader.doubts()],
        notes=list(stage.notes),
    )
    if job.explores:
        result.doubts += account.doubts
    if others := ", ".join(name for name in stage.traits.agents if name not in stage.team):
        played = f"{', '.join(stage.team)} played{' alone' * (len(stage.team) == 1)}"
        result.notes.append(f"{played}, while {others} stood still.")
    touched = "triggers" in coverage and coverage["triggers"].covered
    if stage.referee:
        judgement = stage.referee.finish()
        result.rules, result.score = judgement.rules, judgement.score
        result.timeline = judgement.timeline
        result.notes += judgement.notes
    judged = any(rule.verdict in (Verdict.PASSED, Verdict.FAILED) for rule in result.rules or ())
    if (
        job.explores
        and result.rules
        and {r.verdict for r in result.rules} == {Verdict.NOT_EXERCISED}
    ):
        result.doubts.append("None of the rules applied.")
    if job.explores and not (stage.interactions or touched or judged):
        result.doubts.append("Nothing was used or touched, so nothing was tested.")
    if job.explores and run.ended is Ended.BUDGET:
        unfinished = (
            "The budget ran out, so nothing was checked for being unusable or without effect."
        )
        (result.doubts if job.fail_on == "warning" else result.notes).append(unfinished)
    return result


def add_findings(
    result: Result, leads: list[Lead], triage: Triage, folder: Folder, watcher: Watcher
) -> None:
    started, halted = time.monotonic(), result.ended is Ended.INTERRUPTED
    if len(leads) >= MAX_FINDINGS:
        result.doubts.append(f"Only the first {MAX_FINDINGS} findings are kept.")
    # Errors go first, so that the cap and Ctrl-C hit the warnings.
    leads = sorted(leads, key=lambda lead: severity(lead.fault.kind))
    for index, lead in enumerate(leads[:MAX_FINDINGS]):
        unproven = isinstance(lead, Claim) or lead.fault.kind in ABSENCES
        finding = None if unproven else triage.draft(lead)
        try:
            if not halted:
                watcher(
                    Progress("Replaying and shrinking", index, len(leads), len(result.findings))
                )
                finding = triage.settle(lead)
        except (KeyboardInterrupt, TargetError) as error:
            halted = True
            result.doubts.append(f"Shrinking was cut short: {str(error) or 'interrupted'}.")
        if finding:
            result.findings.append(finding.write(folder.findings))
    result.doubts += triage.doubts
    (result.doubts if result.fail_on == "warning" else result.notes).extend(triage.undecided)
    result.findings.sort(key=lambda finding: finding.severity)
    result.shrink_cost = triage.replays.cost
    result.shrink_cost.wall_seconds = round(time.monotonic() - started, 3)
