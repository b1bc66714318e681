"""Reads a path from a file: one that `playprobe record` made, or a table of poses."""

import re
from collections.abc import Sequence
from itertools import islice, product
from pathlib import Path
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from scipy.spatial.transform import Rotation

from playprobe.core.errors import InputError
from playprobe.core.event import NS_PER_SECOND
from playprobe.core.files import MEGABYTE, read_stored
from playprobe.formats.recordings import open_recording
from playprobe.formats.recordings.table import Table
from playprobe.worlds.webxr.ar.directions import (
    RIGHT,
    UP,
    Array,
    about,
)
from playprobe.worlds.webxr.ar.options import AROptions, Camera, RoomName, Up
from playprobe.worlds.webxr.ar.paths import DevicePath, Tap

MOST_POSES = 1_000_000
LARGEST_FILE = 100 * MEGABYTE
LONGEST_SECONDS = 3600

_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_FASTEST_WALK = 3.0
_RARITY = 0.1
_WORLD_TURNS = {"y": about(UP, 0), "z": about(RIGHT, -np.pi / 2)}
_CAMERA_TURNS = {
    "opengl": about(UP, 0),
    "optical": about(RIGHT, np.pi),
    "robot": Rotation.from_quat([0.5, -0.5, -0.5, 0.5]),
}
_FIELDS = ("x", "y", "z", "qx", "qy", "qz", "qw")
_POSITION = re.compile(r"(?:.*(?:pos|position|translation)|[tp]|prsr)?([xyz])")
_TURN = re.compile(r"(?:.*(?:orientation|rotation|quaternion|quat|rot)|q|qrs)([xyzw])")
_UNIT = re.compile(r"[\s_(\[]+(m|cm|mm)[)\]]?$")

Seconds = Annotated[float, Field(ge=0, le=LONGEST_SECONDS)]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Triple = tuple[Coordinate, Coordinate, Coordinate]


class Recorded(BaseModel):
    """The file of `playprobe record`, in WebXR's axes and in metres."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal[1] = 1
    room: RoomName | None = None
    """Where an emulated device was; the poses are then in that room's coordinates."""
    poses: list[tuple[Seconds, Triple, tuple[float, float, float, float]]] = Field(
        max_length=MOST_POSES
    )
    taps: list[tuple[Seconds, Triple]] = []
    """Each with its direction in the device's own frame."""


def read_track(file: Path, options: AROptions) -> DevicePath:
    if file.suffix.lower() == ".json":
        advice = "Give a file that `playprobe record` made."
        stored = read_stored(file, Recorded, limit=LARGEST_FILE, advice=advice)
        rows = np.array([(at, *position, *turn) for at, position, turn in stored.poses])
        seconds, positions, turns = _checked(file, rows)
        taps = [Tap(at - rows[:, 0].min(), np.array(way)) for at, way in stored.taps if any(way)]
        taps.sort(key=lambda tap: tap.seconds)
        return DevicePath(seconds, positions, turns, taps, stored.room)
    table = open_recording(file)
    if not isinstance(table, Table):
        raise InputError(f"{file}: a path is a TUM or CSV table, or a file of `playprobe record`.")
    columns = _columns(table)
    seconds, positions, turns = _checked(file, _rows(table, columns))
    up, camera, is_inverse = _convention(turns, options)
    if is_inverse:
        positions, turns = -turns.inv().apply(positions), turns.inv()
    named = _UNIT.search(columns[0].lower())
    scale = options.path_scale or (_UNITS[named[1]] if named else _scale(seconds, positions))
    note = (
        f"{file.name} was read with path_up={up}, path_camera={camera}, path_scale={scale:g} "
        f"and path_inverse={str(is_inverse).lower()}. If that is wrong, say so with --set."
    )
    positions = _WORLD_TURNS[up].apply(scale * positions)
    return DevicePath(seconds, positions, _in_webxr_axes(turns, up, camera), notes=(note,))


def _columns(table: Table) -> list[str]:
    """The names of the columns that hold `_FIELDS`."""
    names = table.layout.names
    others = [name for at, name in enumerate(names) if name and at != table.layout.time.position]
    if table.layout.header is None and len(others) == len(_FIELDS):
        return others
    found: dict[str, str] = {}
    for name in others:
        letters = re.sub(r"[\W_]", "", _UNIT.sub("", name.lower()))
        if match := _TURN.fullmatch(letters):
            found.setdefault(f"q{match[1]}", name)
        elif match := _POSITION.fullmatch(letters):
            found.setdefault(match[1], name)
    if missing := [field for field in _FIELDS if field not in found]:
        raise InputError(
            f"{table.path}: found no column for {', '.join(missing)} among {', '.join(names[:12])}."
            " Start the file with a header that names the time and x, y, z, qx, qy, qz and qw."
        )
    return [found[field] for field in _FIELDS]


def _rows(table: Table, columns: list[str]) -> Array:
    rows, start = [], None
    for event in islice(table.events(), MOST_POSES + 1):
        start = event.time_ns if start is None else start
        cells = [event.data[name] for name in columns]
        # A tracker that has lost the device leaves its cells empty.
        if all(isinstance(cell, float) for cell in cells):
            rows.append(((event.time_ns - start) / NS_PER_SECOND, *cells))
    if len(rows) > MOST_POSES:
        raise InputError(f"{table.path}: more than the limit of {MOST_POSES:,} poses. Thin it out.")
    return np.array(rows)


def _checked(file: Path, rows: Array) -> tuple[Array, Array, Rotation]:
    """Times, positions and turns. Of poses with one time, the last counts."""
    rows = rows.reshape(-1, 1 + len(_FIELDS))
    rows = rows[np.isfinite(rows).all(axis=1)][::-1]
    rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
    if len(rows) < 2:
        raise InputError(f"{file}: a path needs two poses at different times. Record for longer.")
    seconds = rows[:, 0] - rows[0, 0]
    if seconds[-1] > LONGEST_SECONDS:
        raise InputError(
            f"{file}: it lasts {seconds[-1]:,.0f} s, and the limit is {LONGEST_SECONDS:,} s. If "
            "its times are not seconds, put their unit in the header, as in `time (ms)`."
        )
    if (is_odd := np.abs(np.linalg.norm(rows[:, 4:], axis=1) - 1) > 0.1).any():
        raise InputError(
            f"{file}: at {seconds[is_odd][0]:g} s, qx, qy, qz and qw are no unit quaternion. "
            "Without a header, the columns must be the time, x, y, z, qx, qy, qz and qw."
        )
    return seconds, rows[:, 1:4], Rotation.from_quat(rows[:, 4:])


def _scale(seconds: Array, positions: Array) -> float:
    """The largest unit in which the device moves no faster than someone who walks."""
    ticks = np.linspace(0, seconds[-1], int(2 * seconds[-1]) + 2)
    places = np.column_stack([np.interp(ticks, seconds, axis) for axis in positions.T])
    speed = np.quantile(np.linalg.norm(np.diff(places, axis=0), axis=1), 0.9) / ticks[1]
    return next((size for size in _UNITS.values() if speed * size < _FASTEST_WALK), _UNITS["mm"])


def _in_webxr_axes(turns: Rotation, up: str, camera: str) -> Rotation:
    return _WORLD_TURNS[up] * turns * _CAMERA_TURNS[camera]


def _convention(turns: Rotation, options: AROptions) -> tuple[str, str, bool]:
    """The one in which the device is held most as people do: level, and with its top up."""

    def uprightness(convention: tuple[str, str, bool]) -> float:
        up, camera, is_inverse = convention
        held = _in_webxr_axes(turns.inv() if is_inverse else turns, up, camera)
        score = np.mean(held.apply(UP)[:, 1] - 3 * np.abs(held.apply(RIGHT)[:, 1]))
        return float(score) - _RARITY * is_inverse

    ups: Sequence[str] = [options.path_up] if options.path_up else get_args(Up)
    cameras: Sequence[str] = [options.path_camera] if options.path_camera else get_args(Camera)
    senses = [False, True] if options.path_inverse is None else [options.path_inverse]
    return max(product(ups, cameras, senses), key=uprightness)
