"""Tries an app's own controls: its keys, and its ways of getting about."""

import math
from collections.abc import Callable, Iterator

from playprobe.agents.agent import Script
from playprobe.agents.auto.tasks import TaskRunner
from playprobe.core.action import Steer, Teleport
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Point, flat_distance
from playprobe.navigation.paths import reachable
from playprobe.skills.plan import PressKey, SteerTo, TeleportTo
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill

_MOST_STOPS = 24
_MOST_MARKS = 12
_GAP = 2.0
_TRIES = 3
_MAT_HEIGHT = 0.3
_LARGEST_MAT = 5.0
_ON_TOP = 0.5
_SECONDS_AFTER_A_KEY = 0.5


class AppControls:
    def __init__(self, player: Player, runner: TaskRunner, explore: Callable[[], Script]) -> None:
        """`explore` sees to whatever has turned up, with no reset."""
        self._player = player
        self._memory = player.memory
        self._runner = runner
        self._explore = explore
        self._pressed: set[str] = set()
        self._toured: set[type[SteerTo | TeleportTo]] = set()

    def play(self) -> Script:
        controls = self._memory.now.controls
        for key in controls.keys:
            if key not in self._pressed:
                self._pressed.add(key)
                yield from self._get_up()
                yield from self._player.perform(PressKey(key=key))
                yield from self._player.wait(_SECONDS_AFTER_A_KEY)
                yield from self._explore()
        if controls.teleports:
            yield from self._tour(TeleportTo)
        if controls.steers:
            yield from self._tour(SteerTo)

    def _tour(self, ride: type[SteerTo | TeleportTo]) -> Script:
        """Give up soon if the control moves nobody: the world can only guess that it does."""
        if ride in self._toured:
            return
        self._toured.add(ride)
        memory, works, tries = self._memory, False, 0
        yield from self._get_up()
        stops = self._stops()
        while stops and (works or tries < _TRIES):
            stop = min(stops, key=lambda each: flat_distance(each, memory.now.position))
            stops.remove(stop)
            tries += 1
            works |= yield from self._ride(ride(position=stop))
            yield from self._get_up()
            yield from self._explore()

    def _ride(self, call: SteerTo | TeleportTo) -> Skill:
        """Succeeds if the control took the player well on the way, walking left aside."""
        memory, gained = self._memory, 0.0
        for action in self._player.perform(call):
            before = flat_distance(memory.now.position, call.position)
            yield action
            if isinstance(action, Steer | Teleport):
                gained += before - flat_distance(memory.now.position, call.position)
        is_there = flat_distance(memory.now.position, call.position) <= _ON_TOP
        return gained > _ON_TOP and (is_there or isinstance(call, TeleportTo))

    def _get_up(self) -> Script:
        if not (self._memory.now.alive and self._memory.now.place):
            yield from self._runner.restart()

    def _stops(self) -> list[Point]:
        """What lies on the floor to be stood on, then places as far from each other as can be."""
        here = self._memory.now.place
        costs = self._memory.terrain.costs
        if here is None or here not in costs:
            return []
        places = dict.fromkeys(reachable(costs, here))
        stops = list(dict.fromkeys(filter(places.__contains__, self._marks())))[:_MOST_MARKS]
        gaps = {place: min(math.dist(place, s) for s in (here, *stops)) for place in places}
        while len(stops) < _MOST_STOPS and gaps[stop := max(gaps, key=gaps.__getitem__)] > _GAP:
            stops.append(stop)
            gaps = {place: min(gap, math.dist(place, stop)) for place, gap in gaps.items()}
        return stops

    def _marks(self) -> Iterator[Point]:
        floor = self._memory.now.position[1]
        for entity in self._memory.entities.values():
            box = entity.box
            is_mat = abs(box.high[1] - floor) < _MAT_HEIGHT and math.dist(*box) < _LARGEST_MAT
            if is_mat or Affordance.TRIGGER in entity.affordances:
                centre = box.centre[0], floor, box.centre[2]
                if near := self._memory.terrain.near(centre, _ON_TOP):
                    yield min(near, key=lambda place: math.dist(place, centre))
