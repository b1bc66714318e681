"""The least and the greatest value of a sliding window."""

from collections import deque
from typing import Any

from playprobe.oracle.observing.cells import NEVER


class Extremes:
    """A value stays in the window until `span_ns` after the next one came."""

    def __init__(self, span_ns: int) -> None:
        self._span = span_ns
        self._candidates: tuple[deque[list[Any]], ...] = deque(), deque()
        """For the least and for the greatest, each with the time at which it drops out."""

    def __bool__(self) -> bool:
        return bool(self._candidates[0])

    @property
    def next_change(self) -> int:
        return min(int(candidates[0][1]) for candidates in self._candidates)

    def clear(self) -> None:
        for candidates in self._candidates:
            candidates.clear()

    def admit(self, time: int, value: float) -> None:
        for sign, candidates in zip((1, -1), self._candidates, strict=True):
            if candidates and self._span < NEVER:
                candidates[-1][1] = time + self._span
            while candidates and sign * candidates[-1][0] >= sign * value:
                candidates.pop()
            if self._span < NEVER or not candidates:
                candidates.append([value, NEVER])

    def at(self, time: int) -> tuple[float, float]:
        for candidates in self._candidates:
            while candidates[0][1] <= time:
                candidates.popleft()
        return self._candidates[0][0][0], self._candidates[1][0][0]
