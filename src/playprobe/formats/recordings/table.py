"""CSV, TSV and TUM tables. A row is one event on the empty topic."""

import csv
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from pathlib import Path

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.formats.recordings.base import Hints, Recording, text_lines
from playprobe.formats.recordings.cells import Cell, is_number, parse_cell, plain_number
from playprobe.formats.recordings.layout import find_layout, split
from playprobe.formats.recordings.times import LineClock

SAMPLE_LINES = 300
SAMPLE_CHARACTERS = 1_000_000


class Table(Recording):
    kind = "table"
    uniform = True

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

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        layout = self.layout
        position, unit = layout.time
        width = len(layout.names)
        clock = LineClock(self)
        above = [""] * width
        lines = islice(text_lines(self.path), layout.first_line - 1, None)
        try:
            for number, cells in split(lines, layout.delimiter, layout.first_line):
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
        elif any(names[len(cells) :]):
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
    for line in islice(text_lines(path), SAMPLE_LINES):
        lines.append(line)
        size += len(line)
        if size > SAMPLE_CHARACTERS and len(lines) > 2:
            break
    return lines
