"""V8's block counters for one script."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from playprobe.worlds.webxr.source_map import Ints

Json = Mapping[str, Any]
Span = tuple[int, int]
Function = tuple[int, int, str]
"""Its start, minus its end, and its name, so that it sorts before the functions inside it."""


class Counts:
    def __init__(self, functions: Iterable[Json] = ()) -> None:
        self.functions: dict[Function, Counter[Span]] = {}
        """For each, how much more often each of its ranges ran than the one around it."""
        self._skips: set[Span] = set()
        """The ranges that are no counters of the browser's."""
        for function in functions:
            whole = function["ranges"][0]
            key = whole["startOffset"], -whole["endOffset"], function["functionName"]
            surplus = self.functions.setdefault(key, Counter())
            around: list[Json] = []
            for block in function["ranges"]:
                while around and around[-1]["endOffset"] <= block["startOffset"]:
                    around.pop()
                outer = around[-1]["count"] if around else 0
                surplus[block["startOffset"], block["endOffset"]] += block["count"] - outer
                around.append(block)

    def __bool__(self) -> bool:
        return bool(self.functions)

    def add(self, other: "Counts") -> None:
        self._skips |= other._skips
        for function, surplus in other.functions.items():
            self.functions.setdefault(function, Counter()).update(surplus)

    def at(self, offsets: Ints) -> Ints:
        order = np.argsort(offsets)
        rising, counts = offsets[order].tolist(), np.zeros(len(offsets), dtype=np.int64)
        # Outer functions come first, and inner ones are counted apart from them.
        for (start, end, _), surplus in sorted(self.functions.items()):
            counts[_between(rising, start, -end)] = 0
            for span, more in surplus.items():
                counts[_between(rising, *span)] += more
        return counts[np.argsort(order)]

    def discount(self, thrown_at: int, skipped: Span, times: int) -> None:
        """Take off what a throw skipped. V8 counts a block whole once it is entered."""
        holders = [each for each in self.functions if each[0] <= thrown_at < -each[1]]
        surplus = self.functions[max(holders)] if holders else Counter()
        around = [span for span in surplus if span[0] <= thrown_at < span[1]]
        times = min(times, sum(surplus[span] for span in around))
        start, end = skipped[0], min([skipped[1], *(span[1] for span in around)])
        # Ranges further on have counters of their own, which are right.
        later = sorted(span for span in surplus.keys() - self._skips if thrown_at < span[0] < end)
        for gap_end, next_start in [*later, (end, end)]:
            if start < gap_end:
                # One error may be heard of twice, as when it is caught and then logged.
                left = sum(more for span, more in surplus.items() if span[0] <= start < span[1])
                surplus[start, gap_end] -= max(0, min(times, left))
                self._skips.add((start, gap_end))
            start = max(start, next_start)


class Block(NamedTuple):
    counted_at: int
    name: str
    path: str
    accumulates: bool


class BlockCounter:
    """Counts blocks by episode, at a cost that goes with what has run and not with the script."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._blocks = sorted(blocks)
        self._offsets = [block.counted_at for block in self._blocks]
        self.unreached = Counter(block.path for block in self._blocks)
        self._reached: set[Block] = set()
        self._episode: Counter[Block] = Counter()
        self._own: dict[Function, tuple[list[int], list[Block]]] = {}
        """The blocks of each function, less those of the functions inside it."""

    def restart(self) -> None:
        self._episode.clear()

    def add(self, reading: Counts) -> Iterator[tuple[str, int]]:
        """The blocks that are new in this episode, or accumulate and have doubled their counts."""
        for block, more in self._counts_in(reading):
            before = self._episode[block]
            count = self._episode[block] = before + more
            if block not in self._reached:
                self._reached.add(block)
                self.unreached[block.path] -= 1
            if not before or (block.accumulates and count.bit_length() > before.bit_length()):
                yield block.name, count

    def _counts_in(self, reading: Counts) -> Iterator[tuple[Block, int]]:
        ran = [function for function, surplus in reading.functions.items() if any(surplus.values())]
        if new := [function for function in ran if function not in self._own]:
            self._share_out(new, reading)
        for function in ran:
            offsets, blocks = self._own[function]
            counts = [0] * len(blocks)
            for span, more in reading.functions[function].items():
                part = _between(offsets, *span)
                counts[part] = [count + more for count in counts[part]]
            yield from (each for each in zip(blocks, counts, strict=True) if each[1] > 0)

    def _share_out(self, new: list[Function], reading: Counts) -> None:
        """When a function first runs, V8 also lists those inside it."""
        numbers = {function: n for n, function in enumerate(sorted(reading.functions))}
        owners = np.full(len(self._blocks), -1)
        for (start, end, _), number in numbers.items():
            owners[_between(self._offsets, start, -end)] = number
        for function in new:
            part = _between(self._offsets, function[0], -function[1])
            indices = part.start + np.flatnonzero(owners[part] == numbers[function])
            blocks = [self._blocks[index] for index in indices]
            self._own[function] = [block.counted_at for block in blocks], blocks


def _between(rising: Sequence[int], start: int, end: int) -> slice:
    return slice(bisect_left(rising, start), bisect_left(rising, end))
