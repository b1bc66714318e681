"""A camera that walks and turns among blocks, and clicks what it looks at."""

from collections.abc import Mapping, Sequence
from itertools import compress
from math import dist

import numpy as np

from playprobe.core.action import Action, Aim, Move, Press, Turn
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Point
from playprobe.core.incident import Effect, Incident
from playprobe.core.observation import Observation
from playprobe.core.world import Blueprint, Traits
from playprobe.navigation.blocks import Block, Blocks
from playprobe.worlds.scene import SceneOptions
from playprobe.worlds.scene.camera import FLUSH, best_mark, in_view, turned
from playprobe.worlds.scene.floor import EYE_HEIGHT, HEIGHT, RADIUS, Floor, barriers
from playprobe.worlds.scene.layout import Layout, Thing

PLAYER = "camera"
STEP_SECONDS = 0.1


def floor_of(layout: Layout) -> Floor:
    solids = (t for t in layout.things if t.is_fixed and Affordance.BLOCKS in t.affordances)
    return Floor(layout.ground, Blocks.of([thing.block for thing in solids]))


class SceneWorld:
    def __init__(self, layout: Layout, options: SceneOptions) -> None:
        self.traits = Traits(
            (PLAYER,),
            STEP_SECONDS,
            speed=options.move_speed,
            radius=RADIUS,
            height=HEIGHT,
            reach=options.reach,
            turn_speed=options.turn_speed,
            eye_height=EYE_HEIGHT,
        )
        self.layout = layout
        self._floor = floor_of(layout)
        start = self._floor.place_at(layout.start)
        self._walkable = self._floor.reachable(start) if start else []
        self._places = tuple(self._floor.places[point] for point in self._walkable)
        things = layout.things
        self._at_rest = Blocks.of([thing.block for thing in things])
        self._entities = [_entity(thing, thing.block) for thing in things]
        self._lively = [index for index, thing in enumerate(things) if not thing.is_fixed]
        self._moving_solids = np.array(
            [not thing.is_fixed and Affordance.BLOCKS in thing.affordances for thing in things],
            bool,
        )
        self._listing: tuple[Entity, ...] = ()
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._steps = 0
        self._feet, self._facing = self.layout.start, self.layout.facing
        self._used: tuple[str, ...] = ()
        self._arrange()

    def observe(self, agent: str) -> Observation:
        if self._seen_from != self._feet:
            self._seen_from, self._place = self._feet, self._floor.place_at(self._feet)
            self._seen = tuple(compress(self._listing, in_view(self._blocks, self._eye).tolist()))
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
                length = self.traits.speed * STEP_SECONDS
                self._feet = self._floor.stride(self._feet, towards, length, self._movers)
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
        first = hits.min(initial=np.finfo(float).max)
        return tuple(
            entity.id
            for entity in compress(self._listing, (hits <= first + FLUSH).tolist())
            if Affordance.SELECTABLE in entity.affordances
            and dist(self._feet, entity.box.centre) <= self.traits.reach
        )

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
                self._entities[index] = _entity(thing, thing.block._replace(centre=centre))
        self._blocks = Blocks(centres[present], rest.halves[present], rest.axes[present])
        solid = self._moving_solids[present]
        self._movers = barriers(self._blocks[solid]) if solid.any() else None
        if (listing := tuple(compress(self._entities, present.tolist()))) != self._listing:
            self._listing = listing
        self._indices = {entity.id: index for index, entity in enumerate(listing)}
        self._seen_from: Point | None = None


def _entity(thing: Thing, block: Block) -> Entity:
    return Entity(thing.id, thing.kind, block.bounds, thing.affordances)
