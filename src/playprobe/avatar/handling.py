"""What the controls do to a body, fitted by least squares to whatever was played.

Directions over the ground are complex numbers, so that turning one is a multiplication.
"""

import cmath
import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playprobe.avatar.names import with_named_directions
from playprobe.core.action import Hold
from playprobe.core.geometry import Point
from playprobe.core.screen import Pose
from playprobe.skills.plan import Steering

Frame = Literal["view", "world", "heading"]
"""What the directions of the controls turn with."""
Floats = NDArray[np.float64]

FASTEST = 1.0
"""In body heights a tick. Anything faster is a teleport."""

_FRAMES: tuple[Frame, ...] = "view", "world", "heading"
_MOST_SAMPLES = 600
_SLOWEST = 0.002
_SLOWEST_TURN = 0.004
_SIGNIFICANT = 3.0
_SAME_WAY = math.radians(35)
_LONGEST_RISE = 30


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


class _Sample(NamedTuple):
    shares: dict[str, float]
    """For how much of the step each control was held."""
    velocities: tuple[complex, ...]
    turns: tuple[float, ...]
    """Each by frame."""
    took_off: bool | None
    """None unless it stood on the ground."""


class Observations:
    """Of one type of body."""

    def __init__(self) -> None:
        self.count = 0
        self._samples: deque[_Sample] = deque(maxlen=_MOST_SAMPLES)
        self._yaws: deque[float] = deque(maxlen=31)
        self._pitches: deque[float] = deque(maxlen=31)
        self._is_flat = False

    def add(self, before: Pose, hold: Hold, after: Pose) -> None:
        ticks, self._is_flat = hold.ticks + hold.rest, after.is_flat
        ends = [over_ground(pose.position, is_flat=after.is_flat) for pose in (before, after)]
        velocity = (ends[1] - ends[0]) / after.size / ticks
        # In a headset, limbs may take steps of their own.
        if hold.limbs or not abs(velocity) < FASTEST:
            return
        turns = [wrapped(angle_of(after, frame) - angle_of(before, frame)) for frame in _FRAMES]
        middles = (angle_of(before, f) + turn / 2 for f, turn in zip(_FRAMES, turns, strict=True))
        rise = (after.position[1] - before.position[1]) / after.size
        is_up = rise > 0.1 and not after.is_grounded
        is_pointing = bool(hold.at or hold.pointer)
        sample = _Sample(
            dict.fromkeys(hold.controls, hold.ticks / ticks),
            tuple(velocity * cmath.rect(1, -angle) for angle in middles),
            (0, 0, 0) if any(hold.look) or is_pointing else tuple(t / ticks for t in turns),
            is_up if before.is_grounded and ticks <= _LONGEST_RISE else None,
        )
        self._samples.append(sample)
        self.count += 1
        if hold.look[0] and not is_pointing:
            self._yaws.append(turns[0] / hold.look[0])
        if hold.look[1] and not is_pointing and (tilt := after.pitch - before.pitch):
            self._pitches.append(tilt / hold.look[1])

    def fit(self) -> Handling:
        samples = list(self._samples)
        names = sorted({name for sample in samples for name in sample.shares})
        if not names:
            return Handling()
        held = np.array([[*(s.shares.get(n, 0) for n in names), 1] for s in samples], float)
        jump = self._jump(names, held, samples)
        velocities = np.array([sample.velocities for sample in samples])
        if jump and self._is_flat:
            velocities = velocities[:, 1:2].real.repeat(len(_FRAMES), axis=1).astype(complex)
        # Against a wall, a control that moves the body would pass for one that does not.
        moved = np.abs(velocities[:, 0]) > _SLOWEST / 2
        moved |= moved.sum() < 4
        effects, errors, misfits = _regression(held[moved], _clipped(velocities[moved]))
        # Of frames that have not turned apart, the first is the likeliest to matter later.
        best = int(np.argmax(misfits <= misfits.min() * 1.05))
        turns, turn_errors, _ = _regression(held, np.array([[s.turns[best]] for s in samples]))
        turners = {
            name: float(turn)
            for name, turn, error in zip(names, turns[:, 0], turn_errors[:, 0], strict=False)
            if abs(turn) > max(_SLOWEST_TURN, _SIGNIFICANT * error)
        }
        movers = _movers(names, effects[:, best], errors[:, best], jump)
        spare = [name for name in names if name != jump and name not in turners]
        movers = with_named_directions(
            movers, spare, across=not (turners or (jump and self._is_flat))
        )
        yaw = median(self._yaws) if self._yaws else 0.0
        pitch = median(self._pitches) if self._pitches else 0.0
        per_pixel = (yaw, pitch) if abs(yaw) > 1e-4 else (0, 0)
        return Handling(_FRAMES[best], movers, turners, jump, *per_pixel)

    def _jump(self, names: list[str], held: Floats, samples: list[_Sample]) -> str:
        """Seen from above, a body is on the floor only while it leans on a wall."""
        rows = [index for index, sample in enumerate(samples) if sample.took_off is not None]
        if len(rows) < len(samples) / 4:
            return ""
        took_off = np.array([[float(bool(samples[row].took_off))] for row in rows])
        effects = _regression(np.sign(held[rows]), took_off)[0][:-1, 0]
        return names[int(effects.argmax())] if effects.max() > 0.3 else ""


def _regression(held: Floats, outcomes: Floats) -> tuple[Floats, Floats, Floats]:
    """For each column of outcomes: the effects, their standard errors, and what is unexplained."""
    inverse = np.linalg.inv(held.T @ held + 0.1 * np.eye(held.shape[1]))
    effects = inverse @ held.T @ outcomes
    misfits = (np.abs(outcomes - held @ effects) ** 2).mean(axis=0)
    return effects, np.sqrt(np.outer(inverse.diagonal(), misfits)), misfits


def _clipped(velocities: Floats) -> Floats:
    """A dash or a knock would outweigh many steps."""
    speeds = np.abs(velocities)
    most = np.quantile(speeds[speeds > 0], 0.8) if speeds.any() else 1.0
    clipped: Floats = velocities * np.minimum(1, most / np.maximum(speeds, 1e-12))
    return clipped


def _movers(names: list[str], effects: Floats, errors: Floats, jump: str) -> dict[str, complex]:
    found = [
        (abs(effect) / (error + 1e-9), name, complex(effect))
        for name, effect, error in zip(names, effects, errors, strict=False)
        if name != jump and abs(effect) > max(_SLOWEST, _SIGNIFICANT * error)
    ]
    fastest, movers = max((abs(each[2]) for each in found), default=0), dict[str, complex]()
    for _, name, velocity in sorted(found, key=lambda each: -each[0]):
        is_new = all(abs(cmath.phase(velocity / known)) > _SAME_WAY for known in movers.values())
        if is_new and abs(velocity) > 0.3 * fastest:
            movers[name] = velocity
    return movers
