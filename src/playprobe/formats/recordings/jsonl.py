"""JSON Lines: one object for each message or row."""

import heapq
import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.core.files import MEGABYTE
from playprobe.formats.recordings.base import Recording, text_lines
from playprobe.formats.recordings.times import (
    SAMPLE,
    RowClock,
    TimeColumn,
    find_time_column,
    unstated_unit,
)
from playprobe.protocol.marks import STARTS, Mark
from playprobe.protocol.payloads import as_message, from_json

LARGEST_LEAD = 4 * MEGABYTE
_WRAPPERS = ("data", "msg", "message", "payload")
_EXACT_BELOW = 1e6
"""A float keeps the nanoseconds of a smaller number of seconds."""

_Line = tuple[int, int, str, str, str | None, dict[str, Any]]
"""Its number, length, topic, time, the unit if one is stated, and the rest."""


class JsonLines(Recording):
    kind = "JSON Lines"

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        """Each topic is in order, but one may be written ahead of another."""
        clock, assumed = RowClock(self), self._assumed_unit()
        held: list[tuple[int, int, int, Event]] = []
        held_size = 0
        start_ns = end_ns = given_ns = None
        for number, size, topic, time, unit, record in self._lines():
            time_ns = clock.read(time, unit or assumed, number, topic)
            start_ns = time_ns if start_ns is None else min(start_ns, time_ns)
            end_ns = time_ns if end_ns is None else max(end_ns, time_ns)
            self.topics.setdefault(topic, "")
            if topics is not None and topic not in topics:
                continue
            if given_ns is not None and time_ns < given_ns:
                raise InputError(
                    f"{self.path}, line {number}: other topics are more than the limit of "
                    f"{LARGEST_LEAD // MEGABYTE} MB ahead of {topic}. Sort the lines by time."
                )
            event = Event(time_ns, topic, _message(record) if topic else dict(_columns(record)))
            heapq.heappush(held, (time_ns, number, size, event))
            held_size += size
            while held_size > LARGEST_LEAD:
                if given_ns is None:
                    yield from self._beginning(start_ns)
                given_ns, _, size, event = heapq.heappop(held)
                held_size -= size
                yield event
        if start_ns is not None and end_ns is not None:
            yield from self._beginning(start_ns) if given_ns is None else ()
            yield from (entry[3] for entry in sorted(held))
            yield Event(end_ns, Mark.END, {})

    def _beginning(self, time_ns: int) -> list[Event]:
        return [Event(time_ns, Mark.BEGIN, {})] if self.topics.keys().isdisjoint(STARTS) else []

    def _lines(self) -> Iterator[_Line]:
        key, unit = None, None
        for number, line in enumerate(text_lines(self.path), 1):
            if line.isspace():
                continue
            record = self._parse(line, number)
            if key is None or key not in record:
                position, unit = self._time_key(record, number)
                key, unit = list(record)[position], self.hints.time_unit or unit
            time = _as_text(record.pop(key), key, line)
            topic = record.pop("topic") if isinstance(record.get("topic"), str) else ""
            yield number, len(line), topic, time, unit, record

    def _assumed_unit(self) -> str:
        """By the busiest topic of the first lines."""
        times = defaultdict(list)
        for _, _, topic, time, unit, _ in islice(self._lines(), SAMPLE):
            if unit is None:
                times[topic].append(time)
        busiest: list[str] = max(times.values(), key=len, default=[])
        return unstated_unit(self.path, busiest)

    def _parse(self, line: str, number: int) -> dict[str, Any]:
        advice = "Each line must be one whole JSON object."
        if line.lstrip().startswith("["):
            advice += " `jq -c '.[]'` turns a list of objects into that."
        try:
            record = from_json(line)
        except ValueError as error:
            cause = getattr(error.__cause__, "msg", error)
            raise InputError(f"{self.path}, line {number}: {cause}. {advice}") from error
        if not isinstance(record, dict):
            raise InputError(f"{self.path}, line {number}: not an object. {advice}")
        return record

    def _time_key(self, record: dict[str, Any], number: int) -> TimeColumn:
        if time := find_time_column(record, self.hints.time_column):
            return time
        raise InputError(
            f"{self.path}, line {number}: no key is called '{self.hints.time_column or 'time'}'. "
            "Add it, or name the key that holds the time with --time-column."
        )


def _as_text(time: Any, key: str, line: str) -> str:
    if isinstance(time, float) and abs(time) >= _EXACT_BELOW:
        return str(json.loads(line, parse_float=str)[key])
    return time.strip() if isinstance(time, str) else json.dumps(time)


def _message(record: dict[str, Any]) -> dict[str, Any]:
    if len(record) == 1 and (key := next(iter(record))) in _WRAPPERS:
        return as_message(record[key])
    if "payloadlen" in record:  # as `mosquitto_sub -F %J` writes it
        return as_message(record.get("payload"))
    return record


def _columns(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, list):
            yield from _columns({f"{key}[{i}]": item for i, item in enumerate(value)}, prefix)
        elif isinstance(value, dict):
            yield from _columns(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
