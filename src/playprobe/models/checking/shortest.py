"""The witness with the fewest steps, where a loop counts once.

The shortest cycle in the product need not be that: the automaton may have to go round the system's
loop several times before it repeats. So a loop is entered with a guess at all that holds there, and
closed as soon as no more than that is owed.
"""

from collections import deque
from collections.abc import Iterator
from typing import Any

from playprobe.core.graphs import Path, shortest_path, way_back
from playprobe.models.checking.graph import Witness
from playprobe.models.checking.product import Pair, Product

_Leg = tuple[Pair, int]
"""With what every step of the loop so far has put off."""


def shorter_witnesses(product: Product, length: int) -> Iterator[Witness]:
    """Ever shorter ones than `length`. One without a loop wins a tie."""
    before: dict[Pair, tuple[Any, Pair]] = {}
    pending, tried = deque([(product.start, 0)]), set[Pair]()
    while pending and pending[0][1] <= length:
        pair, depth = pending.popleft()
        product.graph.check(len(before))
        if product.is_final(pair):
            yield product.finite(way_back(before, pair))
            return
        if depth == length:
            continue
        for entry in _entries(product, pair):
            if entry not in tried and (loop := _loop(product, entry, length - depth - 1)):
                length = depth + len(loop)
                yield product.lasso(way_back(before, pair), loop)
            tried.add(entry)
        for step, end, _ in product.edges(pair):
            if end not in before and end != product.start:
                before[end] = step, pair
                pending.append((end, depth + 1))


def _entries(product: Product, pair: Pair) -> list[Pair]:
    (number, owed), automaton = pair, product.automaton
    guesses = automaton.guesses(owed, product.letter(number)) if automaton.lasting else []
    return [(number, guess) for guess in guesses]


def _loop(product: Product, entry: Pair, longest: int) -> Path[Pair] | None:
    def successors(leg: _Leg) -> Iterator[tuple[Any, _Leg]]:
        product.graph.check(0)
        return ((step, (end, leg[1] & put_off)) for step, end, put_off in product.edges(leg[0]))

    def closes(leg: _Leg) -> bool:
        (number, owed), put_off = leg
        return number == entry[0] and not (put_off or owed & ~entry[1])

    path = shortest_path((entry, -1), successors, closes, longest)
    return None if path is None else [(step, pair) for step, (pair, _) in path]
