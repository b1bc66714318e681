"""`playprobe.solve`."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from playprobe.agents.solvers import check_name, options_of
from playprobe.api.request import DEFAULT_SHRINK_SECONDS, RunRequest
from playprobe.api.routing import search_for, seek_routes
from playprobe.api.targets import DEFAULT_SECONDS, PathLike, set_up_for
from playprobe.campaigns.routes import SEARCHES
from playprobe.report import write_reports
from playprobe.run import solving
from playprobe.run.folder import DEFAULT_OUT, Folder
from playprobe.run.result import Result
from playprobe.session.exploration import Budget, Watcher
from playprobe.skills.conditions import Condition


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
    folder, name = Folder(Path(out)), os.fspath(target)
    folder.prepare()
    if search := search_for(name, agent):
        request = RunRequest(
            name, search, options or {}, rules, seed, steps, seconds, shrink_seconds
        )
        return seek_routes(request, folder, on_progress, goal)
    check_name(agent, besides=SEARCHES)
    setup, solver_options = set_up_for(options_of(agent), name, options or {}, seed, rules)
    quest = solving.Quest(
        setup=setup,
        goal=Condition(goal),
        solver=agent,
        options=solver_options,
        budget=Budget(steps or math.inf, seconds),
        shrink_seconds=shrink_seconds,
    )
    result = solving.solve(quest, folder, on_progress)
    write_reports(result, folder)
    return result
