"""The running game behind the world contract. It never waits, so steps go by the clock."""

import math
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from playprobe.core.action import Action, Move, Press
from playprobe.core.entity import Entity
from playprobe.core.errors import InputError, TargetError, suggest
from playprobe.core.geometry import Point, flat_distance
from playprobe.core.incident import Fault, Incident, Kind
from playprobe.core.observation import Observation
from playprobe.core.world import Traits
from playprobe.formats.level import read_level
from playprobe.navigation.steering import stride_towards
from playprobe.worlds.connection import LostError, SilenceError
from playprobe.worlds.lab.physics import BOTTOM
from playprobe.worlds.lab.shapes import HEIGHT, RADIUS
from playprobe.worlds.lab.state import STEP_SECONDS
from playprobe.worlds.lab.vision import EYE_HEIGHT
from playprobe.worlds.labrecruits import GameOptions
from playprobe.worlds.labrecruits.client import Client
from playprobe.worlds.labrecruits.ground import Ground
from playprobe.worlds.labrecruits.messages import Sighting
from playprobe.worlds.labrecruits.scene import Known, Scene

_TICK_SECONDS = 0.02
_STOPS_SHORT = math.sqrt(0.1)
_REACH = 1.5
_COOLDOWN_SECONDS = 0.55
_SWING_SECONDS = 1.5
"""One second, and some to spare."""
_PLAIN_SIGHT = 4.0
_SWEPT_BY_A_DOOR = 2.0


@dataclass(slots=True)
class _Avatar:
    sighting: Sighting
    entities: tuple[Entity, ...]
    walking: bool = False
    used: tuple[str, ...] = ()
    fallen: bool = False

    @property
    def feet(self) -> Point:
        return self.sighting.agent.position


class GameWorld:
    def __init__(self, target: str, options: GameOptions) -> None:
        self._client = Client(target, options.timeout)
        self._options = options
        self._level, agents = _level_and_agents(options)
        speed = options.agent_speed / _TICK_SECONDS
        self.traits = Traits(agents, STEP_SECONDS, speed, RADIUS, HEIGHT, _REACH, realtime=True)
        self._scene = Scene()
        self._ground: Ground | None = None
        self._avatars: dict[str, _Avatar] = {}
        self._pressed_at: dict[str, float] = {}
        self._started = self._seconds = 0.0

    def reset(self, seed: int) -> None:
        if self._ground is None:
            # Finding the places takes a while and the game does not wait, so load it twice.
            self._load(seed)
            self.observe(self.traits.agents[0])
        self._load(seed)

    def observe(self, agent: str) -> Observation:
        assert self._ground, "reset comes first"
        avatar, scene = self._avatar(agent), self._scene
        body, place = avatar.sighting.agent, self._ground.place_at(avatar.feet)
        shut = tuple(door.entity.box for door in scene.doors() if not door.active)
        leaves = tuple(scene.leaves.values())
        over = avatar.sighting.meta.gameover
        return Observation(
            seconds=self._seconds,
            position=avatar.feet,
            place=place,
            entities=avatar.entities,
            places=self._ground.in_sight(place, avatar.sighting.vertices, shut, leaves),
            ready=tuple(name for name in scene.known if self._is_ready(avatar, name)),
            used=avatar.used,
            properties={"health": max(body.health, 0), "score": body.score, "gameover": over},
            alive=body.health > 0 and not avatar.fallen,
        )

    def step(self, actions: Mapping[str, Action]) -> list[Incident]:
        for name in actions:
            self._avatar(name)
        try:
            self._let_doors_swing([name for name in actions if isinstance(actions[name], Move)])
            self._play(actions)
        except SilenceError as error:
            return [Fault(Kind.HANG, "no reply", "The game stopped answering.", detail=str(error))]
        except LostError as error:
            message = "The game closed the connection, so it has probably crashed."
            return [Fault(Kind.CRASH, "connection lost", message, detail=str(error))]
        return [_fall(a) for a in self._avatars.values() if a.feet[1] < BOTTOM and not a.fallen]

    def close(self) -> None:
        self._client.leave()

    def _load(self, seed: int) -> None:
        options, level = self._options, self._level
        advice = (
            f"Check that the game can read {level} on its own machine; only its log says why not."
        )
        try:
            mesh = self._client.load(
                seed=seed % 2**31,
                level_path=level,
                level_name=Path(level).stem,
                agent_speed=options.agent_speed,
                view_distance=options.view_distance,
                light_intensity=0.6,
            )
        except LostError as error:
            raise TargetError(f"{error} It was asked to load a level. {advice}") from error
        self._started, self._seconds = time.monotonic(), 0.0
        if not mesh.indices:
            raise TargetError(f"The game loaded nothing to walk on. {advice}")
        if self._ground is None or self._ground.source != mesh:
            self._ground = Ground(mesh, options.view_distance)
        self._scene.restart()
        self._avatars, self._pressed_at = {}, {}
        self._avatar(self.traits.agents[0])

    def _clock(self) -> float:
        return (time.monotonic() - self._started) * self._options.time_scale

    def _avatar(self, name: str) -> _Avatar:
        if name not in self._avatars:
            try:
                sighting = self._client.look(name)
            except SilenceError as error:
                raise TargetError(
                    f"{error} That is how it treats an unknown agent, so {self._level} probably "
                    f"has none called '{name}'. Give the id after a^ as --set player=ID."
                ) from error
            self._avatars[name] = _Avatar(sighting, ())
            self._take_in(name, sighting)
        return self._avatars[name]

    def _take_in(self, name: str, sighting: Sighting) -> None:
        avatar, seen = self._avatars[name], self._scene.see(sighting.objects)
        avatar.sighting = sighting
        avatar.entities = tuple(e for e in seen if (e.kind, e.id) != ("agent", name))
        avatar.entities += tuple(map(self._scene.find_open, self._missing_doors(avatar)))

    def _missing_doors(self, avatar: _Avatar) -> list[Known]:
        """The game shows a door by the middle of its leaf, which may swing into a wall.

        A door is open if it is not shown although its empty doorway is in plain sight.
        """
        assert self._ground
        if self._clock() - max(self._pressed_at.values(), default=-math.inf) < _SWING_SECONDS:
            return []
        x, y, z = feet = avatar.feet
        plain = min(self._options.view_distance, _PLAIN_SIGHT)
        return [
            door
            for door in self._scene.doors()
            if flat_distance(feet, door.entity.box.centre) < plain
            and door.entity not in avatar.entities
            and self._ground.is_clear(feet, door.entity.box)
            and not self._scene.may_hide(door.entity, (x, y + EYE_HEIGHT, z))
        ]

    def _play(self, actions: Mapping[str, Action]) -> None:
        for name, avatar in self._avatars.items():
            action, avatar.used = actions.get(name), ()
            if isinstance(action, Move):
                self._client.move(name, self._one_step(avatar.feet, action.towards))
            elif avatar.walking:
                # There is no command to stop, and a barred walk would go on when the way opens.
                self._client.move(name, avatar.feet)
            avatar.walking = isinstance(action, Move)
            if isinstance(action, Press) and self._is_ready(avatar, action.entity):
                avatar.used = self._press(name, action.entity)
        # Time that was lost is not made up, since a short step would look like being stuck.
        time.sleep(STEP_SECONDS / self._options.time_scale)
        for name in self._avatars:
            self._take_in(name, self._client.look(name))
        self._seconds = self._clock()

    def _one_step(self, feet: Point, towards: Point) -> Point:
        """A target at which the walk ends by itself, however late the next command is."""
        farthest = self.traits.speed * (STEP_SECONDS - _TICK_SECONDS / 2) + _STOPS_SHORT
        return stride_towards(feet, towards, farthest)

    def _let_doors_swing(self, walkers: list[str]) -> None:
        """A door reads as open at once, but for a second its leaf is still in the way."""
        deadline = self._clock() + _SWING_SECONDS
        while self._clock() < deadline and any(map(self._is_at_a_swinging_door, walkers)):
            self._play({})

    def _is_at_a_swinging_door(self, name: str) -> bool:
        avatar = self._avatars[name]
        return any(
            self._scene.known[door.id].restless
            and math.dist(avatar.feet, door.box.nearest(avatar.feet)) < _SWEPT_BY_A_DOOR
            for door in avatar.entities
            if door.kind == "door"
        )

    def _is_ready(self, avatar: _Avatar, name: str) -> bool:
        button = self._scene.known.get(name)
        if button is None or button.entity.kind != "button" or not _reaches(avatar, button):
            return False
        says = button.source.interactable if button.entity in avatar.entities else None
        if says and not (says.interactable and says.idle > says.cooldown):
            return False
        return self._seconds - self._pressed_at.get(name, -math.inf) > _COOLDOWN_SECONDS

    def _press(self, agent: str, name: str) -> tuple[str, ...]:
        """A refused press is silent, so the button tells. Out of sight, the rules must."""
        avatar, before = self._avatars[agent], self._scene.known[name]
        was_in_sight = before.entity in avatar.entities
        self._take_in(agent, self._client.press(agent, before.source.name))
        after = self._scene.known[name]
        if was_in_sight and after is not before:
            worked = after.active != before.active
        else:
            worked = _reaches(avatar, after)
        if worked:
            self._pressed_at[name] = self._clock()
        return (name,) if worked else ()


def _reaches(avatar: _Avatar, button: Known) -> bool:
    return math.dist(avatar.feet, button.source.transform.position) <= _REACH


def _fall(avatar: _Avatar) -> Fault:
    avatar.fallen = True
    x, z = round(avatar.feet[0], 0), round(avatar.feet[2], 0)
    message = f"A player can fall out of the world through the gap at x={x:g}, z={z:g}."
    return Fault(Kind.FELL_OUT, f"{x:g},{z:g}", message)


def _level_and_agents(options: GameOptions) -> tuple[str, tuple[str, ...]]:
    """The protocol cannot list agents, so their ids come from the level's file if it is here."""
    if not options.level:
        raise InputError("The game needs a level to load. Give its path as --set level=FILE.csv.")
    if not os.path.isfile(options.level):  # noqa: PTH113 - it never raises
        if not options.player:
            raise InputError(
                f"{options.level}: no such file here. If it is on the game's machine, also say "
                "which of its agents plays, as --set player=ID."
            )
        return options.level, (options.player,)
    path = Path(options.level)
    agents = [agent.id for agent in read_level(path).of_kind("agent") if agent.id]
    if not agents:
        raise InputError(f"{path}: the game takes commands for no agent without an id. Write a^ID.")
    if options.player not in (None, *agents):
        problem = f"{path} has no agent '{options.player}'."
        raise InputError(problem + suggest(options.player or "", agents))
    return str(path.resolve()), tuple(sorted(agents, key=lambda name: name != options.player))
