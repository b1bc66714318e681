"""The default agent: the same code for every world."""

from collections.abc import Collection, Mapping, Sequence

from pydantic import BaseModel

from playprobe.agents.agent import Request, Script, Scripted
from playprobe.agents.auto.errands import spots_for
from playprobe.agents.auto.explorer import Explorer
from playprobe.agents.auto.export import Learned, export
from playprobe.agents.auto.planner import Aim
from playprobe.agents.auto.team import AutoTeam
from playprobe.agents.colleagues import Colleagues
from playprobe.agents.search import stored
from playprobe.core.action import Action
from playprobe.core.observation import Observation
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.skills.plan import Call


class Auto(Scripted):
    options = Options

    def __init__(self, traits: Traits, seed: int, options: Options) -> None:
        super().__init__(traits)
        self._explorer = Explorer(self.player, seed)
        self._search = self._explorer.search

    @classmethod
    def as_team(cls, traits: Traits, seed: int, options: Options, team: Sequence[str]) -> AutoTeam:
        return AutoTeam(traits, seed, team)

    def play(self) -> Script:
        search, memory = self._search, self.player.memory
        if memory.now.screen is None:
            return (yield from self._walk())
        if memory.traits.speed:
            yield from self._take_turns()
        else:
            yield from search.episode(resets=False)
        while not search.is_saturated:
            yield from search.episode()

    def perceive(self, observation: Observation) -> None:
        """The walker would learn nothing true from raw play, which names no cause."""
        if self._search.is_playing and observation.screen:
            self.player.memory.now = observation
        else:
            super().perceive(observation)

    def _walk(self) -> Script:
        yield from self._explorer.play(thorough=True)
        yield from self._explorer.step_off_ledges()

    def _take_turns(self) -> Script:
        """Whenever the walker starts afresh, the search gets time by what each has lately found."""
        search, episodes, credit = self._search, self._search.episodes, 0.0
        episodes.begin()
        effort, found = episodes.effort, len(episodes.majors)
        for decision in self._walk():
            if decision is Request.RESET:
                credit += (episodes.effort - effort) * (0.25 if len(episodes.majors) > found else 1)
                while credit > 0 and not search.is_saturated:
                    effort, found = episodes.effort, len(episodes.majors)
                    yield from search.episode()
                    credit -= (episodes.effort - effort) * (
                        0.25 if len(episodes.majors) > found else 1
                    )
                effort, found = episodes.effort, len(episodes.majors)
            yield decision
            if isinstance(decision, Request):
                episodes.begin()
            else:
                episodes.follow(decision)

    def join(self, colleagues: Colleagues) -> None:
        self._explorer.runner.colleagues = self._search.colleagues = colleagues

    def resume(self, episodes: list[list[Action]]) -> None:
        self._search.seeds = episodes

    def aim_at(self, scripts: Collection[str]) -> None:
        self._search.episodes.play.contexts.aims = scripts

    def shortcut(self) -> list[Call] | None:
        return self._search.shortcut()

    @property
    def has_walked(self) -> bool:
        return self._search.episodes.play.avatar.has_walked

    def keepsakes(self) -> Mapping[str, BaseModel]:
        episodes = self._search.episodes
        archive = stored.StoredArchive.of(episodes.archive)
        return {stored.FILE: archive} if archive.plans and episodes.play.screen.controls else {}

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
