"""Orders of merit among candidates that have many objectives."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from playprobe.models.generation.evolution.fitness import Scores

Indices = NDArray[np.intp]


def dominance(scores: Scores) -> NDArray[np.bool_]:
    """At [i, j]: whether i is nowhere worse than j, and somewhere better."""
    no_worse = np.array([(row <= scores).all(axis=1) for row in scores])
    dominates: NDArray[np.bool_] = no_worse & ~no_worse.T
    return dominates


def pareto_fronts(scores: Scores, among: Indices) -> Iterator[Indices]:
    """Non-dominated sorting."""
    if not len(among):
        return
    dominates = dominance(scores[among])
    betters = dominates.sum(axis=0)
    while (front := betters == 0).any():
        yield among[front]
        betters = np.where(front, -1, betters - dominates[front].sum(axis=0))


def preference_fronts(scores: Scores) -> Iterator[Indices]:
    """First the best for each objective, the earlier row winning a tie. Then the Pareto fronts."""
    yield (preferred := np.unique(scores.argmin(axis=0)))
    yield from pareto_fronts(scores, np.setdiff1d(np.arange(len(scores)), preferred))


def crowding(scores: Scores) -> NDArray[np.float64]:
    """The distance between each row's neighbours, summed over the objectives that vary."""
    scores = scores[:, np.ptp(scores, axis=0) > 0]
    order = scores.argsort(axis=0, kind="stable")
    ranked = np.take_along_axis(scores, order, axis=0)
    gaps = np.full(scores.shape, np.inf)
    gaps[1:-1] = (ranked[2:] - ranked[:-2]) / (ranked[-1] - ranked[0])
    return np.bincount(order.ravel(), gaps.ravel(), len(scores)).astype(float)


def best_first(scores: Scores, fronts: Iterable[Indices], most: int) -> list[int]:
    """By front, and within one the least crowded first."""
    chosen: list[int] = []
    for front in fronts:
        chosen += front[np.argsort(-crowding(scores[front]), kind="stable")].tolist()
        if len(chosen) >= most:
            break
    return chosen[:most]


def strength_order(scores: Scores, most: int) -> list[int]:
    """SPEA2's environmental selection, the fittest first."""
    dominates = dominance(scores)
    raw = dominates.sum(axis=1) @ dominates
    squares = (scores * scores).sum(axis=1)
    apart = np.sqrt(np.maximum(squares[:, None] + squares - 2 * scores @ scores.T, 0))
    np.fill_diagonal(apart, np.inf)
    kth_nearest = np.sort(apart, axis=1)[:, int(len(scores) ** 0.5) - 1]
    order = np.argsort(raw + 1 / (kth_nearest + 2), kind="stable")
    kept = order[: max(most, (raw == 0).sum())]
    while len(kept) > most:
        nearest_first = np.sort(apart[np.ix_(kept, kept)], axis=1)
        kept = np.delete(kept, np.lexsort(nearest_first.T[::-1])[0])
    return [int(index) for index in kept]
