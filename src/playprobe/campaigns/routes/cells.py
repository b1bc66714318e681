"""What `diverse` keeps: cells to return to, and which cell has led to which."""

import heapq
import random
from collections import defaultdict, deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from playprobe.campaigns.routes.runner import Bookmark

MOST_CELLS = 100_000
TRIES_OF_EACH_CELL = 40
_LATER_STOPS = 8

State = frozenset[tuple[str, Hashable]]
"""The entities that were last seen otherwise than at first, and how."""
Key = tuple[Hashable, State, str | None]
"""A place, the state of things, and what is held."""
Slopes = dict[Key, tuple[int, Key]]
"""For each cell, how many cells it is from an aim, and the next one on the way."""


class Stop(NamedTuple):
    bookmark: Bookmark
    key: Key


@dataclass(slots=True)
class Cell:
    earliest: Stop
    distance: int
    later: list[Stop] = field(default_factory=list)
    tries: int = 0

    def keep_later(self, stop: Stop, rng: random.Random) -> None:
        self.later.append(stop)
        if len(self.later) > _LATER_STOPS:
            self.later.pop(rng.randrange(_LATER_STOPS))


class Archive:
    """The least tried cell is next. With `slopes`, those near the aim get more tries."""

    def __init__(self, rng: random.Random, slopes: Slopes | None = None) -> None:
        self.cells: dict[Key, Cell] = {}
        self.slopes = slopes or {}
        self._queue: list[tuple[float, int, Cell]] = []
        self._rng = rng
        self._serials = count()
        self._last_distance = 0

    @property
    def is_exhausted(self) -> bool:
        return self._queue[0][-1].tries >= TRIES_OF_EACH_CELL

    def add(self, stop: Stop) -> None:
        """A cell that is on no known way is taken to be a little worse than where it came from."""
        if len(self.cells) < MOST_CELLS:
            guess = self._last_distance + bool(self.slopes)
            distance = self.slopes[stop.key][0] if stop.key in self.slopes else guess
            self.cells[stop.key] = cell = Cell(stop, distance)
            self._enqueue(cell)

    def next_stop(self) -> Stop:
        cell = heapq.heappop(self._queue)[-1]
        cell.tries += 1
        self._last_distance = cell.distance
        self._enqueue(cell)
        is_later = cell.later and self._rng.random() < 0.5
        return self._rng.choice(cell.later) if is_later else cell.earliest

    def _enqueue(self, cell: Cell) -> None:
        rank = (cell.tries + 1 + self._rng.random() / 4) * (cell.distance + 3)
        heapq.heappush(self._queue, (rank, next(self._serials), cell))


class Ways:
    def __init__(self) -> None:
        self._sources: dict[Key, dict[Key, None]] = defaultdict(dict)

    def add(self, source: Key, key: Key) -> None:
        if len(self._sources) < MOST_CELLS:
            self._sources[key][source] = None

    def slopes_to(self, aim: Key) -> Slopes:
        slopes, queue = {aim: (0, aim)}, deque([aim])
        while queue:
            key = queue.popleft()
            for source in self._sources.get(key, ()):
                if source not in slopes:
                    slopes[source] = slopes[key][0] + 1, key
                    queue.append(source)
        return slopes
