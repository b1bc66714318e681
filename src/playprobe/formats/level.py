"""Reads Lab Recruits levels: a link table, then one grid of cells for each metre of height."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from playprobe.core.errors import InputError, suggest
from playprobe.core.files import MEGABYTE, read_text
from playprobe.core.incident import Fault, Kind

LARGEST_FILE = 20 * MEGABYTE
MOST_LAYERS = 200
MOST_THINGS = 500_000
_MOST_SUGGESTIONS = 50
"""Each compares a name with every id."""

KINDS = {
    "f": "floor",
    "r": "ramp",
    "a": "agent",
    "g": "flag",
    "cs": "screen",
    "dhf": "fire",
    "m": "monster",
    "ng": "waypoint",
    "p": "nothing",
    **dict.fromkeys(["w", "wf", "ce", "cl"], "wall"),
    **dict.fromkeys(["b", "cb"], "button"),
    **dict.fromkeys(["d", "od"], "door"),
    **dict.fromkeys(["t", "c", "p2", "p3", "bc", "dhn"], "furniture"),
    **dict.fromkeys(["npc", "npc3", "npc5"], "npc"),
}
_THING = re.compile(r"([^>#^]*)(?:>([^#^]*))?(?:#([^^]*))?(?:\^([^^]*).*)?", re.DOTALL)
_COLOUR = re.compile(r"[0-9a-f]{6}([0-9a-f]{2})?")


class Thing(NamedTuple):
    symbol: str
    cell: tuple[int, int, int]
    row: int
    """In the file, counted from 1."""
    facing: str = "w"
    colour: str = ""
    id: str = ""

    @property
    def kind(self) -> str:
        return KINDS[self.symbol]


class Row(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Level:
    origin: str
    layers: int
    things: list[Thing] = field(default_factory=list)
    """No two have the same id."""
    links: list[tuple[str, str]] = field(default_factory=list)
    """Source and target, as often as the table lists them."""
    warnings: list[Fault] = field(default_factory=list)

    def of_kind(self, kind: str) -> list[Thing]:
        return [thing for thing in self.things if thing.kind == kind]

    def warn(self, row: int, key: str, message: str, *entities: str) -> None:
        text = f"{self.origin}, row {row}: {message}"
        self.warnings.append(Fault(Kind.LOAD_WARNING, key, text, entities))


def read_level(path: Path) -> Level:
    return parse_level(read_text(path, limit=LARGEST_FILE), path.name)


def parse_level(text: str, origin: str) -> Level:
    sections = _sections(text, origin)
    table = sections.pop(0) if len(sections) > 1 and _is_link_table(sections[0]) else []
    _check_size(origin, layers=len(sections))
    level = Level(origin, len(sections))
    for y, rows in enumerate(sections):
        for z, row in enumerate(rows):
            level.things.extend(_things(level, row, y, z))
    _read_links(level, table, _make_ids_unique(level))
    if not any(thing.kind == "agent" for thing in level.things):
        raise InputError(
            f"{origin}: nothing to play, for no cell holds an agent. A Lab Recruits level is a "
            "grid of cells such as w (wall), f (floor) and f:a^player (floor with an agent)."
        )
    return level


def _check_size(origin: str, layers: int, things: int = 0) -> None:
    if layers > MOST_LAYERS or things > MOST_THINGS:
        limit = (
            f"{MOST_LAYERS} layers" if layers > MOST_LAYERS else f"{MOST_THINGS:,} things in cells"
        )
        raise InputError(f"{origin}: more than the limit of {limit}. Is it a level?")


def _rows(text: str, origin: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.count))
    try:
        for cells in reader:
            yield Row(reader.line_num, [cell.strip() for cell in cells])
    except csv.Error as error:
        message = f"{origin}, row {reader.line_num}: {error}. Look for an unclosed quote."
        raise InputError(message) from error


def _sections(text: str, origin: str) -> list[list[Row]]:
    """Cut at each `|` or, in the older dialect that has none, at blank lines."""
    older, things = "|" not in text, 0
    sections: list[list[Row]] = [[]]
    for number, cells in _rows(text, origin):
        for index, part in enumerate(",".join(cells).split("|")):
            if sections[-1] and (index or (older and not part)):
                sections.append([])
            if part:
                sections[-1].append(Row(number, row := part.split(",")))
                things += len(row) - row.count("") + part.count(":")
                # The first two sections may be a count and the link table.
                _check_size(origin, len(sections) - 2, things)
    sections = [section for section in sections if section]
    if older and sections and len(sections[0]) == 1 and "".join(sections[0][0].cells).isdigit():
        del sections[0]
    return sections


def _is_link_table(rows: list[Row]) -> bool:
    first = next((cell for row in rows for cell in row.cells if cell), "")
    return bool(first) and re.split("[:>#^]", first)[0].lower() not in KINDS


def _things(level: Level, row: Row, y: int, z: int) -> Iterator[Thing]:
    for x, cell in enumerate(row.cells):
        if cell in ("f", "w"):
            yield Thing(cell, (x, y, z), row.number)
            continue
        for text in filter(None, cell.split(":")):
            match = _THING.fullmatch(text)
            assert match, "every part of the pattern is optional"
            symbol, facing, colour, name = (part.strip() for part in match.groups(""))
            symbol, facing, colour = symbol.lower(), facing[:1].lower() or "w", colour.lower()
            if symbol not in KINDS:
                message = f"'{symbol}' in column {x + 1} is no known symbol, so it is left out."
                level.warn(row.number, f"symbol {symbol}", message)
            elif symbol == "cb" and not _COLOUR.fullmatch(colour):
                raise InputError(
                    f"{level.origin}, row {row.number}, column {x + 1}: the colour button "
                    f"'{text}' has no colour. Write it like cb#FF0000^name."
                )
            else:
                facing = facing if facing in "wsen" else "w"
                yield Thing(symbol, (x, y, z), row.number, facing, colour[:6], name)


def _make_ids_unique(level: Level) -> set[str]:
    """The first bearer of an id keeps it, and with it the links."""
    first_rows: dict[str, int] = {}
    for index, thing in enumerate(level.things):
        if thing.id in first_rows:
            name = "{}@{},{},{}".format(thing.id, *thing.cell)
            level.things[index] = thing._replace(id=name)
            message = (
                f"the id '{thing.id}' is already used in row {first_rows[thing.id]}. "
                f"Links go to that one, and this one is called '{name}'. Give it its own id."
            )
            level.warn(thing.row, f"repeated {thing.id}", message, thing.id)
        elif thing.id:
            first_rows[thing.id] = thing.row
    return set(first_rows)


def _read_links(level: Level, table: list[Row], ids: set[str]) -> None:
    for number, cells in table:
        names = [cell for cell in cells if cell]
        if any("^" in name for name in names):
            raise InputError(
                f"{level.origin}, row {number}: cells of a layer stand in the link table. Put | "
                "before the first cell of each layer, and remove any title above them."
            )
        for name in names:
            if name not in ids:
                message = f"the link table names '{name}', which is not in the level."
                advice = suggest(name, ids) if len(level.warnings) < _MOST_SUGGESTIONS else ""
                level.warn(number, f"dangling {name}", message + advice, name)
        if names and names[0] in ids:
            level.links.extend((names[0], target) for target in names[1:] if target in ids)
