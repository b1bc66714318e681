"""Learns what raw controls do to the player's body, and steers it with them."""

import cmath
import math
from collections import Counter, defaultdict

from playprobe.avatar.brinks import Brinks
from playprobe.avatar.handling import Handling, angle_of, over_ground, wrapped
from playprobe.avatar.observations import Observations
from playprobe.core.action import Detail, Hold
from playprobe.core.geometry import Point
from playprobe.core.screen import Pose, Screen
from playprobe.skills.plan import Steering

_TICKS_OF_REST = 120
"""A body that has not stirred for longer is taken to be out of the player's hands."""
_GROWTH_BETWEEN_FITS = 1.3
_LEAST_MOVE = 0.02
_LEAP = 2
_MOST_PIXELS = 600
_LONGEST_STRIDE = 12


class Avatar:
    def __init__(self, known: Steering | None = None) -> None:
        """With what is `known`, it steers any body that way and learns nothing."""
        self._known = known and Handling.of(known)
        self.screen = Screen()
        self.pose: Pose | None = None
        self.jump_heights: dict[str, float] = defaultdict(lambda: known.jump_height if known else 0)
        """By type of body, in the game's units."""
        self.has_steered = self.has_walked = False
        """Whether it has steered any body, and one in three dimensions."""
        self.moved_by: tuple[str, ...] = ()
        """The controls of the last step, if the body moved over the ground in it."""
        self.knows_ways = False
        """Whether the world has ever given one."""
        self.is_frozen = False
        """Whether no control moves the body just now, as in a dialogue."""
        self.brinks = Brinks()
        self._observed: dict[str, Observations] = defaultdict(Observations)
        self._strides: dict[str, Counter[bool]] = defaultdict(Counter)
        """By type of body, and by whether they were leaps."""
        self._fits: dict[str, tuple[int, Handling]] = {}
        self._still_ticks = 0
        self._is_steering = False

    def note(self, hold: Hold | None, screen: Screen) -> None:
        """Take in a step. Without a hold, the body got here in some other way."""
        before, after = self.pose, screen.pose
        self.screen, self.pose = screen, after
        self.is_frozen &= bool(hold and before and after and before.position == after.position)
        was_steering, self._is_steering, self.moved_by = self._is_steering, False, ()
        if not (hold and before and after and before.body == after.body) or screen.is_paused:
            return
        if not self._known:
            self.brinks.note(screen.scene, before, after)
        has_stirred = (before.position, before.view) != (after.position, after.view)
        self._still_ticks = 0 if has_stirred else self._still_ticks + hold.ticks + hold.rest
        ends = [over_ground(pose.position, is_flat=after.is_flat) for pose in (before, after)]
        if abs(ends[1] - ends[0]) > _LEAST_MOVE * after.size:
            self.moved_by = hold.controls
            self._strides[after.body][abs(ends[1] - ends[0]) > _LEAP * after.size] += 1
        if not (self._known or self.is_frozen) and self._still_ticks < _TICKS_OF_REST:
            self._observed[after.body].add(before, hold, after, is_steered=was_steering)

    @property
    def handling(self) -> Handling:
        if self.pose is None or self.only_leaps:
            return Handling()
        if self._known:
            return self._known
        count, fit = self._observed[self.pose.body].count, self._fits.get(self.pose.body)
        if fit is None or count > min(fit[0] * _GROWTH_BETWEEN_FITS, fit[0] + 60):
            fit = self._fits[self.pose.body] = count, self._observed[self.pose.body].fit()
        return fit[1]

    @property
    def only_leaps(self) -> bool:
        """Whether the body shows up a long way on once a move is over, and never in between."""
        strides = self._strides[self.pose.body] if self.pose else Counter()
        return strides[True] > 2 + 10 * strides[False]

    def steering(self) -> dict[str, Steering]:
        """By type of body, for those that it can steer."""
        fits = ((body, fit) for body, (_, fit) in self._fits.items() if fit.movers)
        return {body: fit.as_steering(self.jump_heights[body]) for body, fit in fits}

    @property
    def can_walk(self) -> bool:
        return not (self.screen.is_paused or self.is_frozen) and bool(self.handling.movers)

    def gap_to(self, point: Point) -> float:
        """In heights of the body."""
        return math.dist(self.pose.position, point) / self.pose.size if self.pose else math.inf

    def is_at_a_brink(self, goal: Point) -> bool:
        stride = 2 * _LONGEST_STRIDE * max(map(abs, self.handling.movers.values()), default=0)
        return bool(self.pose and self.brinks.is_ahead(self.screen.scene, self.pose, goal, stride))

    def look_at(self, point: Point) -> tuple[float, float]:
        """The mouse motion that turns the camera to a point, if the mouse turns it."""
        if not ((pose := self.pose) and pose.eye):
            return 0, 0
        ahead = over_ground(point, is_flat=False) - over_ground(pose.eye, is_flat=False)
        return self.look_along(cmath.phase(ahead), math.atan2(point[1] - pose.eye[1], abs(ahead)))

    def look_along(self, view: float, pitch: float) -> tuple[float, float]:
        handling, pose = self.handling, self.pose
        if pose is None:
            return 0, 0
        across = _pixels(wrapped(view - pose.view), handling.yaw_per_pixel)
        return across, _pixels(pitch - pose.pitch, handling.pitch_per_pixel)

    def nudge(self, mover: str) -> Hold:
        self._is_steering = True
        return Hold((mover,), 3, detail=Detail.POSE)

    def step_towards(self, point: Point, *, also: tuple[str, ...] = (), watching: str = "") -> Hold:
        """A short hold that brings the body nearer to a point."""
        handling, pose = self.handling, self.pose
        assert pose
        self._is_steering = self.has_steered = True
        self.has_walked |= not (pose.is_flat or self.screen.headset)
        way = over_ground(point, is_flat=pose.is_flat) - over_ground(
            pose.position, is_flat=pose.is_flat
        )
        way = (complex(way.real) if pose.is_flat and handling.jump else way) / pose.size
        movers, angle, look = handling.movers, angle_of(pose, handling.frame), 0.0
        speed = max(map(abs, movers.values()), default=1)
        ticks = max(2, min(_LONGEST_STRIDE, int(0.7 * abs(way) / speed)))
        if handling.yaw_per_pixel and handling.frame != "world" and abs(way) > 0.5:
            look = _pixels(wrapped(cmath.phase(way) - pose.view), handling.yaw_per_pixel)
            angle += look * handling.yaw_per_pixel
            ticks = 3 if abs(look * handling.yaw_per_pixel) > 0.5 else ticks
        local = way * cmath.rect(1, -angle)
        held = [
            name for name, v in movers.items() if local and math.cos(cmath.phase(local / v)) > 0.4
        ]
        if handling.turners and len(movers) < 3 and movers and not look:
            held, ticks = _drive(handling, local, ticks)
        controls = tuple(dict.fromkeys([*held, *also]))
        return Hold(controls, ticks, look=(look, 0), detail=Detail.POSE, watching=watching)


def _drive(handling: Handling, local: complex, ticks: int) -> tuple[list[str], int]:
    """For a body that must turn to where it goes. It keeps moving, or a car would not turn."""
    forward = max(handling.movers, key=lambda name: abs(handling.movers[name]))
    error = cmath.phase(local / handling.movers[forward])
    turner = max(handling.turners, key=lambda name: handling.turners[name] * error)
    needed = error / handling.turners[turner]
    if needed < 1.5:
        return [forward], ticks
    is_sharp = abs(error) > 1 and abs(local) < 3
    return [turner, *[forward] * (not is_sharp or ticks % 2 == 1)], max(2, min(ticks, int(needed)))


def _pixels(angle: float, per_pixel: float) -> float:
    return max(-_MOST_PIXELS, min(_MOST_PIXELS, round(angle / per_pixel))) if per_pixel else 0
