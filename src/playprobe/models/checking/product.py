"""A system and an automaton, walked side by side."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from playprobe.core.graphs import Path
from playprobe.models.checking.automaton import Automaton, Move
from playprobe.models.checking.graph import Graph, Witness

Pair = tuple[int, int]
"""The number of a state, and what is owed from it on."""


class Product:
    def __init__(self, graph: Graph, automaton: Automaton) -> None:
        self.graph, self.automaton = graph, automaton
        self.start: Pair = 0, automaton.start
        self.letter = cache(lambda number: automaton.letter(graph.states[number]))

    def moves(self, pair: Pair) -> tuple[Move, ...]:
        return self.automaton.moves(pair[1], self.letter(pair[0]))

    def edges(self, pair: Pair) -> Iterator[tuple[Any, Pair, int]]:
        """Each as its step, its end, and what it puts off."""
        for owed, put_off in self.moves(pair):
            for step, target in self.graph.successors(pair[0]):
                yield step, (target, owed), put_off

    def is_settled(self, pair: Pair) -> bool:
        """Whether a run is accepted whatever follows. Moves are sorted, so that one is first."""
        moves = self.moves(pair)
        return bool(moves) and not moves[0].owed

    def is_final(self, pair: Pair) -> bool:
        """Whether a witness may end here, without a loop."""
        number, owed = pair
        return self.is_settled(pair) or (
            bool(self.moves(pair))
            and self.graph.is_deadlock(number)
            and self.automaton.accepts_standstill(owed, self.letter(number))
        )

    def finite(self, path: Path[Pair]) -> Witness:
        settled = self.is_settled(path[-1][1] if path else self.start)
        return self.graph.witness(_in_system(path), None if settled else len(path))

    def lasso(self, way: Path[Pair], loop: Path[Pair]) -> Witness:
        """The automaton may have needed a turn of the loop to get going, which the run does not."""
        path, entry = _in_system([*way, *loop]), len(way)
        numbers = [0, *(number for _, number in path)]
        while entry and numbers[entry - 1] == numbers[len(path) - 1]:
            path.pop()
            entry -= 1
        return self.graph.witness(path, entry)


def _in_system(path: Path[Pair]) -> Path[int]:
    return [(step, number) for step, (number, _) in path]
