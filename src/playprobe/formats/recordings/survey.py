"""What a recording holds: its topics, and the range of every field."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from playprobe.core.errors import InputError, suggest
from playprobe.formats.recordings.base import Recording
from playprobe.oracle import field_paths, field_values
from playprobe.protocol.marks import MARKS

MOST_FIELDS = 5000
MOST_WORDS = 4
_NUMBERS = (float, int, np.number)


@dataclass(slots=True)
class Range:
    low: float = math.inf
    high: float = -math.inf
    words: dict[str | bool, None] = field(default_factory=dict)
    """The first few texts and Booleans, and one more if there are others."""
    unknown: int = 0

    def add(self, value: Any) -> None:
        if isinstance(value, (str, bool)):
            if len(self.words) <= MOST_WORDS:
                self.words[value] = None
        elif isinstance(value, _NUMBERS):
            if not self.low <= value <= self.high:
                self.unknown += math.isnan(value)
                self.low, self.high = min(self.low, float(value)), max(self.high, float(value))
        elif value is None:
            self.unknown += 1


@dataclass(slots=True)
class TopicSurvey:
    first_ns: int = 0
    last_ns: int = 0
    count: int = 0
    fields: dict[str, Range] = field(default_factory=dict)


def survey(recording: Recording, topics: Collection[str] = ()) -> dict[str, TopicSurvey]:
    """Of `topics`, or of all. What cannot be read becomes one of the recording's notes."""
    found: dict[str, TopicSurvey] = {}
    for time_ns, topic, data in recording.events(topics or None):
        if topic in MARKS:
            continue
        if (entry := found.get(topic)) is None:
            entry = found[topic] = TopicSurvey(time_ns)
        entry.last_ns = time_ns
        entry.count += 1
        fields = entry.fields
        for path, value in readable_values(recording, data).items():
            if path in fields:
                fields[path].add(value)
            elif len(fields) < MOST_FIELDS:
                fields.setdefault(path, Range()).add(value)
            else:
                recording.notes["fields"] = f"Only {MOST_FIELDS} fields are listed for each topic."
    for topic in topics:
        if topic not in recording.topics:
            advice = suggest(topic, recording.topics)
            raise InputError(f"{recording.path} has no topic '{topic}'.{advice}")
    listed = [topic for topic in topics or recording.topics if topic not in MARKS]
    return {topic: found.get(topic) or TopicSurvey() for topic in sorted(listed)}


def readable_values(recording: Recording, data: Any) -> dict[str, Any]:
    """Of a message or a row, by path. A cell that is in error is unknown, and gets a note."""
    if data is None:
        return {}
    if isinstance(data, dict):
        # Frames have a path but no value.
        frames = dict.fromkeys(field_paths(data), ()) if "transforms" in data else {}
        return frames | field_values(data)
    row = {}
    for name in data:
        try:
            row[name] = data[name]
        except InputError as error:
            row[name] = None
            recording.notes.setdefault(f"column {name}", str(error))
    return row
