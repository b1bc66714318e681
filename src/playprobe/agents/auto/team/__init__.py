"""The default agent as a team: one mind that hands its tasks to several of a world's agents."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from playprobe.agents.agent import Script
from playprobe.agents.auto.explorer import Explorer
from playprobe.agents.auto.tasks import spots_for
from playprobe.agents.auto.team.dispatch import Dispatcher
from playprobe.agents.auto.team.relay import Relay
from playprobe.agents.auto.team.unison import Unison
from playprobe.agents.colleagues import Colleagues
from playprobe.agents.crew import Crew
from playprobe.agents.directed import Directed
from playprobe.core.observation import Observation
from playprobe.core.world import Traits
from playprobe.skills.bodies import Bodies
from playprobe.skills.plan import Call
from playprobe.skills.player import Player


class AutoTeam(Crew, Directed):
    def __init__(self, traits: Traits, seed: int, team: Sequence[str]) -> None:
        super().__init__(traits, team)
        self._explorer = _TeamExplorer(self.player, self.bodies, seed)

    def join(self, colleagues: Colleagues) -> None:
        self._explorer.runner.colleagues = colleagues

    def play(self) -> Script:
        yield from self._explorer.play(thorough=True)
        yield from self._explorer.step_off_ledges()

    def hear(self, observation: Observation, margins: Mapping[str, float]) -> None:
        self._explorer.falsification.hear(observation, margins)

    def way_to(self, call: Call) -> list[Call] | None:
        spots = spots_for(call, self.player.memory)
        return self._explorer.dispatcher.way_to(spots, call.agent or self.team[0])


class _TeamExplorer(Explorer):
    def __init__(self, player: Player, bodies: Bodies, seed: int) -> None:
        self.dispatcher = Dispatcher(player, bodies)
        super().__init__(player, seed, runner=self.dispatcher)
        self.dispatcher.idling.looks = self.discovery.looks
        self._unison = Unison(player, bodies, self.dispatcher, self._usable)

    def _phases(self, *, thorough: bool) -> Iterator[Callable[[], Script]]:
        """What takes one pair of hands, or goes by one agent's margins, is left to the first."""
        for phase in super()._phases(thorough=thorough):
            is_tasks = getattr(phase, "__self__", None) is self
            yield phase if is_tasks else partial(self.dispatcher.alone, phase)
            if phase == self._pairs:
                yield self._unison.play

    def _pairs(self) -> Script:
        pending = self._unpaired()
        self._paired.update((first, second) for first in pending for second in pending[first])
        return self._run(Relay(self._player, self.dispatcher, pending, self._is_at_hand).tasks)

    def _reverse(self) -> Script:
        """Each sets out for its next thing while the one before is still to be used."""
        yield from self.runner.restart()
        names = self._usable()
        while names:
            name, self.dispatcher.idling.upcoming = names.pop(), names[::-1]
            yield from self._use(name)
        yield from self._run(self.discovery.looks, resets=False)
