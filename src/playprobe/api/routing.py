"""The searches for routes, as `playprobe test` and `playprobe solve` call them."""

import math
import os
from collections.abc import Collection

from playprobe.api.orders import Order
from playprobe.api.targets import kind_of
from playprobe.campaigns.routes import SEARCHES, find_routes
from playprobe.campaigns.routes.hunt import Quarry
from playprobe.campaigns.routes.search import SearchOptions
from playprobe.core.options import parse_options
from playprobe.oracle import load_rules
from playprobe.report import write_reports
from playprobe.run.exploring import Budget, Watcher
from playprobe.run.folder import Folder
from playprobe.run.result import Result
from playprobe.run.setup import Setup
from playprobe.run.texts import TextOptions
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
    search, kind = SEARCHES[order.agent], kind_of(order.target)
    texts, options, world_options = parse_options(
        order.options, TextOptions, search.options, kind.options
    )
    assert isinstance(texts, TextOptions) and isinstance(options, SearchOptions)
    rules = load_rules(os.fspath(order.rules)) if order.rules else None
    quarry = Quarry(
        setup=Setup(order.target, kind, world_options, order.seed, rules, texts),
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
