"""What the device's screen shows of the room."""

import math
from itertools import product

import numpy as np

from playprobe.worlds.webxr.ar.directions import Array
from playprobe.worlds.webxr.ar.paths import Pose
from playprobe.worlds.webxr.ar.room import Room

VIEW_DEGREES = 60.0
"""From the top of the screen to its bottom."""

_HALF_SIZE = math.tan(math.radians(VIEW_DEGREES / 2)) * np.array([640 / 400, 1])
_SPOTS = sorted(
    product(np.linspace(-0.8, 0.8, 7), np.linspace(-0.8, 0.8, 5)), key=lambda at: math.hypot(*at)
)
_RAYS = np.array([(*(_HALF_SIZE * spot), -1.0) for spot in _SPOTS])


def tappable(room: Room, pose: Pose) -> dict[str, Array]:
    """For each kind of surface on the screen, its point that is nearest to the middle."""
    rays = pose.turn.apply(_RAYS)
    lengths, kinds = room.cast(pose.position[None], rays)
    firsts = zip(*np.unique(kinds, return_index=True), strict=True)
    return {str(kind): pose.position + lengths[at] * rays[at] for kind, at in firsts if kind}


def eccentricity(pose: Pose, point: Array) -> float:
    """0 in the middle of the screen, 1 at its edge, and more beyond."""
    x, y, z = pose.turn.apply(point - pose.position, inverse=True)
    return float(np.max(np.abs([x, y]) / _HALF_SIZE) / -z) if z < 0 else math.inf
