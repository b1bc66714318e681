"""RLbT as an agent of the run loop."""

import random
from collections.abc import Mapping
from typing import ClassVar

from pydantic import BaseModel

from playprobe.agents.agent import Script
from playprobe.agents.directed import Directed
from playprobe.agents.papers.learning.learner import Learner, LearningOptions
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.skills.conditions import Condition


class CuriosityOptions(LearningOptions):
    goal: str | None = None
    """A condition that ends an episode with the highest reward."""

    def condition(self) -> Condition | None:
        return Condition(self.goal) if self.goal else None


class Curiosity(Directed):
    options: ClassVar[type[Options]] = CuriosityOptions
    is_spent = True

    def __init__(self, traits: Traits, seed: int, options: CuriosityOptions) -> None:
        super().__init__(traits)
        self.learner = Learner(self.player, random.Random(seed), options, options.condition())

    def play(self) -> Script:
        yield from self.learner.play()

    def keepsakes(self) -> Mapping[str, BaseModel]:
        return self.learner.keepsakes()

    def remarks(self) -> list[str]:
        learner = self.learner
        tally = f"{learner.successes} of {learner.episodes} episodes"
        return [f"{learner.goal.text} was met in {tally}."] if learner.goal else []
