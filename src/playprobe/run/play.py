"""A whole test run: explore, check, replay and shrink, and sum up."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field

from playprobe.agents.agent import Tester
from playprobe.core.errors import TargetError
from playprobe.core.event import Event, Topic
from playprobe.core.options import Options
from playprobe.core.text import printable
from playprobe.core.world import (
    Blueprint,
    HasTruth,
    Traits,
    World,
)
from playprobe.findings.absences import absences, is_decisive
from playprobe.findings.checks import ABSENCES
from playprobe.findings.finding import Severity, severity
from playprobe.findings.triage import Claim, Triage
from playprobe.formats.trace import TraceWriter
from playprobe.run.artifacts import saving_artifacts
from playprobe.run.folder import Folder
from playprobe.run.hand_over import first_player, play_through
from playprobe.run.result import Command, Result
from playprobe.session.coverage import measure, measure_code
from playprobe.session.exploration import (
    MAX_FINDINGS,
    Budget,
    Candidate,
    Exploration,
    Progress,
    Watcher,
)
from playprobe.session.masking import Masked
from playprobe.session.measures import Ended
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.session.targets import Target
from playprobe.session.worker_summary import joint, summary_of
from playprobe.skills.conditions import Condition


def _nobody(run: Exploration, watcher: Watcher) -> AbstractContextManager[None]:
    return nullcontext()


@dataclass(frozen=True)
class Job:
    setup: Setup
    agent_name: str
    make_agent: Callable[[Traits], Tester]
    budget: Budget
    shrink_seconds: float
    """For each finding."""
    fail_on: Severity
    command: Command = Command.TEST
    agent_options: Options = field(default_factory=Options)
    goal: Condition | None = None
    reach: Sequence[str] = ()
    min_coverage: float | None = None
    """In percent. Without it, the conditions of `pass_conditions` hold."""
    explores: bool = True
    """False for a run towards a goal, which says nothing about what it passed by."""
    until: Callable[[Session], bool] | None = None
    helpers: Callable[[Exploration, Watcher], AbstractContextManager[None]] = _nobody
    """Other workers, which play while it is entered and add their part as it is left."""
    review: Callable[[Result, list[Candidate]], list[Candidate]] = lambda result, candidates: (
        candidates
    )
    """Adds what was learned before the run to its result, and gives the candidates to replay."""

    def start(
        self, world: World, *listeners: Callable[[Event], None], team: Sequence[str] = ()
    ) -> Exploration:
        """A run that has yet to play."""
        view, agent = first_player(world, self.setup, self.make_agent)
        run = Exploration(Session(view, self.setup, listeners, team), agent)
        run.targets = [Target(text) for text in self.reach]
        return run


def play_in(world: World, job: Job, folder: Folder, watcher: Watcher) -> Result:
    run, result, candidates = explore(world, job, folder, watcher)
    add_findings(result, candidates, triage_of(run, job, folder), folder, watcher)
    return result


@contextmanager
def traced(
    world: World, job: Job, folder: Folder, team: Sequence[str] = ()
) -> Iterator[Exploration]:
    """A run that has yet to start, whose trace holds what it takes to report it if it is killed."""
    setup = job.setup
    about = {
        "command": job.command,
        "target": setup.target,
        "agent": job.agent_name,
        "seed": setup.seed,
        "fail_on": job.fail_on,
    }
    with TraceWriter(folder.trace, {k: printable(str(v)) for k, v in about.items()}) as trace:
        run = job.start(world, trace.write, team=team)
        triage = triage_of(run, job, folder)
        run.draft = lambda candidate: triage.draft(candidate).as_json()
        yield run


def triage_of(run: Exploration, job: Job, folder: Folder) -> Triage:
    return Triage(run, job.setup, folder.findings, job.shrink_seconds)


def explore(
    world: World, job: Job, folder: Folder, watcher: Watcher
) -> tuple[Exploration, Result, list[Candidate]]:
    started = time.monotonic()
    with traced(world, job, folder) as run:
        budget = job.budget._replace(seconds=job.budget.seconds - (time.monotonic() - started))
        with saving_artifacts(run, folder, job.setup.target), job.helpers(run, watcher):
            play_through(run, job.make_agent, budget, watcher, job.until)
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
    own = summary_of(run.agent, run.world, run.ended)
    summary = joint([own, *run.summaries])
    coverage = measure(run.facts, blueprint, summary.links, decisive=is_decisive(run))
    run.code = summary.code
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
    if session.rule_monitor:
        judgement = session.rule_monitor.finish()
        result.rules, result.score = judgement.rules, judgement.score
        result.timeline = judgement.timeline
        result.notes += judgement.notes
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
    if (
        result.findings
        and isinstance(world := triage.world, Masked)
        and world.withholds_screenshots
    ):
        result.notes.append("There are no screenshots, since one might show a password or a token.")
    (result.doubts if result.fail_on == "warning" else result.notes).extend(triage.undecided)
    result.findings.sort(key=lambda finding: finding.severity)
    result.shrink_cost = triage.replays.cost
    result.shrink_cost.wall_seconds = round(time.monotonic() - started, 3)
