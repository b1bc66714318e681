"""`playprobe.solve`."""

import os
from collections.abc import Mapping
from typing import Any

from playprobe.api.request import DEFAULT_SHRINK_SECONDS, RunRequest
from playprobe.api.targets import DEFAULT_SECONDS, PathLike
from playprobe.campaigns.routes import find_routes
from playprobe.report import write_reports
from playprobe.run import solving
from playprobe.run.earlier import claim
from playprobe.run.folder import DEFAULT_OUT
from playprobe.run.result import Command, Result
from playprobe.session.exploration import Watcher


def solve(
    target: PathLike,
    goal: str,
    *,
    out: PathLike = DEFAULT_OUT,
    agent: str = "auto",
    rules: PathLike | None = None,
    seed: int = 0,
    steps: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    shrink_seconds: float = DEFAULT_SHRINK_SECONDS,
    options: Mapping[str, Any] | None = None,
    on_progress: Watcher = lambda progress: None,
) -> Result:
    """Play until a goal is met as `playprobe solve` does, and write the reports to `out`."""
    request = RunRequest(
        os.fspath(target),
        agent,
        options or {},
        rules,
        seed,
        steps,
        seconds,
        shrink_seconds,
        goal=goal,
    )
    with claim(out, Command.SOLVE, request.target) as folder:
        request = request.for_its_world()
        run = find_routes if request.seeks_routes else solving.solve
        result = run(request.job(), folder, on_progress)
        write_reports(result, folder)
    return result
