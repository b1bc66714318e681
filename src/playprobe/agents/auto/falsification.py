"""Pushes rules towards failing: repeats, approaches and lingers while a margin shrinks."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Generator, Mapping, Sequence, Set
from functools import partial

from playprobe.agents.agent import Request, Script
from playprobe.agents.auto.tasks import Task, TaskRunner
from playprobe.core.action import Action
from playprobe.core.geometry import Point
from playprobe.core.observation import Observation
from playprobe.skills.player import PATIENCE_SECONDS, Player
from playprobe.skills.walking import Skill

_MOST_REPEATS = 1000
_HOT_SPOTS = 8
_HOT_SPOTS_APART = 3.0
_LINGER_SECONDS = 5.0
_DELAYED_APPROACHES = 12
_NOISE = 1e-3

_Trial = Generator[Action | Request, None, float]
"""Returns the least margin that it met."""


class Lows(dict[str, float]):
    """The least margin of each rule so far."""

    records = 0

    def hear(self, margins: Mapping[str, float]) -> None:
        for rule, margin in margins.items():
            if margin < self.get(rule, math.inf) - _NOISE:
                self[rule] = margin
                self.records += 1


class Falsification:
    def __init__(self, player: Player, runner: TaskRunner, rng: random.Random) -> None:
        self._player = player
        self._memory = player.memory
        self._runner = runner
        self._rng = rng
        self._by_place: dict[str, dict[Point, float]] = defaultdict(dict)
        self._trial, self._lately = Lows(), Lows()
        self._restless: set[str] = set()
        """The rules whose margins change while the agent stands still."""
        self._last: tuple[Point | None, Mapping[str, float]] = None, {}

    def hear(self, now: Observation, margins: Mapping[str, float]) -> None:
        self._trial.hear(margins)
        self._lately.hear(margins)
        position, before = self._last
        self._last = now.position, margins
        if position == now.position and now.seconds and not now.used:
            self._restless.update(rule for rule, _ in margins.items() ^ before.items())
        for rule, margin in margins.items() if now.place else ():
            places = self._by_place[rule]
            if now.place and margin < places.get(now.place, math.inf):
                places[now.place] = margin

    def margins(self) -> Mapping[str, float]:
        """As last heard."""
        return self._last[1]

    def play(self, usable: Sequence[str]) -> Script:
        if not self._by_place:
            return
        for name in usable:
            yield from self._once(self._memory.spots_to_use(name), partial(self._repeat, name))
        for rule in list(self._by_place):
            for spot in self._hot_spots(rule):
                yield from self._descend(rule, spot)
            if rule in self._restless:
                yield from self._approach_at_other_times(rule, usable)

    def _once(self, spots: Set[Point], run: Callable[[list[Point]], Skill]) -> Script:
        """Go to one of the spots, opening the way if need be."""

        def run_and_end(path: list[Point]) -> Skill:
            tasks.clear()
            return run(path)

        tasks = [Task(object(), spots, run_and_end)]
        return self._runner.run(lambda: tasks)

    def _repeat(self, name: str, _: list[Point]) -> Skill:
        return self._persist(partial(self._player.use, name))

    def _persist(self, skill: Callable[[], Skill]) -> Skill:
        """Do something again and again, for as long as it takes a margin lower."""
        self._lately = lately = Lows()
        for _ in range(_MOST_REPEATS):
            records = lately.records
            if not (yield from skill()) or lately.records == records:
                break
        return True

    def _hot_spots(self, rule: str) -> list[Point]:
        """The places with the least margins, some way apart."""
        places = self._by_place[rule]
        highest = max(places.values(), default=0.0)
        spots: list[Point] = []
        for place in sorted(places, key=places.__getitem__):
            if spots and (len(spots) == _HOT_SPOTS or places[place] > highest - _NOISE):
                break
            if all(math.dist(place, spot) > _HOT_SPOTS_APART for spot in spots):
                spots.append(place)
        return spots

    def _descend(self, rule: str, spot: Point) -> Script:
        """Move on to the best place near by until none is better, and linger there."""
        places = self._by_place[rule]
        while True:
            around = [spot, *self._next_to(spot)]
            for place in around:
                if place not in places:
                    yield from self._once({place}, self._player.follow)
            best = min(around, key=lambda place: places.get(place, math.inf))
            if best == spot:
                return (yield from self._once({spot}, self._stay))
            spot = best

    def _approach_at_other_times(self, rule: str, usable: Sequence[str]) -> Script:
        """Whether an approach is safe may depend on what the world is doing just then.

        So go to a hot spot from fresh starts: right after each use, which may set something
        going, and after random delays.
        """
        spot = self._hot_spots(rule)[0]
        at_once = yield from self._approach(rule, None, 0.0, spot)
        for name in usable:
            yield from self._close_in(partial(self._approach, rule, name, 0.0), spot, at_once)
        for attempt in range(_DELAYED_APPROACHES):
            spots = self._hot_spots(rule)
            spot = self._rng.choice(spots) if attempt % 2 else spots[0]
            delay = round(self._rng.uniform(0, PATIENCE_SECONDS), 1)
            lowest = min(self._by_place[rule].values())
            yield from self._close_in(partial(self._approach, rule, None, delay), spot, lowest)

    def _close_in(self, approach: Callable[[Point], _Trial], spot: Point, lowest: float) -> Script:
        """Try a spot and, whenever that beats the lowest margin, the places next to it."""
        pending, tried = [spot], set()
        while pending:
            tried.add(spot := pending.pop())
            if (margin := (yield from approach(spot))) < lowest - _NOISE:
                lowest = margin
                pending = [place for place in self._next_to(spot) if place not in tried]

    def _approach(self, rule: str, use: str | None, delay: float, spot: Point) -> _Trial:
        yield from self._runner.restart()
        self._trial = Lows()
        if use:
            yield from self._player.use(use)
        yield from self._player.wait(delay)
        yield from self._once({spot}, self._stay)
        return self._trial.get(rule, math.inf)

    def _next_to(self, spot: Point) -> list[Point]:
        places = self._memory.terrain.places
        return [end for end in places[spot].exits if end in places]

    def _stay(self, path: list[Point]) -> Skill:
        arrived = yield from self._player.follow(path)
        return arrived and (yield from self._persist(partial(self._player.wait, _LINGER_SECONDS)))
