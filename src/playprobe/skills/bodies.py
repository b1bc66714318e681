"""One player in several of a world's agents. They share its memory, and each leaves a plan."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from playprobe.core.action import Action, Grab, Key, Press, Wait
from playprobe.core.geometry import Box, Point
from playprobe.core.observation import Observation
from playprobe.skills.plan import Call
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill

SIDE_BY_SIDE = 1.2
"""Things this near are worth using at the same instant."""

_TOLL = 3.0


class Bodies:
    """A skill reads `player.plan` and `memory.now`, so these are switched to whoever is acting."""

    def __init__(self, player: Player, team: Sequence[str]) -> None:
        self.team = tuple(team)
        self.current = self.team[0]
        self.views: Mapping[str, Observation] = {}
        self.plans: dict[str, list[Call]] = {name: [] for name in team}
        self.actions: dict[str, Action] = {}
        """What those who are busy do in the next step."""
        self.succeeded: dict[str, bool] = {}
        """How the last skill of each ended."""
        self.ways: dict[str, list[Point]] = {name: [] for name in team}
        """The path that each last set out on."""
        self.uses: Counter[str] = Counter()
        """By agent, over all episodes."""
        self.first_users: dict[str, str] = {}
        """By entity."""
        self._player = player
        self._positions: dict[str, Point] = {}
        self._earlier_calls: dict[str, int] = {}
        """How many each had made before its skill began."""
        self._skills: dict[str, Skill] = {}

    def is_busy(self, name: str) -> bool:
        return name in self.actions

    def become(self, name: str) -> None:
        player, memory = self._player, self._player.memory
        self.ways[self.current], self.current = memory.way, name
        memory.now, memory.way, player.plan = self.views[name], self.ways[name], self.plans[name]

    @contextmanager
    def acting_as(self, name: str) -> Iterator[None]:
        before = self.current
        self.become(name)
        yield
        self.become(before)

    def start(self, name: str, skill: Skill) -> None:
        """Set one going, in place of what it was doing. Write the skill as for a lone player."""
        self.stop(name)
        self._skills[name], self._earlier_calls[name] = skill, len(self.plans[name])
        self._advance(name)

    def in_unison(self, skills: Mapping[str, Skill], pressing: Collection[str]) -> Skill:
        """All set out at once, and those who are `pressing` do so in the same step."""
        memory = self._player.memory
        ready: dict[str, int] = {}
        """The step at which each got ready to press."""

        def all_are_ready(name: str, _: str) -> bool:
            ready.setdefault(name, memory.steps)
            since = (ready.get(n, math.inf) for n in pressing if n in ready or self.is_busy(n))
            return max(since) < memory.steps

        for name, skill in skills.items():
            cue = partial(all_are_ready, name)
            self.start(name, on_cue(skill, cue) if name in pressing else skill)
        while any(map(self.is_busy, skills)):
            yield Wait()
        return all(self.succeeded[name] for name in skills)

    def stop(self, name: str) -> None:
        """The call under way is taken out of its plan."""
        if self.actions.pop(name, None) and len(self.plans[name]) > self._earlier_calls[name]:
            self.plans[name].pop()

    def restart(self) -> None:
        self._player.restart()
        self.plans = {name: [] for name in self.team}
        self.actions.clear()

    def perceive(self, views: Mapping[str, Observation]) -> None:
        """Pool what all saw in a step, and let each who is busy choose its next action."""
        memory, self.views = self._player.memory, views
        steps, used = memory.steps, sum((view.used for view in views.values()), ())
        # Every use must be known before any sighting of its effects.
        for view in sorted(views.values(), key=lambda view: not view.used):
            # A mate is no part of the world under test, so nothing is learned about it.
            others = tuple([entity for entity in view.entities if entity.id not in self.plans])
            memory.update(replace(view, entities=others, used=used))
            used = ()
        memory.steps = steps + 1
        for name, view in views.items():
            self._mark(name, view.position)
            for entity in view.used:
                self.uses[name] += 1
                self.first_users.setdefault(entity, name)
        self.become(self.current)
        for name in [name for name in self.team if name in self.actions]:
            self._advance(name)

    def _advance(self, name: str) -> None:
        with self.acting_as(name):
            try:
                self.actions[name] = next(self._skills[name])
            except StopIteration as end:
                self.succeeded[name] = bool(end.value)
                self.actions.pop(name, None)

    def _mark(self, name: str, position: Point) -> None:
        """Paths go round one who stands still."""
        memory, (x, y, z) = self._player.memory, position
        radius, height = memory.traits.radius, memory.traits.height
        box = Box((x - 2 * radius, y, z - 2 * radius), (x + 2 * radius, y + height, z + 2 * radius))
        memory.terrain.obstruct(name, box if position == self._positions.get(name) else None, _TOLL)
        self._positions[name] = position


def on_cue(skill: Skill, cue: Callable[[str], bool]) -> Skill:
    """The same skill, but it waits before each press until `cue` holds for what is pressed."""
    while True:
        try:
            action = next(skill)
        except StopIteration as end:
            return bool(end.value)
        if isinstance(action, Press | Grab | Key):
            while not cue(action.key if isinstance(action, Key) else action.entity):
                yield Wait()
        yield action
