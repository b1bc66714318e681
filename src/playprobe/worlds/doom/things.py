"""Items and monsters as entities."""

import re
from collections import Counter
from typing import NamedTuple

from playprobe.core.entity import Affordance, Entity
from playprobe.worlds.doom.chart import HEIGHT, RADIUS, STEP_UP, Spot, box_over
from playprobe.worlds.doom.ground import KEYS

THING_RADIUS = 20

_ITEMS = {"Ammo", "Armor", "Artifact", "Health", "Key", "Power", "Powerup", "Weapon"}
_MONSTER = frozenset({Affordance.MOVES, Affordance.HURTS})
_ITEM = frozenset({Affordance.TRIGGER})


class Thing(NamedTuple):
    number: int
    name: str
    category: str
    x: float
    y: float
    z: float


class Things:
    """Those of one episode, numbered by class in the order in which the engine lists them."""

    def __init__(self) -> None:
        self.entities: dict[Thing, Entity] = {}
        self.keys: frozenset[str] = frozenset()
        """The colours of those that are gone, and so were picked up."""
        self._names: dict[int, str] = {}
        self._counts: Counter[str] = Counter()

    def update(self, things: list[Thing]) -> bool:
        """Whether anything has changed."""
        before = self.entities
        self.entities = {
            thing: before.get(thing) or self._entity(thing)
            for thing in things
            if thing.category in _ITEMS or thing.category == "Monster"
        }
        if before.keys() == self.entities.keys():
            return False
        left = {thing.number for thing in self.entities}
        gone = [t.name.lower() for t in before if t.category == "Key" and t.number not in left]
        self.keys |= {colour for colour in KEYS for name in gone if name.startswith(colour)}
        return True

    def items(self) -> list[str]:
        return [entity.id for thing, entity in self.entities.items() if thing.category in _ITEMS]

    def touched(self, spot: Spot, feet: float, margin: float = 0) -> list[Entity]:
        """The items that a player there picks up, unless there is no need of them."""
        (x, y), reach = spot, RADIUS + THING_RADIUS + margin
        return [
            entity
            for thing, entity in self.entities.items()
            if abs(thing.x - x) < reach
            and abs(thing.y - y) < reach
            and -STEP_UP - margin <= thing.z - feet <= HEIGHT + margin
            and thing.category in _ITEMS
        ]

    def _entity(self, thing: Thing) -> Entity:
        breed = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", thing.name).lower()
        if thing.number not in self._names:
            self._counts[breed] += 1
            self._names[thing.number] = f"{breed}_{self._counts[breed]}"
        is_item = thing.category in _ITEMS
        corners = [(thing.x + side, thing.y + side) for side in (-RADIUS, RADIUS)]
        return Entity(
            self._names[thing.number],
            "key" if thing.category == "Key" else "item" if is_item else "monster",
            box_over(corners, thing.z, thing.z + (RADIUS if is_item else HEIGHT)),
            _ITEM if is_item else _MONSTER,
            breed=breed,
        )
