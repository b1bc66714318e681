"""BVH skeletons, as rows of each joint's channels and of its position in the world."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from playprobe.core.errors import InputError
from playprobe.core.event import NS_PER_SECOND, Event
from playprobe.formats.recordings.base import text_lines
from playprobe.formats.recordings.blocks import Tabular

MOST_JOINTS = 2000
_BLOCK = 512
"""Frames posed at once."""
_CHANNELS = {
    f"{axis}{kind}".lower(): axis + kind for axis in "XYZ" for kind in ("position", "rotation")
}

Array = NDArray[np.float64]
Lines = Iterator[tuple[int, str]]


@dataclass
class _Joint:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[str] = field(default_factory=list)
    first_column: int = 0


class Skeleton(Tabular):
    kind = "BVH"

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        self.topics[""] = ""
        lines = (pair for pair in enumerate(text_lines(self.path), 1) if not pair[1].isspace())
        joints = self._hierarchy(lines)
        frames = int(self._setting(lines, "Frames"))
        frame_ns = self._setting(lines, "Frame Time") * NS_PER_SECOND
        in_file = sorted(joints, key=lambda joint: joint.first_column)
        channels = [f"{joint.name}.{channel}" for joint in in_file for channel in joint.channels]
        names = channels + [f"{joint.name}.{axis}" for joint in joints for axis in "xyz"]
        frame = 0
        while block := [self._frame(*line, len(channels)) for line in islice(lines, _BLOCK)]:
            motion = np.array(block)
            for row in np.hstack([motion, *_positions(joints, motion)]).tolist():
                yield Event(round(frame * frame_ns), "", dict(zip(names, row, strict=True)))
                frame += 1
        if frame != frames:
            raise InputError(
                f"{self.path}: it announces {frames} frames but holds {frame}. "
                "Copy it again, or correct the line 'Frames:'."
            )

    def _hierarchy(self, lines: Lines) -> list[_Joint]:
        joints: list[_Joint] = []
        open_joints: list[int] = []
        for number, line in lines:
            words = line.replace("{", " { ").replace("}", " } ").split()
            if words[0].upper() == "MOTION" and joints and not open_joints:
                return joints
            try:
                while words:
                    words = _statement(words, joints, open_joints)
            except (ValueError, LookupError) as error:
                raise InputError(
                    f"{self.path}, line {number}: '{line.strip()[:60]}' does not fit here in a "
                    "BVH hierarchy. Check the line, the braces, and that no name is used twice."
                ) from error
            if len(joints) > MOST_JOINTS:
                raise InputError(f"{self.path}: more than the limit of {MOST_JOINTS} joints.")
        raise InputError(f"{self.path}: it ends before MOTION. Is the file cut short?")

    def _setting(self, lines: Lines, name: str) -> Fraction:
        number, line = next(lines, (0, ""))
        label, _, text = line.partition(":")
        try:
            if label.lower().split() == name.lower().split() and 0 < float(text) < 1e9:
                return Fraction(text.strip())
        except ValueError:
            pass
        place = f"line {number}" if number else "at the end"
        raise InputError(f"{self.path}, {place}: expected '{name}:' and a number above 0.")

    def _frame(self, number: int, line: str, width: int) -> list[float]:
        try:
            values = [float(word) for word in line.split()]
        except ValueError as error:
            raise InputError(f"{self.path}, line {number}: {error}. Correct it.") from error
        if len(values) != width:
            raise InputError(
                f"{self.path}, line {number}: {len(values)} numbers for {width} channels. "
                "Is the file cut short?"
            )
        return values


def _statement(words: list[str], joints: list[_Joint], open_joints: list[int]) -> list[str]:
    """Apply the first statement in `words`, and give the words after it."""
    keyword, *rest = words
    match keyword.upper():
        case "HIERARCHY" | "{":
            return rest
        case "}":
            open_joints.pop()
            return rest
        case "ROOT" | "JOINT" | "END":
            end = rest.index("{") if "{" in rest else len(rest)
            parent = None if keyword.upper() == "ROOT" else open_joints[-1]
            name = " ".join(rest[:end])
            if keyword.upper() == "END":
                name = f"{joints[open_joints[-1]].name}End"
            elif not name or any(joint.name == name for joint in joints):
                raise ValueError(name)
            open_joints.append(len(joints))
            joints.append(_Joint(name, parent))
            return rest[end:]
        case "OFFSET":
            joints[open_joints[-1]].offset = [float(rest[axis]) for axis in range(3)]
            return rest[3:]
        case "CHANNELS":
            count, joint = int(rest[0]), joints[open_joints[-1]]
            if joint.channels:
                raise ValueError(keyword)
            joint.first_column = sum(len(each.channels) for each in joints)
            joint.channels = [_CHANNELS[rest[1 + index].lower()] for index in range(count)]
            return rest[1 + max(count, 0) :]
    raise ValueError(keyword)


@np.errstate(all="ignore")
def _positions(joints: list[_Joint], motion: Array) -> list[Array]:
    """Forward kinematics. A position channel replaces the offset along its axis."""
    positions: list[Array] = []
    rotations: list[Array] = []
    for joint in joints:
        position = np.tile(joint.offset, (len(motion), 1))
        rotation: Array = np.tile(np.eye(3), (len(motion), 1, 1))
        for column, channel in enumerate(joint.channels, joint.first_column):
            axis = "XYZ".index(channel[0])
            if channel.endswith("position"):
                position[:, axis] = motion[:, column]
            else:
                rotation = rotation @ _turns(axis, motion[:, column])
        if joint.parent is not None:
            above = rotations[joint.parent]
            position = positions[joint.parent] + np.einsum("fij,fj->fi", above, position)
            rotation = above @ rotation
        positions.append(position)
        rotations.append(rotation)
    return positions


def _turns(axis: int, degrees: Array) -> Array:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    turns = np.tile(np.eye(3), (len(degrees), 1, 1))
    turns[:, first, first] = turns[:, second, second] = np.cos(np.radians(degrees))
    turns[:, second, first] = np.sin(np.radians(degrees))
    turns[:, first, second] = -turns[:, second, first]
    return turns
