"""All that stays the same while a level is played."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from playprobe.core.entity import Affordance, Entity, Value
from playprobe.core.geometry import Box, Point
from playprobe.core.world import Blueprint
from playprobe.formats.level import Level, Thing
from playprobe.worlds.lab.floorplan import Floorplan
from playprobe.worlds.lab.physics import Physics, Solid
from playprobe.worlds.lab.shapes import box_of, has_shape, merged
from playprobe.worlds.lab.state import Monster, Player, State, Walker

CHARACTERS = ("agent", "monster", "npc")
SWITCHES = {"button": "on", "door": "open"}
AFFORDANCES = {
    "button": {Affordance.SELECTABLE, Affordance.CONTROL},
    "door": {Affordance.OPENS},
    "flag": {Affordance.TRIGGER},
    "fire": {Affordance.HURTS},
    "screen": {Affordance.BLOCKS},
    "furniture": {Affordance.BLOCKS},
    "agent": {Affordance.BLOCKS, Affordance.MOVES},
    "npc": {Affordance.BLOCKS, Affordance.MOVES},
    "monster": {Affordance.BLOCKS, Affordance.MOVES, Affordance.HURTS},
}
# A step's walk and a body's radius, or a button's reach, from anywhere in a cell.
_NEARBY = 1.5


class Layout:
    def __init__(self, level: Level) -> None:
        self.things = {thing.id: thing for thing in map(_named, filter(has_shape, level.things))}
        self.physics = Physics(level)
        self.walls = merged((wall.cell for wall in level.of_kind("wall")), solid=True)
        upper_floors = (floor.cell for floor in level.of_kind("floor") if floor.cell[1])
        self.structure = self.walls + merged(upper_floors, solid=False)
        self.fixtures = [thing for thing in self.things.values() if thing.kind not in CHARACTERS]
        self.boxes = {thing.id: box_of(thing) for thing in self.fixtures}
        self.floorplan = Floorplan(self.physics, self._starts(*CHARACTERS).values())
        named = {thing.id: thing for thing in level.things if thing.id}
        self.targets: dict[str, list[Thing]] = defaultdict(list)
        for source, target in level.links:
            self.targets[source].append(named[target])
        self._by_cell: dict[tuple[int, int], list[Thing]] = defaultdict(list)
        for thing in self.fixtures:
            for cell in Solid.of(self.boxes[thing.id]).cells(margin=_NEARBY):
                self._by_cell[cell].append(thing)

    def nearby(self, feet: Point) -> list[Thing]:
        return self._by_cell.get((round(feet[0]), round(feet[2])), [])

    def start(self) -> State:
        asleep = {target.id for _, target in self._wires()}
        return State(
            players={name: Player(feet) for name, feet in self._starts("agent").items()},
            monsters={
                name: Monster(feet, name not in asleep)
                for name, feet in self._starts("monster").items()
            },
            walkers={
                name: Walker(feet, [self._feet(stop) for stop in self.targets[name]])
                for name, feet in self._starts("npc").items()
            },
            active={thing.id for thing in self.fixtures if thing.symbol == "od"},
        )

    def entity(self, name: str, state: State) -> Entity:
        thing = self.things[name]
        affordances = set(AFFORDANCES[thing.kind])
        properties: dict[str, Value] = {}
        if thing.kind in SWITCHES:
            properties[SWITCHES[thing.kind]] = name in state.active
        if thing.kind == "door" and name not in state.active:
            affordances.add(Affordance.BLOCKS)
        if thing.symbol == "cb":
            properties["colour"] = f"#{thing.colour}"
        if thing.kind == "screen":
            properties["colour"] = self._mixed_colour(thing, state)
        if thing.kind == "monster":
            properties["awake"] = state.monsters[name].awake
        return Entity(name, thing.kind, self.box(name, state), frozenset(affordances), properties)

    def box(self, name: str, state: State) -> Box:
        character = state.players.get(name) or state.monsters.get(name) or state.walkers.get(name)
        return box_of(self.things[name], character.feet) if character else self.boxes[name]

    def blueprint(self) -> Blueprint:
        wires = Counter(self._wires())
        return Blueprint(
            places=self.floorplan.reachable_from_above(self._starts("agent").values()),
            walls=self.walls,
            links=frozenset(
                (button.id, target.id)
                for (button, target), count in wires.items()
                if target.kind == "monster"
                or (target.kind == "door" and count % 2)
                or (target.kind == "screen" and button.symbol == "cb" and int(button.colour, 16))
            ),
            states=frozenset(
                (thing.id, SWITCHES[thing.kind], value)
                for thing in self.fixtures
                if thing.kind in SWITCHES
                for value in (False, True)
            ),
        )

    def _wires(self) -> Iterable[tuple[Thing, Thing]]:
        buttons = (thing for thing in self.fixtures if thing.kind == "button")
        return [(button, target) for button in buttons for target in self.targets[button.id]]

    def _mixed_colour(self, screen: Thing, state: State) -> str:
        lit = {b for b, target in self._wires() if target == screen and b.id in state.active}
        colours = [bytes.fromhex(button.colour) for button in lit if button.symbol == "cb"]
        return "#" + "".join(f"{sum(colour[i] for colour in colours):02x}" for i in range(3))

    def _starts(self, *kinds: str) -> dict[str, Point]:
        return {name: self._feet(t) for name, t in self.things.items() if t.kind in kinds}

    def _feet(self, thing: Thing) -> Point:
        x, _, z = thing.cell
        return float(x), float(self.physics.standing_height(thing.cell)), float(z)


def _named(thing: Thing) -> Thing:
    return thing if thing.id else thing._replace(id="{}@{},{},{}".format(thing.kind, *thing.cell))
