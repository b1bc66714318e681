"""JSON Lines: one object for each message or row."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.formats.recordings.base import Recording, text_lines
from playprobe.formats.recordings.times import LineClock, TimeColumn, find_time_column
from playprobe.protocol.marks import Mark
from playprobe.protocol.payloads import as_message, from_json

_WRAPPERS = ("data", "msg", "message", "payload")
_EXACT_BELOW = 1e6
"""A float keeps the nanoseconds of a smaller number of seconds."""


class JsonLines(Recording):
    kind = "JSON Lines"

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        clock = LineClock(self)
        key, unit = None, None
        end_ns = None
        for number, line in enumerate(text_lines(self.path), 1):
            if line.isspace():
                continue
            record = self._parse(line, number)
            if key is None or key not in record:
                position, unit = self._time_key(record, number)
                key = list(record)[position]
            topic = record.pop("topic") if isinstance(record.get("topic"), str) else ""
            time = _as_text(record.pop(key), key, line)
            time_ns = clock.read(time, unit, number, topic)
            end_ns = time_ns if end_ns is None else max(end_ns, time_ns)
            self.topics.setdefault(topic, "")
            if topics is None or topic in topics:
                yield Event(time_ns, topic, _message(record) if topic else dict(_columns(record)))
        if end_ns is not None:
            yield Event(end_ns, Mark.END, {})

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
