"""A base for strategies that play several agents."""

from collections.abc import Mapping, Sequence

from playprobe.agents.agent import Request, Scripted
from playprobe.core.action import Action, Wait
from playprobe.core.observation import Observation
from playprobe.core.world import Traits
from playprobe.skills.bodies import Bodies
from playprobe.skills.plan import Call


class Crew(Scripted):
    """`play` acts as `bodies.current`, unless that one is busy, and sets the others going."""

    def __init__(self, traits: Traits, team: Sequence[str]) -> None:
        Scripted.__init__(self, traits)
        self.team = team
        self.bodies = Bodies(self.player, team)

    @property
    def plans(self) -> Mapping[str, Sequence[Call]]:
        return self.bodies.plans

    def act_together(self, views: Mapping[str, Observation]) -> dict[str, Action] | Request:
        bodies = self.bodies
        if self._decision is Request.RESET:
            bodies.restart()
        bodies.perceive(views)
        self._decision = decision = next(self._script, Request.STOP)
        if isinstance(decision, Request):
            return decision
        actions = {bodies.current: decision} | bodies.actions
        return {name: actions.get(name, Wait()) for name in self.team}
