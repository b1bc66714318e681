"""Tabular Q-learning over episodes, as in RLbT and cMarlTest."""

import random
from collections.abc import Generator
from pathlib import Path
from typing import Literal, Protocol

from pydantic import BaseModel, Field

from playprobe.agents.agent import Request, Script
from playprobe.agents.papers.learning.choices import carry_out, derive, within
from playprobe.agents.papers.learning.facts import Abstraction, Facts, Percept, has_ended
from playprobe.agents.papers.learning.novelty import Novelty
from playprobe.agents.papers.learning.scouting import Scout
from playprobe.agents.papers.learning.table import FILE, StoredTable, Table
from playprobe.core.action import Action, Wait
from playprobe.core.entity import Entity
from playprobe.core.errors import InputError
from playprobe.skills.conditions import Condition
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill

GOAL_REWARD = 100.0
_INITIAL_VALUE = 0.1
_LEAST_EPSILON = 0.1


class LearningOptions(Abstraction):
    """The defaults are cMarlTest's for its medium levels."""

    reward: Literal["curiosity", "sparse", "none"] = "curiosity"
    """With `none` nothing is learned and every choice is random."""
    episodes: int = Field(default=50, ge=1)
    actions: int = Field(default=150, ge=1)
    """In each episode."""
    cycles: int = Field(default=100, ge=1)
    """The steps for one action, and as many for the look around after it."""
    epsilon: float = Field(default=0.5, ge=0, le=1)
    alpha: float = Field(default=0.25, ge=0, le=1)
    gamma: float = Field(default=0.6, ge=0, le=1)
    similarity: float = Field(default=0.8, ge=0, le=1)
    """From here on, two states count as one."""
    table: Path | None = None
    """To start from."""
    learn: bool = True
    """If false, it replays the table: always the best action of the most similar state."""


class Observers(Protocol):
    def send_out(self) -> None:
        """They forget what they saw, and explore."""

    def are_exploring(self) -> bool: ...

    def sighted(self) -> dict[str, Entity]: ...


class Learner:
    def __init__(
        self,
        player: Player,
        rng: random.Random,
        options: LearningOptions,
        goal: Condition | None = None,
        observers: Observers | None = None,
    ) -> None:
        """Without a `goal` it plays for coverage."""
        if not (options.learn or options.table):
            raise InputError("Option learn: there is nothing to replay. Add --set table=FILE.")
        self.episodes = self.successes = 0
        self.goal = goal
        self._scout = Scout(player)
        self._observers = observers
        self._player = player
        self._memory = player.memory
        self._rng = rng
        self._options = options
        stored = options.table and StoredTable.read(options.table)
        self._table = Table(stored.rows if stored else ())
        self._updates = (stored.updates or 0) if stored else 0
        self._abstraction = Abstraction.chosen(options, stored.abstraction if stored else None)

    def keepsakes(self) -> dict[str, BaseModel]:
        """A run that learns nothing leaves an earlier table alone."""
        rows = [row for row in self._table.rows if row.values]
        stored = StoredTable(abstraction=self._abstraction, rows=rows, updates=self._updates)
        return {FILE: stored} if self._learns() else {}

    def play(self, *, resets: bool = True) -> Script:
        options = self._options
        is_one = not options.learn and "episodes" not in options.model_fields_set
        for episode in range(1 if is_one else options.episodes):
            if episode and resets:
                yield Request.RESET
            yield from self._episode(self._epsilon(episode))

    def _look_around(self) -> Generator[Action, None, list[Entity]]:
        observers = self._observers
        self._scout.forget()
        if observers:
            observers.send_out()
        yield from self._bounded(self._explore())
        return self._scout.known(observers.sighted() if observers else {})

    def _explore(self) -> Skill:
        yield from self._scout.explore()
        while self._observers and self._observers.are_exploring():
            yield Wait()
        return True

    def _bounded(self, skill: Skill) -> Skill:
        """For one action's steps at most, and only until the goal is met."""
        steps = within(self._options.cycles, skill, self._player)
        while not self._is_met():
            try:
                yield next(steps)
            except StopIteration as end:
                return bool(end.value)
            self._scout.notice(self._memory.now)
        return True

    def _epsilon(self, episode: int) -> float:
        first, options = self._options.epsilon, self._options
        if options.reward == "none":
            return 1.0
        if not options.learn:
            return 0.0
        if options.reward == "sparse":
            return first
        return max(first * (1 - episode / (2 * options.episodes)), min(first, _LEAST_EPSILON))

    def _episode(self, epsilon: float) -> Script:
        options = self._options
        self.episodes += 1
        before = yield from self._observe()
        novelty = Novelty(before.facts, options.similarity)
        for _ in range(options.actions):
            if self._has_ended():
                break
            if not before.choices:
                yield from self._bounded(self._scout.stray(self._rng))
                before = yield from self._observe()
                continue
            values = self._values(before.facts)
            action = self._choose(list(before.choices), values, epsilon)
            try:
                worked = yield from self._bounded(carry_out(before.choices[action], self._player))
                after = yield from self._observe()
            except GeneratorExit:
                # A solver is stopped at the very sight of its goal.
                if self._is_met():
                    self._learn(values, action, GOAL_REWARD, before)
                raise
            curiosity = novelty.reward(action, after.facts)
            earns = worked and self._memory.now.alive and options.reward == "curiosity"
            reward = curiosity if earns else 0.0
            self._learn(values, action, GOAL_REWARD if self._is_met() else reward, after)
            before = after
        self.successes += self._is_met()

    def _observe(self) -> Generator[Action, None, Percept]:
        entities = [] if self._has_ended() else (yield from self._look_around())
        now = self._memory.now
        return Percept(self._abstraction.facts(entities, now), derive(entities, now.controls))

    def _is_met(self) -> bool:
        return bool(self.goal and self.goal.holds(self._memory))

    def _has_ended(self) -> bool:
        return has_ended(self._memory.now) or self._is_met()

    def _learns(self) -> bool:
        return self._options.learn and self._options.reward != "none"

    def _values(self, state: Facts) -> dict[str, float]:
        if self._learns():
            return self._table.values(state, self._options.similarity)
        return self._table.closest(state)

    def _choose(self, actions: list[str], values: dict[str, float], epsilon: float) -> str:
        if self._rng.random() >= epsilon:
            best = max(values.get(action, _INITIAL_VALUE) for action in actions)
            actions = [each for each in actions if values.get(each, _INITIAL_VALUE) == best]
        return self._rng.choice(actions)

    def _learn(self, values: dict[str, float], action: str, reward: float, after: Percept) -> None:
        if self._learns():
            options, actions = self._options, () if self._has_ended() else after.choices
            later = self._values(after.facts) if actions else {}
            best = max((later.get(each, _INITIAL_VALUE) for each in actions), default=0.0)
            old = values.get(action, _INITIAL_VALUE)
            values[action] = old + options.alpha * (reward + options.gamma * best - old)
            self._updates += 1
