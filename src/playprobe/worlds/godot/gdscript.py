"""Edits to GDScript that keep each statement on its line."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_TEXT_OR_COMMENT = re.compile(
    rb"""(?s)#[^\n]*|("{3}|'{3}|"|')((?:\\.|(?!\1)[^\\])*+)\1""",
)
_BRACKETS = re.compile(rb"[()]")
_BLANKS = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))
_FILLERS = _BLANKS.replace(b" ", b"_")


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


def masked(source: bytes) -> bytes:
    """The same code at the same offsets, with comments blanked and strings filled with `_`."""

    def mask(match: re.Match[bytes]) -> bytes:
        quote = match[1]
        return quote + match[2].translate(_FILLERS) + quote if quote else b" " * len(match[0])

    return _TEXT_OR_COMMENT.sub(mask, source)


def end_of_call(code: bytes, opening: int) -> int | None:
    """The offset after the bracket that closes the one at `opening`, in masked code."""
    depth = 0
    for bracket in _BRACKETS.finditer(code, opening):
        depth += 1 if bracket[0] == b"(" else -1
        if not depth:
            return bracket.end()
    return None


def edited(source: bytes, edits: Iterable[Edit]) -> bytes:
    """Of two edits that overlap, the later one is left out."""
    parts, done = list[bytes](), 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        if start >= done:
            parts += source[done:start], text
            done = end
    return b"".join([*parts, source[done:]])
