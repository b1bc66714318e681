"""The searches for routes, as `playprobe test` and `playprobe solve` call them."""

import math
from collections.abc import Collection

from playprobe.api.request import RunRequest
from playprobe.api.targets import kind_of, set_up_for
from playprobe.campaigns.routes import SEARCHES, find_routes
from playprobe.campaigns.routes.search_run import SearchConfig
from playprobe.report import write_reports
from playprobe.run.folder import Folder
from playprobe.run.result import Result
from playprobe.session.exploration import Budget, Watcher
from playprobe.skills.conditions import Condition


def search_for(target: str, agent: str) -> str | None:
    """The name of the search that is meant, unless an ordinary agent is."""
    name = kind_of(target).agent if agent == "auto" else agent
    return name if name in SEARCHES else None


def seek_routes(
    request: RunRequest,
    folder: Folder,
    watcher: Watcher,
    goal: str | None = None,
    accepted: Collection[str] = (),
) -> Result:
    search = SEARCHES[request.agent]
    setup, options = set_up_for(
        search.options, request.target, request.options, request.seed, request.rules
    )
    config = SearchConfig(
        setup=setup,
        name=request.agent,
        search=search,
        options=options,
        budget=Budget(request.steps or math.inf, request.seconds),
        shrink_seconds=request.shrink_seconds,
        goal=None if goal is None else Condition(goal),
    )
    result = find_routes(config, folder, watcher, request.fail_on, accepted)
    write_reports(result, folder)
    return result
