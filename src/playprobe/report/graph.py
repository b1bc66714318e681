"""Lays out cause and effect: one drawing for each group of entities that act on each other."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MOST_LINKS = 1_000


class Link(NamedTuple):
    cause: str
    effect: str
    confirmed: bool


class Group(NamedTuple):
    """Causes stand in one column and effects in another, each at a row that may be fractional."""

    causes: dict[str, float]
    effects: dict[str, float]
    links: list[Link]
    rows: int


def all_links(
    confirmed: Sequence[tuple[str, str]], likely: Sequence[tuple[str, str]]
) -> list[Link]:
    certain = set(confirmed)
    return [Link(*pair, pair in certain) for pair in dict.fromkeys([*confirmed, *likely])]


def groups(links: list[Link]) -> list[Group]:
    """The largest first."""
    return sorted(map(_laid_out, _connected(links[:MOST_LINKS])), key=lambda group: -group.rows)


def _connected(links: list[Link]) -> list[list[Link]]:
    touching: dict[tuple[int, str], list[Link]] = defaultdict(list)
    for link in links:
        touching[0, link.cause].append(link)
        touching[1, link.effect].append(link)
    components = []
    while touching:
        found: dict[Link, None] = {}
        ends = [next(iter(touching))]
        while ends:
            for link in touching.pop(ends.pop(), ()):
                found[link] = None
                ends += [(0, link.cause), (1, link.effect)]
        components.append(list(found))
    return components


def _laid_out(links: list[Link]) -> Group:
    """In the order of the Fiedler vector, which keeps linked entities close and lines short."""
    nodes = sorted({(0, link.cause) for link in links} | {(1, link.effect) for link in links})
    index = {node: number for number, node in enumerate(nodes)}
    adjacent = np.zeros((len(nodes), len(nodes)))
    for cause, effect, _ in links:
        a, b = index[0, cause], index[1, effect]
        adjacent[a, b] = adjacent[b, a] = 1
    fiedler = np.linalg.eigh(np.diag(adjacent.sum(axis=0)) - adjacent).eigenvectors[:, 1]
    order = np.argsort((fiedler * (-1 if fiedler[0] > 0 else 1)).round(9), kind="stable")
    ordered = [nodes[number] for number in order]
    causes, effects = ([name for side, name in ordered if side == column] for column in (0, 1))
    rows = max(len(causes), len(effects))
    return Group(_spread(causes, rows), _spread(effects, rows), links, rows)


def _spread(names: list[str], rows: int) -> dict[str, float]:
    return {name: (number + 0.5) * rows / len(names) for number, name in enumerate(names)}
