"""Cheapest paths over places."""

import math
from collections.abc import Callable, Container, Iterator, Mapping
from heapq import heappop, heappush

from playprobe.core.geometry import Point
from playprobe.core.graphs import breadth_first
from playprobe.core.observation import Place

Graph = Mapping[Point, Mapping[Point, float]]
"""The cost of each step from each place."""
Estimate = Callable[[Point], float]


class Steps(dict[Point, dict[Point, float]]):
    """The graph of some places with nothing in the way, worked out as it is asked for."""

    def __init__(self, places: Mapping[Point, Place]) -> None:
        self._places = places

    def __missing__(self, start: Point) -> dict[Point, float]:
        exits = self._places[start].exits if start in self._places else ()
        steps = self[start] = {end: math.dist(start, end) for end in exits}
        return steps


def cheapest_first(
    graph: Graph, start: Point, previous: dict[Point, Point], estimate: Estimate | None = None
) -> Iterator[tuple[Point, float]]:
    """Each place that a path leads to, with its cost. It fills in the `previous` place of each."""
    costs = {start: 0.0}
    queue = [(0.0, 0.0, start)]
    while queue:
        _, cost, place = heappop(queue)
        if cost > costs[place]:
            continue
        yield place, cost
        for neighbour, length in graph[place].items():
            total = cost + length
            if total < costs.get(neighbour, math.inf):
                costs[neighbour] = total
                previous[neighbour] = place
                rank = total + estimate(neighbour) if estimate else total
                heappush(queue, (rank, total, neighbour))


def cheapest_path(
    graph: Graph, start: Point, goals: Container[Point], estimate: Estimate | None = None
) -> list[Point] | None:
    """The places from `start` to the nearest goal, both included.

    With an `estimate` of the cost that remains from a place, this is A*, and the goal chosen is
    the one with the least cost and estimate together.
    """
    previous: dict[Point, Point] = {}
    for place, _ in cheapest_first(graph, start, previous, estimate):
        if place in goals:
            path = [place]
            while path[-1] != start:
                path.append(previous[path[-1]])
            return path[::-1]
    return None


def reachable(graph: Graph, start: Point | None) -> list[Point]:
    """The places that a path leads to, those that are the fewest steps away first."""
    starts = [start] if start and start in graph else []
    return list(breadth_first(starts, lambda place: sorted(graph[place])))
