"""CSV, TSV and TUM tables. A row is one event on the empty topic."""

import csv
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from playprobe.core.errors import InputError, install_command
from playprobe.core.event import Event
from playprobe.core.files import MEGABYTE
from playprobe.formats.compression import open_expanding
from playprobe.formats.damage import damage_reported
from playprobe.formats.recordings.base import Hints, text_lines
from playprobe.formats.recordings.blocks import Block, Tabular, as_blocks
from playprobe.formats.recordings.cells import Cell, is_number, parse_cell, plain_number
from playprobe.formats.recordings.layout import find_layout, split
from playprobe.formats.recordings.times import SAMPLE, RowClock

SMALLEST_FOR_ARROW = 250_000
"""Bytes. A smaller table is read before Arrow is imported."""
SAMPLE_CHARACTERS = 1_000_000


class Table(Tabular):
    kind = "table"
    ragged = False
    """Whether a row may leave out its last cells."""

    def __init__(self, path: Path, hints: Hints) -> None:
        super().__init__(path, hints)
        self.layout = layout = find_layout(path, _sample(path), hints)
        self.positions = {name: position for position, name in enumerate(layout.names) if name}
        self._twice = {name for name, count in Counter(layout.names).items() if count > 1}
        self.topics[""] = ""
        if layout.header is None and not hints.columns:
            self.notes["names"] = (
                f"The table has no header, so its columns are called {layout.names[0]} to "
                f"{layout.names[-1]}, and {layout.names[layout.time.position]} is the time. "
                "--columns gives them other names."
            )

    def columns(self) -> list[str]:
        return list(self.positions)

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        return self._rows(RowClock(self), self.layout.first_line)

    def blocks(self, names: Sequence[str]) -> Iterator[Block]:
        clock, line = RowClock(self), self.layout.first_line
        if self._suits_arrow(names):
            from playprobe.formats.recordings.arrow_csv import plain_blocks

            with damage_reported(self.path, "Copy it again."), open_expanding(self.path) as file:
                for piece in plain_blocks(file, self.layout, names):
                    if piece is None or not clock.take(piece[0][0]):
                        break
                    line += piece[1]
                    yield piece[0]
                else:
                    return
        yield from as_blocks(self._rows(clock, line), names)

    def _suits_arrow(self, names: Sequence[str]) -> bool:
        size = self.path.stat().st_size
        if size < SMALLEST_FOR_ARROW or self.hints.hold_empty or self._twice.intersection(names):
            return False
        if (installed := find_spec("pyarrow")) is None and size > 10 * MEGABYTE:
            self.notes["speed"] = (
                f"Large tables are read quicker after: {install_command('tables')}"
            )
        return bool(installed)

    def _rows(self, clock: RowClock, first_line: int) -> Iterator[Event]:
        layout = self.layout
        position, unit = layout.time.position, layout.unit
        width = len(layout.names)
        above = [""] * width
        lines = islice(text_lines(self.path), first_line - 1, None)
        try:
            for number, cells in split(lines, layout.delimiter, first_line):
                if len(cells) != width:
                    cells = self._fitted(number, cells)
                time = cells[position].strip()
                if layout.header and time == layout.header[position]:
                    continue  # Loggers that append to a file write its header again.
                if self.hints.hold_empty:
                    pairs = zip(cells, above, strict=True)
                    above = cells = [cell if cell.strip() else held for cell, held in pairs]
                time_ns = clock.read(plain_number(time, layout.decimal) or time, unit, number)
                yield Event(time_ns, "", _Row(self, number, cells))
        except csv.Error as error:
            raise InputError(f"{self.path}, {error}. Check its quotation marks.") from error

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        """Drop or add empty cells at the end, where they belong to no named column."""
        names = self.layout.names
        if any(cell.strip() for cell in cells[len(names) :]):
            advice = "Quote any cell that holds the delimiter, such as a decimal comma."
        elif any(names[len(cells) :]) and not self.ragged:
            advice = "Is the file cut short? Complete or remove the row, or start it with '# '."
        else:
            return (cells + [""] * len(names))[: len(names)]
        raise InputError(
            f"{self.path}, line {number}: {len(cells)} cell{'s' * (len(cells) > 1)} where the "
            f"table has {len(names)} columns. {advice}"
        )

    def value(self, number: int, cells: list[str], name: str) -> Cell:
        position = self.positions[name]
        if name in self._twice:
            raise InputError(f"{self.path}: two columns are called '{name}'. Rename one.")
        value = parse_cell(cells[position].strip(), self.layout.decimal)
        if isinstance(value, str) and position in self.layout.numeric:
            if value == "None":  # as Python prints it; among words it is a word
                return None
            advice = (
                f"The table's decimal mark is '{self.layout.decimal}'; --decimal changes it."
                if is_number(value)
                else "Correct it, or empty the cell if the value is unknown."
            )
            raise InputError(
                f"{self.path}, line {number}: '{value[:60]}' in column '{name}' is not a number. "
                + advice
            )
        return value


class _Row(Mapping[str, Cell]):
    """Parses a cell on demand, so a column that no rule reads costs and breaks nothing."""

    __slots__ = ("_cells", "_number", "_table")

    def __init__(self, table: Table, number: int, cells: list[str]) -> None:
        self._table = table
        self._number = number
        self._cells = cells

    def __getitem__(self, name: str) -> Cell:
        return self._table.value(self._number, self._cells, name)

    def __contains__(self, name: object) -> bool:
        return name in self._table.positions

    def __iter__(self) -> Iterator[str]:
        return iter(self._table.positions)

    def __len__(self) -> int:
        return len(self._table.positions)


def _sample(path: Path) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in islice(text_lines(path), SAMPLE):
        lines.append(line)
        size += len(line)
        if size > SAMPLE_CHARACTERS and len(lines) > 2:
            break
    return lines
