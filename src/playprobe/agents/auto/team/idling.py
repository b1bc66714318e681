"""What one does who has no task: make room, go to where it will be needed, or keep watch."""

from collections.abc import Sequence, Set

from playprobe.agents.auto.tasks import Source, TaskRunner
from playprobe.agents.auto.team.collision_avoidance import CollisionAvoidance, near_gates
from playprobe.agents.auto.team.mission import way_towards
from playprobe.core.geometry import Point
from playprobe.skills.bodies import Bodies
from playprobe.skills.player import Player
from playprobe.skills.walking import path_to


class Idling:
    def __init__(
        self, player: Player, bodies: Bodies, avoidance: CollisionAvoidance, runner: TaskRunner
    ) -> None:
        self.looks: Source = tuple
        self.upcoming: Sequence[str] = ()
        """What will be used after the tasks of this run, in that order."""
        self._player = player
        self._memory = player.memory
        self._bodies = bodies
        self._avoidance = avoidance
        self._runner = runner
        self._considered: dict[str, object] = {}

    def occupy(self, name: str) -> None:
        with self._bodies.acting_as(name):
            path = self._avoidance.way_aside(name) or self._way_to_a_post(name)
        if path and path[1:]:
            self._bodies.start(name, self._player.follow(path))

    def _way_to_a_post(self, name: str) -> list[Point] | None:
        memory = self._memory
        state = len(memory.causality.history), memory.causality.equations, len(self.upcoming)
        if self._considered.get(name) == state:
            return None
        self._considered[name] = state
        own = next((n for n in self.upcoming if self._bodies.first_users.get(n) == name), None)
        if own is not None and own in memory.entities:
            return way_towards(memory, memory.spots_to_use(own))
        return path_to(memory, self._lookouts())

    def _lookouts(self) -> Set[Point]:
        """Of all that the next use of some lever may teach something about."""
        causality, runner = self._memory.causality, self._runner
        bits = [causality.bits[name] for name in runner.usable(runner.levers())]
        spots: set[Point] = set()
        for task in self.looks():
            if task.subject and any(task.subject.span.reduce(bit)[0] for bit in bits):
                spots |= task.spots
        return spots - near_gates(self._memory)
