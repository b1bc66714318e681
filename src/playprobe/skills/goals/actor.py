"""An agent that follows a script, and what the script may read of its memory."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from playprobe.core.entity import Entity, Value
from playprobe.core.errors import suggest
from playprobe.core.geometry import Point
from playprobe.core.observation import Observation
from playprobe.skills.memory import Memory
from playprobe.skills.player import Player


@dataclass(frozen=True)
class Sighting:
    id: str
    kind: str
    position: Point
    properties: Mapping[str, Value]
    seen_at: float
    """When it was last seen like this, in world seconds."""
    previous: "Sighting | None" = None
    """The last sighting that differed."""


class Recollection(Mapping[str, Sighting]):
    """Each entity as it was last seen, by id."""

    def __init__(self, memory: Memory, sightings: Mapping[str, Sighting]) -> None:
        self._memory = memory
        self._sightings = sightings

    @property
    def seconds(self) -> float:
        return self._memory.now.seconds

    @property
    def position(self) -> Point:
        return self._memory.now.position

    @property
    def properties(self) -> Mapping[str, Value]:
        return self._memory.now.properties

    def __getitem__(self, name: str) -> Sighting:
        if name not in self._sightings:
            raise KeyError(f"{name} was never seen.{suggest(name, self)}")
        return self._sightings[name]

    def __contains__(self, name: object) -> bool:
        return name in self._sightings

    def __iter__(self) -> Iterator[str]:
        return iter(self._sightings)

    def __len__(self) -> int:
        return len(self._sightings)


class Actor:
    def __init__(self, name: str, player: Player, seed: int) -> None:
        self.name = name
        self.player = player
        self.memory = player.memory
        self.sightings: dict[str, Sighting] = {}
        self.recollection = Recollection(player.memory, self.sightings)
        self.random = random.Random(f"{seed} {name}")
        self.seed = seed
        self.steps = self.uses = 0
        self.may_reset = False
        self.truth: Mapping[str, Entity] | None = None
        """Where the world tells it. It judges outcomes, and never guides the player."""

    def perceive(self, now: Observation, used_by_mates: tuple[str, ...] = ()) -> None:
        """A team tells each other what they use, since that outdates what each has seen."""
        self.uses += len(now.used)
        self.memory.update(replace(now, used=now.used + used_by_mates) if used_by_mates else now)
        sightings = self.sightings
        for entity in now.entities:
            sightings[entity.id] = _sighting(entity, now.seconds, sightings.get(entity.id))

    def restart(self) -> None:
        self.player.restart()
        self.sightings.clear()


def _sighting(entity: Entity, seconds: float, last: Sighting | None) -> Sighting:
    position, previous = entity.box.centre, last and last.previous
    if last and (last.position, last.properties) != (position, entity.properties):
        previous = replace(last, previous=None)
    return Sighting(entity.id, entity.kind, position, entity.properties, seconds, previous)
