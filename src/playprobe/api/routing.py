"""The searches for routes, as `playprobe test` and `playprobe solve` call them."""

import math
from collections.abc import Collection

from playprobe.api.orders import Order
from playprobe.api.targets import kind_of, set_up_for
from playprobe.campaigns.routes import SEARCHES, find_routes
from playprobe.campaigns.routes.hunt import Quarry
from playprobe.report import write_reports
from playprobe.run.exploring import Budget, Watcher
from playprobe.run.folder import Folder
from playprobe.run.result import Result
from playprobe.skills.conditions import Condition


def search_for(target: str, agent: str) -> str | None:
    """The name of the search that is meant, unless an ordinary agent is."""
    name = kind_of(target).agent if agent == "auto" else agent
    return name if name in SEARCHES else None


def seek_routes(
    order: Order,
    folder: Folder,
    watcher: Watcher,
    goal: str | None = None,
    accepted: Collection[str] = (),
) -> Result:
    search = SEARCHES[order.agent]
    setup, options = set_up_for(
        search.options, order.target, order.options, order.seed, order.rules
    )
    quarry = Quarry(
        setup=setup,
        name=order.agent,
        search=search,
        options=options,
        budget=Budget(order.steps or math.inf, order.seconds),
        shrink_seconds=order.shrink_seconds,
        goal=None if goal is None else Condition(goal),
    )
    result = find_routes(quarry, folder, watcher, order.fail_on, accepted)
    write_reports(result, folder)
    return result
