"""One fault in each copy of a published level. A search of its true states says what can be met."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from pathlib import Path

from benchmarks.planting import SHARED, Copy, Planted
from playprobe.core.errors import InputError
from playprobe.findings.finding import Finding
from playprobe.formats.level import Thing, read_level
from tests.mutants import Original

MOST_BUTTONS = 10
MOST_FLOOR = 1500

Change = tuple[str, list[Thing], list[tuple[str, str]]]
"""The entity at fault, and the level's things and links with the fault."""


class Level:
    def __init__(self, path: Path) -> None:
        self.name, self.target, self.options = f"{path.parent.name}/{path.stem}", path, {}
        self.parsed = read_level(path)
        self.text = as_text(self.parsed.things, self.parsed.links)
        self.cells = defaultdict(list)
        for thing in self.parsed.things:
            self.cells[thing.cell].append(thing.kind)

    @cached_property
    def truth(self) -> Original:
        return Original(self.text)

    @cached_property
    def reached(self) -> set:
        return set().union(*(reach for reach, _, _ in self.truth.states()))

    def can_use(self, button: str) -> bool:
        return bool(self.truth.at_hand.get(button, set()) & self.reached)

    def really_has(self, finding: Finding) -> bool:
        name = finding.check.key
        match finding.check.kind:
            case "no_effect":
                kinds = {thing.id: thing.kind for thing in self.parsed.things}
                driven = {kinds[target] for source, target in self.parsed.links if source == name}
                return driven.isdisjoint({"door", "screen", "monster"})
            case "never_opens":
                return all(name not in opened for _, opened, _ in self.truth.states())
            case "never_usable":
                return not self.can_use(name)
        # The parser and the simulator tell these themselves.
        return finding.check.kind in ("load_warning", "fell_out")

    def removed_links(self) -> Iterator[Change]:
        for button, door in self.truth.links:
            if door in self.truth.doors and self.truth.shows(self.truth.mutant(button, door)):
                links = [link for link in self.parsed.links if link != (button, door)]
                yield door, self.parsed.things, links

    def missing_floors(self) -> Iterator[Change]:
        walked = {place for place, room in self.truth.rooms.of.items() if room in self.reached}
        for x, y, z in sorted(self.cells):
            is_plain = self.cells[x, y, z] == ["floor"] and y == 0 and (x, y, z) in walked
            if is_plain and all(cell in self.cells for cell in _around((x, y, z))):
                things = [thing for thing in self.parsed.things if thing.cell != (x, y, z)]
                yield f"{x},{z}", things, self.parsed.links

    def sealed_buttons(self) -> Iterator[Change]:
        for button in self.parsed.of_kind("button"):
            ring = _around(button.cell)
            is_free = all({*self.cells.get(cell, ())} <= {"floor", "wall"} for cell in ring)
            if is_free and "agent" not in self.cells[button.cell] and self.can_use(button.id):
                x, y, z = button.cell
                walls = {(x, y + 2, z), *ring, *_around((x, y + 1, z))}
                things = [thing for thing in self.parsed.things if thing.cell not in walls]
                yield button.id, things + [Thing("w", c, 0) for c in walls], self.parsed.links


FAMILIES = {
    "removed link": (Level.removed_links, 17),
    "missing floor": (Level.missing_floors, 17),
    "sealed object": (Level.sealed_buttons, 9),
}
"""With how many are drawn from each seed."""


def levels() -> list[Level]:
    """All that are small and distinct, and have one agent and a link."""
    found = {}
    for path in sorted((SHARED / "levels").glob("*/*.csv")):
        try:
            level = Level(path)
        except InputError:
            continue
        agents, buttons, floor = (
            len(level.parsed.of_kind(k)) for k in ("agent", "button", "floor")
        )
        if agents == 1 and level.parsed.links and buttons <= MOST_BUTTONS and floor <= MOST_FLOOR:
            found.setdefault(level.text, level)
    return list(found.values())


def copies(programs: list[Level], seed: int) -> Iterator[Copy]:
    chance = random.Random(seed)
    for family, (changes_of, count) in FAMILIES.items():
        for level in chance.sample(programs, len(programs)):
            if count and (changes := list(changes_of(level))):
                count -= 1
                entity, things, links = chance.choice(changes)
                yield Copy(level, [Planted(family, entity)], _writer(as_text(things, links)))


def as_text(things: Iterable[Thing], links: Iterable[tuple[str, str]]) -> str:
    cells = defaultdict(list)
    for symbol, cell, _, facing, colour, name in things:
        marks = {">": facing * (symbol not in "fw"), "#": colour, "^": name.partition("@")[0]}
        cells[cell].append(symbol + "".join(mark + text for mark, text in marks.items() if text))
    width, height, depth = (max(axis) + 1 for axis in zip(*cells, strict=True))
    rows = [
        "|" * (z == 0) + ",".join(":".join(cells[x, y, z]) for x in range(width))
        for y, z in product(range(height), range(depth))
    ]
    return "\n".join([*map(",".join, links), *rows, ""])


def _around(cell: tuple[int, int, int]) -> list[tuple[int, int, int]]:
    x, y, z = cell
    return [(x + dx, y, z + dz) for dx, dz in product((-1, 0, 1), repeat=2) if dx or dz]


def _writer(text: str):
    def write(folder: Path) -> Path:
        (folder / "level.csv").write_text(text)
        return folder / "level.csv"

    return write
