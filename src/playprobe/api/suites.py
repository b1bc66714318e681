"""`playprobe.run_suite` and `playprobe.mutate`."""

import os
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from playprobe.api.classes import class_tests
from playprobe.api.models import level_of
from playprobe.api.request import DEFAULT_SHRINK_SECONDS, RunRequest
from playprobe.api.targets import DEFAULT_SECONDS, PathLike, set_up
from playprobe.core.errors import InputError
from playprobe.core.options import parse_options
from playprobe.findings.finding import Severity
from playprobe.models.machine import Machine, Step
from playprobe.models.suite import read_suite
from playprobe.models.validity import naming
from playprobe.report import write_reports
from playprobe.report.suite_tests import suite_tests
from playprobe.run.classes import run_classes
from playprobe.run.earlier import claim
from playprobe.run.folder import DEFAULT_OUT, Folder
from playprobe.run.result import Command, Result
from playprobe.run.result_parts import Trial
from playprobe.run.suites.forecast import Forecast
from playprobe.run.suites.mutation import Scoring
from playprobe.run.suites.playing import AGENT, by_name, play_suite, scripting_for
from playprobe.session.exploration import Watcher
from playprobe.session.measures import Cost, Ended
from playprobe.session.setup import Setup
from playprobe.worlds import lab

DEFAULT_ADDED = 100


def run_suite(
    suite: PathLike,
    target: PathLike | None = None,
    *,
    classes: PathLike | None = None,
    out: PathLike = DEFAULT_OUT,
    rules: PathLike | None = None,
    seed: int = 0,
    steps: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    shrink_seconds: float = DEFAULT_SHRINK_SECONDS,
    fail_on: Severity = "error",
    options: Mapping[str, Any] | None = None,
    on_progress: Watcher = lambda progress: None,
) -> Result:
    """Run a suite as `playprobe run` does, and write the result and its reports to `out`."""
    if (target is None) == (classes is None):
        raise InputError("Give either a TARGET to play, or --classes with test classes to call.")
    (file, forecast, tests), name = _open(suite), os.fspath(target or classes or "")
    with claim(out, Command.RUN, name, reading=file) as folder:
        if target is None:
            result = _run_on_classes(forecast.machine, tests, Path(name))
        else:
            request = RunRequest(
                name, AGENT, options or {}, rules, seed, steps, seconds, shrink_seconds, fail_on
            )
            result = play_suite(
                forecast, by_name(tests), request.directed_job(), folder, on_progress
            )
        result.tests = [[step.transition.id for step in test] for test in tests]
        write_reports(result, folder, forecast.machine.model)
    return result


def mutate(
    suite: PathLike,
    level: PathLike,
    *,
    out: PathLike = DEFAULT_OUT,
    added: int = DEFAULT_ADDED,
    seed: int = 0,
    seconds: float = DEFAULT_SECONDS,
    options: Mapping[str, Any] | None = None,
    on_progress: Watcher = lambda progress: None,
) -> Result:
    """Score a suite as `playprobe mutate` does, and write the result and its reports to `out`."""
    file, forecast, tests = _open(suite)
    name, started = os.fspath(level), time.monotonic()
    if (original := level_of(name)) is None:
        raise InputError(f"{name}: only levels have links to change. Give a .csv or evombt:PRESET.")
    with claim(out, Command.MUTATE, name, reading=file) as folder:
        (chosen,) = parse_options(options or {}, lab.LabOptions)
        scoring = Scoring(forecast, by_name(tests), original, Setup(name, lab.KIND, chosen, seed))
        mutants = scoring.mutants(added)
        result = Result(target=name, seed=seed)
        result.mutants = []
        try:
            for trial in scoring.score(mutants, seconds, on_progress):
                result.mutants.append(trial)
        except KeyboardInterrupt:
            result.ended = Ended.INTERRUPTED
            result.doubts.append(
                f"Interrupted after {len(result.mutants)} of {len(mutants)} mutants."
            )
        result.cost = Cost().taking(time.monotonic() - started)
        if left_out := scoring.possible - len(mutants):
            result.notes.append(
                f"{left_out:,} more links could be added. Raise --added to try them."
            )
        write_reports(result, folder)
    return result


def class_pytest(suite: PathLike, written_as: str) -> str:
    """The source of a test file that names the classes as `written_as`."""
    _, forecast, tests = _open(suite)
    return class_tests(forecast.machine, tests, written_as)


def as_pytest(
    suite: PathLike, target: PathLike, written_as: str, settings: Mapping[str, Any]
) -> str:
    """The source of a test file that names its target as `written_as`."""
    _, forecast, tests = _open(suite)
    with closing(set_up(target, settings.get("options")).open()) as world:
        has_truth = not scripting_for(forecast, world).looks
    return suite_tests(forecast, tests, written_as, settings, has_truth=has_truth)


def _open(suite: PathLike) -> tuple[Path, Forecast, list[list[Step]]]:
    file = Folder(Path(suite)).suite if os.path.isdir(suite) else Path(suite)  # noqa: PTH112
    stored = read_suite(file)
    if not stored.tests:
        raise InputError(f"{file}: it holds no test. Make a suite with `playprobe generate`.")
    machine = Machine(stored.model)
    with naming(str(file)):
        return file, Forecast(machine), [machine.follow(test) for test in stored.tests]


def _run_on_classes(machine: Machine, tests: list[list[Step]], package: Path) -> Result:
    started, runs = time.monotonic(), []
    for name, outcome in zip(by_name(tests), run_classes(machine, tests, package), strict=True):
        if outcome.failure is None:
            runs.append(Trial(name=name, verdict="passed"))
        else:
            message = f"Step {outcome.steps}, {outcome.element}: {outcome.failure}"
            runs.append(Trial(name=name, verdict="failed", message=f"{message}\n{outcome.details}"))
    cost = Cost().taking(time.monotonic() - started)
    return Result(target=str(package), runs=runs, cost=cost, notes=machine.model.left_out)
