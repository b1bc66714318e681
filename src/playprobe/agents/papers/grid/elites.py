"""MAP-Elites over the players' action sequences, by how much they repeat actions and targets."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from playprobe.core.errors import require
from playprobe.core.geometry import Point
from playprobe.skills.bodies import SIDE_BY_SIDE

_COUPLES = 100
"""In a generation."""
_CHANCE_OF_MUTATION = 0.5

Stack = NDArray[np.int64]
"""Individuals, each with a row of actions for each player."""


class Repertoire:
    """Actions are numbered. Each has the numbers of its type and its target, and a spot."""

    def __init__(
        self,
        types: Sequence[int],
        targets: Sequence[int],
        spots: Sequence[Point],
        shape: tuple[int, int],
    ) -> None:
        self.shape = shape
        """Players, and actions for each."""
        self.least = [_least_share(len(set(each)), math.prod(shape)) for each in (types, targets)]
        self._labels, self._spots = np.array([types, targets]), np.array(spots)

    def draw(self, count: int, rng: Generator) -> Stack:
        return rng.integers(self._labels.shape[1], size=(count, *self.shape))

    def repetition(self, stack: Stack) -> NDArray[np.float64]:
        """For each, the shares of its most frequent type and of its most frequent target."""
        labels = self._labels[:, stack.reshape(len(stack), -1)]
        return np.asarray((labels[..., None] == labels[..., None, :]).mean(axis=3).max(axis=2).T)

    def similarities(self, ours: Stack, theirs: Stack) -> NDArray[np.float64]:
        """Turn by turn, whichever players make the actions."""
        left, right = self._labels[:, ours], self._labels[:, theirs]
        same = left[:, :, None, :, None] == right[:, None, :, None, :]
        return np.asarray(same.mean(axis=(0, 3, 4, 5)))

    def meetings(self, stack: Stack) -> Stack:
        """A code for what each two players do side by side in each turn, or else -1."""
        one, other = (stack[:, each] for each in np.triu_indices(self.shape[0], 1))
        is_close = np.linalg.norm(self._spots[one] - self._spots[other], axis=-1) <= SIDE_BY_SIDE
        codes = np.minimum(one, other) * len(self._spots) + np.maximum(one, other)
        return np.where(is_close, codes, -1).reshape(len(stack), -1)

    def diversity(self, stack: Stack) -> float:
        pairs = self.similarities(stack, stack)[np.triu_indices(len(stack), 1)]
        return 1 - float(pairs.mean()) if len(pairs) else 0.0


class Grid:
    def __init__(
        self, repertoire: Repertoire, side: int, rng: Generator, *, seeks_meetings: bool
    ) -> None:
        """Without `seeks_meetings`, fitness is the paper's alone, and a full grid is finished."""
        # Where all actions have one type or one target, that axis has a single cell.
        sides = [1 if least == 1 else side for least in repertoire.least]
        ranges = [(least % 1, 1) for least in repertoire.least]
        self._archive = require("ribs.archives", "grids").GridArchive(
            solution_dim=math.prod(repertoire.shape), dims=sides, ranges=ranges
        )
        self._repertoire, self._rng, self._seeks_meetings = repertoire, rng, seeks_meetings

    @property
    def cells(self) -> int:
        return int(self._archive.cells)

    @property
    def elites(self) -> Stack:
        solutions = self._archive.data("solution").astype(np.int64)
        return np.reshape(solutions, (-1, *self._repertoire.shape))

    def fill(self, generations: int) -> None:
        for _ in range(generations):
            if len(elites := self.elites) == self.cells and not self._seeks_meetings:
                break
            self._offer(self._offspring(elites), elites)

    def _offspring(self, elites: Stack) -> Stack:
        rng, (players, length) = self._rng, self._repertoire.shape
        fresh = self._repertoire.draw(2 * _COUPLES, rng)
        if len(elites) < 2:
            return fresh
        first = rng.integers(len(elites), size=_COUPLES)
        second = (first + rng.integers(1, len(elites), size=_COUPLES)) % len(elites)
        head = np.arange(length) < rng.integers(length + 1, size=(_COUPLES, players, 1))
        couples = (elites[first], elites[second]), (elites[second], elites[first])
        children = np.concatenate([np.where(head, *couple) for couple in couples])
        mutates = rng.random(len(children)) < _CHANCE_OF_MUTATION
        counts = rng.integers(players * length, size=len(children)) * mutates
        redrawn = rng.permuted(np.arange(players * length) < counts[:, None], axis=1)
        return np.where(redrawn.reshape(children.shape), fresh, children)

    def _offer(self, children: Stack, elites: Stack) -> None:
        """Fitness depends on the other elites, so all are judged anew. The first wins a tie."""
        archive, repertoire = self._archive, self._repertoire
        rivals = np.concatenate([children, elites])
        measures = repertoire.repetition(rivals)
        cells = archive.index_of(measures)
        elsewhere = cells[:, None] != cells[len(children) :]
        similarity = (repertoire.similarities(rivals, elites) * elsewhere).sum(axis=1)
        fitness = 1 - similarity / np.maximum(elsewhere.sum(axis=1), 1)
        if self._seeks_meetings:
            fitness += _own_meetings(repertoire.meetings(rivals), len(children), elsewhere)
        archive.clear()
        archive.add(rivals.reshape(len(rivals), -1), fitness, measures)


def _own_meetings(codes: Stack, children: int, elsewhere: NDArray[np.bool_]) -> Stack:
    """For each rival, how many different ones it has that no elite of another cell has."""
    codes = np.sort(codes, axis=1)
    is_first = np.diff(codes, axis=1, prepend=-1) > 0
    has_it = (codes[:, :, None, None] == codes[children:]).any(axis=3)
    return np.asarray((is_first & ~(has_it & elsewhere[:, None]).any(axis=2)).sum(axis=1))


def _least_share(kinds: int, actions: int) -> float:
    return math.ceil(actions / kinds) / actions if actions > kinds or kinds == 1 else 0.0
