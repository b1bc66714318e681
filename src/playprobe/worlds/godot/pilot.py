"""Carries out an agent's actions. A jump, a fall or the last steps to a thing are one step."""

import math

from playprobe.core.action import Action, Aim, Key, Move, Press, Turn, Wait
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Point, flat_distance
from playprobe.core.world import Traits
from playprobe.worlds.godot.atlas import Atlas
from playprobe.worlds.godot.controls import THEN, Controls
from playprobe.worlds.godot.engine import Engine, GameOverError, Push
from playprobe.worlds.godot.hazards import Hazards
from playprobe.worlds.tcp.world import RESHAPED

_SECONDS_TO_WALK_UP = 4.0
_STEPS_TO_TAKE_OFF = 6
_STILL_STEPS = 3
_STALLED_STEPS = 2
_STILL = 0.002


class Pilot:
    """Of one episode."""

    def __init__(self, engine: Engine, atlas: Atlas, traits: Traits, controls: Controls) -> None:
        atlas.update()
        self.place = atlas.locate()
        self.ready: tuple[str, ...] = ()
        self._engine = engine
        self._atlas = atlas
        self._traits = traits
        self._controls = controls
        self._hazards = Hazards(engine, atlas, traits, controls)
        self._still_steps, self._moved_at = 0, engine.now.seconds

    def perform(self, action: Action) -> None:
        aimed_at, self.ready = self.ready, ()
        match action:
            case Move():
                self._move(action.towards)
            case Press(name) if (entity := self._in_reach(name)) and name in aimed_at:
                self._use(entity)
            case Key(key) if key in self._controls.keys or key.startswith("button:"):
                self._press_keys(key.split(THEN))
            case Turn():
                self._step(action)
            case _:
                self._step(Wait())
        if isinstance(action, Aim) and self._in_reach(action.entity):
            self.ready = (action.entity,)

    def _step(self, action: Action | Push, towards: Point | None = None) -> None:
        """Ends on the ground, unless the player hovers."""
        start = self._engine.now.position
        self._advance(action)
        if self._engine.now.place is None:
            self._land(start, action if isinstance(action, Push) else Push(towards=towards))
        self.place = self._atlas.locate()
        if self.place and (pit := self._atlas.floor.pits.get(self.place)):
            self._hazards.get_out_of_pit(pit)
            self.place = self._atlas.locate()

    def _advance(self, action: Action | Push) -> None:
        engine, known = self._engine, len(self._engine.incidents)
        engine.step(action)
        self._hazards.watch()
        if RESHAPED in engine.incidents[known:]:
            self._atlas.update()

    def _land(self, start: Point, hold: Push) -> None:
        engine, height = self._engine, self._traits.height
        since, has_sunk = engine.now.seconds, False
        start = start[0], self.place[1] if self.place else start[1], start[2]
        for _ in range(engine.steps_in(engine.grace)):
            before = engine.now.position
            if not has_sunk and before[1] < start[1] - height / 2:
                has_sunk = True
                if fault := self._hazards.false_floor(start, before):
                    engine.incidents.append(fault)
                    raise GameOverError
            if engine.now.place:
                return
            self._advance(hold)
            rise = engine.now.position[1] - before[1]
            if rise > height:  # A respawn.
                hold, has_sunk = Push(), True
            elif rise < 0:
                hold = Push(towards=hold.towards)
        if engine.now.position[1] < min(start[1], self._atlas.floor.bottom) - 2 * height:
            self._hazards.fall_out(start, since)

    def _move(self, towards: Point) -> None:
        floor, place = self._atlas.floor, self.place
        if place and (takeoff := self._takeoff(place, towards)):
            self._jump(takeoff, towards)
        elif place and self._is_ledge(place, towards):
            self._walk_to(towards, self._traits.radius / 4, floor.places[place].position[1])
        else:
            self._stride(towards)

    def _takeoff(self, place: Point, towards: Point) -> Point | None:
        """An agent heads for the next place a little before it gets to the last."""
        floor = self._atlas.floor
        if not floor.jumps or towards == place:
            return None
        exits = floor.places[place].exits
        if (place, towards) in floor.jumps:
            return place
        if towards in exits:
            return None
        return next((other for other in exits if (other, towards) in floor.jumps), None)

    def _is_ledge(self, place: Point, towards: Point) -> bool:
        places = self._atlas.floor.places
        if towards in places and towards not in self._atlas.floor.pits:
            return False
        near = (place, *places[place].exits)
        return any(towards in places[other].ledges for other in near if other in places)

    def _stride(self, towards: Point) -> None:
        engine = self._engine
        before = engine.now.position
        self._step(Move(towards), towards)
        if math.dist(before, engine.now.position) > _STILL:
            self._still_steps, self._moved_at = 0, engine.now.seconds
        elif flat_distance(before, towards) > self._traits.radius / 2:
            self._still_steps += 1
            if self._still_steps == _STILL_STEPS:
                self._hazards.get_going(self._moved_at)
                self._still_steps = 0
                self._step(Wait())

    def _jump(self, takeoff: Point, towards: Point) -> None:
        engine = self._engine
        assert self._controls.jump
        self._walk_to(takeoff, self._traits.radius / 2)
        level = engine.now.position[1]
        for _ in range(_STEPS_TO_TAKE_OFF):
            since = engine.now.seconds
            self._step(Push([self._controls.jump.input], towards))
            has_flown = engine.now.seconds - since > 1.5 * engine.step_seconds
            if has_flown or engine.now.position[1] > level + self._traits.radius:
                break
        # Lets go of the key, and finishes a jump that fell short.
        self._step(Push())

    def _walk_to(
        self, point: Point, gap: float, level: float | None = None, name: str = ""
    ) -> None:
        """Until it is there or blocked, has left a level, or has used what has that name."""
        engine, stalled = self._engine, 0
        deadline = engine.now.seconds + _SECONDS_TO_WALK_UP + self._controls.patience
        while (
            engine.now.seconds < deadline and stalled < _STALLED_STEPS and name not in engine.used
        ):
            before = engine.now.position
            if (away := flat_distance(before, point)) <= gap:
                break
            self._stride(point)
            after = engine.now.position
            stalled = stalled + 1 if away - flat_distance(after, point) < _STILL else 0
            has_left = level is not None and abs(after[1] - level) > self._traits.height / 2
            if has_left or math.dist(before, after) > self._traits.reach:
                break

    def _in_reach(self, name: str) -> Entity | None:
        now, traits = self._engine.now, self._traits
        entity = next((each for each in now.entities if each.id == name), None)
        if entity is None or Affordance.SELECTABLE not in entity.affordances or not now.place:
            return None
        nearest = entity.box.nearest(now.position)
        is_near = math.dist(now.position, nearest) <= traits.reach
        is_level = nearest[1] > now.position[1] - traits.height / 2
        is_open = is_near and is_level and self._atlas.floor.leads_straight(now.position, nearest)
        return entity if is_open else None

    def _use(self, entity: Entity) -> None:
        engine, traits, box = self._engine, self._traits, entity.box
        if Affordance.TRIGGER in entity.affordances:
            self._walk_into(entity)
            if entity.id not in engine.used:
                return
        else:
            nearest = box.nearest(engine.now.position)
            gap = traits.radius / 2 if entity.kind == "area" else traits.radius + traits.height / 3
            self._walk_to(nearest, gap)
            self._step(Turn(box.centre))
        self._step(Press(entity.id))

    def _walk_into(self, entity: Entity) -> None:
        engine, traits, box = self._engine, self._traits, entity.box
        here, margin = engine.now.position, traits.radius
        if flat_distance(here, box.nearest(here)) < margin / 3:
            outside = self._atlas.floor.way_out(self.place, box, margin)
            for place in outside:
                self._walk_to(place, margin / 2)
        engine.used.pop(entity.id, None)
        self._walk_to(box.centre, margin / 2, name=entity.id)
        is_overhead = box.centre[1] > engine.now.position[1] + traits.height / 2
        if entity.id not in engine.used and is_overhead and self._controls.jump:
            self._jump(engine.now.position, box.centre)
        self._step(Wait())

    def _press_keys(self, keys: list[str]) -> None:
        """What pauses the game is pressed again."""
        for key in keys:
            self._step(Key(key))
        if self._engine.status().paused:
            self._step(Key(keys[0]))
