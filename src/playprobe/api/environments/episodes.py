"""Plays a target one step at a time for a learner, and works out the rewards."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from playprobe.api.environments.coding import Coding, Vector
from playprobe.api.targets import PathLike, set_up
from playprobe.core.action import Wait
from playprobe.core.errors import InputError
from playprobe.run.solving import refuse_misspelt
from playprobe.session.session import Session
from playprobe.skills.conditions import Condition

_NEW_PLACE = 0.01
_SEEDS = 2**32


class Task(NamedTuple):
    target: PathLike
    goal: str | None
    rules: PathLike | None
    continuous: bool
    max_steps: int
    options: Mapping[str, Any]


class Outcome(NamedTuple):
    observation: Vector
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class Episodes:
    def __init__(self, task: Task, *, alone: bool) -> None:
        self._setup = set_up(task.target, task.options, rules=task.rules)
        self._goal = Condition(task.goal) if task.goal else None
        self._max_steps = task.max_steps
        self._met: set[object] = set()
        self._world = world = self._setup.open()
        self._is_open = True
        self.agents = list(world.traits.agents[: 1 if alone else None])
        try:
            if self._goal:
                refuse_misspelt(self._goal, world, self._setup)
            self._start(self._setup.seed)
        except BaseException:
            self.close()
            raise
        self.codings = {
            agent: Coding(view, world.traits, continuous=task.continuous)
            for agent, view in self._session.views.items()
        }

    def reset(self, seed: int | None, rng: np.random.Generator) -> dict[str, Vector]:
        """A seed is the world's own, so that it gives the start that `--seed` gives."""
        self._start(int(rng.integers(_SEEDS)) if seed is None else seed)
        return {
            agent: self.codings[agent].encode(view) for agent, view in self._session.views.items()
        }

    def step(self, actions: Mapping[str, Any]) -> dict[str, Outcome]:
        session = self._session
        if strangers := actions.keys() - self.codings.keys():
            raise InputError(f"There is no agent {min(strangers)!r} among {self.agents}.")
        chosen = {a: self.codings[a].decode(each, session.views[a]) for a, each in actions.items()}
        session.step(chosen.get(session.agent, Wait()), chosen)
        return {agent: self._outcome(agent) for agent in actions}

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._world.close()

    def _start(self, seed: int) -> None:
        self._session = Session(self._world, replace(self._setup, seed=seed), team=self.agents)
        self._session.reset()
        self._met = {view.place for view in self._session.views.values()} | {None}

    def _outcome(self, agent: str) -> Outcome:
        session, goal = self._session, self._goal
        now = session.views[agent]
        if goal:
            named = [session.entities[name] for name in goal.entities if name in session.entities]
            reward = float(is_met := bool(goal.would_hold(named, now)))
        else:
            is_met = False
            reward = len(set(now.used) - self._met) + _NEW_PLACE * (now.place not in self._met)
            self._met |= {now.place, *now.used}
        faults = [f"{fault.kind}: {fault.message}" for fault in session.faults]
        return Outcome(
            self.codings[agent].encode(now),
            reward,
            terminated=is_met or not now.alive,
            truncated=session.steps >= self._max_steps,
            info={"used": now.used, "faults": tuple(faults)},
        )
