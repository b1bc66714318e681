"""A run of `playprobe run`: a suite on a world, and each mismatch as a finding."""

import time
from collections.abc import Sequence
from contextlib import closing

from playprobe.core.errors import InputError
from playprobe.core.incident import Kind
from playprobe.core.text import listed
from playprobe.core.world import HasTruth, World
from playprobe.models.machine import Step
from playprobe.run.folder import Folder
from playprobe.run.play import Job, add_findings, draw_map, sum_up, traced, triage_of
from playprobe.run.result import Result
from playprobe.run.suites.conductor import Conductor
from playprobe.run.suites.forecast import Forecast, named
from playprobe.run.suites.script import Scripting
from playprobe.session.exploration import Exploration, Progress, Watcher
from playprobe.session.measures import Coverage, Ended

AGENT = "suite"

Tests = dict[str, Sequence[Step]]


def by_name(tests: Sequence[Sequence[Step]]) -> Tests:
    return {f"test {number}": test for number, test in enumerate(tests, 1)}


def scripting_for(forecast: Forecast, world: World) -> Scripting:
    if not any(forecast.calls.values()):
        raise InputError(
            "No transition of this model has `calls`, so it cannot be played on a world. "
            "Add them, or run the suite against test classes with --classes."
        )
    return Scripting(forecast, world.traits.latency, looks=not isinstance(world, HasTruth))


def play_suite(
    forecast: Forecast, tests: Tests, job: Job, folder: Folder, watcher: Watcher
) -> Result:
    with closing(job.setup.open()) as world:
        scripting, started = scripting_for(forecast, world), time.monotonic()
        with traced(world, job, folder) as run:
            conductor = run.agent = Conductor(run.session, scripting, tests, job.setup.seed)

            def show(progress: Progress) -> None:
                done = sum(trial.verdict != "undecided" for trial in conductor.trials)
                watcher(Progress("Testing", done, len(tests), len(conductor.mismatches)))

            run.run(job.budget, show, conductor.watch)
            blueprint = draw_map(run)
        result = sum_up(job, run, blueprint, time.monotonic() - started)
        _add_trials(result, conductor, forecast)
        _add_gaps(result, conductor, scripting, run)
        candidates = [*conductor.mismatches.values(), *run.candidates.values()]
        add_findings(result, candidates, triage_of(run, job, folder), folder, watcher)
    if not result.doubts and all(trial.verdict == "passed" for trial in conductor.trials):
        for file in folder.finding_files(f"{Kind.MISMATCH}-*"):
            file.unlink()
    return result


def _add_trials(result: Result, conductor: Conductor, forecast: Forecast) -> None:
    result.runs, result.links, result.likely_links = conductor.trials, None, None
    result.ended = None if result.ended is Ended.SATURATED else result.ended
    code = {key: each for key, each in (result.coverage or {}).items() if key == "functions"}
    transitions = forecast.machine.transitions
    untaken = [name for name in transitions if name not in conductor.taken]
    taken = Coverage(covered=len(conductor.taken), total=len(transitions), undecided=untaken)
    result.coverage = {"transitions": taken, **code}
    result.notes += forecast.machine.model.left_out
    if conductor.deaths:
        result.notes.append(
            f"Deaths that the model does not foresee: {conductor.deaths}. After each, the test "
            "went on from a fresh start, by a shorter way to the same state."
        )


def _add_gaps(result: Result, conductor: Conductor, scripting: Scripting, run: Exploration) -> None:
    """What the model speaks of and no test compared."""
    forecast = scripting.forecast
    missed = [subject for subject in forecast.subjects if subject not in conductor.compared]
    if not forecast.subjects:
        result.notes.append(
            "No variable names an entity's property, so only the calls were tested."
        )
    elif not conductor.compared:
        result.doubts.append("Nothing in the world was compared with the model.")
    seen = run.facts.entities
    lacking = [s for s in missed if s in forecast.bound and (not scripting.looks or s[0] in seen)]
    unseen = [subject for subject in missed if subject not in lacking]
    for remarks, subjects, words in (
        (result.doubts, lacking, "The model speaks of what the world does not have"),
        (result.notes, unseen, "No test got to compare these with the model"),
    ):
        if subjects:
            remarks.append(f"{words}: {listed(map(named, subjects))}.")
