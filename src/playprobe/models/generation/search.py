"""Best-first width search over the regions and values of a view (Lipovetzky and Geffner, 2017).

A configuration is novel if it is the first in its region to give some variable its value, or else
some pair of variables their values. The others are put off but never dropped, so a search that
runs out of configurations has seen them all. Where it has a distance to one goal, novelty counts
anew at each distance, and of equally novel ones the nearest goes first.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable
from collections.abc import Set as AbstractSet
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from playprobe.core.entity import Value
from playprobe.core.errors import InputError
from playprobe.models.generation.distances import VALUES_KEPT, Distance
from playprobe.models.generation.graph import Edge, Path
from playprobe.models.generation.job import Budget
from playprobe.models.generation.regions import Move, View
from playprobe.models.terms import Values

_NOVEL_VALUES = 32
"""Of one variable. A counter is new each time, and would crowd out all else."""


class _Trail(NamedTuple):
    edge: Edge
    before: "_Trail | None"


class _Novelty:
    def __init__(self, view: View) -> None:
        self._atoms: list[tuple[int, dict[Value, int]]] = [(v, {}) for v in sorted(view.tracked)]
        self._count = 0
        self._atoms_of = lru_cache(VALUES_KEPT)(self._read)
        self._seen_with: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        """By region and distance, and by atom: the atoms that it came with, as bits."""

    def rank(self, region: int, distance: int, values: Values) -> int:
        """0 for a new value, 1 for a new pair, and else 2."""
        atoms, bits = self._atoms_of(values)
        rank, seen_with = 2, self._seen_with[region, distance]
        for atom in atoms:
            if (more := (seen := seen_with.get(atom, 0)) | bits) != seen:
                seen_with[atom] = more
                rank = 1 if rank and seen else 0
        return rank

    def _read(self, values: Values) -> tuple[list[int], int]:
        atoms, bits = [], 0
        for variable, known in self._atoms:
            if (atom := known.get(values[variable])) is None:
                if len(known) == _NOVEL_VALUES:
                    continue
                atom = known[values[variable]] = self._count
                self._count += 1
            atoms.append(atom)
            bits |= 1 << atom
        return atoms, bits


class Search:
    """It keeps what it has seen, so that it can be asked for one goal after another."""

    def __init__(
        self,
        view: View,
        budget: Budget,
        start: int,
        values: Values,
        is_wanted: Callable[[Edge], bool] = lambda _: True,
        distance: Distance = lambda region, values: 0,
    ) -> None:
        self.view, self._budget, self._start, self._is_wanted = view, budget, start, is_wanted
        self.reached: dict[int, _Trail] = {}
        """By goal."""
        self._novelty = _Novelty(view)
        self._seen: set[tuple[int, Values]] = set()
        self._distance = distance
        self._queue: list[tuple[int, int, int, int, Values, _Trail | None]] = []
        """A heap. Each starts with its rank, its distance and its number."""
        self._untried: dict[int, list[Move]] = {}
        self._is_complete = True
        self._arrive(view.region[start], values, None)

    @property
    def size(self) -> int:
        """What it holds, in configurations and edges."""
        return len(self._seen) + len(self.view.moves)

    @property
    def is_exhausted(self) -> bool:
        return self._is_complete and not self._queue

    def find(self, goals: AbstractSet[int], bound: int) -> Path | None:
        """A path whose last edge has one of the goals, if it shows up within the bound."""
        checked = 0
        while True:
            if len(self.reached) > checked:
                new, checked = islice(self.reached, checked, None), len(self.reached)
                if (goal := next(filter(goals.__contains__, new), None)) is not None:
                    return self._path(self.reached[goal])
            if not self._queue or len(self._seen) >= bound or self._budget.is_spent:
                return None
            try:
                self._expand(*heapq.heappop(self._queue)[3:])
            except InputError:
                # A text outgrew its limit, and what lies beyond is unknown.
                self._is_complete = False

    def _expand(self, region: int, values: Values, trail: _Trail | None) -> None:
        exits, region_of = self.view.exits[region], self.view.region
        self._budget.spent += len(exits)
        for move in exits:
            if move.guard is None or move.guard(values):
                there, after = region_of[move.edge.target], move.after(values)
                if (there, after) not in self._seen:
                    self._arrive(there, after, _Trail(move.edge, trail))

    def _arrive(self, region: int, values: Values, trail: _Trail | None) -> None:
        self._seen.add((region, values))
        distance = self._distance(region, values) if trail else 0
        rank = self._novelty.rank(region, distance, values)
        heapq.heappush(self._queue, (rank, distance, len(self._seen), region, values, trail))
        if (untried := self._untried.get(region)) is None:
            untried = [move for move in self.view.prizes[region] if self._is_wanted(move.edge)]
        blocked = []
        for move in untried:
            if move.is_enabled(values):
                for goal in move.edge.goals:
                    self.reached.setdefault(goal, _Trail(move.edge, trail))
            else:
                blocked.append(move)
        self._untried[region] = blocked

    def _path(self, trail: _Trail | None) -> Path:
        edges = []
        while trail:
            edges.append(trail.edge)
            trail = trail.before
        return self.view.joined(self._start, reversed(edges))
