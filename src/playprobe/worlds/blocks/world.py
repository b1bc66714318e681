"""The blocks behind the world contract. Each stroke that can be made is a control on its block."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from playprobe.core.action import Action, Press
from playprobe.core.entity import Affordance, Entity, Value
from playprobe.core.geometry import Box
from playprobe.core.incident import Incident
from playprobe.core.observation import Observation, Place
from playprobe.core.world import Blueprint, Traits
from playprobe.worlds.blocks.structure import FULL, RESTORES, STROKE, Cell, Stroke, Structure

_STEP_SECONDS = 0.1
_MATERIALS = 10
_CONTROL = frozenset({Affordance.SELECTABLE, Affordance.CONTROL})


@dataclass
class _Engineer:
    place: Place
    levels: dict[str, int]
    materials: int = _MATERIALS
    stroke: Stroke | None = None
    """In the last step."""


class BlockWorld:
    """As in the paper's simulator, nobody has to walk: every open side is within reach."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._places = {f"player{n}": Place((-2.0, 0.0, 2.0 * n), ()) for n in (1, 2)}
        reach = 4.0 * (structure.size + 3)
        self.traits = Traits((*self._places,), _STEP_SECONDS, 1.0, 0.3, 1.8, reach)
        self._controls: dict[Stroke, Entity] = {}
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._steps = 0
        self._integrity = dict(self._structure.integrity)
        self._engineers = {
            name: _Engineer(place, dict.fromkeys(RESTORES.values(), FULL // 2))
            for name, place in self._places.items()
        }
        self._made: Counter[Stroke] = Counter()
        self._blocks = {cell: self._block(cell) for cell in self._integrity}
        self._offer_strokes()

    def observe(self, agent: str) -> Observation:
        engineer = self._engineers[agent]
        stroke, position = engineer.stroke, engineer.place.position
        using = _name(stroke.cell) if stroke and stroke.verb == "use" else ""
        return Observation(
            seconds=self._steps * _STEP_SECONDS,
            position=position,
            place=position,
            entities=self._entities,
            places=(engineer.place,),
            ready=(*self._offered,),
            used=(stroke.name,) if stroke else (),
            properties={**engineer.levels, "materials": engineer.materials, "using": using},
        )

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        self._steps += 1
        before, self._made = self._made, Counter()
        for name, engineer in self._engineers.items():
            self._work(engineer, actions.get(name))
        spoilt = {bug.stroke for bug in self._structure.bugs if bug.strikes(self._made)}
        for engineer in self._engineers.values():
            if (stroke := engineer.stroke) and stroke.verb == "use" and stroke not in spoilt:
                engineer.levels[RESTORES[self._structure.types[stroke.cell]]] = FULL
        for cell in {stroke.cell for stroke in self._made}:
            self._wear(cell, spoilt)
        if touched := {stroke.cell for stroke in before + self._made}:
            self._blocks |= {cell: self._block(cell) for cell in touched}
            self._offer_strokes()
        return ()

    def truth(self) -> tuple[Entity, ...]:
        return self._entities

    def blueprint(self) -> Blueprint:
        return Blueprint()

    def close(self) -> None:
        pass

    def _work(self, engineer: _Engineer, action: Action | None) -> None:
        engineer.levels = {name: max(1, level - 1) for name, level in engineer.levels.items()}
        stroke = self._offered.get(action.entity) if isinstance(action, Press) else None
        engineer.stroke = stroke
        if stroke and (stroke.verb != "weld" or engineer.materials):
            engineer.materials += (stroke.verb == "grind") - (stroke.verb == "weld")
            self._made[stroke] += 1

    def _wear(self, cell: Cell, spoilt: set[Stroke]) -> None:
        weld, grind = Stroke("weld", cell), Stroke("grind", cell)
        strokes = self._made[weld] - self._made[grind]
        if spoilt & {weld, grind}:
            strokes = -strokes or -1
        self._integrity[cell] = min(max(self._integrity[cell] + strokes * STROKE, 0), FULL)

    def _block(self, cell: Cell) -> Entity:
        properties: dict[str, Value] = {
            "type": self._structure.types[cell],
            "integrity": self._integrity[cell],
            "welders": self._made[Stroke("weld", cell)],
            "grinders": self._made[Stroke("grind", cell)],
            "users": self._made[Stroke("use", cell)],
        }
        return Entity(_name(cell), "block", _box(cell), frozenset(), properties)

    def _offer_strokes(self) -> None:
        self._offered = {each.name: each for each in self._structure.strokes(self._integrity)}
        for stroke in set(self._offered.values()).difference(self._controls):
            self._controls[stroke] = Entity(stroke.name, stroke.verb, _box(stroke.cell), _CONTROL)
        controls = (self._controls[stroke] for stroke in self._offered.values())
        self._entities = (*self._blocks.values(), *controls)


def _name(cell: Cell) -> str:
    return f"block_{cell[0]}_{cell[1]}"


def _box(cell: Cell) -> Box:
    return Box.around((cell[0], 0.5, cell[1]), (1, 1, 1))
