"""Searches of graphs that are given by a function, or are too large to copy into NetworkX."""

import math
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeVar

Node = TypeVar("Node", bound=Hashable)
Path = list[tuple[Any, Node]]
"""Each step, with where it leads."""


class HasTarget(Protocol):
    @property
    def target(self) -> Any: ...


Edge = TypeVar("Edge", bound=HasTarget)


def breadth_first(
    starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]
) -> Iterator[Node]:
    """The starts and all that they lead to, the nearest first. Each is yielded, then expanded."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for node in order:
        yield node
        for other in neighbours(node):
            if other not in seen:
                seen.add(other)
                order.append(other)


def flood(starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> set[Node]:
    return set(breadth_first(starts, neighbours))


def shortest_path(
    start: Node,
    successors: Callable[[Node], Iterable[tuple[Any, Node]]],
    is_end: Callable[[Node], bool],
    longest: float = math.inf,
) -> Path[Node] | None:
    """It has at least one step, so it may lead back to the start."""
    before: dict[Node, tuple[Any, Node]] = {}
    pending = deque([(start, 1)])
    while pending and pending[0][1] <= longest:
        node, length = pending.popleft()
        for step, target in successors(node):
            if is_end(target):
                return [*way_back(before, node), (step, target)]
            if target not in before and target != start:
                before[target] = step, node
                pending.append((target, length + 1))
    return None


def way_back(before: dict[Node, tuple[Any, Node]], node: Node) -> Path[Node]:
    """The path to a node, given the step into each and the node that it leaves."""
    path = []
    while node in before:
        step, earlier = before[node]
        path.append((step, node))
        node = earlier
    return path[::-1]


def euler_trail(start: Node, unused: Mapping[Node, list[Edge]]) -> list[Edge]:
    """Uses up all the edges that hang together with a node, by Hierholzer's method."""
    trail, stack = list[Edge](), list[Edge]()
    while (leaving := unused.get(stack[-1].target if stack else start)) or stack:
        if leaving:
            stack.append(leaving.pop())
        else:
            trail.append(stack.pop())
    return trail[::-1]


def components(
    nodes: Iterable[Node], successors: Callable[[Node], Iterable[Node]]
) -> Iterator[set[Node]]:
    """The strongly connected ones, by the path-based algorithm, without recursion."""
    place: dict[Node, float] = {}
    unassigned, roots = list[Node](), list[int]()
    stack: list[tuple[int, Iterator[Node]]] = [(-1, iter(nodes))]
    while stack:
        index, ends = stack[-1]
        for end in ends:
            if end not in place:
                place[end] = len(unassigned)
                roots.append(len(unassigned))
                stack.append((len(unassigned), iter(successors(end))))
                unassigned.append(end)
                break
            while roots and roots[-1] > place[end]:
                roots.pop()
        else:
            stack.pop()
            if roots and roots[-1] == index:
                group = set(unassigned[roots.pop() :])
                del unassigned[index:]
                place.update(dict.fromkeys(group, math.inf))
                yield group
