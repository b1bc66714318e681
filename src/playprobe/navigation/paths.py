"""Cheapest paths over places."""

import math
from collections.abc import Callable, Container, Iterable, Mapping
from heapq import heappop, heappush
from typing import TypeVar

from playprobe.core.geometry import Point

Graph = Mapping[Point, Mapping[Point, float]]
"""The cost of each step from each place."""

Node = TypeVar("Node")


def cheapest_path(
    graph: Graph,
    start: Point,
    goals: Container[Point],
    estimate: Callable[[Point], float] | None = None,
) -> list[Point] | None:
    """The places from `start` to the nearest goal, both included.

    With an `estimate` of the cost that remains from a place, this is A*, and the goal chosen is
    the one with the least cost and estimate together.
    """
    costs = {start: 0.0}
    previous: dict[Point, Point] = {}
    queue = [(0.0, 0.0, start)]
    while queue:
        _, cost, place = heappop(queue)
        if cost > costs[place]:
            continue
        if place in goals:
            path = [place]
            while path[-1] != start:
                path.append(previous[path[-1]])
            return path[::-1]
        for neighbour, length in graph[place].items():
            total = cost + length
            if total < costs.get(neighbour, math.inf):
                costs[neighbour] = total
                previous[neighbour] = place
                rank = total + estimate(neighbour) if estimate else total
                heappush(queue, (rank, total, neighbour))
    return None


def reachable(graph: Graph, start: Point) -> list[Point]:
    """The places that a path leads to, those that are the fewest steps away first."""
    known, places = {start}, [start]
    for place in places:
        fresh = graph[place].keys() - known
        known |= fresh
        places += sorted(fresh)
    return places


def flood(starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """The starts, and all that they lead to."""
    reached = set(starts)
    pending = list(reached)
    while pending:
        for node in neighbours(pending.pop()):
            if node not in reached:
                reached.add(node)
                pending.append(node)
    return reached
