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

LARGEST = 16 * MEGABYTE
DEEPEST = 64
LONGEST_LIST = 256
"""A longer list of numbers, such as an image, is an array, which costs nothing until it is read."""

_LARGEST_FLOAT = sys.float_info.max
"""Stands for infinity in a trace, since JSON has none."""
_LARGEST_DIGITS = b"1.7976931348623157"

Decoder = Callable[[bytes], Any]
"""Raises `ValueError` with the cause."""


def from_json(payload: bytes | str) -> Any:
    _check_size(payload)
    try:
        data = orjson.loads(payload)
    except orjson.JSONDecodeError:
        # Python publishers, ROS bridges among them, write NaN and Infinity, which JSON lacks.
        try:
            return _storable(json.loads(payload))
        except RecursionError as error:
            raise ValueError(f"nested deeper than {DEEPEST} levels") from error
        except (json.JSONDecodeError, UnicodeError) as error:
            raise ValueError(f"not JSON: {error}") from error
    raw = payload.encode() if isinstance(payload, str) else payload
    may_be_deep = len(raw) > 2 * DEEPEST and raw.count(b"{") + raw.count(b"[") > DEEPEST
    return _storable(data) if may_be_deep or _LARGEST_DIGITS in raw else data


def to_json(data: Any) -> bytes:
    """NaN becomes null, but a laser's "nothing in range" must still compare as far away."""
    raw = orjson.dumps(data, default=np.ndarray.tolist)
    return orjson.dumps(_finite(data)) if b"null" in raw else raw


def decoder(encoding: str) -> Decoder:
    """For `json` or `msgpack`."""
    if encoding == "json":
        return from_json
    msgpack = require("msgpack", "mqtt")

    def from_msgpack(payload: bytes) -> Any:
        _check_size(payload)
        try:
            data = msgpack.unpackb(payload, strict_map_key=False)
        except (ValueError, TypeError) as error:
            raise ValueError(f"not MessagePack: {error or type(error).__name__}") from error
        return _storable(data)

    return from_msgpack


def as_message(data: Any) -> dict[str, Any]:
    """A bare value or list becomes the field `data`, as in ROS's `std_msgs`."""
    return data if isinstance(data, dict) else {"data": data}


def _check_size(payload: bytes | str) -> None:
    if len(payload) > LARGEST:
        raise ValueError(f"larger than the limit of {LARGEST // MEGABYTE} MB")


def _finite(value: Any) -> Any:
    if isinstance(value, float):
        return math.copysign(_LARGEST_FLOAT, value) if math.isinf(value) else value
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return _finite(value.tolist())
    return [_finite(item) for item in value] if isinstance(value, list) else value


def _storable(value: Any, depth: int = 0) -> Any:
    if isinstance(value, float):
        if abs(value) < _LARGEST_FLOAT:
            return value
        return None if math.isnan(value) else math.copysign(math.inf, value)
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**64 else _storable(float(str(value)))
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        return list(value)
    if depth >= DEEPEST:
        raise ValueError(f"nested deeper than {DEEPEST} levels")
    if isinstance(value, dict):
        return {_key(key): _storable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item, depth + 1) for item in value]
    return None


def _key(key: Any) -> str:
    text: str = _storable(key.decode(errors="replace") if isinstance(key, bytes) else str(key))
    return text
