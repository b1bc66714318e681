"""A graph as it looks when only some variables are tracked.

A guard that reads another variable counts as true, so the view allows all that the graph does. An
edge is free if no tracked variable has to do with it. Nodes that free edges join both ways are a
region, like the places in a room, and a search need not tell them apart.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import networkx as nx

from playprobe.core.graphs import breadth_first, shortest_path
from playprobe.models.generation.graph import Edge, Graph, Path, Variables
from playprobe.models.terms import Function, Values


class Move(NamedTuple):
    edge: Edge
    guard: Function | None
    effects: tuple[tuple[int, Function], ...]

    def after(self, values: Values) -> Values:
        if not self.effects:
            return values
        changed = list(values)
        for variable, effect in self.effects:
            changed[variable] = effect(values)
        return tuple(changed)

    def is_enabled(self, values: Values) -> bool:
        return self.guard is None or self.guard(values)


class View:
    def __init__(self, graph: Graph, tracked: Variables) -> None:
        """`tracked` must hold the inputs of its variables. The others keep their first values."""
        self.graph, self.tracked = graph, tracked
        self.moves = {edge: self._move(edge) for edge in graph.edges()}
        free = [edge for edge, move in self.moves.items() if not (move.guard or move.effects)]
        self.region = components(len(graph.leaving), free)
        """By node."""
        self.inner = {e for e in free if self.region[e.source] == self.region[e.target]}
        regions = range(max(self.region) + 1)
        self.exits: list[list[Move]] = [[] for _ in regions]
        """By region: the moves that may change the region or the values."""
        self.prizes: list[list[Move]] = [[] for _ in regions]
        """By region: the moves that have goals."""
        for edge, move in self.moves.items():
            region = self.region[edge.source]
            if move.effects or region != self.region[edge.target]:
                self.exits[region].append(move)
            if edge.goals:
                self.prizes[region].append(move)

    def _move(self, edge: Edge) -> Move:
        guard = edge.guard.value if edge.guard and edge.guard.reads <= self.tracked else None
        effects = ((v, effect.value) for v, effect in edge.effects.items() if v in self.tracked)
        return Move(edge, guard, tuple(effects))

    def around(self, start: int) -> Iterator[int]:
        """The nodes of a region, the nearest first."""
        return breadth_first([start], lambda node: (end for _, end in self._inner_steps(node)))

    def stroll(self, start: int, end: int) -> Path:
        """A shortest way over free edges between two nodes of a region."""
        way = None if start == end else shortest_path(start, self._inner_steps, end.__eq__)
        return [edge for edge, _ in way or ()]

    def _inner_steps(self, node: int) -> list[tuple[Edge, int]]:
        return [(edge, edge.target) for edge in self.graph.leaving[node] if edge in self.inner]

    def joined(self, start: int, edges: Iterable[Edge]) -> Path:
        """With a stroll to each edge from where the one before ends."""
        path: Path = []
        for edge in edges:
            path += [*self.stroll(start, edge.source), edge]
            start = edge.target
        return path


def components(nodes: int, edges: Iterable[Edge]) -> list[int]:
    """By node: the number of its strongly connected component."""
    digraph: nx.DiGraph[int] = nx.DiGraph()
    digraph.add_nodes_from(range(nodes))
    digraph.add_edges_from((edge.source, edge.target) for edge in edges)
    numbers = [0] * nodes
    for number, component in enumerate(nx.strongly_connected_components(digraph)):
        for node in component:
            numbers[node] = number
    return numbers
