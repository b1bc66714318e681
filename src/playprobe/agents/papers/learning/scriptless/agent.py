"""TESTAR as an agent of the run loop."""

import random
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import ClassVar

from pydantic import BaseModel, Field

from playprobe.agents.agent import Request, Script
from playprobe.agents.artifacts import Deed
from playprobe.agents.colleagues import Colleagues
from playprobe.agents.directed import Directed
from playprobe.agents.papers.learning.choices import carry_out, within
from playprobe.agents.papers.learning.facts import Percept
from playprobe.agents.papers.learning.scriptless.model import (
    FAILED,
    FILE,
    Hop,
    ScopedAbstraction,
    StateModel,
)
from playprobe.agents.papers.learning.scriptless.selection import UnvisitedFirst
from playprobe.agents.papers.learning.scriptless.strategies import UNVISITED, Reference, Strategies
from playprobe.agents.papers.learning.scriptless.survey import Survey
from playprobe.core.action import Action, Wait
from playprobe.core.observation import Observation
from playprobe.core.options import Options
from playprobe.core.text import printable
from playprobe.core.world import Traits

_NAMES_IN_A_NOTE = 3


class ScriptlessOptions(ScopedAbstraction):
    policy: Reference = UNVISITED
    reward: Reference = "rarity"
    q_function: Reference = "q_learning"
    episodes: int = Field(default=10, ge=1)
    actions: int = Field(default=100, ge=1)
    """In each episode."""
    cycles: int = Field(default=2000, ge=1)
    """The steps for one action."""
    resume: Path | None = None


class Scriptless(Directed):
    options: ClassVar[type[Options]] = ScriptlessOptions

    def __init__(self, traits: Traits, seed: int, options: ScriptlessOptions) -> None:
        super().__init__(traits)
        stored = StateModel.read(options.resume) if options.resume else None
        abstraction = ScopedAbstraction.chosen(options, stored.abstraction if stored else None)
        self.model = stored or StateModel(abstraction=abstraction, states={})
        self.deeds: list[Deed] = []
        self._is_done = False
        self._options = options
        self._rng = random.Random(seed)
        self._survey = Survey(self.player, abstraction)
        self._strategies = Strategies(options.policy, options.reward, options.q_function)
        self._unvisited = UnvisitedFirst(self.model, self._rng, self._may_take)
        self._seeks_unvisited = str(options.policy).lower() == UNVISITED
        self._colleagues = Colleagues()
        self._changed: set[str] = set()
        """The states that the colleagues have yet to hear of."""
        self._refused: set[tuple[str, str]] = set()

    @property
    def is_spent(self) -> bool:
        """A thing may work only in a state that an earlier run met, or that the model blurs."""
        is_partial = self._options.resume or self._survey.overlooked or self.model.unvisited()
        return not self._is_done or bool(is_partial)

    def join(self, colleagues: Colleagues) -> None:
        self._colleagues = colleagues

    def confer(self) -> None:
        news = [self.model.part(self._changed)] if self._changed else []
        self._changed.clear()
        for part in self._colleagues.exchange(news):
            self.model.merge(part)

    def act(self, observation: Observation) -> Action | Request:
        self._survey.scout.notice(observation)
        return super().act(observation)

    def play(self) -> Script:
        for episode in range(1, self._options.episodes + 1):
            if episode > 1:
                yield Request.RESET
            self.deeds.append(deed := Deed(episode, "", "start", worked=True))
            yield Wait()  # Faults at start-up come with the first step.
            self._survey.restart()
            start, percept = yield from self._observe()
            self.deeds[-1] = deed._replace(target=start)
            self.model.starts = sorted({*self.model.starts, start})
            yield from self._episode(episode, start, percept)
            self.confer()
            if self._seeks_unvisited and not self._has_work(start):
                self._is_done = True
                return

    def keepsakes(self) -> Mapping[str, BaseModel]:
        return {FILE: self.model}

    def remarks(self) -> list[str]:
        states = self.model.states.values()
        actions = sum(len(state.actions) for state in states)
        unvisited = len(self.model.unvisited())
        tally = f"States in the model: {len(states)}. Unvisited actions: {unvisited} of {actions}."
        why = " The model gives no reliable way to them." * (self._is_done and unvisited > 0)
        if not (names := list(self._survey.overlooked)):
            return [tally + why]
        listed = printable(", ".join(names[:_NAMES_IN_A_NOTE]))
        return [tally + why, f"The states leave out what has changed, such as {listed}."]

    def _may_take(self, state: str, action: str) -> bool:
        if not (is_granted := self._colleagues.claim((state, action))):
            self._refused.add((state, action))
        return is_granted

    def _has_work(self, start: str) -> bool:
        """What a colleague is doing may yet turn up new states."""
        is_awaited = not self._refused.isdisjoint(self.model.unvisited())
        return self._unvisited.set_out_from(start) or is_awaited

    def _episode(self, episode: int, here: str, percept: Percept) -> Script:
        states = self.model.states
        for _ in range(self._options.actions):
            self.confer()
            if not (percept.choices and (action := self._choose(here, list(percept.choices)))):
                return
            self.deeds.append(deed := Deed(episode, here, action))
            skill = carry_out(percept.choices[action], self.player)
            worked = yield from within(self._options.cycles, skill, self.player)
            self.deeds[-1] = deed = deed._replace(worked=worked)
            there, percept = yield from self._observe()
            # A failure that changed the state, such as a death on the way, is a transition too.
            self.model.record(Hop(here, action, there if worked or there != here else FAILED))
            self._unvisited.arrive(there)
            self._strategies.learn(states[here], action, states[there])
            self._changed.add(here)
            self.deeds[-1], here = deed._replace(target=there), there

    def _choose(self, here: str, actions: list[str]) -> str | None:
        if self._seeks_unvisited:
            return self._unvisited.choose(here, actions)
        return self._strategies.choose(self.model.states[here], actions, self._rng)

    def _observe(self) -> Generator[Action, None, tuple[str, Percept]]:
        percept = yield from self._survey.take()
        name = self.model.add(percept.facts, list(percept.choices), percept.places)
        self._changed.add(name)
        return name, percept
