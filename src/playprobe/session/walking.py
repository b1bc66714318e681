"""Gives the view of a game that those need who walk. The search finds the way into it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from playprobe.agents.auto import Auto
from playprobe.avatar.start import HasWalker, NoWalkerError, Start
from playprobe.core.errors import InputError
from playprobe.core.incident import Fault
from playprobe.core.world import World
from playprobe.session.session import Session
from playprobe.session.setup import Setup

_MOST_STEPS = 4000
_STEPS_TO_LEARN = 300
"""Once the body has moved, so that the avatar knows all of its controls."""


def walker_of(world: World, setup: Setup, start: Start | None = None) -> World:
    """Without a start, that of the first level."""
    if not isinstance(world, HasWalker):
        return world
    if start:
        try:
            return world.walker(start, math.inf)
        except NoWalkerError:
            # The menus or the controls may have changed since it was stored.
            if start.level:
                raise
    return world.first_walker() or world.walker(_first_start(world, setup), math.inf)


def faults_in_the_menus(world: World, setup: Setup) -> Iterator[Fault]:
    for session, _ in _search_briefly(world, setup):
        yield from session.faults


def _search_briefly(world: World, setup: Setup) -> Iterator[tuple[Session, Auto]]:
    session = Session(world, replace(setup, rules=None))
    search = Auto(world.traits, setup.seed, Auto.options())
    return ((session, search) for _ in islice(session.drive(search), _MOST_STEPS))


def _first_start(world: World, setup: Setup) -> Start:
    steps, faults = 0, dict[str, None]()
    for session, search in _search_briefly(world, setup):
        faults |= dict.fromkeys(fault.message for fault in session.faults)
        if (steps := steps + search.has_walked) > _STEPS_TO_LEARN:
            break
    if starts := search.starts():
        return starts[0]
    advice = "`playprobe test` with the agent auto plays any game."
    if search.steering() and not faults:
        raise InputError(f"Walking needs a 3D player, and this game's is flat. {advice}")
    problem = (
        "No input was found to move a player in 3D. Name the level with --set "
        "scene=res://FILE.tscn, the way there with --set menu=BUTTON, or the player with "
        f"--set player=PATH. {advice}"
    )
    raise NoWalkerError("\n".join([problem, *faults]))
