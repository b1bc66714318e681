"""Written times as integer nanoseconds, with no float in between."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playprobe.core.errors import InputError
from playprobe.core.event import NS_PER_SECOND
from playprobe.formats.recordings.base import LATEST_NS, Recording

SAMPLE = 300
"""The first rows, by which a table's form is judged."""
EXACT_AS_FLOAT_NS = 2**50
UNITS = {
    "s": NS_PER_SECOND,
    "ms": 1_000_000,
    "us": 1_000,
    "ns": 1,
    "min": 60 * NS_PER_SECOND,
    "h": 3600 * NS_PER_SECOND,
    "d": 86400 * NS_PER_SECOND,
}
_SPELLINGS = {
    "s": "sec secs second seconds",
    "ms": "msec millis millisecond milliseconds",
    "us": "\N{GREEK SMALL LETTER MU}s usec micros microsecond microseconds",
    "ns": "nsec nanos nanosecond nanoseconds",
    "min": "minute minutes",
    "h": "hour hours",
    "d": "days",
}
_UNIT_OF = {word: unit for unit, words in _SPELLINGS.items() for word in (unit, *words.split())}
_TIME_NAMES = (
    "timestamp",
    "time",
    "t",
    "stamp",
    "datetime",
    "ts",
    "elapsed",
    "seconds",
    "date",
    "tst",
)

_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NUMBER = re.compile(r"[+-]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})([eE][+-]?\d{1,3})?", re.ASCII)
_ISO = re.compile(
    r"(\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)(?:(?<=:\d\d:\d\d)[.,](\d{1,40}))?"
    # `mosquitto_sub` writes local time with a Z before its offset.
    r" ?(?:Z|UTC)?([+-]\d\d(?::?\d\d)?)?"
)
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d):([0-5]\d)(?:[.,](\d{1,40}))?")
_DOTTED_DATE = re.compile(r"^(\d\d)\.(\d\d)\.(\d{4})")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_SECONDS = range(9 * 10**8, 4 * 10**9)
"""From 1998 to 2096."""
_IMPLAUSIBLE = (3, 1000), (8, 8), (250, 2)
"""So many rows, so many seconds apart, are more likely a log in smaller units."""


class TimeColumn(NamedTuple):
    position: int
    unit: str | None


def unit_named(text: str) -> str | None:
    """The unit in `ms`, `[ms]` or `(milliseconds)`."""
    return _UNIT_OF.get(text.strip("[]() ").casefold())


def find_time_column(names: Iterable[str], chosen: str | None) -> TimeColumn | None:
    """The column that the user chose or whose name says time, and the unit that its name states."""
    found = []
    for position, name in enumerate(names):
        words = _WORD.findall(_CAMEL_HUMP.sub(" ", name).casefold())
        unit = _UNIT_OF.get(words[-1]) if len(words) > 1 else None
        stem = "".join(words[:-1] if unit else words)
        if words == ["seconds"]:
            unit = "s"
        if name == "%time":  # as `rostopic echo -p` writes it
            unit = "ns"
        if chosen is not None:
            if name.casefold() == chosen.casefold():
                return TimeColumn(position, unit)
        elif stem in _TIME_NAMES:
            found.append((_TIME_NAMES.index(stem), TimeColumn(position, unit)))
        elif position == 0 and stem.endswith(("time", "stamp")):
            found.append((len(_TIME_NAMES), TimeColumn(position, unit)))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def parse_time(text: str, ns_per_unit: int = NS_PER_SECOND) -> int | None:
    """A number of units, an ISO 8601 time (UTC unless it says otherwise) or `H:MM:SS.fff`."""
    if _NUMBER.fullmatch(text):
        numerator, denominator = Decimal(text).as_integer_ratio()
        return (2 * numerator * ns_per_unit + denominator) // (2 * denominator)
    if match := _CLOCK.fullmatch(text):
        hours, minutes, seconds = map(int, match.groups()[:3])
        return parse_time(f"{(hours * 60 + minutes) * 60 + seconds}.{match[4] or 0}")
    if match := _ISO.fullmatch(_DOTTED_DATE.sub(r"\3-\2-\1", text)):
        try:
            moment = datetime.fromisoformat(match[1].replace("/", "-") + (match[3] or ""))
        except ValueError:
            return None
        whole = (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(seconds=1)
        return whole * NS_PER_SECOND + (parse_time(f"0.{match[2] or 0}") or 0)
    return None


def unstated_unit(path: Path, texts: Iterable[str]) -> str:
    """The unit of a column's first times. Seconds, unless that is too unlikely to be trusted."""
    times = sorted({float(text) for text in texts if _NUMBER.fullmatch(text)})
    if not times or times[-1] > LATEST_NS:
        return "s"
    if int(times[0]) // NS_PER_SECOND in _EPOCH_SECONDS:
        return "ns"
    step = median_low([b - a for a, b in pairwise(times)] or [0])
    if int(times[0]) in _EPOCH_SECONDS and (step < 100 or (step % 60 == 0 and step <= 3600)):
        return "s"
    if any(len(times) >= rows and step >= seconds for rows, seconds in _IMPLAUSIBLE):
        raise InputError(
            f"{path}: its times are {step:g} apart, which is too long to take for seconds unasked. "
            "Give --time-unit s, ms, us or ns, or put the unit in the name, as in `time (ms)`."
        )
    return "s"


class RowClock:
    """The times of a file's lines or rows, which may repeat but not go back."""

    def __init__(self, recording: Recording, place: str = "line") -> None:
        self._recording, self._place = recording, place
        self._last: dict[str, tuple[int, str]] = {}
        self._repeats = 0

    def read(self, text: str, unit: str, line: int, topic: str = "") -> int:
        time_ns = parse_time(text, UNITS[unit])
        if time_ns is None:
            raise self._error(
                line,
                f"'{text[:60]}' is not a time. Write a number, or a date as "
                "2024-01-31T08:30:00.250. Remove rows that are not data, or start them with '# '.",
            )
        if abs(time_ns) > LATEST_NS:
            raise self._error(
                line,
                f"the time {text} is after the year 2116, so its unit is probably not "
                f"'{unit}'. Give --time-unit ms, us or ns.",
            )
        last_ns, last_text = self._last.get(topic, (time_ns - 1, ""))
        if time_ns < last_ns:
            raise self._error(
                line,
                f"time goes back from {last_text} to {text}. Sort the rows by time, or split the "
                "file where the clock restarts.",
            )
        if time_ns == last_ns and not topic:
            self._repeat(1)
        self._last[topic] = time_ns, text
        return time_ns

    def take(self, times: NDArray[np.int64]) -> bool:
        """Go on to the last of a block's times, unless one goes back. Then `read` says where."""
        steps = np.diff(times, prepend=self._last.get("", (times[0] - 1,))[0])
        if steps.min() < 0:
            return False
        if repeats := len(steps) - np.count_nonzero(steps):
            self._repeat(int(repeats))
        self._last[""] = int(times[-1]), "that of the row before"
        return True

    def _repeat(self, rows: int) -> None:
        self._repeats += rows
        self._recording.notes["repeats"] = (
            f"{self._repeats} of the rows repeat the time of the row before. Each is judged, a "
            "nanosecond after the last."
        )

    def _error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self._recording.path}, {self._place} {line}: {problem}")
