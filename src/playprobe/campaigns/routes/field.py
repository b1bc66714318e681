"""The field that routes are drawn on, and how much of it they cross."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from playprobe.campaigns.routes.book import Book
from playprobe.campaigns.routes.likeness import corners
from playprobe.campaigns.routes.runner import Runner, Track
from playprobe.campaigns.routes.search import Search
from playprobe.core.geometry import Point
from playprobe.core.world import Outline
from playprobe.run.routes import CROSSED, FREE, NOTHING, REACHED, Diversity, Pair

CELLS_ACROSS = 32
_MOST_POINTS = 500
_DIGITS = 5

Item = TypeVar("Item")


def diversity(
    search: Search,
    runner: Runner,
    book: Book,
    places: Sequence[Point] | None,
    outlines: Sequence[Outline],
) -> Diversity:
    """The field is all places or, where they are not known, the box round all that was reached."""
    tracks = [_flat(entry.episode.track) for entry in book.entries]
    reached = _flat(search.reached())
    ground = np.array(places if places and runner.walks else []).reshape(-1, 3)[:, ::2]
    everything = np.vstack([ground, reached, _flat(np.array([runner.trail.spot])), *tracks])
    low, size = everything.min(axis=0), np.ptp(everything, axis=0)
    size = np.where(size > 0, size, 1.0)
    shape = np.ceil(CELLS_ACROSS * (size / size.max() if runner.walks else np.ones(2))).astype(int)
    if len(ground):
        # A cell that is finer than the places would be taken for a wall.
        shape = np.minimum(shape, [len(np.unique(axis)) for axis in ground.T])
    cells = np.full(shape, NOTHING if len(ground) else FREE)

    def mark(points: Track, sign: str) -> None:
        cells[tuple(np.minimum((points - low) / size * shape, shape - 1).astype(int).T)] = sign

    mark(ground, FREE)
    mark(reached, REACHED)
    crossed = []
    for track in tracks:
        mark(_filled(track, (size / shape).min()) if runner.walks else track, CROSSED)
        crossed.append(int((cells == CROSSED).sum()))
    shares = [round(count / int((cells != NOTHING).sum()), 4) for count in crossed]
    return Diversity(
        axes=(runner.axes[0], runner.axes[1] if runner.axes[1:] else ""),
        low=_pair(low),
        high=_pair(low + size),
        cells=["".join(row) for row in cells.T],
        walls=[(wall.low[::2], wall.high[::2]) for wall in book.walls],
        outlines=[each._replace(corners=drawn(np.array(each.corners))) for each in outlines],
        qd_score=[(steps, round(score, 4)) for steps, score in _thinned(search.qd_scores())],
        field_coverage=[(0, 0), *zip((e.found_after for e in book.entries), shares, strict=True)],
    )


def drawn(track: Track) -> list[Pair]:
    return [*map(_pair, _thinned([*corners(_flat(track))]))]


def _flat(track: Track) -> Track:
    return np.column_stack([track, np.zeros(len(track))])[:, :2]


def _filled(track: Track, gap: float) -> Track:
    counts = 2 + (2 * np.linalg.norm(np.diff(track, axis=0), axis=1) / gap).astype(int)
    pieces = zip(pairwise(track), counts, strict=True)
    return np.vstack([track, *(np.linspace(a, b, n) for (a, b), n in pieces)])


def _thinned(items: list[Item]) -> list[Item]:
    stride = 1 + len(items) // _MOST_POINTS
    return items[:-1:stride] + items[-1:]


def _pair(point: Track) -> Pair:
    x, y = (float(f"{each:.{_DIGITS}g}") for each in point)
    return x, y
