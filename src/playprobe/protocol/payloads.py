"""Payloads as event data. What comes out survives `to_json` and `from_json` unchanged."""

import json
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import orjson

from playprobe.core.errors import require
from playprobe.core.files import MEGABYTE
from playprobe.oracle.language.ambiguity import NOT_FINITE

LARGEST = 16 * MEGABYTE
DEEPEST = 64
LONGEST_LIST = 256
"""A longer list of numbers, such as an image, is an array, which costs nothing until it is read."""

_LARGEST_FLOAT = sys.float_info.max
"""Stands for infinity in a trace, since JSON has none."""
_NEXT_FLOAT = math.nextafter(_LARGEST_FLOAT, 0)
"""And this for `NOT_FINITE`."""
_LARGEST_DIGITS = b"1.797693134862315"

Decoder = Callable[[bytes], Any]
"""Raises `ValueError` with the cause."""


def from_json(payload: bytes | str, null: float | None = None) -> Any:
    """`null` is what a null inside it stands for."""
    _check_size(payload)
    try:
        data = orjson.loads(payload)
    except orjson.JSONDecodeError:
        # Python publishers, ROS bridges among them, write NaN and Infinity, which JSON lacks.
        try:
            return _storable(json.loads(payload), null)
        except RecursionError as error:
            raise ValueError(f"nested deeper than {DEEPEST} levels") from error
        except (json.JSONDecodeError, UnicodeError) as error:
            raise ValueError(f"not JSON: {error}") from error
    raw = payload.encode() if isinstance(payload, str) else payload
    may_be_deep = len(raw) > 2 * DEEPEST and raw.count(b"{") + raw.count(b"[") > DEEPEST
    is_odd = _LARGEST_DIGITS in raw or (null is not None and b"null" in raw)
    return _storable(data, null) if may_be_deep or is_odd else data


def to_json(data: Any) -> bytes:
    """NaN becomes null, but a laser's "nothing in range" must still compare as far away."""
    raw = orjson.dumps(data, default=_native)
    return orjson.dumps(_finite(data), default=_native) if b"null" in raw else raw


def decoder(encoding: str, null: float | None = None) -> Decoder:
    """For `json` or `msgpack`."""
    if encoding == "json":
        return lambda payload: from_json(payload, null)
    msgpack = require("msgpack", "mqtt")

    def from_msgpack(payload: bytes) -> Any:
        _check_size(payload)
        try:
            data = msgpack.unpackb(payload, strict_map_key=False)
        except (ValueError, TypeError) as error:
            raise ValueError(f"not MessagePack: {error or type(error).__name__}") from error
        return _storable(data, null)

    return from_msgpack


def as_message(data: Any) -> dict[str, Any]:
    """A bare value or list becomes the field `data`, as in ROS's `std_msgs`."""
    return data if isinstance(data, dict) else {"data": data}


def _check_size(payload: bytes | str) -> None:
    if len(payload) > LARGEST:
        raise ValueError(f"larger than the limit of {LARGEST // MEGABYTE} MB")


def _native(value: Any) -> Any:
    return _NEXT_FLOAT if value is NOT_FINITE else np.ndarray.tolist(value)


def _finite(value: Any) -> Any:
    if isinstance(value, float):
        return math.copysign(_LARGEST_FLOAT, value) if math.isinf(value) else value
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return _finite(value.tolist())
    return [_finite(item) for item in value] if isinstance(value, list) else value


def _storable(value: Any, null: float | None = None, depth: int = 0) -> Any:
    if isinstance(value, float):
        if abs(value) < _NEXT_FLOAT:
            return value
        if abs(value) == _NEXT_FLOAT:
            return NOT_FINITE
        return None if math.isnan(value) else math.copysign(math.inf, value)
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**64 else _storable(float(str(value)))
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        return list(value)
    if value is None:
        return null if depth else None
    if depth >= DEEPEST:
        raise ValueError(f"nested deeper than {DEEPEST} levels")
    if isinstance(value, dict):
        return {_key(key): _storable(item, null, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item, null, depth + 1) for item in value]
    return None


def _key(key: Any) -> str:
    text: str = _storable(key.decode(errors="replace") if isinstance(key, bytes) else str(key))
    return text
