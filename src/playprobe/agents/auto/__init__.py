"""The default agent: the same code for every world."""

from collections.abc import Mapping

from playprobe.agents.agent import Request, Script, Scripted
from playprobe.agents.auto.explorer import Explorer
from playprobe.agents.auto.planner import Aim
from playprobe.core.action import Action
from playprobe.core.observation import Observation
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.skills.plan import Call, Use


class Auto(Scripted):
    options = Options

    def __init__(self, traits: Traits, seed: int, options: Options) -> None:
        super().__init__(traits)
        self._explorer = Explorer(self.player, seed)

    def play(self) -> Script:
        yield from self._explorer.play(thorough=True)

    def act(self, observation: Observation) -> Action | Request:
        self._explorer.steps += 1
        return super().act(observation)

    def hear(self, margins: Mapping[str, float]) -> None:
        pass

    @property
    def exhaustive(self) -> bool:
        runner = self._explorer.runner
        return runner.planner.complete and not runner.has_given_up("explore")

    def links(self) -> list[tuple[str, str]]:
        return self.player.memory.causality.links()

    def way_to(self, entity: str) -> list[Call] | None:
        memory, runner = self.player.memory, self._explorer.runner
        aims = [Aim(memory.spots_to_use(entity))]
        route = runner.planner.route(aims, dict.fromkeys(runner.known_levers()), runner.start)
        return route and [
            Use(entity=name, near=memory.entities[name].box.centre) for name in route.uses
        ]
