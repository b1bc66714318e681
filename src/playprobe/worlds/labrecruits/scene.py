"""The game's objects as entities, with the ids, kinds and properties of the simulator's."""

import math
from dataclasses import dataclass, replace

from playprobe.core.entity import Affordance, Entity, Value
from playprobe.core.geometry import Box, Point
from playprobe.formats.level import Thing
from playprobe.worlds.lab.layout import AFFORDANCES, CHARACTERS, SWITCHES
from playprobe.worlds.lab.shapes import box_of
from playprobe.worlds.labrecruits.messages import GameObject

_KINDS = {
    "Switch": "button",
    "Door": "door",
    "ColorScreen": "screen",
    "Goal": "flag",
    "NPC": "npc",
    "Enemy": "monster",
    "Player": "agent",
    "Decoration": "furniture",
}
_FACINGS = "wsen"
_SWEEP = (3.0, 2.0, 3.0)


@dataclass(slots=True)
class Known:
    """An object as last seen."""

    source: GameObject
    entity: Entity
    collider: Box
    restless: bool
    """Whether its state or its collider differs from the sighting before."""

    @property
    def active(self) -> bool:
        return bool(self.entity.properties.get(SWITCHES[self.entity.kind]))


class Scene:
    def __init__(self) -> None:
        self.known: dict[str, Known] = {}
        self.leaves: dict[str, Box] = {}
        """Where the leaves of open doors came to rest."""
        self._ids: dict[int, str] = {}
        self._bearers: dict[str, str] = {}

    def restart(self) -> None:
        self.known, self.leaves, self._ids = {}, {}, {}

    def see(self, objects: list[GameObject]) -> tuple[Entity, ...]:
        entities = map(self._see, objects)
        return tuple(entity for entity in entities if entity)

    def doors(self) -> list[Known]:
        return [known for known in self.known.values() if known.entity.kind == "door"]

    def may_hide(self, door: Entity, eye: Point) -> bool:
        """Whether anything known may stand between an eye and a door, were it shut."""
        others = (known.entity for known in self.known.values() if known.entity is not door)
        return any(_sweep(other).crosses(eye, door.box.centre) for other in others)

    def find_open(self, door: Known) -> Entity:
        """For a door that is missing from its doorway."""
        if not door.active:
            affordances = door.entity.affordances - {Affordance.BLOCKS}
            door.entity = replace(door.entity, affordances=affordances, properties={"open": True})
        door.restless = False
        return door.entity

    def _see(self, source: GameObject) -> Entity | None:
        kind = "fire" if source.fire is not None else _KINDS.get(source.tag)
        if kind is None or (collider := _collider(source, kind)) is None:
            return None
        if source.number not in self._ids:
            self._ids[source.number] = self._name(source, kind)
        name = self._ids[source.number]
        # The leaf of a door swings. The doorway, which is what blocks and opens, stays.
        box = _shut_leaf(source) if kind == "door" else collider
        entity = Entity(name, kind, box, _affordances(source, kind, name), _state(source, kind))
        before = self.known.get(name)
        if before and before.entity == entity:
            entity = before.entity
        restless = bool(before and (before.entity, before.collider) != (entity, collider))
        known = self.known[name] = Known(source, entity, collider, restless)
        if kind == "door" and known.active and before and not restless:
            self.leaves[name] = collider
        else:
            self.leaves.pop(name, None)
        return entity

    def _name(self, source: GameObject, kind: str) -> str:
        cell = "@{},{},{}".format(*_cell(source))
        name = source.name.removeprefix("Agent ") if kind == "agent" else source.name
        if not name or name.endswith("(Clone)"):
            name = kind + cell
        if kind in CHARACTERS:
            taken = name in self._ids.values()
        else:
            taken = self._bearers.setdefault(name, cell) != cell
        return name + cell * taken


def _sweep(entity: Entity) -> Box:
    """All that it may take up, with a door's leaf at any angle."""
    return Box.around(entity.box.centre, _SWEEP) if entity.kind == "door" else entity.box


def _cell(source: GameObject) -> tuple[int, int, int]:
    x, y, z = (round(at) if math.isfinite(at) else 0 for at in source.transform.position)
    return x, y, z


def _shut_leaf(door: GameObject) -> Box:
    yaw = door.transform.rotation[1]
    facing = _FACINGS[round(yaw / 90) % 4 if math.isfinite(yaw) else 0]
    return box_of(Thing("d", _cell(door), row=0, facing=facing))


def _collider(source: GameObject, kind: str) -> Box | None:
    if not source.colliders:
        feet = _in_millimetres(source.transform.position)
        return box_of(Thing("a", (0, 0, 0), row=0), feet) if kind in CHARACTERS else None
    first = source.colliders[0]
    width, height, depth = map(abs, _in_millimetres(first.size))
    return Box.around(_in_millimetres(first.center), (width, height, depth))


def _in_millimetres(point: Point) -> Point:
    x, y, z = (round(at, 3) for at in point)
    return x, y, z


def _affordances(source: GameObject, kind: str, name: str) -> frozenset[Affordance]:
    affordances = set(AFFORDANCES[kind])
    if kind == "door" and not (source.toggleable and source.toggleable.active):
        affordances.add(Affordance.BLOCKS)
    # A press names its button, so it may miss one whose name is shared or was not ASCII.
    if kind == "button" and (name != source.name or "?" in name):
        affordances.add(Affordance.GUESSED)
    return frozenset(affordances)


def _state(source: GameObject, kind: str) -> dict[str, Value]:
    properties: dict[str, Value] = {}
    if kind in SWITCHES and source.toggleable:
        properties[SWITCHES[kind]] = source.toggleable.active
    if colour := source.screen or source.colorized:
        properties["colour"] = "#" + "".join(f"{round(c * 255):02x}" for c in colour.channels)
    return properties
