"""`playprobe.play` and `playprobe.replay`."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from playprobe.api.consent import trusted_options
from playprobe.api.request import DEFAULT_SHRINK_SECONDS, RunRequest
from playprobe.api.targets import DEFAULT_SECONDS, PathLike, set_up
from playprobe.campaigns.pools import open_pool
from playprobe.campaigns.routes import find_routes
from playprobe.campaigns.workers import Helpers
from playprobe.core.errors import InputError
from playprobe.findings.finding import Finding, Severity
from playprobe.findings.retest import Retest, retest
from playprobe.oracle import load_rules, parse_rules
from playprobe.report import write_reports
from playprobe.run.earlier import claim
from playprobe.run.folder import DEFAULT_OUT
from playprobe.run.play import Job
from playprobe.run.recovery import recover
from playprobe.run.regression.baseline import Baseline
from playprobe.run.result import Command, Result
from playprobe.run.testing import run_test
from playprobe.session.exploration import Watcher


def play(
    target: PathLike,
    *,
    out: PathLike = DEFAULT_OUT,
    agent: str = "auto",
    agents: int = 1,
    workers: int | None = None,
    cluster: str | None = None,
    rules: PathLike | None = None,
    baseline: PathLike | None = None,
    accepted: Collection[str] = (),
    seed: int = 0,
    steps: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    shrink_seconds: float = DEFAULT_SHRINK_SECONDS,
    fail_on: Severity = "error",
    min_coverage: float | None = None,
    reach: str | Collection[str] = (),
    options: Mapping[str, Any] | None = None,
    on_progress: Watcher = lambda progress: None,
) -> Result:
    """Test a target as `playprobe test` does, and write the result and its reports to `out`.

    >>> play("level.csv", seed=1, options={"view_distance": 4}).exit
    <Exit.PASSED: 0>

    Args:
        target: A file, a folder, a URL, or a name such as `gym:CartPole-v1`.
        out: The output folder. Findings that it has of this target are tried first.
        agent: Who plays.
        agents: How many of the world's agents play, as a team.
        workers: How many copies of the world are played at once.
        cluster: The address of a Dask scheduler to run the workers on.
        rules: A rule file to judge the run by.
        baseline: The output folder of an earlier run to compare with.
        accepted: The ids of known findings, which do not fail the run.
        seed: One seed gives one run.
        steps: The budget for exploring, in steps of the world.
        seconds: The same, in wall-clock time.
        shrink_seconds: The wall-clock budget for shrinking each finding.
        fail_on: The least severity that fails the run.
        min_coverage: The percentage that a pass needs, in place of the usual conditions.
        reach: Functions, scenes and conditions that play must get to.
        options: Those of the world and the agent, as `--set` gives them.
        on_progress: Called several times a second.
    """
    if baseline is not None and agents > 1:
        raise InputError("A team learns no model to compare. Leave out --agents or --baseline.")
    if min_coverage is not None and not 0 <= min_coverage <= 100:
        raise InputError(f"--min-coverage is {min_coverage:g}. Give a percentage from 0 to 100.")
    earlier = None if baseline is None else Baseline(Path(baseline))
    request = RunRequest(
        target=os.fspath(target),
        agent=agent,
        agents=agents,
        options=options or {},
        rules=rules,
        seed=seed,
        steps=steps,
        seconds=seconds,
        shrink_seconds=shrink_seconds,
        fail_on=fail_on,
        min_coverage=min_coverage,
        reach=(reach,) if isinstance(reach, str) else tuple(reach),
    ).for_its_world()
    if request.seeks_routes and (earlier or agents > 1 or (workers or 1) > 1 or cluster or reach):
        flags = "--agents, --workers, --cluster, --reach and --baseline"
        raise InputError(f"'{request.agent}' searches alone, with no model. Leave out {flags}.")
    kept = earlier.file.parent if earlier else None
    with claim(out, Command.TEST, request.target, baseline=kept) as folder:
        try:
            with _staffed(request, workers, cluster, shares=earlier is None) as job:
                if request.seeks_routes:
                    result = find_routes(job, folder, on_progress, accepted)
                else:
                    result = run_test(job, folder, on_progress, earlier, accepted)
        except KeyboardInterrupt:
            # It came between two stages, or twice.
            if not folder.has_trace:
                raise
            result = recover(folder, "The run was interrupted.")
        write_reports(result, folder)
    return result


@contextmanager
def _staffed(
    request: RunRequest, workers: int | None, cluster: str | None, shares: bool
) -> Iterator[Job]:
    job = request.job()
    if workers == 1 or not (workers or cluster):
        yield job
        return
    with open_pool((workers or 1) - 1, cluster) as pool:
        request = replace(request, workers=workers or pool.size + 1)
        helpers = Helpers(
            pool, request.workers - 1, request.from_anywhere().job, request.seconds, shares
        )
        yield replace(request.job(), helpers=helpers.beside)


def replay(
    finding: PathLike,
    *,
    target: PathLike | None = None,
    rules: PathLike | None = None,
    options: Mapping[str, Any] | None = None,
    seconds: float = DEFAULT_SECONDS,
) -> Retest:
    """Try a finding's file again as `playprobe replay` does, on its own target or another."""
    path = Path(finding)
    stored = Finding.read(path)
    given = None if target is None else os.fspath(target)
    name = stored.locate_target(path) if given is None else given
    from_file = trusted_options(path, stored, given, options or {})
    judged_by = load_rules(Path(rules)) if rules else None
    if judged_by is None and stored.rules is not None:
        judged_by = parse_rules(stored.rules, f"{path}, rules")
    setup = set_up(name, {**from_file, **(options or {})}, stored.seed, judged_by)
    with closing(setup.open(raw=True)) as world:
        return retest(stored, world, setup, seconds)
