"""One player in several of a world's agents. They share its memory, and each leaves a plan."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from playprobe.core.action import Action, Grab, Key, Press, Wait
from playprobe.core.observation import Observation
from playprobe.skills.plan import Call
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill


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
        self._player = player
        self._skills: dict[str, Skill] = {}

    def is_busy(self, name: str) -> bool:
        return name in self.actions

    def become(self, name: str) -> None:
        self.current = name
        self._player.memory.now, self._player.plan = self.views[name], self.plans[name]

    def start(self, name: str, skill: Skill) -> None:
        """Set one going, in place of what it was doing. Write the skill as for a lone player."""
        self._skills[name] = skill
        self._advance(name)

    def stop(self, name: str) -> None:
        self.actions.pop(name, None)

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
        self.become(self.current)
        for name in [name for name in self.team if name in self.actions]:
            self._advance(name)

    def _advance(self, name: str) -> None:
        before = self.current
        self.become(name)
        try:
            self.actions[name] = next(self._skills[name])
        except StopIteration as end:
            self.succeeded[name] = bool(end.value)
            self.stop(name)
        self.become(before)


def on_cue(skill: Skill, cue: Callable[[], bool]) -> Skill:
    """The same skill, but it waits before each press until `cue` holds."""
    while True:
        try:
            action = next(skill)
        except StopIteration as end:
            return bool(end.value)
        while isinstance(action, Press | Grab | Key) and not cue():
            yield Wait()
        yield action
