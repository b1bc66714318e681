"""The paths that the device follows: those of the gallery, and tracks fitted into a room."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from playprobe.worlds.webxr.ar.directions import (
    AHEAD,
    UP,
    Array,
    about,
    facing,
    level,
    pitch_of,
    unit,
    yaw_of,
)
from playprobe.worlds.webxr.ar.room import Room

_SECONDS = 12.0
_SAMPLES = 121
_PAN = math.radians(130)
_LOOKING_DOWN = math.radians(-52)
_ARM = 0.15
_CLOSE_UP = 0.5
_LARGEST_CIRCLE = 1.0
_MARGIN = 0.15
_HEADROOM = 0.9


class Pose(NamedTuple):
    position: Array
    turn: Rotation

    def for_page(self) -> list[list[float]]:
        return [self.position.tolist(), self.turn.as_quat().tolist()]


class Tap(NamedTuple):
    seconds: float
    direction: Array
    """In the device's own frame."""


@dataclass(frozen=True)
class DevicePath:
    seconds: Array
    """Rising from 0."""
    positions: Array
    turns: Rotation
    taps: list[Tap] = field(default_factory=list)
    room: str | None = None
    """The room whose coordinates it is in, if any."""
    is_loop: bool = False
    notes: tuple[str, ...] = ()

    @property
    def duration(self) -> float:
        return float(self.seconds[-1])

    def at(self, seconds: float) -> Pose:
        """Unless it is a loop, it is followed backwards after its end, so that nothing jumps."""
        lap, now = divmod(seconds, self.duration)
        now = self.duration - now if lap % 2 and not self.is_loop else now
        index = max(1, int(self.seconds.searchsorted(now)))
        (start, end), pair = self.seconds[index - 1 : index + 1], slice(index - 1, index + 1)
        share = (now - start) / (end - start)
        (here, there), (first, second) = self.positions[pair], self.turns[pair].as_quat()
        second = second * math.copysign(1, first @ second)
        turn = Rotation.from_quat(first + share * (second - first))
        return Pose(here + share * (there - here), turn)


def from_gallery(name: str, room: Room) -> DevicePath:
    seconds = np.linspace(0, _SECONDS, _SAMPLES)
    phase = 2 * np.pi * seconds / _SECONDS
    stand, view = room.stand, room.focus - room.stand
    positions = np.tile(stand, (_SAMPLES, 1))
    if name == "pan":
        # The floor is nearer than the table, so the device tips down as it turns away.
        swing = np.sin(phase)
        pitch = pitch_of(view) + (_LOOKING_DOWN - pitch_of(view)) * np.abs(swing)
        yaw = yaw_of(view) + _PAN * swing
        arm = about(UP, yaw).apply(_ARM * AHEAD)
        return DevicePath(seconds, positions + arm, level(yaw, pitch), is_loop=True)
    target = room.focus
    if name == "approach":
        way = view - _CLOSE_UP * unit(view)
        positions += (1 - np.cos(phase))[:, None] / 2 * way
    if name == "circle":
        radius = min(_LARGEST_CIRCLE, room.clearance(stand[None])[0] - _MARGIN)
        positions -= about(UP, yaw_of(view) + phase).apply(radius * AHEAD)
        target = np.array([stand[0], room.floor, stand[2]])
    return DevicePath(seconds, positions, facing(target - positions), is_loop=True)


def fitted(track: DevicePath, room: Room) -> DevicePath:
    """Centred on the stand, first facing the table, and shrunk if it would meet anything."""
    if track.room == room.name:
        return track
    # A device that points straight down faces the way that its top does.
    heading = track.turns[0].apply(AHEAD + UP / 10)
    turn = about(UP, yaw_of(room.focus - room.stand) - yaw_of(heading))
    offsets = turn.apply(track.positions)
    offsets -= (offsets.min(axis=0) + offsets.max(axis=0)) / 2
    space = np.array([room.clearance(room.stand[None])[0] - _MARGIN, _HEADROOM])
    extent = np.array([np.hypot(offsets[:, 0], offsets[:, 2]).max(), np.abs(offsets[:, 1]).max()])
    scale = 1 / max(1.0, *(extent / space))
    shrunk = f"The path is too large for {room.name}, so it was shrunk to {scale:.0%}."
    return replace(
        track,
        positions=room.stand + scale * offsets,
        turns=turn * track.turns,
        room=room.name,
        notes=(*track.notes, *[shrunk] * bool(scale < 1)),
    )
