"""Rotations as quaternions (x, y, z, w), one or an array of them. Unturned, a device faces -z."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

UP = np.array([0.0, 1.0, 0.0])
RIGHT = np.array([1.0, 0.0, 0.0])
AHEAD = np.array([0.0, 0.0, -1.0])


def unit(vectors: ArrayLike) -> Array:
    array = np.asarray(vectors, float)
    units: Array = array / np.linalg.norm(array, axis=-1, keepdims=True)
    return units


def cross(a: Array, b: Array) -> Array:
    """NumPy's own takes several times as long for single vectors."""
    following, last = [1, 2, 0], [2, 0, 1]
    crossed: Array = a[..., following] * b[..., last] - a[..., last] * b[..., following]
    return crossed


def about(axis: ArrayLike, radians: ArrayLike) -> Array:
    half = np.asarray(radians, float)[..., None] / 2
    return np.concatenate([np.sin(half) * unit(axis), np.cos(half)], axis=-1)


def compose(a: Array, b: Array) -> Array:
    """The turn `b` followed by the turn `a`."""
    u, s, v, t = a[..., :3], a[..., 3:], b[..., :3], b[..., 3:]
    scalar = s * t - np.sum(u * v, axis=-1, keepdims=True)
    return np.concatenate([s * v + t * u + cross(u, v), scalar], axis=-1)


def inverse(turn: Array) -> Array:
    return np.asarray(turn * [-1.0, -1.0, -1.0, 1.0])


def rotate(turn: Array, points: ArrayLike) -> Array:
    vectors = np.asarray(points, float)
    twice = 2 * cross(turn[..., :3], vectors)
    turned: Array = vectors + turn[..., 3:] * twice + cross(turn[..., :3], twice)
    return turned


def yaw_of(directions: Array) -> Array:
    yaw: Array = np.arctan2(-directions[..., 0], -directions[..., 2])
    return yaw


def pitch_of(directions: Array) -> Array:
    pitch: Array = np.arcsin(unit(directions)[..., 1])
    return pitch


def level(yaw: ArrayLike, pitch: ArrayLike) -> Array:
    """The turn without roll."""
    return compose(about(UP, yaw), about(RIGHT, pitch))


def facing(directions: Array) -> Array:
    return level(yaw_of(directions), pitch_of(directions))
