"""Serialised ROS 1 and ROS 2 (CDR) messages as plain mappings.

Each type is compiled to one function. Unlike the classes of `rosbags`, that builds the mappings in
one pass, takes text that is not UTF-8, and bounds what a few bytes can expand to.
"""

import struct
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from playprobe.protocol.payloads import LONGEST_LIST, Decoder

MOST_FIELDS = 50_000
MOST_ITEMS = 500_000
"""Texts and nested messages in the lists of one message."""
DEEPEST = 16

Field = tuple[str, tuple[int, Any]]
"""A name, and a kind with its details, as `rosbags.typesys` parses them."""
Types = Mapping[str, Sequence[Field]]
BASE, NAME, ARRAY, SEQUENCE = 1, 2, 3, 4

_CODES = {"bool": "?", "byte": "B", "char": "B", "float32": "f", "float64": "d"}
_CODES |= {f"int{8 << power}": code for power, code in enumerate("bhiq")}
_CODES |= {f"uint{8 << power}": code for power, code in enumerate("BHIQ")}
_CDR_HEADER = 4
_BYTE_ORDERS = {b"\0\0": ">", b"\0\1": "<"}
_FILLER = "structure_needs_at_least_one_member"


def ros_decoder(types: Types, name: str, *, ros1: bool, exact: bool = False) -> Decoder:
    """Raises `ValueError` for a type that cannot be read.

    ROS ignores bytes after the last field. Where the definition is only assumed, `exact` takes
    them for a sign that it is wrong.
    """
    readers = {
        header: _Compiler(types, order, ros1).function(name)
        for header, order in ({b"": "<"} if ros1 else _BYTE_ORDERS).items()
    }
    header_size = 0 if ros1 else 2

    def decode(raw: bytes) -> Any:
        if (read := readers.get(raw[:header_size])) is None:
            raise ValueError("it is not in plain CDR")
        try:
            message, end = read(raw)
        except struct.error as error:
            raise ValueError("it is too short") from error
        if end > len(raw) and message:
            raise ValueError("it is too short")
        if exact and len(raw) - end >= _CDR_HEADER:
            raise ValueError("it is too long")
        return message

    return decode


def _numbers(order: str, raw: bytes, at: int, code: str, length: int) -> Any:
    if length > LONGEST_LIST:
        return np.frombuffer(raw, order + code, length, at)
    return list(struct.unpack_from(f"{order}{length}{code}", raw, at))


def _too_many() -> None:
    raise ValueError(f"its lists hold more than the limit of {MOST_ITEMS:,} texts and messages")


class _Compiler:
    """Numbers that follow one another are unpacked together. Names enter the code by `repr`."""

    def __init__(self, types: Types, order: str, ros1: bool) -> None:
        self._types, self._order, self._ros1 = types, order, ros1
        self._codes = _CODES | {"byte": "b"} if ros1 else _CODES
        self._scope: dict[str, Any] = {"numbers": partial(_numbers, order), "too_many": _too_many}
        self._lines = ["def read(raw):"]
        self._indent = 1
        self._serial = count()
        self._waiting: list[str] = []
        self._layout, self._alignment = "", 1

    def function(self, name: str) -> Callable[[bytes], tuple[Any, int]]:
        self._emit(f"at, items = {0 if self._ros1 else _CDR_HEADER}, 0")
        message = self._message(name, 0)
        self._unpack()
        self._emit(f"return {message}, at")
        exec("\n".join(self._lines), self._scope)
        read: Callable[[bytes], tuple[Any, int]] = self._scope["read"]
        return read

    def _message(self, name: str, depth: int) -> str:
        if depth > DEEPEST:
            raise ValueError(f"it is nested deeper than {DEEPEST} levels")
        if name not in self._types:
            raise ValueError(f"it has a field of the unknown type {name}")
        self._variable()
        fields = [field for field in self._types[name] if field[0] != _FILLER]
        if not fields and not self._ros1:
            self._number("B")
        return "{" + ", ".join(f"{key!r}: {self._value(of, depth)}" for key, of in fields) + "}"

    def _value(self, of: tuple[int, Any], depth: int) -> str:
        kind, details = of
        if kind == NAME:
            return self._message(details, depth + 1)
        if kind == BASE:
            return self._text() if details[0] == "string" else self._number(self._code(details[0]))
        item, size = details
        length = str(int(size)) if kind == ARRAY else self._number("I")
        self._unpack()
        if item[0] == BASE and item[1][0] != "string":
            return self._numbers(self._code(item[1][0]), length)
        items = self._variable()
        self._emit(f"{items} = []; items += {length}", f"if items > {MOST_ITEMS}: too_many()")
        self._emit(f"for _ in range({length}):")
        self._indent += 1
        value = self._value(item, depth)
        self._unpack()
        self._emit(f"{items}.append({value})")
        self._indent -= 1
        return items

    def _code(self, base: str) -> str:
        if base not in self._codes:
            raise ValueError(f"it has a field of the type {base}")
        return self._codes[base]

    def _number(self, code: str) -> str:
        size = 1 if self._ros1 else struct.calcsize(code)
        if size > self._alignment:
            self._unpack()
            self._alignment = size
        padding = -struct.calcsize(self._order + self._layout) % size if size > 1 else 0
        self._layout += "x" * padding + code
        self._waiting.append(self._variable())
        return self._waiting[-1]

    def _numbers(self, code: str, length: str) -> str:
        numbers, size = self._variable(), struct.calcsize(code)
        self._align(size, f"if {length}: ")
        self._emit(f"{numbers} = numbers(raw, at, {code!r}, {length}); at += {length} * {size}")
        return numbers

    def _text(self) -> str:
        length, text = self._number("I"), self._variable()
        self._unpack()
        end = f"at + {length}" + ("" if self._ros1 else " - 1")  # CDR counts a closing zero.
        self._emit(f"{text} = raw[at : {end}].decode('utf-8', 'replace'); at += {length}")
        return text

    def _unpack(self) -> None:
        if self._waiting:
            layout, unpack = struct.Struct(self._order + self._layout), self._variable()
            self._scope[unpack] = layout.unpack_from
            self._align(self._alignment)
            self._emit(f"{', '.join(self._waiting)}, = {unpack}(raw, at); at += {layout.size}")
        self._waiting, self._layout, self._alignment = [], "", 1

    def _align(self, size: int, condition: str = "") -> None:
        if size > 1 and not self._ros1:
            self._emit(f"{condition}at += ({_CDR_HEADER} - at) % {size}")

    def _variable(self) -> str:
        if (number := next(self._serial)) > MOST_FIELDS:
            raise ValueError(f"it has more than the limit of {MOST_FIELDS:,} fields")
        return f"v{number}"

    def _emit(self, *lines: str) -> None:
        self._lines += [" " * self._indent + line for line in lines]
