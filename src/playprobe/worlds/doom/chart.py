"""A map as its WAD describes it, in Doom's units: x is east, y north, and a metre is 32."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from omg.lump import Lump
from omg.udmf import UMapEditor

from playprobe.core.errors import InputError
from playprobe.core.geometry import Box, Point
from playprobe.worlds.doom.specials import Does, Special, doom_special, hexen_special
from playprobe.worlds.doom.wad import Source

METRE = 32
RADIUS, HEIGHT, EYE_HEIGHT, STEP_UP = 16, 56, 41, 24
NO_SECTOR = -1

Spot = tuple[float, float]

_WIDEST = 32_768
_BLOCK = 128
_PLAYER_START = 1
_HARMFUL = {4, 5, 7, 11, 16}
_HARMFUL_IN_HEXEN = {68, 69, 71, 75, 80}
_RADII = {
    **dict.fromkeys((*range(25, 34), 35, 36, 37, *range(41, 49), 55, 56, 57), 16),
    54: 32,
    70: 16,
    85: 16,
    86: 16,
    2028: 16,
    2035: 10,
}
_HANGING, _HANGING_DOWN = {*range(49, 54), *range(73, 79)}, 88


def to_point(x: float, y: float, height: float) -> Point:
    return x / METRE, height / METRE + 0.0, -y / METRE + 0.0


def to_spot(point: Point) -> Spot:
    return point[0] * METRE, -point[2] * METRE


def box_over(spots: Iterable[Spot], bottom: float, top: float) -> Box:
    xs, ys = zip(*spots, strict=True)
    return Box(to_point(min(xs), max(ys), bottom), to_point(max(xs), min(ys), top))


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    number: int
    start: Spot
    end: Spot
    front: int
    back: int
    blocking: bool
    secret: bool
    """Whether the mapper meant it to pass for a plain wall, and gave it no switch's texture."""
    looks_like_a_door: bool
    special: Special | None

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end)

    def at(self, share: float, ahead: float = 0.0) -> Spot:
        """A spot along it, moved out to the front."""
        (x0, y0), (x1, y1), out = self.start, self.end, ahead / self.length
        dx, dy = x1 - x0, y1 - y0
        return x0 + dx * share + dy * out, y0 + dy * share - dx * out

    def locate(self, spot: Spot) -> tuple[float, float]:
        """The inverse of `at`."""
        (x0, y0), (x1, y1), length = self.start, self.end, self.length
        dx, dy, x, y = x1 - x0, y1 - y0, spot[0] - x0, spot[1] - y0
        return (x * dx + y * dy) / length**2, (x * dy - y * dx) / length

    def is_crossed(self, start: Spot, end: Spot) -> bool:
        (first, before), (last, after) = self.locate(start), self.locate(end)
        if (before > 0) == (after > 0):
            return False
        return 0 <= first + (last - first) * before / (before - after) <= 1


class Sector(NamedTuple):
    floor: float
    ceiling: float
    tag: int
    harms: bool


class Obstacle(NamedTuple):
    spot: Spot
    radius: int
    hangs_down: float
    """From the ceiling. It is infinite for what stands on the floor."""


class Chart:
    def __init__(self, source: Source, skill: int) -> None:
        try:
            lumps = {name: Lump(data) for name, data in {"_HEADER_": b"", **source.lumps}.items()}
            self._read(UMapEditor(lumps), skill)
        except Exception as error:  # omgifol raises plain ones
            message = f"{source.origin}: damaged ({error}). Save it anew in a map editor."
            raise InputError(message) from error
        if not self._has_start:
            raise InputError(f"{source.origin}: there is no start for player 1. Place one.")
        corners = [spot for line in self.lines for spot in (line.start, line.end)]
        xs, ys = zip(*corners, strict=True)
        self.low, self.high = (min(xs), min(ys)), (max(xs), max(ys))
        if not max(max(xs) - min(xs), max(ys) - min(ys)) <= _WIDEST:
            raise InputError(f"{source.origin}: wider than the limit of {_WIDEST:,} units.")
        self.borders: dict[int, list[Line]] = defaultdict(list)
        self._blocks: dict[tuple[int, int], list[Line]] = defaultdict(list)
        self._tagged: dict[int, list[int]] = defaultdict(list)
        for number, sector in enumerate(self.sectors):
            self._tagged[sector.tag].append(number)
        for line in self.lines:
            for side in {line.front, line.back} - {NO_SECTOR}:
                self.borders[side].append(line)
            for block in _blocks(line.start, line.end, 0):
                self._blocks[block].append(line)

    def lines_near(self, start: Spot, end: Spot, margin: float = 0) -> list[Line]:
        blocks = (self._blocks.get(block, ()) for block in _blocks(start, end, margin))
        return list(dict.fromkeys(line for lines in blocks for line in lines))

    def crossed(self, start: Spot, end: Spot) -> list[Line]:
        return [line for line in self.lines_near(start, end) if line.is_crossed(start, end)]

    def targets(self, line: Line) -> list[int]:
        """The sectors that a line acts on."""
        if line.special and line.special.local:
            return [line.back] * (line.back != NO_SECTOR)
        return self._tagged.get(line.special.tag, []) if line.special and line.special.tag else []

    def moved_by(self, *effects: Does) -> dict[int, list[Line]]:
        """For each sector, the lines that do one of these to it."""
        found = defaultdict(list)
        for line in self.lines:
            if line.special and line.special.does in effects:
                for sector in self.targets(line):
                    found[sector].append(line)
        return {sector: found[sector] for sector in sorted(found) if sector in self.borders}

    def corners(self, sector: int) -> list[Spot]:
        return [spot for line in self.borders[sector] for spot in (line.start, line.end)]

    def floors_around(self, sector: int) -> list[float]:
        """Its own among them."""
        sides = {side for line in self.borders[sector] for side in (line.front, line.back)}
        return [self.sectors[side].floor for side in sides - {NO_SECTOR}]

    def _read(self, editor: Any, skill: int) -> None:
        is_hexen = str(editor.namespace).lower() not in ("doom", "zdoomtranslated")
        harmful = _HARMFUL_IN_HEXEN if is_hexen else _HARMFUL
        self.sectors = [
            Sector(
                float(each.heightfloor),
                float(each.heightceiling),
                each.id,
                each.special % 256 in harmful or bool(each.damageamount),
            )
            for each in editor.sectors
        ]
        lines = (_line(editor, number, is_hexen) for number in range(len(editor.linedefs)))
        self.lines = [line for line in lines if line.length]
        if not self.lines:
            raise ValueError("it has no lines")
        self._has_start = any(thing.type == _PLAYER_START for thing in editor.things)
        self.obstacles = [
            Obstacle(
                (float(thing.x), float(thing.y)),
                _RADII.get(thing.type, RADIUS),
                _HANGING_DOWN if thing.type in _HANGING else math.inf,
            )
            for thing in editor.things
            if (thing.type in _RADII or thing.type in _HANGING)
            and thing.single
            and getattr(thing, f"skill{skill}")
        ]


def _line(editor: Any, number: int, is_hexen: bool) -> Line:
    def item(items: list[Any], index: object, what: str) -> Any:
        if not (type(index) is int and 0 <= index < len(items)):
            raise ValueError(f"line {number} names {what} {index}, which does not exist")
        return items[index]

    line = editor.linedefs[number]
    start, end = (item(editor.vertexes, index, "vertex") for index in (line.v1, line.v2))
    indices = [line.sidefront] + [line.sideback] * (line.sideback != -1)
    sides = [item(editor.sidedefs, index, "side") for index in indices]
    for side in sides:
        item(editor.sectors, side.sector, "sector")
    face = sides[0].texturetop, sides[0].texturemiddle, sides[0].texturebottom
    return Line(
        number,
        (float(start.x), float(start.y)),
        (float(end.x), float(end.y)),
        front=sides[0].sector,
        back=sides[1].sector if sides[1:] else NO_SECTOR,
        blocking=bool(line.blocking or line.blockplayers or line.blockeverything or not sides[1:]),
        secret=bool(line.secret) and not any(str(each).upper().startswith("SW") for each in face),
        looks_like_a_door=any("DOOR" in str(side.texturetop).upper() for side in sides),
        special=hexen_special(line) if is_hexen else doom_special(line),
    )


def _blocks(start: Spot, end: Spot, margin: float) -> Iterator[tuple[int, int]]:
    columns, rows = (
        range(int((min(ends) - margin) // _BLOCK), int((max(ends) + margin) // _BLOCK) + 1)
        for ends in zip(start, end, strict=True)
    )
    return product(columns, rows)
