"""Walks to things, uses them and learns cause and effect. The same code for every world."""

from collections.abc import Mapping, Sequence

from playprobe.agents.agent import Script, Scripted
from playprobe.agents.auto.explorer import Explorer
from playprobe.agents.auto.export import Learned, export
from playprobe.agents.auto.planner import Aim
from playprobe.agents.auto.tasks import spots_for
from playprobe.agents.auto.team import AutoTeam
from playprobe.agents.colleagues import Colleagues
from playprobe.core.observation import Observation
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.skills.plan import Call


class Walker(Scripted):
    options = Options

    def __init__(self, traits: Traits, seed: int, options: Options) -> None:
        super().__init__(traits)
        self._explorer = Explorer(self.player, seed)
        self._search = self._explorer.search

    @classmethod
    def as_team(cls, traits: Traits, seed: int, options: Options, team: Sequence[str]) -> AutoTeam:
        return AutoTeam(traits, seed, team)

    def play(self) -> Script:
        yield from self._explorer.play(thorough=True)
        yield from self._explorer.step_off_ledges()

    def join(self, colleagues: Colleagues) -> None:
        self._explorer.runner.colleagues = self._search.colleagues = colleagues

    def hear(self, observation: Observation, margins: Mapping[str, float]) -> None:
        self._explorer.falsification.hear(observation, margins)

    @property
    def exhaustive(self) -> bool:
        return self._explorer.exhaustive

    @property
    def has_tried_all_uses(self) -> bool:
        return self._explorer.has_tried_all_uses

    def links(self) -> list[tuple[str, str]]:
        return self.player.memory.causality.links()

    def likely_links(self) -> list[tuple[str, str]]:
        return self.player.memory.causality.likely_links()

    def learned(self) -> Learned | None:
        memory, start = self.player.memory, self._explorer.runner.start
        if start not in memory.terrain.places:
            return None
        return export(memory, start, by_uses_alone=not self._explorer.carrying.openers)

    def way_to(self, call: Call) -> list[Call] | None:
        runner, spots = self._explorer.runner, spots_for(call, self.player.memory)
        route = runner.planner.route(
            [Aim(spots)], runner.usable(runner.known_levers()), runner.start
        )
        return route and route.calls
