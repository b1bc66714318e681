"""The default agent: the same code for every world."""

from collections.abc import Mapping

from playprobe.agents.agent import Script, Scripted
from playprobe.agents.auto.explorer import Explorer
from playprobe.agents.auto.export import Learned, export
from playprobe.agents.auto.planner import Aim
from playprobe.core.observation import Observation
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.skills.plan import Call, GoTo, LookAt, Pursue, StepOff, Use


class Auto(Scripted):
    options = Options

    def __init__(self, traits: Traits, seed: int, options: Options) -> None:
        super().__init__(traits)
        self._explorer = Explorer(self.player, seed)

    def play(self) -> Script:
        yield from self._explorer.play(thorough=True)
        yield from self._explorer.step_off_ledges()

    def hear(self, observation: Observation, margins: Mapping[str, float]) -> None:
        self._explorer.steering.hear(observation, margins)

    @property
    def exhaustive(self) -> bool:
        return self._explorer.exhaustive

    def links(self) -> list[tuple[str, str]]:
        return self.player.memory.causality.links()

    def likely_links(self) -> list[tuple[str, str]]:
        return self.player.memory.causality.likely_links()

    def learned(self) -> Learned | None:
        memory, start = self.player.memory, self._explorer.runner.start
        return export(memory, start) if start in memory.terrain.places else None

    def way_to(self, call: Call) -> list[Call] | None:
        memory, runner = self.player.memory, self._explorer.runner
        match call:
            case Use():
                spots = memory.spots_to_use(call.entity)
            case LookAt() | Pursue():
                spots = memory.lookouts(call.entity)
            case GoTo() | StepOff():
                spots = {call.position}
            case _:
                return None
        route = runner.planner.route(
            [Aim(spots)], runner.usable(runner.known_levers()), runner.start
        )
        return route and route.calls
