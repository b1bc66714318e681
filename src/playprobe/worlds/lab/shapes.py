"""The sizes of things."""

from collections.abc import Iterable

from playprobe.core.geometry import Box, Point
from playprobe.formats.level import Thing

RADIUS = 0.32
HEIGHT = 1.7

# Size, then the centre's offset from the middle of the cell's floor, when facing west.
_SHAPES: dict[str, tuple[Point, Point]] = {
    "agent": ((2 * RADIUS, HEIGHT, 2 * RADIUS), (0, HEIGHT / 2, 0)),
    "button": ((1, 0.3, 1), (0, 0.08, 0)),
    "door": ((0.3, 2, 1.5), (-0.45, 1, 0)),
    "flag": ((0.37, 1.24, 0.37), (0, 0.62, 0)),
    "screen": ((2.2, 2.2, 0.4), (0, 1.1, 0)),
    "fire": ((0.5, 0.5, 0.5), (0, 0.25, 0)),
    "monster": ((1, 1, 1), (0, 0.5, 0)),
    "npc": ((1, 1, 1), (0, 0.5, 0)),
    "t": ((0.94, 0.94, 0.94), (0, 0.47, 0)),
    "c": ((0.9, 1.4, 0.9), (0, 0.7, 0)),
    "p2": ((0.8, 1.5, 1.8), (0, 0.75, -0.4)),
    "bc": ((0.4, 2.1, 1.9), (0, 1.05, 0.45)),
    "dhn": ((0.75, 1, 0.75), (0, 0.5, 0)),
}
_COSINE_SINE = {"w": (1, 0), "s": (0, 1), "e": (-1, 0), "n": (0, -1)}


def turned(x: float, z: float, facing: str) -> tuple[float, float]:
    cosine, sine = _COSINE_SINE[facing]
    return x * cosine + z * sine, z * cosine - x * sine


def has_shape(thing: Thing) -> bool:
    return thing.kind in _SHAPES or thing.symbol in _SHAPES


def box_of(thing: Thing, feet: Point | None = None) -> Box:
    (width, height, depth), (dx, dy, dz) = _SHAPES.get(thing.kind) or _SHAPES[thing.symbol]
    width, depth = turned(width, depth, thing.facing)
    dx, dz = turned(dx, dz, thing.facing)
    x, y, z = feet or thing.cell
    return Box.around((x + dx, y + dy, z + dz), (abs(width), height, abs(depth)))


def merged(cells: Iterable[tuple[int, int, int]], *, solid: bool) -> list[Box]:
    """Few boxes that together fill the cells, or only cover their floors."""
    spans = [(list(cell), list(cell)) for cell in set(cells)]
    for axis in (1, 0, 2) if solid else (0, 2):
        lanes: dict[tuple[int, ...], list[tuple[list[int], list[int]]]] = {}
        for low, high in sorted(spans, key=lambda span: (span[0][axis], span)):
            across = (*low[:axis], *low[axis + 1 :], *high[:axis], *high[axis + 1 :])
            lane = lanes.setdefault(across, [])
            if lane and lane[-1][1][axis] + 1 == low[axis]:
                lane[-1][1][axis] = high[axis]
            else:
                lane.append((low, high))
        spans = [span for lane in lanes.values() for span in lane]
    return [
        Box((x0 - 0.5, y0, z0 - 0.5), (x1 + 0.5, y1 + solid, z1 + 0.5))
        for (x0, y0, z0), (x1, y1, z1) in spans
    ]
