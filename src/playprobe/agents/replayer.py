"""Carries out a plan, knowing nothing of the world beforehand."""

from collections.abc import Generator, Sequence

from playprobe.agents.agent import Request, Script, Scripted
from playprobe.agents.auto.explorer import Explorer
from playprobe.agents.crew import Crew
from playprobe.avatar.returning import walk_to
from playprobe.core.action import Action, Wait
from playprobe.core.geometry import Point
from playprobe.core.world import Traits
from playprobe.skills.plan import Call, Do, HoldControls, Interaction, LookAt, Pursue, WalkTo, turns
from playprobe.skills.walking import Skill, land


class Replayer(Scripted):
    def __init__(self, traits: Traits, plan: Sequence[Call], seed: int, *, pursues: bool) -> None:
        """Without `pursues`, a pursuit ends as soon as its entity is found."""
        Scripted.__init__(self, traits)
        self.done = 0
        """How many calls have succeeded."""
        self.is_pursuing = False
        self._calls = plan
        self._seed = seed
        self._pursues = pursues

    def play(self) -> Script:
        memory = self.player.memory
        self.player.searches = memory.hopeful = True
        if self._calls and not isinstance(self._calls[0], Do | HoldControls | WalkTo):
            yield from land(memory)
        yield from self._make_calls()
        if self.done == len(self._calls):
            for _ in range(1 + round(memory.traits.latency / memory.traits.step_seconds)):
                yield Wait()

    def _make_calls(self) -> Script:
        start = self.player.memory.now.place
        for call in self._calls:
            if not (yield from self._make(call, start)):
                return
            self.done += 1

    def _make(self, call: Call, start: Point | None) -> Generator[Action | Request, None, bool]:
        player, memory = self.player, self.player.memory
        if isinstance(call, WalkTo):
            return (yield from player.perform(call, walk_to(call, lambda: memory.now.screen)))
        done = yield from self._find(call) if isinstance(call, Pursue) else player.perform(call)
        if isinstance(call, Pursue) and self._pursues:
            player.searches = memory.hopeful = False
            self.is_pursuing = True
            yield from Explorer(player, self._seed, start).play(thorough=False)
            done = call.entity in memory.entities
        return done

    def _find(self, call: Pursue) -> Skill:
        memory = self.player.memory
        if call.entity not in memory.entities:
            yield from self.player.perform(LookAt(entity=call.entity, near=call.near))
        return call.entity in memory.entities


class TeamReplayer(Replayer, Crew):
    """The agents take turns. Those that share one set out at once, and press at the same step."""

    def __init__(
        self, traits: Traits, plan: Sequence[Call], seed: int, team: Sequence[str], *, pursues: bool
    ) -> None:
        Replayer.__init__(self, traits, plan, seed, pursues=pursues)
        Crew.__init__(self, traits, team)

    def _make_calls(self) -> Script:
        bodies = self.bodies
        starts = {name: view.place for name, view in bodies.views.items()}
        for turn in turns(self._calls, self.team[0]):
            (name, call), *others = turn.items()
            if not all(name in self.team for name in turn):
                return
            bodies.become(name)
            if not (yield from self._share(turn) if others else self._make(call, starts[name])):
                return
            self.done += len(turn)

    def _share(self, turn: dict[str, Call]) -> Skill:
        skills = {
            name: self._find(call) if isinstance(call, Pursue) else self.player.perform(call)
            for name, call in turn.items()
        }
        pressing = [name for name, call in turn.items() if isinstance(call, Interaction)]
        return self.bodies.in_unison(skills, pressing)
