"""PX4's ULog files, through `pyulog`."""

import heapq
import io
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import redirect_stdout
from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playprobe.core.errors import require
from playprobe.core.event import Event
from playprobe.formats.compression import expanded_copy
from playprobe.formats.damage import damage_reported
from playprobe.formats.recordings.base import Recording
from playprobe.protocol.marks import Mark

LONGEST_HARMLESS_DROPOUT_MS = 500
"""The logger samples most topics anyway, some of them as seldom as this."""
_LONGEST_SILENCE_US = 10**7
_LARGEST_MESSAGE = 2**16
_BLOCK = 1024
_NS_PER_US = 1000
_QUATERNION = re.compile(r"(^|_)(q|quat|quaternion)(_|$)")


class FlightLog(Recording):
    kind = "PX4 ULog"

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        log = self._load()
        times = _times(log)
        streams = []
        for data, own in zip(log.data_list, times, strict=True):
            topic = f"{data.name}/{data.multi_id}" if data.multi_id else data.name
            self.topics[topic] = ""
            if topics is None or topic in topics:
                streams.append(_events(log, data, own, topic))
        if not self.topics:
            return
        yield Event(min(int(own.min()) for own in times) * _NS_PER_US, Mark.BEGIN, {})
        yield from heapq.merge(*streams, key=itemgetter(0))
        end_ns = max(int(own.max()) for own in times) * _NS_PER_US
        yield Event(end_ns, Mark.END, {})
        if lost := [dropout.duration for dropout in log.dropouts]:
            mark = Mark.DOUBT if max(lost) > LONGEST_HARMLESS_DROPOUT_MS else Mark.NOTE
            text = f"The logger dropped messages {len(lost)} time(s), for up to {max(lost)} ms."
            yield Event(end_ns, mark, {"text": text})

    def _load(self) -> Any:
        read = require("pyulog", "px4").ULog
        with (
            damage_reported(self.path, "Copy it again."),
            expanded_copy(self.path) as plain,
            redirect_stdout(io.StringIO()),  # It prints its warnings.
        ):
            with plain.open("rb") as file:
                _check_sizes(read(file, parse_header_only=True).message_formats)
            with plain.open("rb") as file:
                log = read(file)
            if log.file_corruption:
                raise ValueError("some of its records cannot be read")
            if not all("timestamp" in data.data for data in log.data_list):
                raise ValueError("a topic has no timestamp")
        return log


def _check_sizes(formats: Mapping[str, Any]) -> None:
    """`pyulog` makes an object for each item of nested lists, however many a format claims."""

    @cache
    def size(name: str) -> int:
        fields = formats[name].fields if name in formats else ()
        return max(1, sum(size(kind) * max(1, length) for kind, length, _ in fields))

    if any(size(name) > _LARGEST_MESSAGE for name in formats):
        raise ValueError("a format is larger than any message can be")


def _times(log: Any) -> list[NDArray[np.uint64]]:
    """Of each topic. What was published before logging began counts from the start.

    It has an older time or, like a stored mission, one from an earlier boot, long after the end.
    """
    start = log.start_timestamp
    times = [np.maximum(each.data["timestamp"].astype(np.uint64), start) for each in log.data_list]
    ends = [int(own.max()) for own in times if own.min() < own.max()]
    latest = max(ends, default=2**64) + _LONGEST_SILENCE_US
    return [np.full_like(own, start) if int(own.min()) > latest else own for own in times]


def _events(log: Any, data: Any, times: NDArray[np.uint64], topic: str) -> Iterator[Event]:
    order = np.argsort(times, kind="stable")
    for start in range(0, len(order), _BLOCK):
        rows = order[start : start + _BLOCK]
        messages = _messages(log.message_formats, data.name, data.data, "", rows)
        for time_us, message in zip(times[rows].tolist(), messages, strict=True):
            yield Event(time_us * _NS_PER_US, topic, message)


def _messages(
    formats: Mapping[str, Any], name: str, columns: Any, prefix: str, rows: NDArray[np.intp]
) -> list[dict[str, Any]]:
    """Nest the flat columns of `pyulog` again, as the format has them."""

    def values(kind: str, path: str) -> list[Any]:
        if kind in formats:
            return _messages(formats, kind, columns, f"{path}.", rows)
        column = columns[path][rows]
        return list((column != 0 if kind == "bool" else column).tolist())

    messages: list[dict[str, Any]] = [{} for _ in rows]
    for kind, length, field in formats[name].fields:
        if field.startswith("_padding"):
            continue
        if length:
            items = [values(kind, f"{prefix}{field}[{at}]") for at in range(length)]
            turns = length == 4 and kind in ("float", "double") and _QUATERNION.search(field)
            whole = _text if kind == "char" else _quaternion if turns else list
            column = [*map(whole, zip(*items, strict=True))]
        else:
            column = values(kind, prefix + field)
        for message, value in zip(messages, column, strict=True):
            message[field] = value
    return messages


def _quaternion(parts: Collection[float]) -> Any:
    """PX4 has w first, and ROS last. Its items keep their numbers."""
    return dict(zip("wxyz0123", (*parts, *parts), strict=True))


def _text(characters: Collection[int]) -> Any:
    return bytes(code % 256 for code in characters).partition(b"\0")[0].decode(errors="replace")
