"""The cell as a world, so that an agent plays the worker."""

import math
from collections.abc import Iterable, Mapping, Sequence

from cell import Cell
from controller import BODY_PARTS, Stage
from faults import Fault
from plant import TICK
from worker import WALKING_SPEED, Spot

from playprobe.core.action import Action, Aim, Move, Press, Turn
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box, Point
from playprobe.core.incident import Incident
from playprobe.core.observation import Observation, Place
from playprobe.core.world import Blueprint, Traits

_TILE = 0.25
_FLOOR = [(_TILE * x, 0.0, _TILE * z) for x in range(-4, 9) for z in range(3, 9)]
_PLACES = tuple(
    Place(here, tuple(other for other in _FLOOR if 0 < math.dist(here, other) < 1.5 * _TILE))
    for here in _FLOOR
)
_AISLE = Box(min(_FLOOR), max(_FLOOR))


class CellWorld:
    """An episode starts when a refrigerator is clamped and waits for its door to be opened."""

    traits = Traits(
        agents=("worker",),
        step_seconds=TICK,
        speed=WALKING_SPEED,
        radius=0.15,
        height=1.7,
        reach=1.3,
        latency=2.0,
    )

    def __init__(self, fault: Fault = Fault.NONE) -> None:
        self._fault = fault

    def reset(self, seed: int) -> None:
        self._cell = Cell(seed, self._fault)
        while self._cell.controller.stage is Stage.FEEDING:
            self._cell.tick()
        self._started = self._cell.plant.seconds
        self._used: tuple[str, ...] = ()

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        worker, self._used = self._cell.worker, ()
        match actions.get("worker"):
            case Move(towards):
                worker.walk(_spot(_AISLE.nearest(towards)))
            case Turn(towards):
                worker.turn(_spot(towards))
            case Aim("door"):
                worker.turn(_spot(self._door().box.centre))
            case Press("door") if self._reaches_door():
                worker.swing_door()
                self._used = ("door",)
        self._cell.tick()
        return ()

    def observe(self, agent: str) -> Observation:
        feet = self._feet()
        return Observation(
            seconds=self._cell.plant.seconds - self._started,
            position=feet,
            place=min(_FLOOR, key=lambda place: math.dist(place, feet)),
            entities=self._machines(),
            places=_PLACES,
            ready=("door",) if self._reaches_door() else (),
            used=self._used,
        )

    def truth(self) -> tuple[Entity, ...]:
        return *self._machines(), *(self._tracked(name, "body_part") for name in BODY_PARTS)

    def blueprint(self) -> Blueprint:
        return Blueprint(places=_FLOOR)

    def close(self) -> None:
        pass

    def _machines(self) -> tuple[Entity, ...]:
        return self._door(), self._tracked("gripper", "robot"), self._tracked("gasket", "part")

    def _door(self) -> Entity:
        box = Box.around(_point(self._cell.plant.position("door")), (0.3, 0.8, 0.3))
        is_open = self._cell.plant.joint("door") > 3.0
        return Entity("door", "door", box, frozenset({Affordance.SELECTABLE}), {"open": is_open})

    def _tracked(self, name: str, kind: str) -> Entity:
        box = Box.around(_point(self._cell.plant.position(name)), (0.1, 0.1, 0.1))
        return Entity(name, kind, box, frozenset({Affordance.MOVES}))

    def _feet(self) -> Point:
        return _point((*self._cell.worker.spot, 0.0))

    def _reaches_door(self) -> bool:
        return math.dist(self._feet(), self._door().box.centre) <= self.traits.reach


def _point(position: Iterable[float]) -> Point:
    """Playprobe has y up, where MuJoCo has z."""
    x, y, z = (round(float(metres), 3) for metres in position)
    return x, z, -y


def _spot(point: Point) -> Spot:
    return point[0], -point[2]
