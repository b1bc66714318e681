"""Turns a wish to go somewhere into buttons, for a body that slides."""

import math
from typing import NamedTuple

from playprobe.worlds.doom.chart import Spot

TICS = 4
"""To a step. There are 35 to a second."""
STRIDE = 32

_FRICTION = 0.90625
_THRUST = 1 / 32
_HARDEST_PUSH = 50
_KEPT = _FRICTION**TICS
_GAINED = _THRUST * _FRICTION * (1 - _KEPT) / (1 - _FRICTION)
_TOP_SPEED = STRIDE / TICS * _FRICTION
_TICS_AHEAD = 1.5
_TICS_TO_ARRIVE = 4


class Body(NamedTuple):
    x: float
    y: float
    z: float
    east: float
    north: float
    """Its speed, in units a tic."""
    degrees: float
    on_ground: float

    @property
    def spot(self) -> Spot:
        return self.x, self.y


class Buttons(NamedTuple):
    forward: float
    right: float
    turn_right: float
    use: bool = False
    fire: bool = False


def steer(body: Body, goal: Spot | None = None, facing: Spot | None = None) -> Buttons:
    """Without a goal, it brakes."""
    east, north = -_KEPT * body.east, -_KEPT * body.north
    if goal:
        dx = goal[0] - body.x - _TICS_AHEAD * body.east
        dy = goal[1] - body.y - _TICS_AHEAD * body.north
        rate = min(1 / _TICS_TO_ARRIVE, _TOP_SPEED / (math.hypot(dx, dy) or 1))
        east, north = east + dx * rate, north + dy * rate
    degrees = body.degrees
    if facing and math.dist(facing, body.spot) > 1:
        degrees = math.degrees(math.atan2(facing[1] - body.y, facing[0] - body.x))
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    forward, right = (east * cos + north * sin) / _GAINED, (east * sin - north * cos) / _GAINED
    excess = max(1, math.hypot(forward, right) / _HARDEST_PUSH)
    turn = (body.degrees - degrees + 180) % 360 - 180
    return Buttons(round(forward / excess), round(right / excess), round(turn, 1))
