"""Payloads as event data. What comes out survives a trace unchanged."""

import json
import math
import sys
from collections.abc import Callable
from typing import Any

import orjson

from playprobe.core.errors import require
from playprobe.core.files import MEGABYTE

LARGEST = 16 * MEGABYTE
DEEPEST = 64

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
    may_be_deep = raw.count(b"{") + raw.count(b"[") > DEEPEST
    return _storable(data) if may_be_deep else data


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


def _storable(value: Any, depth: int = 0) -> Any:
    if isinstance(value, float):
        if math.isfinite(value):
            return value
        # A laser's "nothing in range" must still compare as far away, and a trace has no infinity.
        return None if math.isnan(value) else math.copysign(sys.float_info.max, value)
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
