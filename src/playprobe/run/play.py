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
from playprobe.findings.absences import absences, is_decisive
from playprobe.findings.finding import Severity, severity
from playprobe.findings.replay import ABSENCES
from playprobe.findings.triage import Claim, Triage
from playprobe.formats.trace import TraceWriter
from playprobe.oracle import Verdict
from playprobe.run.artifacts import saving_artifacts
from playprobe.run.folder import Folder
from playprobe.run.result import Result
from playprobe.session.coverage import measure, measure_code
from playprobe.session.exploration import (
    MAX_FINDINGS,
    Budget,
    Candidate,
    Exploration,
    Progress,
    Watcher,
)
from playprobe.session.measures import Ended
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.session.worker_summary import joint, summary_of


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
    until: Callable[[Session], bool] | None = None
    helpers: Callable[[Exploration, Watcher], AbstractContextManager[None]] = _nobody
    """Other workers, which play while it is entered and add their part as it is left."""
    review: Callable[[Result, list[Candidate]], list[Candidate]] = lambda result, candidates: (
        candidates
    )
    """Adds what was learned before the run to its result, and gives the candidates to replay."""


def play_in(world: World, job: Job, folder: Folder, watcher: Watcher) -> Result:
    run, result, candidates = explore(world, job, folder, watcher)
    triage = Triage(run, job.setup, folder.findings, job.shrink_seconds)
    add_findings(result, candidates, triage, folder, watcher)
    return result


def explore(
    world: World, job: Job, folder: Folder, watcher: Watcher
) -> tuple[Exploration, Result, list[Candidate]]:
    setup = job.setup
    about = {
        "target": setup.target,
        "agent": job.agent_name,
        "seed": setup.seed,
        "fail_on": job.fail_on,
    }
    with TraceWriter(folder.trace, {k: printable(str(v)) for k, v in about.items()}) as trace:
        run = Exploration(Session(world, setup, [trace.write]), job.make_agent(world.traits))
        triage = Triage(run, setup, folder.findings, job.shrink_seconds)
        run.draft = lambda candidate: triage.draft(candidate).as_json()
        started = time.monotonic()
        with saving_artifacts(run, folder), job.helpers(run, watcher):
            run.run(job.budget, watcher, job.until)
        seconds = time.monotonic() - started
        blueprint = draw_map(run)
    result = sum_up(job, run, blueprint, seconds)
    candidates = [*run.candidates.values(), *(absences(run, blueprint) if job.explores else ())]
    return run, result, job.review(result, candidates)


def draw_map(run: Exploration) -> Blueprint:
    world, blueprint = run.session.world, Blueprint()
    if run.is_responsive and isinstance(world, HasTruth):
        blueprint = world.blueprint()
    places = sorted(run.facts.places.union(blueprint.places or ()))
    walls = [[*box] for box in blueprint.walls]
    run.session.emit(
        Topic.MAP, {"places": places, "walls": walls, "visited": sorted(run.facts.inspected)}
    )
    return blueprint


def sum_up(job: Job, run: Exploration, blueprint: Blueprint, seconds: float) -> Result:
    session = run.session
    own = summary_of(run.agent, session.world, responsive=run.is_responsive)
    summary = joint([own, *run.summaries])
    coverage = measure(run.facts, blueprint, summary.links, decisive=is_decisive(run))
    coverage |= measure_code(summary.code)
    firsts = [(round(at, 6), count) for count, at in enumerate(run.facts.used.values(), 1)]
    result = Result(
        target=job.setup.target,
        agent=job.agent_name,
        seed=job.setup.seed,
        ended=run.ended,
        fail_on=job.fail_on,
        cost=session.cost.taking(seconds),
        coverage=coverage,
        progress=[(0.0, 0), *firsts],
        links=summary.links,
        likely_links=summary.likely_links,
        gestures=summary.gestures,
        doubts=[*run.doubts, *session.text_monitor.doubts()],
        notes=list(session.notes),
    )
    if job.explores:
        result.doubts += summary.doubts
    if others := ", ".join(name for name in session.traits.agents if name not in session.team):
        played = f"{', '.join(session.team)} played{' alone' * (len(session.team) == 1)}"
        result.notes.append(f"{played}, while {others} stood still.")
    touched = "triggers" in coverage and coverage["triggers"].covered
    if session.rule_monitor:
        judgement = session.rule_monitor.finish()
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
    if job.explores and not (session.interactions or touched or judged):
        result.doubts.append("Nothing was used or touched, so nothing was tested.")
    if job.explores and run.ended is Ended.BUDGET:
        unfinished = (
            "The budget ran out, so nothing was checked for being unusable or without effect."
        )
        (result.doubts if job.fail_on == "warning" else result.notes).append(unfinished)
    return result


def add_findings(
    result: Result, candidates: list[Candidate], triage: Triage, folder: Folder, watcher: Watcher
) -> None:
    started, halted = time.monotonic(), result.ended is Ended.INTERRUPTED
    if len(candidates) >= MAX_FINDINGS:
        result.doubts.append(f"Only the first {MAX_FINDINGS} findings are kept.")
    # Errors go first, so that the cap and Ctrl-C hit the warnings.
    candidates = sorted(candidates, key=lambda candidate: severity(candidate.fault.kind))
    for index, candidate in enumerate(candidates[:MAX_FINDINGS]):
        unproven = isinstance(candidate, Claim) or candidate.fault.kind in ABSENCES
        finding = None if unproven else triage.draft(candidate)
        try:
            if not halted:
                watcher(
                    Progress(
                        "Replaying and shrinking", index, len(candidates), len(result.findings)
                    )
                )
                finding = triage.settle(candidate)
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
