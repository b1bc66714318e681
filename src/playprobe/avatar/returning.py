"""Carries out `walk_to` in a replay: back to where the body was when the plan was played."""

import random
from collections.abc import Callable, Generator, Iterator

from playprobe.avatar import Avatar
from playprobe.avatar.travel import Travel
from playprobe.core.action import Detail, Hold
from playprobe.core.screen import Screen
from playprobe.skills.plan import WalkTo

_CLOSE = 0.3
_CLOSE_ENOUGH = 1.5
_TRIPS = 3
_LOOKS = 4
_WAITS = 20


def walk_to(call: WalkTo, sense: Callable[[], Screen | None]) -> Generator[Hold, None, bool]:
    """Where the body is there already, no time passes."""
    avatar = Avatar(call.steering)
    avatar.note(None, sense() or Screen())
    for hold in _holds(call, avatar):
        yield hold
        avatar.note(None, sense() or Screen())
    # A door may lie on the spot.
    has_left = avatar.screen.scene != call.scene and avatar.has_steered
    return has_left or avatar.gap_to(call.position) <= _CLOSE_ENOUGH


def _holds(call: WalkTo, avatar: Avatar) -> Iterator[Hold]:
    for _ in range(_WAITS):
        if not (avatar.pose and avatar.screen.scene == call.scene):
            yield Hold(ticks=15, detail=Detail.POSE)
    for trip in range(_TRIPS):
        before = avatar.gap_to(call.position)
        travel = Travel(avatar, random.Random(trip), call.position)
        travel.hops = 0.1 * trip
        for hold in travel.go(within=_CLOSE) if avatar.screen.scene == call.scene else ():
            yield hold
            if avatar.screen.scene != call.scene:
                return
        if not _CLOSE_ENOUGH < avatar.gap_to(call.position) < before - 1:
            break
    for _ in range(_LOOKS):
        if max(map(abs, look := avatar.look_along(*call.facing))) > 1:
            yield Hold(ticks=2, look=look, detail=Detail.POSE)
