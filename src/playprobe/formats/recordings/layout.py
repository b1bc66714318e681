"""Working out how a table is laid out, from its first rows."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from playprobe.core.errors import InputError, suggest
from playprobe.formats.recordings.base import Hints, text_lines
from playprobe.formats.recordings.cells import decimal_marks, is_number, parse_cell, plain_number
from playprobe.formats.recordings.markers import axis_of, marker_names
from playprobe.formats.recordings.times import (
    TimeColumn,
    find_time_column,
    parse_time,
    unit_named,
    unstated_unit,
)

SPACES = " "
TUM = ("timestamp", "tx", "ty", "tz", "qx", "qy", "qz", "qw")
MOST_COLUMNS = 500_000
_MARKS = {"point": ".", "comma": ","}
_DAY_2000, _DAY_2100 = 36526, 73051


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    first_line: int
    names: list[str]
    header: list[str] | None
    time: TimeColumn
    unit: str
    decimal: str
    numeric: frozenset[int]
    """The columns in which text can only be a mistake."""


def split(lines: Iterable[str], delimiter: str, start: int = 1) -> Iterator[Line]:
    """The rows that hold anything, without the comments. Raises `csv.Error` with the line."""
    if delimiter == SPACES:
        for number, line in enumerate(lines, start):
            if line[0] != "#" and (row := line.split()):
                yield Line(number, row)
        return

    def uncommented() -> Iterator[str]:
        for at, line in enumerate(lines, start):
            # Only where a row starts: a quoted cell may go on over several lines.
            yield "\n" if line[0] == "#" and at == number and _is_comment(line, delimiter) else line

    number = start
    reader = csv.reader(uncommented(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(row) and not "".join(row).isspace():
                yield Line(number, row)
            number = start + reader.line_num
    except csv.Error as error:
        raise csv.Error(f"line {number}: {error}") from error


def _is_comment(line: str, delimiter: str) -> bool:
    """A row may start with a cell such as `#REF!` or `#2`, and must not vanish."""
    return delimiter not in line or line.lstrip("#").startswith(" ")


def find_layout(path: Path, sample: list[str], hints: Hints) -> Layout:
    """Take the first delimiter that gives a column of times."""
    spaced = [line.split() for line in sample if line.strip()][-5:]
    only_numbers = all(len(row) > 1 and all(map(is_number, row)) for row in spaced)
    for delimiter in ("\t", ";", "|", SPACES if only_numbers else ",", SPACES):
        rows = _sample_rows(sample, delimiter)
        if wide := next((row for row in rows if len(row.cells) > MOST_COLUMNS), None):
            raise InputError(
                f"{path}, line {wide.number}: more than the limit of {MOST_COLUMNS:,} columns. "
                "Give each time a line of its own."
            )
        start = _below_time_header(rows, hints) or _first_of_numbers(rows)
        if start:
            head, data = start
            above = [row.cells for row in rows if head and row.number < head[0].number]
            return _complete(path, sample, hints, delimiter, above, head, data)
    raise InputError(
        f"{path}: found no rows that hold a time and a value. Separate the columns by commas, "
        "semicolons, tabs or spaces, and write times as numbers or as 2024-01-31T08:30:00.250."
    )


Start = tuple[list[Line], list[Line]]
"""The header with any rows of axes and units, and the data."""


def _sample_rows(sample: list[str], delimiter: str) -> list[Line]:
    rows = []
    try:
        for number, cells in split(sample, delimiter):
            rows.append(Line(number, [cell.strip() for cell in cells]))
    except csv.Error:
        pass  # Either the wrong delimiter, or a fault that reading the rows will report.
    return rows


def _is_time(row: Line, position: int) -> bool:
    cell = row.cells[position] if position < len(row.cells) else ""
    return len(row.cells) > 1 and (is_number(cell) or parse_time(cell) is not None)


def _below_time_header(rows: list[Line], hints: Hints) -> Start | None:
    for index, row in enumerate(rows[:-1]):
        time = find_time_column(row.cells, hints.time_column)
        # A title such as `Date,2024-01-31` names a time too.
        if time is None or len(row.cells) < 2 or _is_time(row, time.position + 1):
            continue
        below = rows[index + 1]
        if len(below.cells) <= max(1, time.position) or _is_header(below, hints):
            continue
        first = index + 1
        has_axes = any(map(axis_of, below.cells))
        for extra in rows[first:-1][: 1 + has_axes]:
            if any(_is_time(extra, position) for position in range(len(extra.cells))):
                break
            first += 1
        return rows[index:first], rows[first:]
    return None


def _is_header(row: Line, hints: Hints) -> bool:
    time = find_time_column(row.cells, hints.time_column)
    return bool(time and not _is_time(row, 0) and not unit_named(row.cells[time.position]))


def _first_of_numbers(rows: list[Line]) -> Start | None:
    for index, row in enumerate(rows):
        if _is_time(row, 0):
            above = [each for each in rows[:index][-1:] if sum(map(bool, each.cells)) > 1]
            return [each for each in above if len(each.cells) == len(row.cells)], rows[index:]
    return None


def _comment_header(sample: list[str], first: Line, delimiter: str, hints: Hints) -> list[Line]:
    """A comment above the data, such as `# timestamp tx ty tz`, that names every column."""
    comments = [
        line.lstrip("# ") or "\n" for line in sample[: first.number - 1] if line.startswith("#")
    ]
    return [
        row
        for comment in comments
        for row in _sample_rows([comment], delimiter)
        if len(row.cells) == len(first.cells) and find_time_column(row.cells, hints.time_column)
    ][-1:]


def _complete(
    path: Path,
    sample: list[str],
    hints: Hints,
    delimiter: str,
    above: list[list[str]],
    head: list[Line],
    data: list[Line],
) -> Layout:
    head = head or _comment_header(sample, data[0], delimiter, hints)
    header = head[0].cells if head else None
    below = head[1].cells if len(head) > 1 else []
    spelt_out = header and marker_names(above, header, below, [row.cells for row in data])
    names = _names(path, spelt_out, len(data[0].cells), delimiter, hints)
    time = find_time_column(names, hints.time_column)
    if time is None and hints.time_column:
        wanted = hints.time_column
        raise InputError(f"{path}: there is no column '{wanted}'.{suggest(wanted, names)}")
    if time is None and header and not hints.columns:
        raise InputError(
            f"{path}: none of the columns {', '.join(names[:12])} is named as a time. "
            "Name it with --time-column."
        )
    time = time or TimeColumn(0, None)
    decimal = _MARKS[hints.decimal] if hints.decimal else _decimal(path, data, delimiter)
    stated = (unit_named(cell) for cell in _cells(head[1:], time.position))
    unit = hints.time_unit or time.unit or next(filter(None, stated), None)
    if not unit:
        cells = _cells(data, time.position)
        _refuse_day_numbers(path, cells, decimal)
        unit = unstated_unit(path, (plain_number(cell, decimal) or cell for cell in cells))
    numeric = _numeric(data, decimal)
    return Layout(delimiter, data[0].number, names, header, time, unit, decimal, numeric)


def _cells(rows: list[Line], position: int) -> list[str]:
    return [row.cells[position] for row in rows if position < len(row.cells)]


def _names(
    path: Path, header: list[str] | None, width: int, delimiter: str, hints: Hints
) -> list[str]:
    if hints.columns:
        if len(hints.columns) != width:
            raise InputError(
                f"{path} has {width} columns, but --columns names {len(hints.columns)}."
            )
        return list(hints.columns)
    if header:
        return [" ".join(name.lstrip("#").split()) or name for name in header]
    if delimiter == SPACES and width == len(TUM):
        return list(TUM)
    return [f"column{number}" for number in range(1, width + 1)]


def _decimal(path: Path, data: list[Line], delimiter: str) -> str:
    proven, ambiguous = decimal_marks(cell for row in data for cell in row.cells)
    # A log may begin with a long stretch of whole numbers, so read on to the first proof.
    first = data[0].number
    with suppress(csv.Error):
        for row in split(islice(text_lines(path), first - 1, None), delimiter):
            if proven:
                break
            proven, unclear = decimal_marks(map(str.strip, row.cells))
            ambiguous = ambiguous or unclear
    if len(proven) == 1:
        return proven.pop()
    if not proven and ambiguous and ("," in ambiguous or delimiter == ";"):
        raise InputError(
            f"{path}: '{ambiguous}' could have a decimal mark or a thousands separator. "
            "Give --decimal point or --decimal comma."
        )
    return "," if proven and delimiter == ";" else "."


def _refuse_day_numbers(path: Path, cells: list[str], decimal: str) -> None:
    """A spreadsheet may save a date as its number of days, which would pass for seconds."""
    days = [value for cell in cells if isinstance(value := parse_cell(cell, decimal), float)]
    if days and _DAY_2000 < days[0] < _DAY_2100 and 0 < days[-1] - days[0] < len(days) / 1200:
        raise InputError(
            f"{path}: the time '{cells[0]}' could be a spreadsheet's date or a number of seconds. "
            "Give --time-unit d or --time-unit s."
        )


def _numeric(data: list[Line], decimal: str) -> frozenset[int]:
    balance: Counter[int] = Counter()
    for row in data:
        for position, cell in enumerate(row.cells):
            if is_number(cell):
                balance[position] += 1
            elif cell != "None" and isinstance(parse_cell(cell, decimal), str):
                balance[position] -= 1
    return frozenset(position for position, numbers in balance.items() if numbers > 0)
