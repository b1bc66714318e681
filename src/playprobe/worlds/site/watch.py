"""Who sees what, and when."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, lru_cache

from playprobe.formats.site import Camera, Guard, Pair, Rectangle, Site, crosses
from playprobe.worlds.site.ground import gap, grown

_METRES_BETWEEN_LOOKS = 0.25
_SQUARE = 8.0
_STEPS_KEPT = 4096
_DEGREES_BETWEEN_RAYS = 3
_HALVINGS = 10

Pose = tuple[float, float, float, float]
"""A position, and the unit vector that is looked along."""


class Sentry:
    """A camera, or a guard, who looks the way that they walk."""

    def __init__(self, plan: Camera | Guard, walls: Sequence[Rectangle]) -> None:
        self.name, self.range, self.view = plan.name, plan.range, plan.view
        self.speed = plan.speed if isinstance(plan, Guard) else 0.0
        self.beat = plan.patrol if isinstance(plan, Guard) else [plan.at]
        self._cosine = math.cos(math.radians(plan.view / 2)) - 1e-9
        self._starts = [0.0]
        self._legs: list[tuple[Pose, float]] = []
        if isinstance(plan, Guard):
            for (x, y), (to_x, to_y) in plan.legs:
                length = math.hypot(to_x - x, to_y - y)
                self._legs.append(((x, y, (to_x - x) / length, (to_y - y) / length), length))
                self._starts.append(self._starts[-1] + length / plan.speed + plan.pause)
        else:
            angle = math.radians(plan.facing)
            self._legs.append(((*plan.at, math.cos(angle), math.sin(angle)), 0.0))
        xs, ys = zip(*self.beat, strict=True)
        self.zone = x0, y0, x1, y1 = grown((min(xs), min(ys), max(xs), max(ys)), plan.range)
        self._walls = [w for w in walls if w[0] < x1 and w[2] > x0 and w[1] < y1 and w[3] > y0]

    def pose(self, seconds: float) -> Pose:
        if not self.speed:
            return self._legs[0][0]
        seconds %= self._starts[-1]
        index = bisect_right(self._starts, seconds) - 1
        (x, y, dx, dy), length = self._legs[index]
        walked = min(length, (seconds - self._starts[index]) * self.speed)
        return x + dx * walked, y + dy * walked, dx, dy

    def sees(self, point: Pair, seconds: float) -> bool:
        x, y, dx, dy = self.pose(seconds)
        off_x, off_y = point[0] - x, point[1] - y
        distance = math.hypot(off_x, off_y)
        if distance > self.range or off_x * dx + off_y * dy < self._cosine * distance:
            return False
        return not any(crosses(wall, (x, y), point) for wall in self._walls)

    def field(self) -> list[Pair]:
        """The outline of what it sees at the start."""
        x, y, dx, dy = self.pose(0)
        count = math.ceil(self.view / _DEGREES_BETWEEN_RAYS)
        outline = [(x, y)] * (self.view < 360)
        for ray in range(count + 1):
            angle = math.atan2(dy, dx) + math.radians(self.view) * (ray / count - 0.5)
            end = x, y
            for halving in range(1, _HALVINGS):
                stretch = self.range / 2**halving
                further = end[0] + math.cos(angle) * stretch, end[1] + math.sin(angle) * stretch
                end = further if self.sees(further, 0) else end
            outline.append(end)
        return outline


class Watch:
    def __init__(self, site: Site) -> None:
        walls = [wall.rectangle for wall in site.walls]
        self.guards = [Sentry(guard, walls) for guard in site.guards]
        self.cameras = [Sentry(camera, walls) for camera in site.cameras]
        self._step = site.step
        self._stride = site.step * site.intruder.speed
        self._near = cache(self._sentries_near)
        self._pose = lru_cache(_STEPS_KEPT * len(self.guards) + 1)(Sentry.pose)

    def spotter(self, start: Pair, end: Pair, seconds: float) -> str:
        """Who sees an intruder at some time in the step that ends at `seconds`, if anyone does."""
        (ax, ay), (bx, by) = start, end
        for sentry in self._near(int(bx // _SQUARE), int(by // _SQUARE)):
            x, y, _, _ = self._pose(sentry, seconds) if sentry.speed else sentry.pose(0)
            closing = self._stride + sentry.speed * self._step
            if math.hypot(bx - x, by - y) > sentry.range + closing:
                continue
            looks = math.ceil(max(self._stride, closing - self._stride) / _METRES_BETWEEN_LOOKS)
            for look in range(looks):
                ago = look / looks
                point = bx + (ax - bx) * ago, by + (ay - by) * ago
                if sentry.sees(point, seconds - ago * self._step):
                    return sentry.name
        return ""

    def at_first_sight(self, point: Pair) -> str:
        return next((w.name for w in (*self.guards, *self.cameras) if w.sees(point, 0)), "")

    def _sentries_near(self, column: int, row: int) -> list[Sentry]:
        middle = (column + 0.5) * _SQUARE, (row + 0.5) * _SQUARE
        everyone = (*self.guards, *self.cameras)
        return [each for each in everyone if gap(each.zone, middle) <= _SQUARE + self._stride]
