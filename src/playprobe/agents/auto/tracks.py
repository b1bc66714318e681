"""Where a player has been and what it has seen to, over all episodes and in this one."""

from collections import Counter

from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Point, flat_distance
from playprobe.skills.memory import Memory

FOOTPRINT = 5.0

_GLANCE = 9.0
_SAME_LEVEL = 0.1


class Tracks:
    def __init__(self, memory: Memory) -> None:
        self.trodden: set[Point] = set()
        """The places that it saw from close by, while level with them."""
        self.checked: set[Point] = set()
        """The places that it has had a close look at since it last set something off."""
        self.handled: set[str] = set()
        """Used or walked into."""
        self.lately: Counter[str] = Counter()
        """How often in this episode."""
        self.keys: set[str] = set()
        """What raised a flag of the player's own, and so is needed again after a reset."""
        self._memory = memory
        self._place: Point | None = None
        self._flags: set[str] | None = None
        self._touching: list[str] = []
        self._latest = ""
        self._spots: dict[tuple[str, float], tuple[float | None, set[Point]]] = {}

    @property
    def finds(self) -> tuple[int, int]:
        return len(self.handled), len(self.trodden)

    def restart(self) -> None:
        self.checked.clear()
        self.lately.clear()
        self._place, self._flags, self._touching = None, None, []

    def update(self) -> None:
        now = self._memory.now
        if now.place and now.place != self._place:
            self._place = here = now.place
            for there in (place.position for place in now.places):
                if (away := flat_distance(here, there)) <= _GLANCE:
                    self.checked.add(there)
                if away <= FOOTPRINT and abs(there[1] - here[1]) < _SAME_LEVEL:
                    self.trodden.add(there)
        touching = [entity.id for entity in now.entities if self._touches(entity)]
        for name in (*now.used, *(name for name in touching if name not in self._touching)):
            self.note(name)
        flags = {name for name, value in now.properties.items() if value is True}
        if self._flags is not None and flags - self._flags and now.alive:
            self.keys.add(self._latest)
            self.checked.clear()
        self._flags, self._touching = flags, touching

    def note(self, name: str) -> None:
        self.handled.add(name)
        self.lately[name] += 1
        self._latest = name
        if (known := self._memory.entities.get(name)) and Affordance.CONTROL in known.affordances:
            self.checked.clear()

    def spots(self, entity: Entity, gap: float) -> set[Point]:
        """Those beside it and on its level. No more turn up while it is out of sight."""
        memory, key = self._memory, (entity.id, gap)
        seen_at = memory.seen_at.get(entity.id)
        if seen_at is None or self._spots.get(key, (None,))[0] != seen_at:
            beside = memory.spots_beside(entity.id, gap)
            self._spots[key] = seen_at, {spot for spot in beside if self._is_level(entity, spot)}
        return self._spots[key][1]

    def harmful(self) -> set[Point]:
        hazards = (
            entity
            for entity in self._memory.entities.values()
            if entity.affordances & {Affordance.HURTS, Affordance.MOVES} == {Affordance.HURTS}
        )
        return set().union(*(self.spots(entity, 0) for entity in hazards))

    def _touches(self, entity: Entity) -> bool:
        here = self._memory.now.position
        return (
            Affordance.TRIGGER in entity.affordances
            and flat_distance(here, entity.box.nearest(here)) <= self._memory.traits.radius
            and self._is_level(entity, here)
        )

    def _is_level(self, entity: Entity, feet: Point) -> bool:
        return entity.box.low[1] - self._memory.traits.height < feet[1] < entity.box.high[1]
