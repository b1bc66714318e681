"""What the camera strategies share: their options, and the limits that these put on any world."""

import math
from dataclasses import replace
from random import Random
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from playprobe.agents.agent import Request
from playprobe.agents.directed import Directed
from playprobe.core.action import Action, Aim, Move, Turn, Wait
from playprobe.core.errors import InputError
from playprobe.core.geometry import Point, along, degrees_between, flat_distance, offset, turned
from playprobe.core.observation import Observation
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.navigation.sight import Floats
from playprobe.skills.player import PATIENCE_SECONDS
from playprobe.skills.walking import Skill

FAR = 1000.0


class CameraOptions(Options):
    """The defaults are VRGuide's."""

    move_speed: float = Field(default=1.0, ge=0.01)
    turn_speed: float = Field(default=10.0, ge=0.1)
    move_step: float = Field(default=1.0, ge=0.05, le=100)
    turn_step: float = Field(default=10.0, ge=0.1, le=180)
    pitch_limit: float = Field(default=90.0, ge=0, le=90)
    yaw_limit: float = Field(default=180.0, ge=0, le=180)
    """To either side of where the camera first faces."""
    patience: float = Field(default=PATIENCE_SECONDS, ge=0, le=86_400)
    """The seconds to wait for something new, once all is used."""


class CameraAgent(Directed):
    options: ClassVar[type[Options]] = CameraOptions

    def __init__(self, traits: Traits, seed: int, options: Options) -> None:
        assert isinstance(options, CameraOptions)
        speed = min(traits.speed, options.move_speed)
        turn_speed = min(traits.turn_speed, options.turn_speed)
        super().__init__(replace(traits, speed=speed, turn_speed=turn_speed))
        self.settings = options
        self.memory = self.player.memory
        self.rng = Random(seed)
        self._holds_back = turn_speed < traits.turn_speed
        self._home_yaw: float | None = None

    @property
    def facing(self) -> Point:
        assert self.memory.now.facing
        return self.memory.now.facing

    def act(self, observation: Observation) -> Action | Request:
        if observation.facing is None:
            raise InputError("This world has no camera to steer. Play it with --agent auto.")
        if self._home_yaw is None:
            self._home_yaw = math.atan2(observation.facing[0], observation.facing[2])
        return self._limited(super().act(observation))

    def untried(self) -> list[str]:
        memory = self.memory
        return [n for n in memory.interactables if not memory.uses[n] and self.is_safe(n)]

    def targets(self) -> list[str]:
        return [name for name in self.untried() if name not in self.memory.absent]

    def is_safe(self, name: str) -> bool:
        return not self.player.deaths[name]

    def await_news(self) -> Skill:
        """Whether something new turns up in time."""
        known, end = set(self.targets()), self.memory.now.seconds + self.settings.patience
        while known.issuperset(self.targets()):
            if self.memory.now.seconds >= end or not self.memory.now.alive:
                return False
            yield Wait()
        return True

    def in_scope(self, directions: Floats) -> NDArray[np.bool_]:
        yaw, pitch = self._angles(directions)
        limits = self.settings
        return np.logical_and(abs(yaw) <= limits.yaw_limit, abs(pitch) <= limits.pitch_limit)

    def may_face(self, point: Point) -> bool:
        return bool(self.in_scope(np.array(offset(self.memory.eye, point))))

    def _angles(self, directions: Floats) -> tuple[Floats, Floats]:
        x, y, z = directions.T
        yaw = np.degrees(np.arctan2(x, z) - (self._home_yaw or 0.0))
        return (yaw + 180) % 360 - 180, np.degrees(np.arctan2(y, np.hypot(x, z)))

    def _limited(self, action: Action | Request) -> Action | Request:
        """The world's own camera may be faster and freer."""
        memory, traits = self.memory, self.memory.traits
        match action:
            case Move(towards, watching):
                here = memory.now.position
                share = traits.speed * traits.step_seconds / (flat_distance(here, towards) or 1.0)
                end = along(here, offset(here, towards), min(1.0, share))
                return Move(end, self._turned(watching or along(memory.eye, self.facing)))
            case Turn(towards):
                return Turn(self._turned(towards))
            case Aim(name) if name in memory.entities:
                centre = memory.entities[name].box.centre
                is_far = self.degrees_to(name) > traits.turn_speed * traits.step_seconds
                if (is_far and self._holds_back) or not self.may_face(centre):
                    return Turn(self._turned(centre))
        return action

    def _turned(self, towards: Point) -> Point:
        """A far point where the camera may look after one step of turning."""
        eye, traits = self.memory.eye, self.memory.traits
        goal = self._within_scope(offset(eye, towards))
        return along(eye, turned(self.facing, goal, traits.turn_speed * traits.step_seconds), FAR)

    def _within_scope(self, goal: Point) -> Point:
        limits = self.settings
        if limits.yaw_limit == 180 and limits.pitch_limit == 90:
            return goal
        (now, yaw), (_, pitch) = self._angles(np.array([self.facing, goal]))
        if limits.yaw_limit < 180:
            # The short way round may lead through what is out of scope.
            yaw = np.clip(np.clip(yaw, -limits.yaw_limit, limits.yaw_limit), now - 90, now + 90)
        pitch = np.clip(pitch, -limits.pitch_limit, limits.pitch_limit)
        return direction_of(math.degrees(self._home_yaw or 0.0) + yaw, pitch)

    def degrees_to(self, name: str) -> float:
        centre = self.memory.entities[name].box.centre
        return degrees_between(self.facing, offset(self.memory.eye, centre))


def direction_of(yaw: float, pitch: float) -> Point:
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    return math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)
