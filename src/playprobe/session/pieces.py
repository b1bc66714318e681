"""Cuts a hold into short ones that do the same, so that rules see what happens in between."""

from collections.abc import Iterator
from dataclasses import replace

from playprobe.core.action import Hold
from playprobe.core.observation import Observation

_TICKS = 3


def pieces_of(hold: Hold) -> list[Hold]:
    """A motion of the pointer or of limbs, and typing, take as long as their hold."""
    is_plain = hold == Hold(hold.controls, hold.ticks, hold.rest)
    held = [*_cut(hold.ticks)] if is_plain else [hold.ticks]
    quiet = replace(hold, rest=0, way_to=None)
    idle = Hold(detail=hold.detail, watching=hold.watching or hold.at)
    pieces = [replace(quiet, ticks=ticks) for ticks in held]
    pieces += [replace(idle, ticks=ticks) for ticks in _cut(hold.rest)]
    return [*pieces[:-1], replace(pieces[-1], way_to=hold.way_to, jump_height=hold.jump_height)]


def joined(first: Observation, last: Observation) -> Observation:
    """As if one step had led to the last, since a world tells of some things only once."""
    screen = last.screen
    if screen and (earlier := first.screen):
        screen = replace(
            screen,
            missed=earlier.missed or screen.missed,
            ran={**earlier.ran, **screen.ran},
            variables={**earlier.variables, **screen.variables},
        )
    used = tuple(dict.fromkeys(first.used + last.used))
    return replace(last, screen=screen, used=used, novelty=first.novelty + last.novelty)


def _cut(ticks: int) -> Iterator[int]:
    return (min(_TICKS, ticks - start) for start in range(0, ticks, _TICKS))
