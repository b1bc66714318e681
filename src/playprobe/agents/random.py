"""The baseline for any world: it wanders, and uses what it comes across."""

import math
import random

from playprobe.agents.agent import Request, Script
from playprobe.agents.directed import Directed
from playprobe.core.action import Move
from playprobe.core.entity import Affordance
from playprobe.core.geometry import along, flat_distance
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.skills.inputs import any_input
from playprobe.skills.plan import Do, PressKey
from playprobe.skills.walking import Skill

_SHORTEST_LEG, _LONGEST_LEG = 1.0, 32.0
_STALLED_STEPS = 3
_CHANCE_OF_A_USE = 0.5
_CHANCE_OF_A_KEY = 0.1


class Random(Directed):
    """It has no aim and keeps nothing in mind, but it does not dither or push against walls."""

    def __init__(self, traits: Traits, seed: int, options: Options) -> None:
        super().__init__(traits)
        self._rng = random.Random(seed)

    def play(self) -> Script:
        player, memory, choose = self.player, self.player.memory, self._rng.choice
        while True:
            if not memory.now.alive:
                yield Request.RESET
            if (axes := memory.now.controls.axes) and not memory.traits.speed:
                values = any_input(axes, self._rng).values
                yield from player.perform(Do(action="input", values=values))
                continue
            yield from self._wander()
            if (names := self._in_reach()) and self._rng.random() < _CHANCE_OF_A_USE:
                yield from player.use_from_here(choose(names))
            if (keys := memory.now.controls.keys) and self._rng.random() < _CHANCE_OF_A_KEY:
                yield from player.perform(PressKey(key=choose(keys)))

    def links(self) -> list[tuple[str, str]]:
        return []

    def likely_links(self) -> list[tuple[str, str]]:
        return []

    def _wander(self) -> Skill:
        """Straight on, until stopped or something comes into reach. Lengths come in all scales."""
        memory, traits = self.player.memory, self.player.memory.traits
        angle = self._rng.uniform(0, math.tau)
        length = _SHORTEST_LEG * (_LONGEST_LEG / _SHORTEST_LEG) ** self._rng.random()
        stride = traits.speed * traits.step_seconds
        goal = along(memory.now.position, (math.cos(angle), 0, math.sin(angle)), 2 * _LONGEST_LEG)
        leg = Do(action="move", towards=goal, steps=math.ceil(length / stride) if stride else 1)
        self.player.plan.append(leg)
        passed, stalled = set(self._in_reach()), 0
        for taken in range(1, leg.steps + 1):
            before = memory.now.position
            yield Move(goal)
            is_slow = flat_distance(before, memory.now.position) < stride / 4
            stalled = stalled + 1 if is_slow else 0
            has_met = not passed.issuperset(self._in_reach())
            if stalled >= _STALLED_STEPS or has_met or not memory.now.alive:
                self.player.plan[-1] = leg.model_copy(update={"steps": taken})
                return False
        return True

    def _in_reach(self) -> list[str]:
        """What is known and ready or, where that takes aiming, near enough."""
        memory = self.player.memory
        now, reach = memory.now, memory.traits.reach
        return [name for name in now.ready if name in memory.entities] or [
            entity.id
            for entity in now.entities
            if Affordance.SELECTABLE in entity.affordances
            and math.dist(now.position, entity.box.centre) <= reach
        ]
