"""What `diverse` keeps in the search's archive, and which cell has led to which."""

import random
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from playprobe.agents.search.archive import MOST_ENTRIES, Archive, Feature
from playprobe.campaigns.routes.runner import Bookmark, Runner
from playprobe.core.graphs import breadth_first

_FRUITLESS_TRIES_A_CELL = 25
_RIVALS = 64
_WEIGHT, _WEIGHT_IF_LATE = 0.5, 0.25

State = frozenset[tuple[str, Hashable]]
"""The entities that were last seen otherwise than at first, and how."""
Key = tuple[Hashable, State, str | None]
"""A place, the state of things, and what is held."""
Slopes = dict[Key, tuple[int, Key]]
"""For each cell, how many cells it is from an aim, and the next one on the way."""


@dataclass(slots=True)
class Stop:
    bookmark: Bookmark
    key: Key
    ticks: int
    distance: int
    """From the aim, in cells."""
    picks: int = 0


class Cells:
    """A cell is a feature, and so is each order of size of delay in getting there.

    With `slopes`, those near the aim get more tries.
    """

    def __init__(self, runner: Runner, rng: random.Random, slopes: Slopes | None = None) -> None:
        self.archive = Archive[Stop](rng)
        self.keys: list[Key] = []
        self.slopes = slopes or {}
        self._runner = runner
        self._fruitless = self._last_distance = 0

    @property
    def is_exhausted(self) -> bool:
        return self._fruitless >= _FRUITLESS_TRIES_A_CELL * len(self.keys)

    @property
    def is_full(self) -> bool:
        return len(self.archive) >= MOST_ENTRIES

    def earliest(self, key: Key) -> Stop | None:
        entry = self.archive.entries.get((key, 0))
        return entry.checkpoint if entry else None

    def file(self, key: Key, *, even_if_late: bool = False) -> None:
        """Where the runner is now."""
        steps, first = self._runner.trail.steps, self.earliest(key)
        delay = max(0, steps - first.ticks).bit_length() if first and even_if_late else 0
        known = self.archive.entries.get((key, delay))
        if known and known.checkpoint.ticks <= steps:
            stop = known.checkpoint
        else:
            # A cell that is on no known way is taken to be a little worse than where it came from.
            guess = first.distance if first else self._last_distance + bool(self.slopes)
            distance = self.slopes[key][0] if key in self.slopes else guess
            stop = Stop(self._runner.bookmark(), key, steps, distance)
        feature = Feature(key, delay, _WEIGHT_IF_LATE if delay else _WEIGHT)
        if self.archive.add(feature, stop) and not first:
            self.keys.append(key)
            self._fruitless = 0

    def choose(self) -> Stop:
        stop = self.archive.choose(_RIVALS, lambda stop: 1 / (stop.distance + 3) ** 2)
        assert stop
        self._fruitless += 1
        self._last_distance = stop.distance
        return stop


class Ways:
    def __init__(self) -> None:
        self._sources: dict[Key, dict[Key, None]] = defaultdict(dict)

    def add(self, source: Key, key: Key) -> None:
        if len(self._sources) < MOST_ENTRIES:
            self._sources[key][source] = None

    def slopes_to(self, aim: Key) -> Slopes:
        slopes = {aim: (0, aim)}
        for key in breadth_first([aim], lambda key: self._sources.get(key, ())):
            for source in self._sources.get(key, ()):
                slopes.setdefault(source, (slopes[key][0] + 1, key))
        return slopes
