"""The moves that the solvers without a planner are made of."""

from collections import Counter

from playprobe.core.geometry import Point
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, land, path_to

_TRIES = 3


class Moves:
    def __init__(self, player: Player) -> None:
        self._player = player
        self._memory = player.memory
        self._tries: Counter[Point] = Counter()
        self._hopeless: set[Point] = set()

    def explore(self) -> Skill:
        """Head for the nearest unknown place. False if none can be walked to."""
        memory = self._memory
        yield from land(memory)
        if not (
            memory.now.alive and (path := path_to(memory, memory.terrain.frontier - self._hopeless))
        ):
            return False
        known = memory.knowledge
        yield from self._player.explore(path)
        self._tries[path[-1]] += memory.knowledge == known
        if self._tries[path[-1]] >= _TRIES:
            self._hopeless.add(path[-1])
        return True

    def usable(self) -> list[str]:
        """The known interactables that can be walked to."""
        memory = self._memory
        present = (name for name in memory.interactables if name not in memory.absent)
        return [name for name in present if path_to(memory, memory.spots_to_use(name))]

    def can_look_at(self, name: str) -> bool:
        memory = self._memory
        return memory.sees(name) or bool(path_to(memory, memory.lookouts(name)))

    def look_at(self, *names: str) -> Skill:
        """Whether all were seen."""
        seen = 0
        for name in names:
            seen += self.can_look_at(name) and (yield from self._player.look_at(name))
        return seen == len(names)
