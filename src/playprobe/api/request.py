"""Turns what a user asks for into a job."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from playprobe.agents.agent import Tester
from playprobe.agents.directed import Directed
from playprobe.api.registry import agent_named
from playprobe.api.targets import DEFAULT_SECONDS, PathLike, kind_of, set_up, set_up_for
from playprobe.campaigns.routes import SEARCHES
from playprobe.core.errors import InputError
from playprobe.core.world import Traits
from playprobe.findings.finding import Severity
from playprobe.oracle import Rules
from playprobe.run.play import Job
from playprobe.run.result import Command
from playprobe.session.exploration import Budget
from playprobe.session.setup import Setup
from playprobe.session.targets import Target
from playprobe.skills.conditions import Condition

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
    goal: str | None = None
    min_coverage: float | None = None
    reach: tuple[str, ...] = ()

    @property
    def seeks_routes(self) -> bool:
        return self.agent in SEARCHES

    def for_its_world(self) -> "RunRequest":
        """With the agent that the kind of world has for `auto`."""
        return replace(self, agent=kind_of(self.target).agent) if self.agent == "auto" else self

    def job(self, worker: int = 0) -> Job:
        """All workers get the same world, and an agent with a seed of its own."""
        goal = None if self.goal is None else Condition(self.goal)
        agent, explores = agent_named(self.agent, goal), not (goal or self.seeks_routes)
        rules = self.rules or (kind_of(self.target).rules if explores else None)
        setup, options = set_up_for(agent.options, self.target, self.options, self.seed, rules)
        seed = self.seed + (worker << 32)

        def make_agent(traits: Traits) -> Tester:
            if self.agents == 1:
                return agent.make(traits, seed, options)
            if not agent.make_team:
                raise InputError(f"The agent '{self.agent}' plays alone. Leave out --agents.")
            return agent.make_team(traits, seed, options, self._team(traits))

        command = Command.SOLVE if goal else Command.TEST
        job = self._job(command, setup, make_agent, worker)
        return replace(job, agent_options=options, goal=goal, explores=explores)

    def directed_job(self, rules: Rules | None = None) -> Job:
        """For a suite or a script, which tells the player what to do. `agent` is only a label."""
        setup = set_up(self.target, self.options, self.seed, rules or self.rules)
        return self._job(Command.RUN, setup, Directed)

    def _job(
        self,
        command: Command,
        setup: Setup,
        make_agent: Callable[[Traits], Tester],
        worker: int = 0,
    ) -> Job:
        return Job(
            setup=setup,
            agent_name=self.agent,
            make_agent=make_agent,
            budget=Budget(self._steps_of(worker), self.seconds),
            shrink_seconds=self.shrink_seconds,
            fail_on=self.fail_on,
            command=command,
            min_coverage=self.min_coverage,
            reach=[Target(text).text for text in self.reach],
            explores=False,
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
