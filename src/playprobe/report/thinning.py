"""Series of any length in bounded space."""

from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]
State = TypeVar("State")

_A_STRAIGHT_WALK = 0.03
_WEIGHT_OF_PACE = 0.1
"""Being ahead or behind on the path misleads less than being beside it."""
_A_BREAK = 1e9


def simplified(track: Rows, most: int) -> Rows:
    """At most `most` rows of (time, x, y, z, episode), without those that their neighbours imply.

    Corners, stops and the ends of episodes go last, so a thinned path seldom cuts through a wall.
    """
    while len(track) > 2:
        errors = _errors(track)
        needless = int(np.sum(errors < _A_STRAIGHT_WALK))
        if len(track) <= most and needless <= len(track) // 20:
            break
        excess = min(len(track) - most, 1 + len(track) // 3)
        cheapest = np.argsort(errors, kind="stable")[: max(needless, excess)] + 1
        # Neighbours never go in one round, since each is what makes the other needless.
        odd = cheapest % 2 == 1
        track = np.delete(track, cheapest[odd if odd.mean() > 0.5 else ~odd], axis=0)
    return track


def _errors(track: Rows) -> Rows:
    """How far each inner row is off a steady walk between its neighbours."""
    part, whole = track[1:-1] - track[:-2], track[2:] - track[:-2]
    offset, way = part[:, 1:4], whole[:, 1:4]
    nearest = (offset * way).sum(axis=1) / np.maximum((way * way).sum(axis=1), 1e-9)
    on_time = part[:, 0] / np.maximum(whole[:, 0], 1)
    aside, late = (
        np.linalg.norm(offset - share[:, None] * way, axis=1)
        for share in (nearest.clip(0, 1), on_time)
    )
    return np.where(whole[:, 4] == 0, np.maximum(aside, late * _WEIGHT_OF_PACE), _A_BREAK)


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
