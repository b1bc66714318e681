"""Holds an input from a fresh start, and measures what that does to the player."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from playprobe.avatar.handling import wrapped
from playprobe.core.geometry import Point, flat_distance
from playprobe.core.incident import Effect
from playprobe.worlds.godot.controls import Controls
from playprobe.worlds.godot.engine import Body, Engine, GameOverError, Push, Status
from playprobe.worlds.godot.options import Frame

STEPS = 8
"""Long enough to get going, and short enough not to get far."""


@dataclass
class Trial:
    step_seconds: float
    positions: list[Point]
    bodies: list[Body]
    ends_the_game: bool = False
    afterwards: Status | None = None

    @cached_property
    def strides(self) -> list[float]:
        return [flat_distance(a, b) for a, b in pairwise(self.positions)] or [0.0]

    @cached_property
    def best(self) -> int:
        """The last step at full speed: it has come round, and no wall deflects it."""
        fast = 0.97 * max(self.strides)
        return max(index for index, stride in enumerate(self.strides) if stride >= fast)

    @property
    def moves(self) -> bool:
        """Bit by bit, since a leap is a respawn."""
        return sum(sorted(self.strides)[:-1]) > self.bodies[0].radius / 20

    @property
    def speed(self) -> float:
        return self.strides[self.best] / self.step_seconds

    @property
    def lag(self) -> float:
        steps = self.best + 1
        return max(0.0, steps * self.step_seconds - sum(self.strides[:steps]) / self.speed)

    @property
    def rise(self) -> float:
        return max(y for _, y, _ in self.positions) - self.positions[0][1]

    def heading(self, frame: Frame) -> float:
        """A body may turn to where it goes, so it is taken as it stood before."""
        (x0, _, z0), (x1, _, z1) = self.positions[self.best : self.best + 2]
        yaw = self.bodies[self.best if frame == "camera" else 0].yaws[frame]
        return wrapped(math.atan2(x0 - x1, z0 - z1) - yaw)

    def turn(self, frame: Frame) -> float:
        return sum(wrapped(b.yaws[frame] - a.yaws[frame]) for a, b in pairwise(self.bodies))


class Trials:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @property
    def controls(self) -> Sequence[str]:
        """All that the game takes."""
        return self._engine.controls

    def hold(self, *inputs: str, steps: int = STEPS, delay: int = 0) -> Trial | None:
        """None if the game did not get as far as the trial."""
        engine = self._engine
        trial = Trial(engine.step_seconds, [], [])
        try:
            engine.start(Controls(), 0, afresh=False)
            trial.step_seconds = engine.step_seconds
            for _ in range(delay):
                engine.step(Push())
            self._measure(trial)
            for _ in range(steps):
                engine.step(Push(inputs))
                self._measure(trial)
            # Some act when a key is released.
            engine.step(Push())
            trial.afterwards = engine.status()
        except GameOverError:
            trial.ends_the_game = any(isinstance(each, Effect) for each in engine.incidents[-1:])
        return trial if trial.bodies else None

    def _measure(self, trial: Trial) -> None:
        if body := self._engine.body():
            trial.positions.append(self._engine.now.position)
            trial.bodies.append(body)
