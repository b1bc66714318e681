"""Cuts a list down until nothing more can be dropped."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import combinations
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def shrink(items: Sequence[Item], holds: Callable[[list[Item]], bool]) -> list[Item]:
    """A part of the items for which `holds`, and from which no one item can be dropped."""
    kept = list(items)
    refused: set[tuple[Item, ...]] = set()

    def accept(candidate: list[Item]) -> bool:
        if tuple(candidate) not in refused and holds(candidate):
            kept[:] = candidate
            return True
        refused.add(tuple(candidate))
        return False

    size = len(kept)
    while size > 1:
        for start in reversed(range(0, len(kept), size)):
            accept(kept[:start] + kept[start + size :])
        size = min(size // 2, len(kept))
    while any(map(accept, _slightly_shorter(kept))):
        pass
    return kept


def _slightly_shorter(items: list[Item]) -> Iterator[list[Item]]:
    for index in range(len(items)):
        yield items[:index] + items[index + 1 :]
    # A switch that is used twice can only be dropped twice.
    for first, second in combinations(range(len(items)), 2):
        if items[first] == items[second]:
            yield items[:first] + items[first + 1 : second] + items[second + 1 :]
