"""Orders of merit among candidates that have many objectives."""

from collections.abc import Callable, Iterable, Iterator, Sequence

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


def preference_fronts(scores: Scores, lengths: Sequence[int]) -> Iterator[Indices]:
    """First the best for each objective, the shortest winning a tie. Then the Pareto fronts."""
    by_length = np.argsort(lengths, kind="stable")
    yield (preferred := np.unique(by_length[scores[by_length].argmin(axis=0)]))
    yield from pareto_fronts(scores, np.setdiff1d(np.arange(len(scores)), preferred))


def crowding(scores: Scores) -> NDArray[np.float64]:
    """The distance between each row's neighbours, summed over the objectives that vary."""
    scores = scores[:, np.ptp(scores, axis=0) > 0]
    order = scores.argsort(axis=0, kind="stable")
    ranked = np.take_along_axis(scores, order, axis=0)
    gaps = np.full(scores.shape, np.inf)
    gaps[1:-1] = (ranked[2:] - ranked[:-2]) / (ranked[-1] - ranked[0])
    return np.bincount(order.ravel(), gaps.ravel(), len(scores)).astype(float)


def rarity(scores: Scores) -> NDArray[np.float64]:
    """The most rows that each beats in an objective at which it is the best. Crowding tells little
    among many objectives, so EvoMBT's MOSA has this subvector dominance in its place."""
    is_best = scores == scores.min(axis=0)
    beaten: NDArray[np.float64] = (is_best * (~is_best).mean(axis=0)).max(axis=1)
    return beaten


def best_first(
    scores: Scores,
    fronts: Iterable[Indices],
    most: int,
    diversity: Callable[[Scores], NDArray[np.float64]],
) -> list[int]:
    """By front, and within one by diversity."""
    chosen: list[int] = []
    for front in fronts:
        chosen += front[np.argsort(-diversity(scores[front]), kind="stable")].tolist()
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
        among = apart[kept][:, kept]
        nearest = among.min(axis=1)
        tied = np.flatnonzero(nearest == nearest.min())
        nearest_first = np.sort(among[tied], axis=1).tolist()
        kept = np.delete(kept, tied[nearest_first.index(min(nearest_first))])
    return [int(index) for index in kept]
