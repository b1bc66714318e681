"""The default agent: the walker and the search with raw controls, as far as a world takes each."""

from collections.abc import Collection, Mapping

from pydantic import BaseModel

from playprobe.agents.agent import Request, Returns, Script
from playprobe.agents.auto.advance import Advance
from playprobe.agents.auto.walker import Walker
from playprobe.agents.search import stored
from playprobe.avatar.start import Start
from playprobe.core.action import Action
from playprobe.core.entity import Affordance
from playprobe.core.observation import Observation
from playprobe.skills.plan import Call, Steering

_FIRST_PATIENCE = 2400
"""The ticks after which a walker that has not started afresh is asked to."""
_QUICKLY_WALKED = 16
"""With more things to use, or none, the walker's first episode may be long or in vain."""


class Auto(Walker):
    def play(self) -> Script:
        search, memory = self._search, self.player.memory
        if memory.now.screen is None:
            return (yield from super().play())
        if memory.traits.shifting:
            search.add(Advance(search.episodes.play, memory.traits))
            yield from search.episode(resets=False)
        elif memory.traits.speed and memory.now.entities + (memory.now.listing or ()):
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

    def _take_turns(self) -> Script:
        """Whenever the walker starts afresh, the search gets time by what each has lately found."""
        search, episodes, credit = self._search, self._search.episodes, 0.0
        now = self.player.memory.now
        usable = [e for e in now.listing or now.entities if Affordance.SELECTABLE in e.affordances]
        if not 0 < len(usable) <= _QUICKLY_WALKED:
            yield from search.episode(resets=False)
            yield Request.RESET
        episodes.begin()
        effort, found, patience = episodes.effort, len(episodes.majors), _FIRST_PATIENCE
        for decision in super().play():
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
            if episodes.effort - effort > patience and not search.is_saturated:
                # It starts afresh before its next task, and is left twice as long the next time.
                self._explorer.runner.is_stranded, patience = True, 2 * patience

    def resume(self, episodes: list[list[Action]]) -> None:
        self._search.seeds = episodes

    def return_by(self, snapshots: Returns) -> None:
        self._search.episodes.snapshots = snapshots

    def aim_at(self, scripts: Collection[str]) -> None:
        self._search.episodes.play.contexts.aims = scripts

    def shortcut(self) -> list[Call] | None:
        return self._search.shortcut()

    def steering(self) -> Mapping[str, Steering]:
        return self._search.episodes.play.avatar.steering()

    @property
    def has_walked(self) -> bool:
        return self._search.episodes.play.avatar.has_walked

    @property
    def has_just_returned(self) -> bool:
        return self._decision is Request.RESET

    def starts(self) -> list[Start]:
        return list(self._search.episodes.starts)

    def drifts(self) -> tuple[int, int]:
        return self._search.episodes.drifts, self._search.episodes.returns

    def saturation(self) -> float:
        return self._search.saturation

    def keepsakes(self) -> Mapping[str, BaseModel]:
        episodes = self._search.episodes
        archive = stored.StoredArchive.of(episodes.archive)
        return {stored.FILE: archive} if archive.plans and episodes.play.screen.controls else {}
