"""A camera that walks and turns among blocks, and clicks what it looks at."""

from collections.abc import Mapping, Sequence
from itertools import chain, compress
from math import dist

import numpy as np
from numpy.typing import NDArray

from playprobe.core.action import Action, Aim, Move, Press, Turn
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Point, along, turned
from playprobe.core.incident import Effect, Incident
from playprobe.core.observation import Observation
from playprobe.core.world import Blueprint, Traits
from playprobe.navigation.blocks import UPRIGHT, Block, Blocks
from playprobe.worlds.scene import SceneOptions
from playprobe.worlds.scene.camera import FLUSH, best_mark, in_view
from playprobe.worlds.scene.floor import EYE_HEIGHT, RADIUS, SceneFloor
from playprobe.worlds.scene.layout import Layout, Thing

PLAYER = "camera"
STEP_SECONDS = 0.1

_NEAREST_SCENERY = 100
_NEAREST_TARGETS = 20


class SceneWorld:
    _seen_from: Point | None

    def __init__(
        self, layout: Layout, options: SceneOptions, floor: SceneFloor | None = None
    ) -> None:
        self.traits = Traits(
            (PLAYER,),
            STEP_SECONDS,
            speed=options.move_speed,
            radius=RADIUS,
            height=layout.body.height,
            reach=options.reach,
            turn_speed=options.turn_speed,
            eye_height=EYE_HEIGHT,
            inert=True,
        )
        self.layout = layout
        self._floor = floor or SceneFloor(layout)
        start = self._floor.place_at(layout.start)
        self._walkable = self._floor.reachable(start) if start else []
        self._places = tuple(self._floor.places[point] for point in self._walkable)
        things = layout.things
        self._at_rest = Blocks.of([thing.block for thing in things])
        self._entities = [_entities(thing, thing.block) for thing in things]
        self._lively = [index for index, thing in enumerate(things) if not thing.is_fixed]
        self._is_mover = np.array([t.is_solid and not t.is_fixed for t in things], bool)
        self._is_scenery = np.array([t.is_fixed and not _is_usable(t) for t in things], bool)
        self._is_fixed_target = np.array([t.is_fixed and _is_usable(t) for t in things], bool)
        self._listing: tuple[Entity, ...] = ()
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._steps = 0
        self._feet, self._facing = self.layout.start, self.layout.facing
        self._used: tuple[str, ...] = ()
        self._place: Point | None = None
        self._backdrop: list[int] = []
        self._is_watched = ~self._is_scenery
        self._arrange()

    def observe(self, agent: str) -> Observation:
        if self._seen_from != self._feet:
            self._look_around()
        return Observation(
            seconds=self._seconds,
            position=self._feet,
            place=self._place,
            entities=self._seen,
            places=self._places,
            listing=self._listing,
            ready=self._ready(),
            used=self._used,
            facing=self._facing,
        )

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        action = actions.get(PLAYER)
        is_hit = isinstance(action, Press) and action.entity in self._ready()
        self._used = (action.entity,) if isinstance(action, Press) and is_hit else ()
        incidents = () if self._steps else self.layout.incidents
        self._steps += 1
        if self._lively:
            self._arrange()
        match action:
            case Move(towards, watching):
                self._walk(towards)
                if watching:
                    self._turn(watching)
            case Turn(towards):
                self._turn(towards)
            case Aim(name) if name in self._indices:
                self._turn(best_mark(self._blocks, self._indices[name], self._eye))
        return [*incidents, *(Effect(f"{name} was clicked") for name in self._used)]

    def truth(self) -> tuple[Entity, ...]:
        return self._listing

    def blueprint(self) -> Blueprint:
        return Blueprint(places=self._walkable)

    def close(self) -> None:
        pass

    @property
    def _seconds(self) -> float:
        return round(self._steps * STEP_SECONDS, 6)

    @property
    def _eye(self) -> Point:
        x, y, z = self._feet
        return x, y + EYE_HEIGHT, z

    def _turn(self, towards: Point) -> None:
        (x, y, z), (ex, ey, ez) = towards, self._eye
        degrees = self.traits.turn_speed * STEP_SECONDS
        self._facing = turned(self._facing, (x - ex, y - ey, z - ez), degrees)

    def _ready(self) -> tuple[str, ...]:
        hits = self._blocks.hits(self._eye, self._facing)[:, 0]
        first = self._present[hits <= hits.min(initial=np.finfo(float).max) + FLUSH]
        hit = (self._entities[index][0] for index in first.tolist())
        return tuple(
            entity.id
            for entity in hit
            if _is_usable(entity) and dist(self._feet, entity.box.centre) <= self.traits.reach
        )

    def _look_around(self) -> None:
        self._seen_from = self._feet
        if (place := self._floor.place_at(self._feet)) != self._place:
            self._place = place
            self._look_afar()
        seen = sorted(self._backdrop + self._in_view(self._is_watched, self._eye))
        self._seen = tuple(entity for index in seen for entity in self._entities[index])

    def _look_afar(self) -> None:
        """Scenery and far targets are most of the work, so once at each place must do for them."""
        rest, eye = self._at_rest, self._eye
        order = rest.gaps(eye).argsort(kind="stable")
        near = order[self._is_scenery[order]][:_NEAREST_SCENERY]
        self._backdrop = near[in_view(rest[near], np.arange(len(near)), eye)].tolist()
        is_far = np.zeros(len(rest), bool)
        is_far[order[self._is_fixed_target[order]][_NEAREST_TARGETS:]] = True
        self._is_watched = ~(self._is_scenery | is_far)
        if self._place and is_far.any():
            self._backdrop += self._in_view(is_far, along(self._place, (0, EYE_HEIGHT, 0)))

    def _in_view(self, is_wanted: NDArray[np.bool_], eye: Point) -> list[int]:
        shown = in_view(self._blocks, np.flatnonzero(is_wanted[self._present]), eye)
        return list(self._present[shown].tolist())

    def _arrange(self) -> None:
        """Put everything where it is at this time."""
        seconds, rest = self._seconds, self._at_rest
        centres, present = rest.centres.copy(), np.ones(len(rest), bool)
        for index in self._lively:
            thing = self.layout.things[index]
            present[index] = thing.appears <= seconds < thing.vanishes
            if thing.patrol and present[index]:
                (x, y, z), (dx, dy, dz) = thing.block.centre, thing.patrol.shift(seconds)
                centres[index] = centre = x + dx, y + dy, z + dz
                self._entities[index] = _entities(thing, thing.block._replace(centre=centre))
        self._present = np.flatnonzero(present)
        self._blocks = Blocks(centres[present], rest.halves[present], rest.axes[present])
        shown = list(compress(self._entities, present.tolist()))
        if (listing := tuple(chain.from_iterable(shown))) != self._listing:
            self._listing = listing
        self._indices = {entities[0].id: index for index, entities in enumerate(shown)}
        self._seen_from = None

    def _walk(self, towards: Point) -> None:
        solid = self._is_mover[self._present]
        movers = self._floor.barriers(self._blocks[solid]) if solid.any() else None
        length = self.traits.speed * STEP_SECONDS
        self._feet = self._floor.stride(self._feet, towards, length, movers)


def _is_usable(thing: Thing | Entity) -> bool:
    return Affordance.SELECTABLE in thing.affordances


def _entities(thing: Thing, block: Block) -> list[Entity]:
    """Turned scenery comes in slices, since agents take each box to hide what is behind it."""
    boxes = [block.bounds] if block.axes == UPRIGHT or _is_usable(thing) else block.slices()
    names = (f"{thing.id}~{index}" if index else thing.id for index in range(len(boxes)))
    return [
        Entity(name, thing.kind, box, thing.affordances, breed=thing.breed)
        for name, box in zip(names, boxes, strict=True)
    ]
