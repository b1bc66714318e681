"""The rules of the game, behind the world contract."""

import copy
import math
from collections.abc import Iterable, Mapping

from playprobe.core.action import Action, Move, Press
from playprobe.core.entity import Entity
from playprobe.core.errors import InputError, suggest
from playprobe.core.geometry import Box, Point, flat_distance
from playprobe.core.incident import Fault, Incident, Kind
from playprobe.core.observation import Observation
from playprobe.core.world import Blueprint, Traits
from playprobe.formats.level import Level, Thing
from playprobe.worlds.lab import LabOptions
from playprobe.worlds.lab.characters import hunt, patrol
from playprobe.worlds.lab.layout import Layout
from playprobe.worlds.lab.physics import BOTTOM, STRIDE, Solid
from playprobe.worlds.lab.shapes import HEIGHT, RADIUS
from playprobe.worlds.lab.state import FULL_HEALTH, STEP_SECONDS, Player, State
from playprobe.worlds.lab.vision import Vision

_TICKS_PER_STEP = 5
_ARRIVED = math.sqrt(0.1)
REACH = 1.5
_COOLDOWN_STEPS = 5
_FIRE_DAMAGE = 5


class LabWorld:
    def __init__(self, level: Level, options: LabOptions) -> None:
        self._warnings = level.warnings
        self._layout = layout = Layout(level)
        self._state = layout.start()
        agents = sorted(self._state.players, key=lambda name: name != options.player)
        if options.player not in (None, *agents):
            problem = f"{level.origin} has no agent '{options.player}'."
            raise InputError(problem + suggest(options.player or "", agents))
        if not layout.floorplan.has_floor_under(self._state.players[agents[0]].feet):
            raise InputError(
                f"{level.origin}, row {layout.things[agents[0]].row}: nothing to play, for the "
                f"agent '{agents[0]}' has no floor under it. Write its cell like f:a^name."
            )
        speed = STRIDE * _TICKS_PER_STEP / STEP_SECONDS
        self.traits = Traits(tuple(agents), STEP_SECONDS, speed, RADIUS, HEIGHT, REACH)
        places = list(layout.floorplan.places.values())
        self._vision = Vision(layout.structure, layout.fixtures, places, options.view_distance)
        self._characters = [name for name in layout.things if name not in layout.boxes]
        self._entities: dict[str, Entity] = {}
        self._truth: tuple[Entity, ...] | None = None
        self._refresh(layout.things)

    def reset(self, seed: int) -> None:
        self.restore(self._layout.start())

    def snapshot(self) -> object:
        return copy.deepcopy(self._state)

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, State)
        self._state = copy.deepcopy(snapshot)
        self._refresh(self._layout.things)

    def observe(self, agent: str) -> Observation:
        state, floorplan = self._state, self._layout.floorplan
        player = state.players[agent]
        others = {name: self._entities[name].box for name in self._characters if name != agent}
        things, places = self._vision.view(player.feet, state.active, others)
        place = floorplan.place_at(player.feet)
        if place and floorplan.places[place] not in places:
            places = (*places, floorplan.places[place])
        over = state.finished or not any(player.alive for player in state.players.values())
        return Observation(
            seconds=state.step * STEP_SECONDS,
            position=player.feet,
            place=place,
            entities=tuple([self._entities[name] for name in things]),
            places=places,
            ready=self._pressable(player),
            used=player.used,
            properties={"health": player.health, "score": player.score, "gameover": over},
            alive=player.alive,
        )

    def step(self, actions: Mapping[str, Action]) -> list[Incident]:
        state = self._state
        incidents: list[Incident] = [] if state.step else list(self._warnings)
        for name, player in state.players.items():
            action = actions.get(name)
            player.used = ()
            if isinstance(action, Press) and action.entity in self._pressable(player):
                self._press(player, action.entity)
            if player.alive:
                self._walk(name, action.towards if isinstance(action, Move) else player.feet)
                if player.feet[1] < BOTTOM:
                    player.hurt(FULL_HEALTH)
                    incidents.append(self._fall(player))
        for monster in state.monsters.values():
            hunt(monster, state.players.values(), state.step, self._layout.floorplan)
        for walker in state.walkers.values():
            patrol(walker, self._layout.floorplan)
        state.step += 1
        # A lone player is seen by nobody, and agents are no part of the truth.
        self._refresh(self._characters if len(self._characters) > 1 else ())
        return incidents

    def truth(self) -> tuple[Entity, ...]:
        if self._truth is None:
            self._truth = tuple(e for e in self._entities.values() if e.kind != "agent")
        return self._truth

    def blueprint(self) -> Blueprint:
        return self._layout.blueprint()

    def close(self) -> None:
        pass

    def flip_link(self, button: str, door: str) -> None:
        """Add a link, or remove it: a door that is flipped twice stays as it is."""
        targets, thing = self._layout.targets[button], self._layout.things[door]
        if thing in targets:
            targets.remove(thing)
        else:
            targets.append(thing)

    def _refresh(self, names: Iterable[str]) -> None:
        for name in names:
            entity = self._layout.entity(name, self._state)
            if entity != self._entities.get(name):
                self._entities[name] = entity
                if entity.kind != "agent":
                    self._truth = None

    def _pressable(self, player: Player) -> tuple[str, ...]:
        state = self._state
        return tuple(
            thing.id
            for thing in self._layout.nearby(player.feet)
            if thing.kind == "button"
            and math.dist(player.feet, thing.cell) <= REACH
            and state.step - state.pressed_at.get(thing.id, -math.inf) > _COOLDOWN_STEPS
        )

    def _press(self, player: Player, button: str) -> None:
        state = self._state
        player.used = (button,)
        state.pressed_at[button] = state.step
        state.active ^= {button}
        if button in state.active and button not in player.switched_on:
            player.switched_on.add(button)
            player.score += 10
        targets = [target for target in self._layout.targets[button] if target.id in self._entities]
        for target in targets:
            if target.kind == "door":
                state.active ^= {target.id}
            elif target.kind == "monster":
                state.monsters[target.id].awake = True
        self._refresh([button, *(target.id for target in targets)])

    def _walk(self, name: str, goal: Point) -> None:
        layout, player = self._layout, self._state.players[name]
        nearby = layout.nearby(player.feet)
        doors = [t.id for t in nearby if t.kind == "door" and t.id not in self._state.active]
        # Characters walk through agents, so one that is already in the way must not push.
        characters = [
            box
            for other in self._characters
            if other != name and not _touches(player.feet, box := self._entities[other].box, 0.9)
        ]
        solids = [Solid.of(box) for box in (*characters, *map(layout.boxes.__getitem__, doors))]
        triggers = [thing for thing in nearby if thing.kind in ("button", "flag", "fire")]
        for _ in range(_TICKS_PER_STEP):
            before = player.feet
            towards = before if math.dist(before, goal) < _ARRIVED else goal
            player.feet = layout.physics.stride(before, towards, solids)
            if triggers or player.touching:
                self._touch(player, triggers)
            if player.feet == before:
                break

    def _touch(self, player: Player, triggers: list[Thing]) -> None:
        touching = [
            thing for thing in triggers if _touches(player.feet, self._layout.boxes[thing.id])
        ]
        for thing in touching:
            if thing.kind == "fire":
                player.hurt(_FIRE_DAMAGE * (thing.id not in player.touching))
            elif thing.id not in player.touched:
                player.touched.add(thing.id)
                player.score += (
                    1 if thing.kind == "button" else 500 if thing.id == "Finish" else 100
                )
                if thing.kind == "flag":
                    player.health = FULL_HEALTH
                    self._state.finished |= thing.id == "Finish"
        player.touching = frozenset(thing.id for thing in touching)

    def _fall(self, player: Player) -> Fault:
        x, _, z = map(round, player.feet)
        message = f"A player can fall out of the world through the gap at x={x}, z={z}."
        gap = self._layout.floorplan.gap_at(player.feet)
        return Fault(Kind.FELL_OUT, "{},{}".format(*gap), message)


def _touches(feet: Point, box: Box, share_of_radius: float = 1.0) -> bool:
    level = box.low[1] < feet[1] + HEIGHT and feet[1] < box.high[1]
    return level and flat_distance(feet, box.nearest(feet)) < RADIUS * share_of_radius
