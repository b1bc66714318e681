"""Long queues of changes, as arrays. The nodes do the same for short ones, a change at a time."""

from collections import deque
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playprobe.oracle.logic.pieces import union
from playprobe.oracle.logic.tables import Table
from playprobe.oracle.observing.cells import Times

MANY = 200
"""From this many changes on, arrays are worth their making."""


class Changes(deque[tuple[int, int]]):
    """Times with their levels. A reader that `packs` may find more in `packed`, ahead of these."""

    __slots__ = ("packed", "packs")

    def __init__(self, *, packs: bool = False) -> None:
        self.packs = packs
        self.packed: tuple[Times, Times] | None = None

    def add(self, times: Times, levels: Times) -> None:
        if self.packs and len(times) >= MANY:
            self.packed = _joined(self.drained(), (times, levels))
        else:
            self.add_unpacked(times, levels)

    def drained(self) -> tuple[Times, Times]:
        """Take out all the times and levels."""
        flat = np.fromiter(chain.from_iterable(self), np.int64, 2 * len(self))
        packed, self.packed = self.packed, None
        self.clear()
        return _joined(packed, (flat[::2], flat[1::2])) if packed else (flat[::2], flat[1::2])

    def add_unpacked(self, times: Times, levels: Times) -> None:
        self.extend(zip(times.tolist(), levels.tolist(), strict=True))


def changed(values: NDArray[Any], before: int) -> NDArray[np.bool_]:
    """Whether each differs from the one before it."""
    differs = np.empty(len(values), bool)
    differs[0], differs[1:] = values[0] != before, values[1:] != values[:-1]
    return differs


def _joined(first: tuple[Times, Times], second: tuple[Times, Times]) -> tuple[Times, Times]:
    return np.append(first[0], second[0]), np.append(first[1], second[1])


def combined(
    table: Table, queues: tuple[Changes, Changes], held: tuple[int, int], start: int, end: int
) -> tuple[Times, Times, tuple[int, int]]:
    """The times and levels from `start` to before `end`, and the levels of both sides then."""
    sides = []
    for queue in queues:
        times, levels = queue.drained()
        count = times.searchsorted(end)
        queue.add_unpacked(times[count:], levels[count:])
        sides.append((np.maximum(times[:count], start), levels[:count]))
    at = union([np.array([start]), sides[0][0], sides[1][0]])
    left, right = (
        np.append(level, levels)[times.searchsorted(at, "right")]
        for level, (times, levels) in zip(held, sides, strict=True)
    )
    return at, np.array(table.rows)[left, right], (int(left[-1]), int(right[-1]))


def drop_pauses(changes: Changes, decisive: int, width: int) -> None:
    """Leave out each pause between two stretches of a decisive level that no window fits in."""
    times, levels = changes.drained()
    between = (levels[:-2] == decisive) & (levels[2:] == decisive) & (levels[1:-1] != decisive)
    pauses = np.flatnonzero(between & (times[2:] - times[1:-1] <= width)) + 1
    kept = np.ones(len(times), bool)
    kept[pauses] = kept[pauses + 1] = False
    changes.add_unpacked(times[kept], levels[kept])
