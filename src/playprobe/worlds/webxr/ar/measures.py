"""How a placed object stands in the room, and among the others."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from playprobe.worlds.webxr.ar.directions import UP, Array, unit
from playprobe.worlds.webxr.ar.room import Room

_OVERHANG = 0.05
_TOUCHING = 0.03
_COMPASS = unit([way for way in product(range(-2, 3), repeat=3) if way > (0, 0, 0)])


class Part(NamedTuple):
    """One mesh, taken as convex."""

    points: Array
    """Its outermost vertices."""
    axes: Array
    """Its own three, to which its faces tend to be square."""


def stance(room: Room, points: Array, up: Array) -> tuple[float, float]:
    """The gap to the nearest surface, negative if it is sunk in, and the tilt in degrees.

    What hangs on a wall may stand upright or square to the wall.
    """
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    shares = room.shares(middle[None])[0]
    is_over = np.all(np.abs(shares - shares.clip(0, 1)) * room.lengths <= _OVERHANG, axis=1)
    # Beyond the walls there is still the level of the floor to measure from.
    gaps = np.where(is_over | (room.kinds == "floor"), room.heights(points).min(axis=0), np.inf)
    gap = gaps[np.abs(gaps).argmin()]
    uprights = [UP, *room.normals[np.abs(gaps) <= max(abs(gap), _TOUCHING)]]
    return float(gap), math.degrees(math.acos(np.clip(np.max(uprights @ up), -1, 1)))


def overlap(first: list[Part], second: list[Part]) -> float:
    """How deep a part of one object lies in a part of the other, or 0."""
    if not _boxes_meet(*(np.vstack([part.points for part in each]) for each in (first, second))):
        return 0.0
    pairs = (pair for pair in product(first, second) if _boxes_meet(*(p.points for p in pair)))
    return max((_depth(*pair) for pair in pairs), default=0.0)


def _boxes_meet(a: Array, b: Array) -> bool:
    return bool(np.all((a.min(axis=0) < b.max(axis=0)) & (b.min(axis=0) < a.max(axis=0))))


def _depth(a: Part, b: Part) -> float:
    """By separating axes: exact for boxes, and close for round shapes."""
    between = a.points.mean(axis=0) - b.points.mean(axis=0)
    edges = np.cross(a.axes[:, None], b.axes[None]).reshape(-1, 3)
    axes = np.vstack([a.axes, b.axes, edges, between, between * (1 - UP), _COMPASS])
    axes = unit(axes[np.linalg.norm(axes, axis=1) > 1e-6])
    first, second = a.points @ axes.T, b.points @ axes.T
    depths = np.minimum(first.max(0) - second.min(0), second.max(0) - first.min(0))
    return max(0.0, float(depths.min()))
