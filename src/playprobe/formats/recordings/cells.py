"""The values in a table's cells."""

import re
from collections.abc import Iterable
from functools import lru_cache

Cell = float | bool | str | None

_SPREADSHEET_ERRORS = "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"
UNKNOWN_WORDS = "", "-", "na", "n/a", "null", *_SPREADSHEET_ERRORS
_WORDS: dict[str, Cell] = {"true": True, "false": False, **dict.fromkeys(UNKNOWN_WORDS)}

_GROUPING = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{3}})+)(?:[{mark}]\d+)?"
        rf"|[{mark}]\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {
    ".": str.maketrans("", "", "," + _GROUPING),
    ",": str.maketrans(",", ".", "." + _GROUPING),
}


def plain_number(text: str, mark: str) -> str | None:
    """`text` as Python writes numbers, if it is one with `mark` as its decimal mark."""
    text = text.replace("\N{MINUS SIGN}", "-")
    return text.translate(_PLAIN[mark]) if _NUMBERS[mark].fullmatch(text) else None


def is_number(text: str) -> bool:
    return any(plain_number(text, mark) for mark in _NUMBERS)


def decimal_marks(cells: Iterable[str]) -> tuple[set[str], str | None]:
    """The marks that some cell proves, and a cell such as `1,234` that could have either."""
    proven: set[str] = set()
    ambiguous = None
    for cell in cells:
        if "." not in cell and "," not in cell:
            continue
        point, comma = plain_number(cell, "."), plain_number(cell, ",")
        if point and comma:
            ambiguous = ambiguous or (cell if point != comma else None)
        elif point or comma:
            proven.add("." if point else ",")
    return proven, ambiguous


def parse_cell(text: str, mark: str) -> Cell:
    if "_" not in text and (mark == "." or "." not in text):
        try:
            return float(text)
        except ValueError:
            pass
    return _unusual(text, mark)


@lru_cache(maxsize=1024)
def _unusual(text: str, mark: str) -> Cell:
    """Most are the same few words, row after row."""
    if number := plain_number(text, mark):
        return float(number)
    return _WORDS.get(text.casefold(), text)
