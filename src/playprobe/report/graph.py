"""Lays out cause and effect: one drawing for each group of entities that act on each other."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

MOST_LINKS = 1_000
_ROUNDS = 100
_SWEEPS = 10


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
    """Each side moves in turn to the mean row of its partners, so that few lines cross."""
    causes_of, effects_of = defaultdict(list), defaultdict(list)
    for cause, effect, _ in links:
        causes_of[effect].append(cause)
        effects_of[cause].append(effect)
    rows = max(len(causes_of), len(effects_of))
    # Means spread out over many rounds before they are ranked, or the first order would stick.
    means = {cause: float(number) for number, cause in enumerate(effects_of)}
    for _ in range(_ROUNDS):
        means = _means(effects_of, _means(causes_of, means))
        low, high = min(means.values()), max(means.values())
        means = {cause: (mean - low) / (high - low or 1) for cause, mean in means.items()}
    causes = _ranked(means, rows)
    for _ in range(_SWEEPS):
        effects = _ranked(_means(causes_of, causes), rows)
        causes = _ranked(_means(effects_of, effects), rows)
    return Group(causes, effects, links, rows)


def _means(partners: dict[str, list[str]], rows: dict[str, float]) -> dict[str, float]:
    return {name: sum(rows[each] for each in own) / len(own) for name, own in partners.items()}


def _ranked(means: dict[str, float], rows: int) -> dict[str, float]:
    names = sorted(means, key=lambda name: (round(means[name], 9), len(name), name))
    return {name: (number + 0.5) * rows / len(names) for number, name in enumerate(names)}
