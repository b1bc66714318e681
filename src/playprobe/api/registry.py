"""The agents by name: those that explore, that solve a goal, and that search for routes."""

from collections.abc import Callable
from importlib.metadata import entry_points
from typing import NamedTuple

from playprobe.agents.agent import FormsTeams, Tester
from playprobe.agents.directed import Directed
from playprobe.agents.solvers import SOLVERS, options_of
from playprobe.agents.solvers.agent import Solver
from playprobe.campaigns.routes import SEARCHES
from playprobe.core.errors import InputError, suggest
from playprobe.core.options import Options
from playprobe.skills.conditions import Condition


class Registered(NamedTuple):
    options: type[Options]
    make: Callable[..., Tester]
    """Takes the traits, the seed and the options."""
    make_team: Callable[..., Tester] | None = None
    """Takes the agents' ids too."""


def agent_named(name: str, goal: Condition | None = None) -> Registered:
    explorers = entry_points(group="playprobe.agents")
    known = sorted([*(SOLVERS if goal else explorers.names), *SEARCHES])
    if name not in known:
        noun = "solver" if goal else "agent"
        raise InputError(f"No {noun} '{name}' among {', '.join(known)}.{suggest(name, known)}")
    if name in SEARCHES:
        return Registered(SEARCHES[name].options, lambda traits, *_: Directed(traits))
    if goal:
        return Registered(options_of(name), lambda traits, *rest: Solver(traits, goal, name, *rest))
    explorer = explorers[name].load()
    make_team = explorer.as_team if isinstance(explorer, FormsTeams) else None
    return Registered(explorer.options, explorer, make_team)
