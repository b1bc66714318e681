"""cMarlTest: one agent learns as `curiosity` does, and passive ones share what they see."""

import random
from collections import ChainMap
from collections.abc import Sequence
from typing import Self

from playprobe.agents.crew import Crew
from playprobe.agents.papers.learning.curiosity import Curiosity, CuriosityOptions
from playprobe.agents.papers.learning.learner import Learner
from playprobe.agents.papers.learning.scouting import Scout
from playprobe.core.action import Wait
from playprobe.core.entity import Entity
from playprobe.core.errors import InputError
from playprobe.core.world import Traits
from playprobe.skills.bodies import Bodies
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill


class CMarl(Crew, Curiosity):
    def __init__(
        self, traits: Traits, seed: int, options: CuriosityOptions, team: Sequence[str] = ()
    ) -> None:
        if len(traits.agents) < 2:
            raise InputError("cmarl needs a world with two agents or more. Use --agent curiosity.")
        Crew.__init__(self, traits, team or traits.agents[:2])
        observers = _Observers(self.player, self.bodies)
        goal = options.condition()
        self.learner = Learner(self.player, random.Random(seed), options, goal, observers)

    @classmethod
    def as_team(
        cls, traits: Traits, seed: int, options: CuriosityOptions, team: Sequence[str]
    ) -> Self:
        return cls(traits, seed, options, team)


class _Observer:
    def __init__(self, player: Player) -> None:
        self.scout = Scout(player)
        self.is_exploring = False
        self._memory = player.memory

    def watch(self) -> Skill:
        """Explore with a fresh mind, then stand and look."""
        self.scout.forget()
        self.is_exploring = True
        for action in self.scout.explore():
            yield action
            self.scout.notice(self._memory.now)
        self.is_exploring = False
        while True:
            yield Wait()
            self.scout.notice(self._memory.now)


class _Observers:
    def __init__(self, player: Player, bodies: Bodies) -> None:
        self._bodies = bodies
        self._observers = {name: _Observer(player) for name in bodies.team[1:]}

    def send_out(self) -> None:
        """They go on while the next action is taken."""
        for name, observer in self._observers.items():
            self._bodies.start(name, observer.watch())

    def are_exploring(self) -> bool:
        return any(observer.is_exploring for observer in self._observers.values())

    def sighted(self) -> dict[str, Entity]:
        return dict(ChainMap(*(observer.scout.sighted for observer in self._observers.values())))
