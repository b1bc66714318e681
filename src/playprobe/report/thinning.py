"""Series of any length in bounded space."""

from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]
State = TypeVar("State")

_A_STRAIGHT_WALK = 0.03
_A_BREAK = 1e9


def simplified(track: Rows, most: int) -> Rows:
    """At most `most` rows of (time, x, y, z, episode), without those that their neighbours imply.

    Corners, stops and the ends of episodes go last, so a thinned path seldom cuts through a wall.
    """
    parity = 0
    while len(track) > 2:
        errors = _errors(track)
        excess = max(len(track) - most, 0)
        # Neighbours never go in one round, since each is what makes the other needless.
        parity = (parity + 1) % min(2, len(errors))
        candidates = np.arange(parity, len(errors), 2)
        ranked = candidates[np.argsort(errors[candidates], kind="stable")]
        needless = int(np.sum(errors[candidates] < _A_STRAIGHT_WALK))
        if not excess and needless <= len(track) // 20:
            break
        dropped = max(needless, min(excess, 1 + len(ranked) // 3))
        track = np.delete(track, ranked[:dropped] + 1, axis=0)
    return track


def _errors(track: Rows) -> Rows:
    """How far each inner row is from where a steady walk between its neighbours would be."""
    before, row, after = track[:-2], track[1:-1], track[2:]
    share = (row[:, :1] - before[:, :1]) / np.maximum(after[:, :1] - before[:, :1], 1)
    expected = before[:, 1:4] + share * (after[:, 1:4] - before[:, 1:4])
    distances: Rows = np.linalg.norm(row[:, 1:4] - expected, axis=1)
    return np.where(before[:, 4] == after[:, 4], distances, _A_BREAK)


class History(Generic[State]):
    """States that hold until the next. Of each `grain` of time it keeps the last."""

    def __init__(self) -> None:
        self.samples: list[tuple[int, State]] = []
        self.grain = 1

    def add(self, time: int, state: State) -> None:
        samples = self.samples
        if samples and samples[-1][1] == state:
            return
        # The very first state stays, since the maps of findings show how things start.
        if len(samples) > 1 and samples[-1][0] // self.grain == time // self.grain:
            samples.pop()
        samples.append((time, state))

    def thin(self, most: int) -> None:
        while len(self.samples) > max(most, 2):
            self.grain *= 2
            last = {time // self.grain: (time, state) for time, state in self.samples[1:]}
            self.samples[1:] = last.values()


def fair_share(sizes: list[int], total: int) -> int:
    """The largest cap that keeps the sum within `total`, so that only the big ones give way."""
    for taken, size in enumerate(sorted(sizes)):
        if size > (cap := total // (len(sizes) - taken)):
            return cap
        total -= size
    return max(sizes, default=0)
