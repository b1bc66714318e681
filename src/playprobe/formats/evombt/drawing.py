"""Draws a maze as a Lab Recruits level.

Each room is a band of its own, and each door a straight corridor from one band to another. Every
planar graph can be drawn so: take a drawing with straight lines, and keep the order of its lines
from left to right.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple

from playprobe.models.maze import Maze, Site

_DEPTH = 5
_BAND = _DEPTH + 3
_AGENT = "Agent1"
Cell = tuple[int, int]


class Drawing(NamedTuple):
    csv: str
    maze: Maze
    """With the position of each site."""


def draw(maze: Maze) -> Drawing | None:
    """None if corridors would have to cross."""
    ends: dict[str, list[int]] = defaultdict(list)
    for site in maze.sites:
        if site.is_side:
            ends[site.entity].append(site.room)
    if (order := _arrange({site.room for site in maze.sites}, ends)) is None:
        return None
    bands, columns = order
    crowd = max(Counter(site.room for site in maze.sites if not site.is_side).values())
    # Things stand two metres apart, so that only one button is within reach at a time.
    half = max(crowd, 2)
    xs = {door: 1 + half + column * (2 * half + 2) for door, column in columns.items()}
    floor: dict[Cell, str] = {}
    sites = []
    for room, band in bands.items():
        held = [site for site in maze.sites if site.room == room]
        mouths = [xs[site.entity] for site in held if site.is_side] or [1 + half]
        left, top = min(mouths) - half, 1 + band * _BAND
        cells = product(range(left, max(mouths) + half + 1), range(top, top + _DEPTH))
        floor |= dict.fromkeys(cells, "f")
        for number, site in enumerate(site for site in held if not site.is_side):
            cell = left + 1 + 2 * number, top + _DEPTH // 2
            floor[cell] = f"f:{'b' if site.kind == 'button' else 'g'}^{site.entity}"
            sites.append(_at(site, cell))
            if site.id == maze.start:
                floor[cell[0], top] = f"f:a^{_AGENT}"
    for door, rooms in ends.items():
        upper, lower = sorted(rooms, key=bands.__getitem__)
        x, first = xs[door], 1 + bands[upper] * _BAND + _DEPTH
        floor |= {(x, z): "f" for z in range(first, 1 + bands[lower] * _BAND)}
        floor[x, first + 1] = f"f:d>s^{door}"
        sites += [_at(Site(door, "-", upper), (x, first + 1))]
        sites += [_at(Site(door, "+", lower), (x, first + 2))]
    return Drawing(_as_csv(maze, floor), replace(maze, sites=sites))


def _at(site: Site, cell: Cell) -> Site:
    return site._replace(position=(float(cell[0]), 0.0, float(cell[1])))


def _arrange(
    rooms: set[int], ends: dict[str, list[int]]
) -> tuple[dict[int, int], dict[str, int]] | None:
    """The band of each room and the column of each door."""
    import networkx as nx

    graph: nx.Graph[int] = nx.Graph([(one, other) for one, other in ends.values()])
    graph.add_nodes_from(sorted(rooms))
    _, embedding = nx.check_planarity(graph)
    if not isinstance(embedding, nx.PlanarEmbedding):
        return None
    points = nx.combinatorial_embedding_to_pos(embedding)
    # A slight shear gives each room a height of its own.
    heights = {room: y + Fraction(x, 4 * len(rooms)) for room, (x, y) in points.items()}

    def x_at(door: str, height: Fraction) -> Fraction:
        one, other = ends[door]
        share = (height - heights[one]) / (heights[other] - heights[one])
        return Fraction(points[one][0] + share * (points[other][0] - points[one][0]))

    left_of: nx.DiGraph[str] = nx.DiGraph()
    left_of.add_nodes_from(ends)
    by_height = sorted(rooms, key=heights.__getitem__)
    passing: list[str] = []
    for room, following in pairwise(by_height):
        own = [door for door, joined in ends.items() if room in joined]
        passing = [door for door in (*passing, *own) if (door in passing) != (door in own)]
        middle = (heights[room] + heights[following]) / 2
        nx.add_path(left_of, sorted(passing, key=lambda door: x_at(door, middle)))
    columns = enumerate(nx.topological_generations(left_of))
    return (
        {room: band for band, room in enumerate(by_height)},
        {door: column for column, doors in columns for door in doors},
    )


def _as_csv(maze: Maze, floor: dict[Cell, str]) -> str:
    around = list(product((-1, 0, 1), repeat=2))
    walls = {(x + dx, z + dz): "w" for x, z in floor for dx, dz in around}
    walls = {cell: wall for cell, wall in walls.items() if cell not in floor}
    width, depth = (max(axis) + 1 for axis in zip(*walls, strict=True))
    targets = defaultdict(list)
    for button, door in maze.links:
        targets[button].append(door)
    table = "".join(",".join([button, *doors]) + "\n" for button, doors in targets.items())
    layers = (
        "\n".join(",".join(cells.get((x, z), "") for x in range(width)) for z in range(depth))
        for cells in (floor | walls, walls, walls)
    )
    return table + "".join(f"|{layer}\n" for layer in layers)
