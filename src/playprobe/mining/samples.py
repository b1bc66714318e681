"""The fields of a recording as arrays, episode by episode."""

from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playprobe.core.errors import InputError
from playprobe.core.event import NS_PER_SECOND, Event, Topic
from playprobe.formats.recordings import Recording
from playprobe.formats.recordings.survey import readable_values
from playprobe.protocol.marks import MARKS

MOST_SAMPLES = 30_000_000
"""Of all runs together."""
WORLD = Topic.ENTITY.value
"""The topic of all that a played run has. A path there is an id, a tab and a property."""
_PLAYED = frozenset(Topic)
_DRIFT = 0.05
"""Stamps and receive times that part by more than this share are different clocks."""

Key = tuple[str, str]
"""A topic and a path."""
Floats = NDArray[np.float64]


class Series(NamedTuple):
    times: Floats
    """Seconds from the episode's start."""
    values: Floats
    """NaN is unknown. A word is its place in `Samples.words`. A point has three columns."""


@dataclass
class _Episode:
    received: "array[float]" = field(default_factory=lambda: array("d"))
    stamped: "array[float]" = field(default_factory=lambda: array("d"))
    """With `received`, an item for each message. One without a stamp has the latest so far."""
    fields: dict[Key, "tuple[array[int], array[float]]"] = field(default_factory=dict)
    """The numbers of the messages that had each field, and its values."""


class Samples:
    """Of several runs."""

    def __init__(self) -> None:
        self.words: dict[Key, dict[str | bool, int]] = {}
        self.numeric: set[Key] = set()
        self._runs: list[list[_Episode]] = []
        self._count = 0

    def read(self, recording: Recording, topics: Collection[str]) -> None:
        episodes: list[_Episode] = []
        origin_ns, stamp = 0, np.nan
        for event in self._messages(recording, topics):
            if event.topic == Topic.RESET or not episodes:
                episodes.append(_Episode())
                origin_ns, stamp = event.time_ns, np.nan
            episode, values = episodes[-1], _values(recording, event)
            if not event.topic.endswith("_static"):
                stamp = np.fmax(stamp, _stamp(values))
            for path, value in values.items():
                self._add(episode, (WORLD if "\t" in path else event.topic, path), value)
            episode.received.append((event.time_ns - origin_ns) / NS_PER_SECOND)
            episode.stamped.append(stamp)
            if self._count > MOST_SAMPLES:
                raise InputError(
                    f"{recording.path}: the runs have more than the limit of {MOST_SAMPLES:,} "
                    "values. Name the topics that matter with --topic, or give shorter runs."
                )
        if not episodes:
            raise InputError(
                f"{recording.path}: it holds no messages{' on those topics' * bool(topics)}."
            )
        self._runs.append(episodes)

    @staticmethod
    def _messages(recording: Recording, topics: Collection[str]) -> Iterator[Event]:
        events = recording.events(topics or None)
        return (event for event in events if event.topic not in MARKS)

    def _add(self, episode: _Episode, key: Key, value: Any) -> None:
        if isinstance(value, str | bool):
            words = self.words.setdefault(key, {})
            value = words.setdefault(value, len(words))
        elif isinstance(value, int | float | np.number):
            self.numeric.add(key)
        elif value is not None:
            return
        if (entry := episode.fields.get(key)) is None:
            entry = episode.fields[key] = array("I"), array("d")
        entry[0].append(len(episode.received))
        entry[1].append(np.nan if value is None else value)
        self._count += 1

    @property
    def by_stamps(self) -> bool:
        """Whether the messages have a clock of their own, as a simulator's do."""
        episodes = [episode for run in self._runs for episode in run]
        spans = [(each.received[-1], _from_start(each.stamped)[-1]) for each in episodes]
        has_stamps = all(stamped > 0 for _, stamped in spans)
        return has_stamps and any(abs(a - b) > _DRIFT * b for a, b in spans)

    def series(self) -> dict[Key, list[list[Series]]]:
        """By run and episode, of the fields that every run has."""
        by_stamps = self.by_stamps
        times = [
            [_from_start(each.stamped) if by_stamps else np.array(each.received) for each in run]
            for run in self._runs
        ]
        keys = [{key: None for each in run for key in each.fields} for run in self._runs]
        none = array("I"), array("d")

        def of(key: Key, episode: _Episode, at: Floats) -> Series:
            numbers, values = episode.fields.get(key, none)
            return Series(at[np.asarray(numbers)], np.asarray(values))

        return {
            key: [
                [of(key, *pair) for pair in zip(run, at, strict=True)]
                for run, at in zip(self._runs, times, strict=True)
            ]
            for key in keys[0]
            if all(key in others for others in keys)
        }


def _from_start(stamps: Iterable[float]) -> Floats:
    times = np.array(stamps)
    return np.asarray(np.nan_to_num(times - np.fmin.reduce(times)))


def _stamp(values: Mapping[str, Any]) -> float:
    for header in ("header", "transforms[0].header"):
        for whole, part in (("sec", "nanosec"), ("secs", "nsecs")):
            match values.get(f"{header}.stamp.{whole}"), values.get(f"{header}.stamp.{part}"):
                case int(seconds), int(ns) if seconds or ns:
                    return seconds + ns / NS_PER_SECOND
    return np.nan


def _values(recording: Recording, event: Event) -> Mapping[str, Any]:
    _, topic, data = event
    if topic not in _PLAYED:
        return readable_values(recording, data)
    match data:
        case {"id": str(name), "properties": dict(properties)}:
            at = data.get("position") if topic == Topic.AGENT else None
            place = {f"position.{axis}": n for axis, n in zip("xyz", at or (), strict=False)}
            return {f"{name}\t{key}": value for key, value in (place | properties).items()}
    return {}
