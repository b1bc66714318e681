"""Looks for a run of a system that an automaton accepts.

It unfolds the product, and looks for an accepting cycle whenever that has grown fourfold. Unlike a
depth-first search, this is not lost on the first endless path, and it gives short witnesses.
"""

import math
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from functools import partial, reduce
from operator import and_
from typing import Any

from playprobe.core.graphs import Path, components, shortest_path
from playprobe.expressions import Expression
from playprobe.models.checking.automaton import Automaton
from playprobe.models.checking.graph import DEPTH, Answer, BoundError, Bounds, Graph, Witness
from playprobe.models.checking.product import Pair, Product
from playprobe.models.checking.shortest import shorter_witnesses
from playprobe.models.checking.systems import System

_GROWTH = 4
# So that an endless supply of novelty, such as a counter, starves nothing.
_TURNS_FOR_ONE_STALE = 8


def find_run(
    system: System, formula: Expression, bounds: Bounds, *, holds: bool, shortest: bool = False
) -> Answer:
    """A run on which the formula holds or, without `holds`, fails."""
    graph = Graph(system, bounds)
    product = Product(graph, Automaton(formula, system, holds=holds))
    search, witness, cut_by = _Search(product), None, ""
    try:
        witness = search.run()
        if witness and shortest:
            for shorter in shorter_witnesses(product, len(witness.steps)):
                witness = shorter
        cut_by = DEPTH if graph.clipped and (shortest or not witness) else ""
    except BoundError as error:
        witness, cut_by = witness or search.lasso(), str(error)
    return Answer(witness, len(graph.states), "" if witness and not shortest else cut_by)


class _Search:
    def __init__(self, product: Product) -> None:
        self._product = product
        self._unfolded: dict[Pair, None] = {}
        self._features: dict[tuple[Hashable, int], set[Hashable]] = defaultdict(set)

    def run(self) -> Witness | None:
        product, graph = self._product, self._product.graph
        fresh, stale, met = deque([product.start]), deque[Pair](), {product.start}
        # A bound on depth is only kept exactly if states are met breadth first.
        sorts, due = graph.bounds.depth == math.inf, _GROWTH
        while fresh or stale:
            turn = len(self._unfolded) % _TURNS_FOR_ONE_STALE
            pair = (fresh or stale if turn else stale or fresh).popleft()
            if product.is_final(pair):
                return product.finite(self._way_to({pair}))
            for _, end, _ in product.edges(pair):
                if end not in met:
                    met.add(end)
                    (fresh if sorts and self._is_novel(end) else stale).append(end)
            self._unfolded[pair] = None
            graph.check(len(met))
            if len(self._unfolded) == due:
                due *= _GROWTH
                if witness := self.lasso():
                    return witness
        return self.lasso()

    def lasso(self) -> Witness | None:
        """One within what is unfolded."""
        product, passing = self._product, ~self._product.automaton.lasting
        able = {pair: None for pair in self._unfolded if not pair[1] & passing}
        accepting: dict[Pair, set[Pair]] = {}
        for group in components(able, lambda p: [e for _, e, _ in product.edges(p) if e in able]):
            put_off = (off for pair in group for _, end, off in product.edges(pair) if end in group)
            if not reduce(and_, put_off, -1):
                accepting |= dict.fromkeys(group, group)
        if not accepting:
            return None
        way = self._way_to(accepting)
        entry = way[-1][1] if way else product.start
        return product.lasso(way, self._loop(entry, accepting[entry]))

    def _is_novel(self, pair: Pair) -> bool:
        graph = self._product.graph
        place, features = graph.system.features(graph.states[pair[0]])
        known = self._features[place, pair[1]]
        before = len(known)
        known.update(features)
        return len(known) > before

    def _way_to(self, ends: Iterable[Pair]) -> Path[Pair]:
        product, wanted = self._product, set(ends)

        def successors(pair: Pair) -> Iterator[tuple[Any, Pair]]:
            edges = product.edges(pair) if pair in self._unfolded else ()
            return ((step, end) for step, end, _ in edges)

        if product.start in wanted:
            return []
        return shortest_path(product.start, successors, wanted.__contains__) or []

    def _loop(self, entry: Pair, group: set[Pair]) -> Path[Pair]:
        """To the nearest edge that fulfils something, until nothing is left, and then back."""

        def successors(node: tuple[Pair, int]) -> Iterator[tuple[Any, tuple[Pair, int]]]:
            for step, end, put_off in self._product.edges(node[0]):
                if end in group:
                    yield step, (end, node[1] & put_off)

        def is_progress(left: int, node: tuple[Pair, int]) -> bool:
            return node[1] != left or node == (entry, 0)

        loop, node = [], (entry, -1)
        while node != (entry, 0):
            leg = shortest_path(node, successors, partial(is_progress, node[1]))
            assert leg, "the component is accepting"
            loop += [(step, pair) for step, (pair, _) in leg]
            node = leg[-1][1]
        return loop
