"""Carries out a plan, knowing nothing of the world beforehand."""

from collections.abc import Sequence

from playprobe.agents.agent import Script, Scripted
from playprobe.agents.auto.explorer import Explorer
from playprobe.core.action import Wait
from playprobe.core.world import Traits
from playprobe.skills.plan import Call, Do, LookAt, Pursue
from playprobe.skills.walking import Skill, land


class Replayer(Scripted):
    def __init__(self, traits: Traits, plan: Sequence[Call], seed: int, *, pursues: bool) -> None:
        """Without `pursues`, a pursuit ends as soon as its entity is found."""
        super().__init__(traits)
        self.done = 0
        """How many calls have succeeded."""
        self.is_pursuing = False
        self._calls = plan
        self._seed = seed
        self._pursues = pursues

    def play(self) -> Script:
        player, memory = self.player, self.player.memory
        player.searches = memory.hopeful = True
        if self._calls and not isinstance(self._calls[0], Do):
            yield from land(memory)
        start = memory.now.place
        for call in self._calls:
            done = yield from self._find(call) if isinstance(call, Pursue) else player.perform(call)
            if isinstance(call, Pursue) and self._pursues:
                player.searches = memory.hopeful = False
                self.is_pursuing = True
                yield from Explorer(player, self._seed, start).play(thorough=False)
                done = call.entity in memory.entities
            if not done:
                return
            self.done += 1
        for _ in range(1 + round(memory.traits.latency / memory.traits.step_seconds)):
            yield Wait()

    def _find(self, call: Pursue) -> Skill:
        memory = self.player.memory
        if call.entity not in memory.entities:
            yield from self.player.perform(LookAt(entity=call.entity, near=call.near))
        return call.entity in memory.entities
