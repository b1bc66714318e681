"""What the run loop needs of an agent that works towards goals, and does not explore."""

from collections.abc import Mapping
from typing import ClassVar

from playprobe.agents.agent import Script, Scripted
from playprobe.core.observation import Observation
from playprobe.core.options import Options
from playprobe.skills.plan import Call


class Directed(Scripted):
    """By itself it does nothing: a test or a subclass directs its player."""

    options: ClassVar[type[Options]] = Options
    exhaustive = False

    def play(self) -> Script:
        yield from ()

    def hear(self, observation: Observation, margins: Mapping[str, float]) -> None:
        """Rules judge it, but do not steer it."""

    def links(self) -> list[tuple[str, str]]:
        return self.player.memory.causality.links()

    def likely_links(self) -> list[tuple[str, str]]:
        return self.player.memory.causality.likely_links()

    def way_to(self, call: Call) -> list[Call] | None:
        return None
