"""Turns walking and using into MiniGrid's own actions, one for each step."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from minigrid.core.actions import Actions

from playprobe.core.action import Action, Aim, Bring, Grab, Input, Move, Press, Release, Turn
from playprobe.core.entity import Entity
from playprobe.core.geometry import Point
from playprobe.core.incident import Incident
from playprobe.core.observation import Observation, Place
from playprobe.core.world import Blueprint
from playprobe.worlds.gym.minigrid.scene import HEADINGS, Cell, Scene, around, point_of
from playprobe.worlds.gym.world import PLAYER, EnvWorld

# Far enough for the middle of the next cell, and not for one across a corner.
_REACH = 1.25


class GridWorld:
    """The game is played in turns, so waiting takes none of the environment's steps."""

    def __init__(self, raw: EnvWorld, env: Any) -> None:
        speed = 1 / raw.traits.step_seconds
        self._has_hands = env.action_space.contains(int(Actions.toggle))
        self.traits = replace(
            raw.traits, speed=speed, radius=0.3, height=1, reach=_REACH, eye_height=0.5, pocket=True
        )
        self.screenshot, self.close = raw.screenshot, raw.close
        self._raw = raw
        self._env = env.unwrapped
        self._scene = Scene(self._env, has_hands=self._has_hands)
        self._used: tuple[str, ...] = ()
        self._entities: tuple[Entity, ...] = ()
        self._places: tuple[Place, ...] = ()
        self._truth: tuple[Entity, ...] = ()

    def reset(self, seed: int) -> None:
        self._raw.reset(seed)
        self._used, self._truth = (), ()
        if self._raw.has_started:
            self._scene.restart()
            self._look()

    def observe(self, agent: str) -> Observation:
        scene, now = self._scene, self._raw.observe(agent)
        if not self._raw.has_started:
            return now
        (x, z), held = scene.cell, scene.name_of(self._env.carrying)
        ahead = scene.name_of(thing := scene.at(self._ahead))
        return replace(
            now,
            position=point_of((x, z)),
            place=point_of((x, z)) if (x, z) in scene.places else None,
            entities=self._entities,
            places=self._places,
            ready=(ahead,) if ahead and now.alive and self._way_to_use(thing) is not None else (),
            used=self._used,
            properties={"x": x, "z": z, "holding": held or "", **now.properties},
            facing=point_of(HEADINGS[self._env.agent_dir]),
            holding=held,
        )

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        if not self._raw.has_started:
            return self._raw.play(None)
        scene, choice = self._scene, self._choice(actions.get(PLAYER))
        self._used = ()
        if choice is None:
            return self._raw.play(None)
        handled = [scene.name_of(each) for each in (scene.at(self._ahead), self._env.carrying)]
        before = {name: scene.entities[name].properties for name in handled if name}
        incidents = self._raw.play((int(choice),))
        scene.update()
        self._used = tuple(n for n in before if scene.entities[n].properties != before[n])
        self._look()
        return incidents

    def truth(self) -> tuple[Entity, ...]:
        return self._truth

    def blueprint(self) -> Blueprint:
        return self._scene.blueprint() if self._raw.has_started else Blueprint()

    @property
    def _ahead(self) -> Cell:
        return around(self._scene.cell)[int(self._env.agent_dir)]

    def _look(self) -> None:
        scene, sight = self._scene, self._scene.in_sight()
        if (truth := tuple(scene.entities.values())) != self._truth:
            self._truth = truth
        self._entities = tuple(e for e in self._truth if scene.cells[e.id] in sight)
        self._places = tuple(scene.places[cell] for cell in sorted(sight & scene.places.keys()))

    def _choice(self, action: Action | None) -> float | None:
        scene, thing = self._scene, self._scene.at(self._ahead)
        match action:
            case Input(values=(value,)):
                return self._raw.observe(PLAYER).controls.axes[0].nearest(value)
            case Move(towards):
                return self._walk(towards)
            case Turn(towards) | Bring(towards):
                return next(map(self._turn, self._headings(towards)), None)
            case Aim(name) if scene.cells.get(name) == scene.cell and not self._is_held(name):
                return self._step_aside()
            case Aim(name) if name in scene.cells:
                return next(map(self._turn, self._headings(point_of(scene.cells[name]))), None)
            case Press(name) if name == scene.name_of(thing):
                return self._way_to_use(thing)
            case Grab(name) if name == scene.name_of(thing) and self._can_take(thing):
                return Actions.pickup
            case Release() if self._env.carrying:
                return Actions.drop
        return None

    def _is_held(self, name: str) -> bool:
        return name == self._scene.name_of(self._env.carrying)

    def _can_take(self, thing: Any) -> bool:
        return bool(self._has_hands and thing.can_pickup() and not self._env.carrying)

    def _way_to_use(self, thing: Any) -> Actions | None:
        if self._has_hands and thing.type in ("door", "box"):
            return Actions.toggle
        return Actions.pickup if self._can_take(thing) else None

    def _headings(self, towards: Point) -> list[int]:
        """Those that lead nearer to a point, the best first."""
        x, z = self._scene.cell
        gains = [dx * (towards[0] - x) + dz * (towards[2] - z) for dx, dz in HEADINGS]
        useful = (heading for heading, gain in enumerate(gains) if 0.5 < gain < math.inf)
        return sorted(useful, key=lambda each: (-gains[each], each != self._env.agent_dir))

    def _walk(self, towards: Point) -> Actions | None:
        """Never into what is in the way, which some games punish."""
        headings, cells = self._headings(towards), around(self._scene.cell)
        for heading in headings:
            if self._scene.is_free(cells[heading]):
                return self._advance(heading)
        return next(map(self._turn, headings), None)

    def _step_aside(self) -> Actions | None:
        """A door cannot be faced from within its frame."""
        free = filter(self._scene.is_free, [self._ahead, *around(self._scene.cell)])
        return next((self._walk(point_of(cell)) for cell in free), None)

    def _advance(self, heading: int) -> Actions:
        turn = self._turn(heading)
        return Actions.forward if turn is None else turn

    def _turn(self, heading: int) -> Actions | None:
        quarters = (heading - self._env.agent_dir) % len(HEADINGS)
        return (None, Actions.right, Actions.right, Actions.left)[quarters]
