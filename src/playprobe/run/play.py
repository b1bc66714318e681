"""A whole test run: explore, check, replay and shrink, and sum up."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from playprobe.agents.agent import Strategy
from playprobe.core.errors import TargetError
from playprobe.core.event import Topic
from playprobe.core.world import (
    Blueprint,
    HasCodeCoverage,
    HasDoubts,
    HasGestures,
    HasTruth,
    Traits,
    World,
)
from playprobe.formats.trace import TraceWriter
from playprobe.oracle import Verdict
from playprobe.run.absences import absences, is_decisive
from playprobe.run.coverage import measure, measure_code
from playprobe.run.exploring import MAX_FINDINGS, Budget, Exploration, Lead, Progress, Watcher
from playprobe.run.findings import severity
from playprobe.run.folder import Folder
from playprobe.run.replay import ABSENCES
from playprobe.run.result import Cost, Ended, Result, Severity
from playprobe.run.setup import Setup
from playprobe.run.stage import Stage
from playprobe.run.triage import Claim, Triage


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


def play_in(world: World, job: Job, folder: Folder, watcher: Watcher) -> Result:
    run, result, leads = explore(world, job, folder, watcher)
    triage = Triage(run, job.setup, folder.findings, job.shrink_seconds)
    add_findings(result, leads, triage, folder, watcher)
    return result


def explore(
    world: World, job: Job, folder: Folder, watcher: Watcher
) -> tuple[Exploration, Result, list[Lead]]:
    with TraceWriter(folder.trace) as trace:
        run = Exploration(Stage(world, job.setup, [trace.write]), job.make_agent(world.traits))
        started = time.monotonic()
        run.run(job.budget, watcher, job.until)
        seconds = time.monotonic() - started
        # A call that was cut off may have left the world unable to answer another.
        responsive = run.ended is not Ended.INTERRUPTED and not run.stage.broken
        blueprint = world.blueprint() if responsive and isinstance(world, HasTruth) else Blueprint()
        draw_map(run, blueprint)
    result = sum_up(job, run, blueprint, seconds, responsive)
    leads = [*run.leads.values(), *(absences(run, blueprint) if job.explores else ())]
    return run, result, leads


def draw_map(run: Exploration, blueprint: Blueprint) -> None:
    places = sorted(run.ledger.places.union(blueprint.places or ()))
    walls = [[*box] for box in blueprint.walls]
    run.stage.emit(
        Topic.MAP, {"places": places, "walls": walls, "visited": sorted(run.ledger.inspected)}
    )


def sum_up(
    job: Job, run: Exploration, blueprint: Blueprint, seconds: float, responsive: bool
) -> Result:
    stage, world, links = run.stage, run.stage.world, run.agent.links()
    coverage = measure(run.ledger, blueprint, links, decisive=is_decisive(run))
    if responsive and isinstance(world, HasCodeCoverage):
        coverage |= measure_code(world.code_coverage())
    firsts = [(round(at, 6), count) for count, at in enumerate(run.ledger.used.values(), 1)]
    result = Result(
        target=job.setup.target,
        agent=job.agent_name,
        seed=job.setup.seed,
        ended=run.ended,
        fail_on=job.fail_on,
        cost=Cost(
            steps=stage.steps,
            interactions=stage.interactions,
            world_seconds=run.world_seconds,
            wall_seconds=round(seconds, 3),
        ),
        coverage=coverage,
        progress=[(0.0, 0), *firsts],
        links=links,
        likely_links=run.agent.likely_links(),
        gestures=list(world.gestures()) if isinstance(world, HasGestures) else None,
        doubts=run.doubts,
        notes=list(stage.notes),
    )
    if job.explores and isinstance(world, HasDoubts):
        result.doubts += world.doubts()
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
