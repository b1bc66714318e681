"""Takes the body to a point or a thing: along a way if the world knows one, else by trying."""

import math
import random
from collections.abc import Callable, Generator
from dataclasses import replace

from playprobe.avatar import Avatar
from playprobe.core.action import Detail, Hold
from playprobe.core.geometry import Point, flat_distance
from playprobe.navigation.steering import Headway

Trip = Generator[Hold, None, bool]

_STALLS = 3
_TICKS_OF_A_STALL = 40
_MOST_TICKS = 1200
_DIRECT = 2.0
_LONGEST_FLIGHT = 20


def wiggle(avatar: Avatar, watching: str = "") -> Trip:
    """Whether any control moves the body. If none does, the avatar takes it to be frozen."""
    start = avatar.pose and avatar.pose.position
    for mover in avatar.handling.movers:
        yield replace(avatar.nudge(mover), watching=watching)
        if not avatar.pose or avatar.pose.position != start:
            return True
    avatar.is_frozen = len(avatar.handling.movers) > 1
    return False


class Travel:
    """One trip. Distances are in heights of the body."""

    def __init__(
        self,
        avatar: Avatar,
        rng: random.Random,
        goal: Point,
        thing: str = "",
        extra: Callable[[], tuple[str, ...]] = tuple,
    ) -> None:
        """If a `thing` is named, the goal moves with it. `extra` gives controls to hold as well."""
        self.goal = goal
        self._avatar, self._rng, self._thing, self._extra = avatar, rng, thing, extra
        self.hops = rng.choice((0, 0, 0.05, 0.3))
        """How often it jumps for no reason, which gets it over gaps that it does not know of."""
        self._ticks = 0
        self._has_moved = False

    def go(self, within: float) -> Trip:
        avatar, stalls = self._avatar, 0
        while stalls < _STALLS and self._ticks < _MOST_TICKS and self._is_on():
            before = avatar.gap_to(self.goal)
            if before <= within:
                return True
            way: tuple[Point, ...] = ()
            if before > _DIRECT or stalls:
                way = yield from self._ask_the_way()
            end = way[-1] if way else avatar.pose.position if avatar.pose else None
            if avatar.knows_ways and before > _DIRECT and self._falls_short(end, within, stalls):
                yield from self._follow(way, within, goes_on=False)
                stalls += 2 * (avatar.gap_to(self.goal) > before - 1)
                continue
            if not (yield from self._follow(way, within)) and self._is_on():
                yield from self._get_free()
            elif self._is_on() and avatar.pose and self._is_under(self.goal):
                break
            stalls += self._is_on() and avatar.gap_to(self.goal) > before - 1
        return self._is_on() and avatar.gap_to(self.goal) <= within

    def _falls_short(self, end: Point | None, within: float, stalls: int) -> bool:
        """A way does not know of ladders, lifts and doors, so the last try is made straight on."""
        pose = self._avatar.pose
        if not (end and pose) or (stalls and self._rng.random() < 0.4):
            return False
        return math.dist(end, self.goal) / pose.size > within + _DIRECT

    def _is_under(self, point: Point) -> bool:
        """Or over it, with no means to get any nearer."""
        pose, handling = self._avatar.pose, self._avatar.handling
        is_stuck_there = pose and not (pose.is_flat or handling.jump)
        return bool(
            pose and is_stuck_there and flat_distance(pose.position, point) < 0.5 * pose.size
        )

    def _is_on(self) -> bool:
        avatar = self._avatar
        is_gone = self._thing and self._ticks and avatar.screen.focus is None
        return avatar.can_walk and not is_gone

    def _take(self, hold: Hold) -> Generator[Hold, None, None]:
        yield replace(hold, watching=self._thing, detail=Detail.POSE)
        self._ticks += hold.ticks + hold.rest
        self.goal = (self._thing and self._avatar.screen.focus) or self.goal

    def _ask_the_way(self) -> Generator[Hold, None, tuple[Point, ...]]:
        avatar = self._avatar
        assert avatar.pose
        height = avatar.jump_heights[avatar.pose.body] if avatar.handling.jump else 0.0
        yield from self._take(Hold(way_to=self.goal, jump_height=height))
        avatar.knows_ways |= bool(avatar.screen.way)
        return avatar.screen.way

    def _follow(self, way: tuple[Point, ...], within: float, *, goes_on: bool = True) -> Trip:
        """The waypoints, and then straight on. False if it was held up."""
        avatar, last = self._avatar, self._avatar.pose and self._avatar.pose.position
        for index, point in enumerate(way):
            if not (self._is_on() and avatar.pose and last) or avatar.gap_to(self.goal) <= within:
                return True
            if self._takes_a_jump(last, point):
                yield from self._jump(point)
            elif way[index + 1 :] and not self._is_a_corner(last, point, way[index + 1]):
                last = point
                continue
            if not (yield from self._walk(lambda point=point: point, 0.35)):  # type: ignore[misc]
                return False
            last = point
        return not goes_on or (yield from self._walk(lambda: self.goal, within, is_last=True))

    def _takes_a_jump(self, start: Point, end: Point) -> bool:
        pose = self._avatar.pose
        if not (pose and self._avatar.handling.jump):
            return False
        return end[1] - start[1] > 0.3 * pose.size or flat_distance(start, end) > 0.9 * pose.size

    def _is_a_corner(self, before: Point, point: Point, after: Point) -> bool:
        assert self._avatar.pose
        bend = max(abs(a - 2 * b + c) for a, b, c in zip(before, point, after, strict=True))
        return bend > 0.2 * self._avatar.pose.size

    def _walk(self, aim: Callable[[], Point], within: float, *, is_last: bool = False) -> Trip:
        avatar, headway = self._avatar, Headway(0.15)
        while self._is_on() and avatar.pose and self._ticks < _MOST_TICKS:
            pose, jump, gap = avatar.pose, avatar.handling.jump, avatar.gap_to(aim())
            across = flat_distance(pose.position, aim()) / pose.size
            if gap <= within or (not is_last and (jump or not pose.is_flat) and across <= within):
                return True
            if is_last and self._is_under(aim()):
                return True
            headway.note(gap, time=0)
            if (stalled := headway.stalled) > _TICKS_OF_A_STALL:
                return False
            is_above = aim()[1] - pose.position[1] > 0.6 * pose.size and across < 2
            is_due = stalled > _TICKS_OF_A_STALL / 3 or self._rng.random() < self.hops * (
                is_last or across > 3
            )
            if jump and pose.is_grounded and (is_above or is_due or avatar.is_at_a_brink(aim())):
                yield from self._jump(aim())
                headway.stalled += _TICKS_OF_A_STALL // 2
                continue
            hold = avatar.step_towards(aim(), also=self._extra())
            yield from self._take(hold)
            headway.stalled += hold.ticks
            is_still = avatar.pose and avatar.pose.position == pose.position
            if is_still and hold.controls and not self._has_moved:
                yield from wiggle(avatar, self._thing)
            self._has_moved = True
        return False

    def _jump(self, point: Point) -> Generator[Hold, None, None]:
        """The key is held for the full height, and sometimes pressed again at the top."""
        avatar, again = self._avatar, self._rng.random() < 0.5
        also: tuple[str, ...] = (avatar.handling.jump,)
        for index in range(_LONGEST_FLIGHT):
            if not (self._is_on() and (pose := avatar.pose)) or (index > 1 and pose.is_grounded):
                return
            hold = avatar.step_towards(point, also=also)
            yield from self._take(replace(hold, ticks=min(hold.ticks + 1, 6)))
            if index and avatar.pose and avatar.pose.position[1] < pose.position[1]:
                also, again = (
                    ((avatar.handling.jump,), False) if again and not also else ((), again)
                )

    def _get_free(self) -> Generator[Hold, None, None]:
        if not (yield from wiggle(self._avatar, self._thing)) and not self._is_on():
            return
        handling, rng = self._avatar.handling, self._rng
        choices = [*handling.movers, *handling.turners, *filter(None, [handling.jump])]
        held = rng.sample(choices, min(len(choices), rng.randint(1, 2)))
        yield from self._take(Hold((*held, *self._extra()), rng.randint(10, 45)))
