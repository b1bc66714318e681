"""Reads source maps, to tell which file a part of a bundle came from."""

import string
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

_DIGITS = {
    digit: value
    for value, digit in enumerate(string.ascii_uppercase + string.ascii_lowercase + "0123456789+/")
}
_GOES_ON = 0b100000


class Origin(NamedTuple):
    path: str
    line: int
    column: int


class SourceMap:
    """Lines and columns count from 0."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        self._starts: list[tuple[int, int]] = []
        self._origins: list[Origin | None] = []
        source = line = column = 0
        for bundle_line, segments in enumerate(document["mappings"].split(";")):
            bundle_column = 0
            for segment in filter(None, segments.split(",")):
                advance, *moves = _numbers(segment)
                bundle_column += advance
                self._starts.append((bundle_line, bundle_column))
                if moves:
                    source, line, column = source + moves[0], line + moves[1], column + moves[2]
                path = document["sources"][source] if moves else None
                self._origins.append(Origin(path, line, column) if path else None)

    def origin(self, line: int, column: int) -> Origin | None:
        index = bisect_right(self._starts, (line, column)) - 1
        return self._origins[index] if index >= 0 and self._starts[index][0] == line else None


def _numbers(segment: str) -> Iterator[int]:
    """Five bits to a digit, the lowest first; a number's own lowest bit is its sign."""
    bits = shift = 0
    for value in map(_DIGITS.__getitem__, segment):
        bits |= (value % _GOES_ON) << shift
        shift += 5
        if value < _GOES_ON:
            yield -(bits >> 1) if bits & 1 else bits >> 1
            bits = shift = 0
