"""What the controls do to a body.

Directions over the ground are complex numbers, so that turning one is a multiplication.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from playprobe.core.geometry import Point
from playprobe.core.screen import Pose
from playprobe.skills.plan import Steering

Frame = Literal["view", "world", "heading"]
"""What the directions of the controls turn with."""

FASTEST = 1.0
"""In body heights a tick. Anything faster is a teleport."""


def over_ground(point: Point, *, is_flat: bool) -> complex:
    return complex(point[0], point[1] if is_flat else -point[2])


def wrapped(angle: float) -> float:
    return math.remainder(angle, math.tau)


def angle_of(pose: Pose, frame: Frame) -> float:
    return {"world": 0.0, "view": pose.view, "heading": pose.heading}[frame]


@dataclass
class Handling:
    frame: Frame = "world"
    movers: Mapping[str, complex] = field(default_factory=dict)
    """Velocities in that frame, in body heights a tick. One control for each direction."""
    turners: Mapping[str, float] = field(default_factory=dict)
    """How fast they turn the frame, in radians a tick."""
    jump: str = ""
    yaw_per_pixel: float = 0.0
    pitch_per_pixel: float = 0.0

    @classmethod
    def of(cls, steering: Steering) -> "Handling":
        movers = {name: complex(x, y) for name, x, y in steering.movers if x or y}
        turners = {name: rate for name, rate in steering.turners if rate}
        return cls(steering.frame, movers, turners, steering.jump, *steering.per_pixel)

    def as_steering(self, jump_height: float) -> Steering:
        """For a plan's file."""
        return Steering(
            frame=self.frame,
            movers=tuple((n, round(v.real, 4), round(v.imag, 4)) for n, v in self.movers.items()),
            turners=tuple((name, round(rate, 4)) for name, rate in self.turners.items()),
            jump=self.jump,
            jump_height=round(jump_height, 2),
            per_pixel=(round(self.yaw_per_pixel, 6), round(self.pitch_per_pixel, 6)),
        )
