"""A navigation mesh for a level, with the oddities of the game's.

Its triangles are as large as the floor allows, share no vertices, meet in T-junctions, cover the
tops of walls, run through doors, float a little, and leave less room than an agent needs.
"""

from collections import defaultdict
from itertools import product

from playprobe.worlds.lab.shapes import HEIGHT, merged

SQUARE = 0.25
CLIMB = 0.4
FLOAT = 0.03


def bake(level, physics):
    """The reply to INIT."""
    cells = {(thing.cell[0], thing.cell[2]) for thing in level.things}
    squares = {(4 * x + i, 4 * z + j) for x, z in cells for i, j in product(range(4), repeat=2)}
    surfaces = {square: surfaces_at(physics, *map(middle, square)) for square in squares}
    flat, quads = defaultdict(list), []
    for (i, j), tops in sorted(surfaces.items()):
        around = [surfaces.get(s, {}) for s in product((i - 1, i, i + 1), (j - 1, j, j + 1))]
        for top, solid in tops.items():
            if all(any(abs(other - top) <= CLIMB for other in others) for others in around):
                if solid.slope_x or solid.slope_z:
                    quads.append(quad(i - 0.5, j - 0.5, i + 0.5, j + 0.5, solid.top_at))
                else:
                    flat[top].append((i, 0, j))
    for top, level_squares in flat.items():
        for (i0, _, j0), (i1, _, j1) in merged(level_squares, solid=False):
            quads.append(quad(i0, j0, i1, j1, lambda x, z, top=top: top))
    vertices = [corners[index] for corners in quads for index in (0, 1, 2, 0, 2, 3)]
    return {"vertices": list(map(vector, vertices)), "indices": list(range(len(vertices)))}


def middle(index):
    return (index - 1.5) * SQUARE


def surfaces_at(physics, x, z):
    column = physics._column(round(x), round(z))
    solids = {s.top_at(x, z): s for s in column if s.x0 <= x <= s.x1 and s.z0 <= z <= s.z1}
    return {
        top: solid
        for top, solid in solids.items()
        if not any(other > top and s.bottom < top + HEIGHT for other, s in solids.items())
    }


def quad(i0, j0, i1, j1, height):
    corners = [(middle(i), middle(j)) for i, j in ((i0, j0), (i0, j1), (i1, j1), (i1, j0))]
    return [(x, height(x, z) + FLOAT, z) for x, z in corners]


def vector(point):
    return {**dict(zip("xyz", point, strict=True)), "magnitude": 0.0}
