"""A level with one link removed or added, and whether any player could tell."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from playprobe.core.action import Action
from playprobe.core.geometry import Point
from playprobe.core.graphs import breadth_first
from playprobe.core.incident import Incident
from playprobe.core.observation import Observation
from playprobe.formats.level import Level
from playprobe.worlds.lab import LabOptions
from playprobe.worlds.lab.layout import Layout
from playprobe.worlds.lab.rooms import Room, Rooms
from playprobe.worlds.lab.world import REACH, LabWorld

Link = tuple[str, str]
_State = tuple[Room, frozenset[str], bool]
"""Where the player is, the open doors, and whether the presses of one button are odd."""

MOST_STATES = 200_000


class TooManyStatesError(Exception):
    """For the bound, or for the time."""


class Rewired:
    """The level's world, with no ground truth and with one link that can be changed."""

    def __init__(self, level: Level, options: LabOptions) -> None:
        self._world = LabWorld(level, options)
        self.traits = self._world.traits
        self._changed: Link | None = None

    def change(self, link: Link | None) -> None:
        for each in filter(None, (self._changed, link)):
            self._world.flip_link(*each)
        self._changed = link

    def reset(self, seed: int) -> None:
        self._world.reset(seed)

    def observe(self, agent: str) -> Observation:
        return self._world.observe(agent)

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        return self._world.step(actions)

    def close(self) -> None:
        self._world.close()


class Wiring:
    def __init__(self, level: Level, options: LabOptions) -> None:
        self._layout, self._options = Layout(level), options
        self._buttons = [thing for thing in self._layout.fixtures if thing.kind == "button"]
        doors = [thing.id for thing in self._layout.fixtures if thing.kind == "door"]
        self.possible = {(button.id, door) for button in self._buttons for door in doors}
        self.links = self.possible.intersection(self._layout.blueprint().links or ())
        self._flips = {
            button.id: frozenset(door for door in doors if (button.id, door) in self.links)
            for button in self._buttons
        }
        self._known: set[str] = set()

    def presses_that_show(self, link: Link, deadline: float) -> list[str] | None:
        """The fewest after which its door is seen to differ, or None if none do.

        Until then a mutant plays just as the level does, since no one passes a door unseen.
        """
        button, door = link
        self._known = self._known or self._buttons_ever_seen(deadline)
        for reach, opened, presses in self._states(self._known, button, deadline):
            if presses.count(button) % 2 and self._rooms.shows(door, reach, opened):
                return list(presses)
        return None

    def _buttons_ever_seen(self, deadline: float) -> set[str]:
        """A button can be pressed through a door, but only by a player who knows of it."""
        known, hidden = set[str](), set(self._flips)
        try:
            while hidden:
                sightings = (
                    {name for name in hidden if self._rooms.shows(name, reach, opened)}
                    for reach, opened, _ in self._states(known, None, deadline)
                )
                if not (news := next(filter(None, sightings), None)):
                    break
                known, hidden = known | news, hidden - news
        except TooManyStatesError:
            return known | hidden
        return known

    def _states(
        self, buttons: set[str], counted: str | None, deadline: float
    ) -> Iterator[tuple[set[Room], frozenset[str], tuple[str, ...]]]:
        """Breadth first: the rooms in reach, the open doors, and the presses that lead there."""
        first = self._rooms.of[self._start], frozenset(self._layout.start().active), False
        presses: dict[_State, tuple[str, ...]] = {first: ()}
        useful = sorted(b for b in buttons if self._flips[b] or b == counted)
        reach = lru_cache(1)(self._rooms.reach)

        def onward(state: _State) -> Iterator[_State]:
            room, opened, odd = state
            for button in useful:
                for side in sorted(self._sides[button] & reach(room, opened)):
                    after = side, opened ^ self._flips[button], odd ^ (button == counted)
                    if after not in presses:
                        presses[after] = *presses[state], button
                        yield after

        for state in breadth_first([first], onward):
            if len(presses) > MOST_STATES or time.monotonic() > deadline:
                raise TooManyStatesError
            yield reach(*state[:2]), state[1], presses[state]

    @cached_property
    def _start(self) -> Point:
        players = self._layout.start().players
        x, y, z = players[self._options.player or next(iter(players))].feet
        return x, self._layout.physics.floor_below((x, y, z)), z

    @cached_property
    def _rooms(self) -> Rooms:
        return Rooms(self._layout, self._options.view_distance)

    @cached_property
    def _sides(self) -> dict[str, set[Room]]:
        """By button: the rooms that it can be pressed from."""
        return {button.id: self._rooms.around(button.cell, REACH) for button in self._buttons}
