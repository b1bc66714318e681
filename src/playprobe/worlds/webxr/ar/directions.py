"""Directions in WebXR's axes, one or an array of them. Unturned, a device faces -z."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]

UP = np.array([0.0, 1.0, 0.0])
RIGHT = np.array([1.0, 0.0, 0.0])
AHEAD = np.array([0.0, 0.0, -1.0])


def unit(vectors: ArrayLike) -> Array:
    array = np.asarray(vectors, float)
    units: Array = array / np.linalg.norm(array, axis=-1, keepdims=True)
    return units


def about(axis: ArrayLike, radians: ArrayLike) -> Rotation:
    return Rotation.from_rotvec(np.asarray(radians, float)[..., None] * unit(axis))


def yaw_of(directions: Array) -> Array:
    yaw: Array = np.arctan2(-directions[..., 0], -directions[..., 2])
    return yaw


def pitch_of(directions: Array) -> Array:
    pitch: Array = np.arcsin(unit(directions)[..., 1])
    return pitch


def level(yaw: ArrayLike, pitch: ArrayLike) -> Rotation:
    """The rotation without roll."""
    return about(UP, yaw) * about(RIGHT, pitch)


def facing(directions: Array) -> Rotation:
    return level(yaw_of(directions), pitch_of(directions))
