"""Turns what a user asks for into a job."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points
from typing import Any

from playprobe.agents.agent import FormsTeams, Strategy
from playprobe.api.targets import DEFAULT_SECONDS, PathLike, kind_of, set_up_for
from playprobe.campaigns.routes import SEARCHES
from playprobe.core.errors import InputError, suggest
from playprobe.core.world import Traits
from playprobe.findings.finding import Severity
from playprobe.run.play import Job
from playprobe.session.exploration import Budget

DEFAULT_SHRINK_SECONDS = 120.0


@dataclass(frozen=True)
class RunRequest:
    """Plain data, so that another process or machine can make the same job of it."""

    target: str
    agent: str = "auto"
    options: Mapping[str, Any] = field(default_factory=dict)
    rules: PathLike | None = None
    seed: int = 0
    steps: int | None = None
    seconds: float = DEFAULT_SECONDS
    shrink_seconds: float = DEFAULT_SHRINK_SECONDS
    fail_on: Severity = "error"
    agents: int = 1
    workers: int = 1

    def job(self, worker: int = 0) -> Job:
        """All workers get the same world, and an agent with a seed of its own."""
        strategy, rules = _strategy(self.agent), self.rules or kind_of(self.target).rules
        setup, agent_options = set_up_for(
            strategy.options, self.target, self.options, self.seed, rules
        )
        seed = self.seed + (worker << 32)

        def make_agent(traits: Traits) -> Strategy:
            if self.agents == 1:
                return strategy(traits, seed, agent_options)
            if not isinstance(strategy, FormsTeams):
                raise InputError(f"The agent '{self.agent}' plays alone. Leave out --agents.")
            return strategy.as_team(traits, seed, agent_options, self._team(traits))

        return Job(
            setup=setup,
            agent_name=self.agent,
            make_agent=make_agent,
            budget=Budget(self._steps_of(worker), self.seconds),
            shrink_seconds=self.shrink_seconds,
            fail_on=self.fail_on,
        )

    def _steps_of(self, worker: int) -> float:
        return max(1, len(range(worker, self.steps, self.workers))) if self.steps else math.inf

    def _team(self, traits: Traits) -> tuple[str, ...]:
        known = traits.agents
        if not 0 < self.agents <= len(known):
            has = f"{self.target} has {len(known)}: {', '.join(known)}"
            advice = f"Give a number from 1 to {len(known)}." if known[1:] else "Leave it out."
            raise InputError(f"--agents asks for {self.agents} agents, but {has}. {advice}")
        return known[: self.agents]

    def from_anywhere(self) -> "RunRequest":
        """For a worker whose current folder is another."""
        rules = self.rules and _absolute(os.fspath(self.rules))
        return replace(self, target=_absolute(self.target), rules=rules)


def _absolute(name: str) -> str:
    return os.path.abspath(name) if os.path.exists(name) else name  # noqa: PTH100, PTH110 - or a URL


def _strategy(name: str) -> type[Strategy]:
    agents = entry_points(group="playprobe.agents")
    if name in SEARCHES:
        raise InputError(f"'{name}' searches for routes. Use it in `playprobe test` or `solve`.")
    if name not in agents.names:
        known = sorted([*agents.names, *SEARCHES])
        raise InputError(f"No agent '{name}' among {', '.join(known)}.{suggest(name, known)}")
    strategy: type[Strategy] = agents[name].load()
    return strategy
