"""When two routes count as one."""

import hashlib
from collections.abc import Sequence

import numpy as np

from playprobe.campaigns.routes.runner import Spot, Track
from playprobe.core.geometry import Box

_SAMPLES = 32
_FAR_APART = 0.25
_TOUCHING = 1e-9


class Likeness:
    """Routes differ if they pass a wall on different sides or, with no walls, if they part far."""

    def __init__(self, walls: Sequence[Box], end: Spot, *, in_metres: bool) -> None:
        """All routes are taken to go on to `end`, so that any two enclose something."""
        self._middles = np.array([wall.centre[::2] for wall in walls]).reshape(-1, 2)
        self._end = end
        self._in_metres = in_metres

    def shape(self, track: Track) -> Track:
        """What `are_alike` compares."""
        if len(self._middles):
            return sides(without_loops(corners(np.vstack([track, self._end]))), self._middles)
        return track

    def are_alike(self, one: Track, other: Track) -> bool:
        if len(self._middles):
            return np.array_equal(one, other)
        spans = np.ptp(np.vstack([one, other]), axis=0)
        scale = np.maximum(spans.max() if self._in_metres else spans, _TOUCHING)
        gaps = np.linalg.norm(_resampled(one / scale) - _resampled(other / scale), axis=1)
        return bool(gaps.max() < _FAR_APART)


def name_of(shape: Track) -> str:
    return hashlib.sha256(shape.tobytes()).hexdigest()


def sides(track: Track, middles: Track) -> Track:
    """For each middle, 1 if the track crosses the ray from it along x an odd number of times."""
    (x, y), (ax, ay), (bx, by) = middles.T[:, :, None], track[:-1].T, track[1:].T
    straddles = (ay > y) != (by > y)
    is_beyond = ((bx - ax) * (y - ay) - (by - ay) * (x - ax) > 0) == (by > ay)
    return np.asarray((straddles & is_beyond).sum(axis=1) % 2, dtype=float)


def without_loops(track: Track) -> Track:
    """A lap of a building, to lose a guard or by chance, makes no other route."""
    kept, index = [track[0]], 0
    while index < len(track) - 1:
        here, ahead = kept[-1], track[index + 1] - kept[-1]
        starts, ways = track[index + 2 : -1], np.diff(track[index + 2 :], axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            own = _cross(starts - here, ways) / _cross(ahead, ways)
            theirs = _cross(starts - here, ahead) / _cross(ahead, ways)
        meets = np.flatnonzero(np.maximum(abs(own - 0.5), abs(theirs - 0.5)) <= 0.5 + _TOUCHING)
        if len(meets):
            first = meets[::-1][np.argmin(own[meets[::-1]])]
            kept.append(here + ahead * own[first])
            index += 2 + first
        else:
            kept.append(track[index + 1])
            index += 1
    return np.array(kept)


def corners(track: Track) -> Track:
    """Without the spots where it stands still or goes straight on."""
    moved = track[np.r_[True, np.diff(track, axis=0).any(axis=1)]]
    ways = np.diff(moved, axis=0)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    turns = abs(np.diff(ways, axis=0)).sum(axis=1) > _TOUCHING
    return np.vstack([moved[:1], moved[1:-1][turns], moved[-1:]])


def _cross(a: Track, b: Track) -> Track:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _resampled(track: Track) -> Track:
    walked = np.r_[0, np.linalg.norm(np.diff(track, axis=0), axis=1).cumsum()]
    marks = np.linspace(0, walked[-1], _SAMPLES)
    return np.column_stack([np.interp(marks, walked, axis) for axis in track.T])
