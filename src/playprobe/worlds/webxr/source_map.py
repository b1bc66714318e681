"""Reads source maps, to tell which file a part of a bundle came from."""

import string
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

_DIGITS = np.full(256, -1)
_DIGITS[list(f"{string.ascii_uppercase}{string.ascii_lowercase}0123456789+/".encode())] = range(64)
_GOES_ON = 0b100000
_NONE = -1


class Origin(NamedTuple):
    path: str
    line: int
    column: int
    name: str = ""
    """Of the identifier that starts exactly there, before it was minified."""


class SourceMap:
    """Lines and columns count from 0. A bundle has a million segments, so they stay in arrays."""

    def __init__(self, document: Mapping[str, Any], line_starts: Sequence[int]) -> None:
        """`line_starts` are the offsets of the bundle's lines, and then that of its end."""
        self._paths = [str(path or "") for path in document["sources"]]
        self._names = [str(name) for name in document.get("names", ())]
        lines, columns, *origins = _segments(document["mappings"])
        starts = np.array(line_starts, dtype=np.int64)
        # A segment ends with its line, so each line begins with one that maps to nothing.
        offsets = np.concatenate([starts, starts[lines] + columns])
        order = np.argsort(offsets, kind="stable")
        self._offsets = offsets[order]
        self._origins = np.hstack([np.full((4, len(starts)), _NONE), origins])[:, order]
        sources, _, _, names = self._origins
        if sources.max() >= len(self._paths) or names.max() >= len(self._names):
            raise ValueError("The mappings name more than the map lists.")

    def origin(self, offset: int) -> Origin | None:
        index = np.searchsorted(self._offsets, offset, side="right") - 1
        source, line, column, name = self._origins[:, index].tolist()
        if source < 0 or not self._paths[source]:
            return None
        is_named = name >= 0 and self._offsets[index] == offset
        return Origin(self._paths[source], line, column, self._names[name] if is_named else "")

    def stretches(self, is_wanted: Callable[[str], bool]) -> list[tuple[int, int]]:
        """The starts and ends of the parts of the bundle that came from some of the files."""
        wanted = np.array([bool(path) and is_wanted(path) for path in self._paths] + [False])
        is_in = wanted[self._origins[0].clip(_NONE)]
        edges = self._offsets[np.flatnonzero(np.diff(is_in, prepend=False))].tolist()
        return list(zip(edges[::2], edges[1::2], strict=False))


def _segments(mappings: str) -> list[Ints]:
    """Their lines and columns in the bundle; their sources, lines, columns and names, or -1."""
    text = np.frombuffer(f";{mappings}".encode("ascii"), dtype=np.uint8)
    numbers, places = _numbers(_DIGITS[text])
    firsts = np.flatnonzero(_DIGITS[text[places - 1]] < 0)
    lengths = np.diff(firsts, append=len(numbers))
    lines = np.searchsorted(np.flatnonzero(text == ord(";")), places[firsts]) - 1
    # Each number is a difference from the last segment's. Columns start anew in each line.
    advances = numbers[firsts]
    columns = advances.cumsum()
    columns -= (columns - advances)[np.searchsorted(lines, lines)]
    fields = [lines, columns]
    for index in range(1, 5):
        field = np.full(len(firsts), _NONE)
        field[lengths > index] = numbers[firsts[lengths > index] + index].cumsum()
        fields.append(field)
    return fields


def _numbers(digits: Ints) -> tuple[Ints, Ints]:
    """And where each starts. Five bits to a digit, the lowest first; the lowest bit is the sign."""
    places = np.flatnonzero(digits >= 0)
    digits = digits[places]
    firsts = np.flatnonzero(np.roll(digits, 1) < _GOES_ON)
    ranks = np.arange(len(digits)) - np.repeat(firsts, np.diff(firsts, append=len(digits)))
    bits = np.add.reduceat((digits % _GOES_ON) << (5 * ranks), firsts)
    return np.where(bits & 1, -(bits >> 1), bits >> 1), places[firsts]
