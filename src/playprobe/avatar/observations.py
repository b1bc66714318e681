"""Finds what the controls do to a body, from whatever was played.

Walls, inertia and knocks blur most steps. So a control is judged by the steps in which it alone
was held, and by the fastest of those.
"""

import cmath
import math
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from playprobe.avatar.handling import FASTEST, Frame, Handling, angle_of, over_ground, wrapped
from playprobe.avatar.names import by_name_alone, is_named_for_a_direction, with_named_directions
from playprobe.core.action import Hold
from playprobe.core.screen import Pose

_FRAMES: tuple[Frame, ...] = "view", "world", "heading"
_MOST_TRIALS = 30
_MOST_TURNS = 600
_SLOWEST = 0.002
_SLOWEST_TURN = 0.004
_SIGNIFICANT = 4.0
_SAME_WAY = math.radians(35)
_LONGEST_STEP = 30
"""In ticks. In a longer one, a body would land again or meet a wall."""


class _Push(NamedTuple):
    velocity: complex
    earlier: complex
    """That of the step before."""
    angles: tuple[float, ...]
    """Of each frame."""


class _Effect(NamedTuple):
    velocity: complex
    agreement: float
    """The share of the pushes that went this way."""


class Observations:
    """Of one type of body."""

    def __init__(self) -> None:
        self.count = 0
        self._pushes: dict[str, deque[_Push]] = defaultdict(lambda: deque(maxlen=_MOST_TRIALS))
        self._trials, self._successes = Counter[str](), Counter[str]()
        self._stands, self._take_offs = Counter[str](), Counter[str]()
        self._turns: deque[tuple[dict[str, float], list[float]]] = deque(maxlen=_MOST_TURNS)
        self._yaws: deque[float] = deque(maxlen=31)
        self._pitches: deque[float] = deque(maxlen=31)
        self._coasts: deque[float] = deque(maxlen=31)
        """How much of its velocity was left in a step with nothing held."""
        self._speeds: deque[float] = deque(maxlen=31)
        """In those steps."""
        self._has_stood = False
        self._falls = self._hovers = 0
        self._is_flat = False
        self._last: tuple[Pose | None, complex, tuple[str, ...]] = None, 0, ()
        """The pose after the last step, with its velocity and controls."""

    def add(self, before: Pose, hold: Hold, after: Pose, *, is_steered: bool) -> None:
        ticks, self._is_flat = hold.ticks + hold.rest, after.is_flat
        ends = [over_ground(pose.position, is_flat=after.is_flat) for pose in (before, after)]
        velocity = (ends[1] - ends[0]) / after.size / ticks
        rise = (after.position[1] - before.position[1]) / after.size / ticks
        last, earlier, held = self._last
        self._last = after, velocity, hold.controls if not hold.rest else ()
        # In a headset, limbs may take steps of their own.
        if hold.limbs or not abs(velocity) < FASTEST:
            return
        self.count += not is_steered
        self._has_stood |= before.is_grounded
        turns = [wrapped(angle_of(after, frame) - angle_of(before, frame)) for frame in _FRAMES]
        if not (is_steered or hold.at or hold.pointer):
            self._note_turns(hold, turns, after.pitch - before.pitch)
        if last is not before or ticks > _LONGEST_STEP:
            return
        pressed = set(hold.controls).difference(held)
        if len(pressed) == 1 and before.is_grounded:
            self._stands.update(pressed)
            self._take_offs.update(pressed if rise * ticks > 0.15 and not after.is_grounded else ())
        is_alone = len(hold.controls) == 1 and not (hold.rest or any(hold.look))
        if not hold.controls:
            if abs(earlier) > _SLOWEST:
                self._coasts.append(min(1, max(0, (velocity / earlier).real)))
                self._speeds.append(abs(velocity))
            if not (before.is_grounded or after.is_grounded):
                self._falls += rise < -_SLOWEST
                self._hovers += bool(earlier) and not rise
        elif is_alone and (held == hold.controls or not earlier):
            middles = (angle_of(before, f) + t / 2 for f, t in zip(_FRAMES, turns, strict=True))
            self._note_push(hold.controls[0], _Push(velocity, earlier, tuple(middles)), is_steered)

    def fit(self) -> Handling:
        is_side_view = self._is_flat and self._has_gravity
        jump = self._jump() if is_side_view or not self._is_flat else ""
        pushes = {
            name: [_level(push) if is_side_view else push for push in each]
            for name, each in self._pushes.items()
            if name != jump and self._successes[name] >= self._trials[name] / 8
            if len(each) > 2 or is_named_for_a_direction(name)
        }
        frames = range(1, 2) if is_side_view else range(len(_FRAMES))
        choices = {index: self._movers(pushes, index) for index in frames}
        scores = {i: sum(each.agreement for each in found.values()) for i, found in choices.items()}
        # Of frames that have not turned apart, the first is the likeliest to matter later.
        best = next(index for index in frames if scores[index] >= 0.95 * max(scores.values()))
        movers = {name: effect.velocity for name, effect in choices[best].items()}
        turners = {n: rate for n, rate in self._turners(best).items() if n not in (*movers, jump)}
        spare = [name for name in self._trials if name != jump and name not in turners]
        movers = with_named_directions(movers, spare, across=not (turners or is_side_view))
        if len(movers) < 3 and not (turners or is_side_view) and self._never_stops:
            best, movers = 0, by_name_alone(spare, median(self._speeds), is_flat=self._is_flat)
        yaw = median(self._yaws) if self._yaws else 0.0
        pitch = median(self._pitches) if self._pitches else 0.0
        per_pixel = (yaw, pitch) if abs(yaw) > 1e-4 else (0, 0)
        return Handling(_FRAMES[best], movers, turners, jump, *per_pixel)

    @property
    def _never_stops(self) -> bool:
        """Then it moves whatever is held, as a snake does."""
        return len(self._coasts) > 3 and median(self._coasts) > 0.9

    @property
    def _has_gravity(self) -> bool:
        """Seen from above, a body is on the floor only while it leans on a wall."""
        return self._has_stood and self._falls + 1 > self._hovers / 2

    def _note_turns(self, hold: Hold, turns: list[float], tilt: float) -> None:
        ticks = hold.ticks + hold.rest
        if not any(hold.look) and ticks <= _LONGEST_STEP:
            shares = dict.fromkeys(hold.controls, hold.ticks / ticks)
            self._turns.append((shares, [turn / ticks for turn in turns]))
        if hold.look[0]:
            self._yaws.append(turns[0] / hold.look[0])
        if hold.look[1] and tilt:
            self._pitches.append(tilt / hold.look[1])

    def _note_push(self, control: str, push: _Push, is_steered: bool) -> None:
        """A body that only coasts gets slower. Steering picks its controls, and hugs walls."""
        velocity, earlier, _ = _level(push) if self._is_flat and self._has_gravity else push
        is_driven = abs(velocity) > _SLOWEST and (earlier / velocity).real < 1.02
        pushes = self._pushes[control]
        if is_driven and not (is_steered and len(pushes) > _MOST_TRIALS / 2):
            pushes.append(push)
        self._trials[control] += not is_steered
        self._successes[control] += is_driven and not is_steered

    def _jump(self) -> str:
        shares = {name: self._take_offs[name] / (tries + 1) for name, tries in self._stands.items()}
        best = max(shares, key=shares.__getitem__, default="")
        return best if best and shares[best] > 0.25 else ""

    def _movers(self, pushes: Mapping[str, Sequence[_Push]], frame: int) -> dict[str, _Effect]:
        """One control for each direction."""
        inertia = median(self._coasts) if self._coasts else 0.0
        effects = {
            n: found for n, each in pushes.items() if (found := _effect(each, frame, inertia))
        }

        def trust(name: str) -> float:
            share = self._successes[name] / (self._trials[name] + 2)
            return share * effects[name].agreement * (1 + 2 * is_named_for_a_direction(name))

        movers: dict[str, _Effect] = {}
        least = max(map(trust, effects), default=0) / 6
        for name in sorted((n for n in effects if trust(n) >= least), key=trust, reverse=True):
            ratios = [effects[name].velocity / known.velocity for known in movers.values()]
            if all(abs(cmath.phase(ratio)) > _SAME_WAY and abs(ratio) > 0.3 for ratio in ratios):
                movers[name] = effects[name]
        return movers

    def _turners(self, frame: int) -> dict[str, float]:
        """By least squares, since a car turns only while another control drives it."""
        names = sorted({name for shares, _ in self._turns for name in shares})
        if not names:
            return {}
        held = np.array([[*(shares.get(n, 0) for n in names), 1] for shares, _ in self._turns])
        turns = np.array([each[frame] for _, each in self._turns])
        inverse = np.linalg.inv(held.T @ held + 0.1 * np.eye(held.shape[1]))
        rates = inverse @ held.T @ turns
        errors = np.sqrt(inverse.diagonal() * np.mean((turns - held @ rates) ** 2))
        return {
            name: float(rate)
            for name, rate, error in zip(names, rates, errors, strict=False)
            if abs(rate) > max(_SLOWEST_TURN, _SIGNIFICANT * error)
        }


def _level(push: _Push) -> _Push:
    return push._replace(velocity=complex(push.velocity.real), earlier=complex(push.earlier.real))


def _effect(pushes: Sequence[_Push], frame: int, inertia: float) -> _Effect | None:
    """The way that most of them went. Along a wall a body is slower, so the fastest say where."""
    drives = [(p.velocity - inertia * p.earlier) * cmath.rect(1, -p.angles[frame]) for p in pushes]
    found = [(d / abs(d), abs(p.velocity)) for d, p in zip(drives, pushes, strict=True) if d]
    if not found:
        return None
    ways, speeds = map(np.array, zip(*found, strict=True))
    speeds = np.minimum(speeds, np.quantile(speeds, 0.8))
    is_near = abs(np.angle(ways[:, None] / ways)) < _SAME_WAY / 2
    support = is_near @ speeds**2
    alike = is_near[support.argmax()]
    agreement = support.max() / (speeds**2).sum()
    if agreement < 0.5 or speeds[alike].max() < _SLOWEST:
        return None
    way = np.angle((ways[alike] * speeds[alike] ** 4).sum())
    return _Effect(cmath.rect(speeds[alike].max(), way), agreement)
