"""Draws a connected map of blocks, and its bugs."""

import random
from dataclasses import replace

from playprobe.worlds.blocks import BlocksOptions
from playprobe.worlds.blocks.structure import (
    FULL,
    RESTORES,
    STROKE,
    Bug,
    Cell,
    Stroke,
    Structure,
    beside,
)

_TYPES = ("armour", "armour", *RESTORES)


def generate(seed: int, options: BlocksOptions) -> Structure:
    """The number of bugs does not change the map."""
    rng = random.Random(seed)
    cells = _grow(options.size, options.blocks, rng)
    structure = Structure(
        size=options.size,
        types={cell: rng.choice(_TYPES) for cell in cells},
        integrity={cell: rng.randrange(0, FULL, STROKE) for cell in cells},
    )
    strokes: dict[Cell, list[Stroke]] = {}
    for stroke in structure.strokes(structure.integrity):
        strokes.setdefault(stroke.cell, []).append(stroke)
    chosen = rng.sample([*strokes], len(strokes))[: options.bugs]
    bugs = [_bug(index, cell, strokes, rng) for index, cell in enumerate(chosen)]
    return replace(structure, bugs=tuple(bugs))


def _grow(size: int, count: int, rng: random.Random) -> list[Cell]:
    cells: dict[Cell, None] = {}
    edge = [(size // 2, size // 2)]
    while len(cells) < count:
        cell = edge.pop(rng.randrange(len(edge)))
        if cell not in cells and min(cell) >= 0 and max(cell) < size:
            cells[cell] = None
            edge += beside(cell)
    return [*cells]


def _bug(index: int, cell: Cell, strokes: dict[Cell, list[Stroke]], rng: random.Random) -> Bug:
    """The three kinds take turns."""
    connected = [stroke for other in beside(cell) for stroke in strokes.get(other, ())]
    partners = ([], strokes[cell], connected or strokes[cell])[index % 3]
    return Bug(rng.choice(strokes[cell]), rng.choice(partners) if partners else None)
