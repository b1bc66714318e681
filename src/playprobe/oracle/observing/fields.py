"""Paths into messages, such as `pose.position.x`, `ranges[0]` and `position[elbow]`."""

import math
import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import cycle, repeat
from typing import Any

import numpy as np

from playprobe.core.event import NS_PER_SECOND
from playprobe.oracle.language.ambiguity import NOT_FINITE, one_of, readings
from playprobe.oracle.language.functions import UNKNOWN, decoded, partly, whole

MISSING: Any = object()
"""The message says nothing about the field, which is not the same as an unknown value."""
FRAME = "frame "
"""Starts the entry that `field_paths` gives for a tf frame."""
RETAINED = "/playprobe/retained"
"""A key that marks a message from before the run, which gives values and is no event. It lists the
fields that were left out as too old."""
LISTED_ITEMS = 8
LISTED_DEPTH = 20

_STEP = re.compile(r"\.?([^.\[\]]+)|\[([^\[\]]+)\]")
_ITEM_NAMES = ("name", "child_frame_id", "id", "key")
_LISTS = (list, tuple, np.ndarray, bytes)
_NUMBERS = (int, float, np.number)
_SLICE = re.compile(r"(-?\d+)?\s*:\s*(-?\d+)?")
_SECONDS, _NANOSECONDS = ("sec", "secs", "seconds"), ("nanosec", "nsecs", "nsec", "nanos")
SPELLINGS = {name: names for names in (_SECONDS, _NANOSECONDS) for name in names}
"""ROS 1, ROS 2 and Protocol Buffers each have their own names for the parts of a time."""
_LATEST_NS = 2**62

Path = tuple[str, ...]


@lru_cache(maxsize=4096)
def parse_path(text: str) -> Path | None:
    steps = list(_STEP.finditer(text))
    if "".join(step[0] for step in steps) != text:
        return None
    return tuple(step[1] or step[2].strip("\"' ") for step in steps)


def read_field(data: Any, text: str) -> Any:
    """The plain value at a path. A key that is the whole text comes first, as for a column."""
    if isinstance(data, Mapping):
        if text in data:
            return plain(data[text])
        if f"{text}.x" in data:
            return plain({axis: data[key] for axis in "xyzw" if (key := f"{text}.{axis}") in data})
    path = parse_path(text)
    return MISSING if path is None else plain(dig(data, path))


def dig(data: Any, path: Sequence[str]) -> Any:
    above = None
    for step in path:
        if type(data) is dict or isinstance(data, Mapping):
            above, data = data, data.get(step, MISSING)
            if data is MISSING and step in SPELLINGS:
                data = _part(above, SPELLINGS[step], MISSING)
        elif isinstance(data, _LISTS):
            above, data = None, _item(data, step, above)
        elif isinstance(data, str) and is_index(step):
            above, data = None, dig(decoded(data), (step,))
        else:
            return None if data is None else MISSING
    return data


def value_at(path: Path, data: Any) -> Any:
    """The plain value in a part of a message. What is not there is unknown."""
    return UNKNOWN if (value := dig(data, path)) is MISSING else plain(value)


def is_index(step: str) -> bool:
    return step.removeprefix("-").isdecimal() or _SLICE.fullmatch(step) is not None


def _item(items: Any, step: str, above: Any) -> Any:
    """None for an item that is gone. A message may name only some items, and leaves the rest."""
    names = _names(items, above)
    if step in names:
        index = names.index(step)
    elif step.removeprefix("-").isdecimal():
        index = int(step)
    elif bounds := _SLICE.fullmatch(step):
        return items[slice(*(bound and int(bound) for bound in bounds.groups()))]
    elif step in ("x", "y", "z", "w") and not names:
        index = "xyzw".index(step)
    else:
        return MISSING if len(items) or names else None
    if -len(items) <= index < len(items):
        return items[index]
    return MISSING if -len(names) <= index < len(names) else None


def _names(items: Any, above: Any) -> Sequence[Any]:
    """Items are named by a list beside theirs, as joints are, or by a field of their own."""
    if len(items) and isinstance(items[0], Mapping):
        for key in _ITEM_NAMES:
            if key in items[0]:
                return [isinstance(item, Mapping) and item.get(key) for item in items]
    if above is not None:
        for key in ("name", "joint_names"):
            if isinstance(names := above.get(key), list | tuple) and names is not items:
                return names
    return ()


def plain(value: Any) -> Any:
    """A value as `functions` has them, or MISSING. A time is a number of seconds."""
    if type(value) in (float, bool, str) or value is MISSING or value is NOT_FINITE:
        return value
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, int | float):
        return float(value) if abs(value) < 1e308 else UNKNOWN
    if isinstance(value, list | tuple | bytes):
        return _plain_list(list(value))
    if not isinstance(value, Mapping):
        return UNKNOWN
    if "x" in value and "y" in value:
        parts = _plain_list([value[axis] for axis in "xyzw" if axis in value])
        if type(parts) is tuple:
            return whole(parts)
        return one_of(whole(each) if type(each) is tuple else UNKNOWN for each in readings(parts))
    return UNKNOWN if (time := nanoseconds(value)) is None else time / NS_PER_SECOND


def _plain_list(items: list[Any]) -> Any:
    try:
        numbers = array("d", items)
    except (TypeError, OverflowError):
        numeric = all(item is None or isinstance(item, _NUMBERS) for item in items)
        if numeric:
            return _plain_list(list(map(plain, items)))
        return one_of(_filled(items, each) for each in _fillings()) if _has_null(items) else items
    if NOT_FINITE not in items:
        return partly(numbers)
    return one_of(
        partly(next(each) if item is NOT_FINITE else float(item) for item in items)
        for each in _fillings()
    )


def _fillings() -> list[Iterator[float]]:
    """The nulls of a list are read as each of the three, and as a mixture."""
    return [*map(repeat, NOT_FINITE.readings), cycle(NOT_FINITE.readings[::-1])]


def _has_null(data: list[Any] | dict[str, Any]) -> bool:
    for each in data.values() if isinstance(data, dict) else data:
        if each is NOT_FINITE or (type(each) in (dict, list) and _has_null(each)):
            return True
    return False


def _filled(data: Any, filling: Iterator[float]) -> Any:
    if type(data) is dict:
        return {key: _filled(each, filling) for key, each in data.items()}
    if type(data) is list:
        return [_filled(each, filling) for each in data]
    return next(filling) if data is NOT_FINITE else data


def nanoseconds(time: Any) -> int | None:
    """Of a time as a message has it, or of a number of seconds."""
    seconds, ns = time, 0
    if type(time) is dict or isinstance(time, Mapping):
        seconds, ns = _part(time, _SECONDS, None), _part(time, _NANOSECONDS, 0)
    for part in (seconds, ns):
        if not (isinstance(part, int | float) and abs(part) < _LATEST_NS):
            return None
    full = math.floor(seconds)
    total = full * NS_PER_SECOND + round((seconds - full) * NS_PER_SECOND) + int(ns)
    return total if abs(total) < _LATEST_NS else None


def header_stamp(message: Any) -> int | None:
    """Zero is a stamp that was never filled in."""
    if (stamp := dig(message, ("header", "stamp"))) is MISSING:
        stamp = dig(message, ("transforms", "0", "header", "stamp"))
    return nanoseconds(stamp) or None


def _part(time: Mapping[str, Any], names: Sequence[str], default: Any) -> Any:
    for name in names:
        if name in time:
            return time[name]
    return default


def field_paths(data: Any) -> list[str]:
    """What a signal can name in a message, and the frames that a tf message connects."""
    if isinstance(data, Mapping) and not isinstance(data, dict):
        return list(data)  # A row parses its cells on access, and none is nested.
    frames = []
    if isinstance(links := dig(data, ("transforms",)), list):
        ends = (("child_frame_id",), ("header", "frame_id"))
        frames = [FRAME + str(dig(link, end)).lstrip("/") for link in links for end in ends]
    withheld = paths if isinstance(paths := dig(data, (RETAINED,)), list) else ()
    return [*dict.fromkeys(frames), *field_values(data), *map(str, withheld)]


def field_values(data: Any) -> dict[str, Any]:
    """The values of a message by path. A long list gives only its first items by number."""
    match data:
        case {
            "id": str(name),
            "properties": Mapping() as properties,
            "position": [*_] | None as at,
        }:
            own = {key: data[key] for key in ("id", "kind", "action") if key in data}
            own |= {"used": None, "position": dict(zip("xyz", at or (), strict=False))}
            return dict(_leaves({**own, **properties}, name, None, 0))
    return dict(_leaves(data, "", None, 0))


def _leaves(data: Any, path: str, above: Any, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > LISTED_DEPTH:
        return
    if isinstance(data, Mapping):
        for key, value in data.items():
            if key != RETAINED:
                yield from _leaves(value, f"{path}.{key}" if path else str(key), data, depth + 1)
    elif isinstance(data, _LISTS):
        names = _names(data, above)
        if not len(data):
            yield path, None
        for name, item in zip(names, data, strict=False):
            if isinstance(name, str):
                yield from _leaves(item, f"{path}[{name}]", None, depth + 1)
        for index, item in enumerate(data[: 1 if names else LISTED_ITEMS]):
            yield from _leaves(item, f"{path}[{index}]", None, depth + 1)
    else:
        yield path, data
