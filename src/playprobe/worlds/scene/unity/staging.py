"""Lays a scene's contents out for the camera: where it starts, and what it walks on."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from playprobe.core.entity import Affordance
from playprobe.core.geometry import Box, Point, flat_distance
from playprobe.formats.unity.contents import Contents
from playprobe.formats.unity.interactables import Interactable
from playprobe.formats.unity.shapes import Shape
from playprobe.navigation.blocks import UPRIGHT, Block, Blocks
from playprobe.worlds.scene.floor import EYE_HEIGHT
from playprobe.worlds.scene.layout import Body, Layout, Thing

RANGE = 100.0
"""The floor is laid as far as the interactables within this many metres of the start."""

# Slim enough for a door of 0.8 m wherever it lies on the grid, and at ease on steep stairs.
BODY = Body(room=0.125, climb=0.55)

_MARGIN = 10.0
_SUNKEN = 0.5
_HIGHEST_EYE = 3.0
_LEAST_FLOOR = 2.0
_ABYSS = 1000.0
_DOWN = 0.0, -1.0, 0.0
# Since no script runs, a click that does nothing is no fault.
_USABLE = frozenset({Affordance.SELECTABLE, Affordance.GUESSED})


def obstacles(contents: Contents) -> list[Shape]:
    """One that holds the camera is a volume round the player's space, not a wall."""
    enter, leave = Blocks.of([shape.inner for shape in contents.solids]).spans(contents.eye, _DOWN)
    holds = ((enter < -_SUNKEN) & (leave > 0))[:, 0]
    return [shape for shape, is_volume in zip(contents.solids, holds, strict=True) if not is_volume]


def bare_layout(contents: Contents, solids: list[Shape], *, is_all_known: bool) -> Layout:
    """With no things yet. Ground is made up only where the real one may be missing."""
    x, height, z = contents.eye
    enter, leave = Blocks.of([shape.inner for shape in solids]).spans(contents.eye, _DOWN)
    beneath = height - enter[(enter <= leave) & (leave > 0)]
    if len(beneath):
        feet = round(float(beneath.max()), 4)
        level = feet - _ABYSS if is_all_known else min([feet, *_floor_levels(solids)])
    else:
        levels = _floor_levels([*solids, *contents.drawn])
        near = (level for level in levels if -_SUNKEN <= height - level <= _HIGHEST_EYE)
        feet = level = max(near, default=round(height - EYE_HEIGHT, 4))
    centres = [shape.inner.centre for each in contents.interactables for shape in each.shapes]
    near_by = [centre for centre in centres if flat_distance(centre, contents.eye) <= RANGE]
    xs, _, zs = zip(contents.eye, *near_by, strict=True)
    ground = Box(
        (min(xs) - _MARGIN, level, min(zs) - _MARGIN), (max(xs) + _MARGIN, level, max(zs) + _MARGIN)
    )
    is_bottomless = is_all_known and len(beneath) > 0
    return Layout((), ground, (x, feet, z), contents.facing, body=BODY, is_bottomless=is_bottomless)


def scenery(contents: Contents, solids: list[Shape]) -> Iterator[tuple[Shape, Thing]]:
    """All that is solid, and the meshes that hide something other than their own interactable."""
    parts = {part for each in contents.interactables if each.shapes for part in each.node.family()}
    screens = [shape for shape in contents.drawn if shape.node not in parts]
    for shape in [*solids, *screens]:
        kind = "collider" if shape.is_solid else "mesh"
        yield shape, Thing(shape.node.id, kind, shape.inner, is_terrain=shape.is_solid)


def usable(each: Interactable, shape: Shape) -> Thing:
    return Thing(each.node.id, each.kind, shape.inner, _USABLE, breed=each.breed)


def marked(things: list[Thing], walkable: list[Point]) -> Iterator[Thing]:
    """With `BLOCKS` on each solid whose bounds are a fair outline of where one cannot be."""
    places = np.array(walkable).reshape(-1, 3)
    by_x = places[places[:, 0].argsort()]
    for thing in things:
        (x0, _, z0), (x1, top, z1) = thing.block.bounds
        if thing.is_terrain and thing.block.axes == UPRIGHT and thing.block.size[1] > BODY.climb:
            first, last = by_x[:, 0].searchsorted([x0 - 1, x1 + 1])
            _, ys, zs = by_x[first:last].T
            if not ((z0 - 1 <= zs) & (zs <= z1 + 1) & (np.abs(ys - top) <= BODY.climb)).any():
                thing = replace(thing, affordances=thing.affordances | {Affordance.BLOCKS})
        yield thing


def is_platform(block: Block, side: float) -> bool:
    (x0, _, z0), (x1, _, z1) = block.bounds
    return min(x1 - x0, z1 - z0) >= side


def is_slab(block: Block) -> bool:
    (x0, y0, z0), (x1, y1, z1) = block.bounds
    return y1 - y0 < min(x1 - x0, z1 - z0) / 4


def _floor_levels(shapes: list[Shape]) -> list[float]:
    broad = (shape.inner for shape in shapes if is_platform(shape.inner, _LEAST_FLOOR))
    return [round(block.bounds.high[1], 4) for block in broad if is_slab(block)]
