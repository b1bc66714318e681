"""Which fields are worth a rule, and how a rule file names them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from playprobe.mining.samples import WORLD, Floats, Key, Samples, Series

MOST_WORDS = 8
MOST_POINTS = 12
"""Of one topic, between which distances are tried."""

_BOOKKEEPING = re.compile(
    r"(^|[.\t])(header|frame_id|child_frame_id|seq|frame#?|index|id|t|ts|layout|name\[.*)(\.|$)"
    r"|(orientation|rotation|quaternion)\.[xyzw]$|(^|\.)q(\[|[xyzw]$)"
    r"|(^|[._])(q|quat)(_\w+)?\.[xyzw0-3]$"
    r"|covariance|(^|[\W_])(time|stamp|timestamp|elapsed|ticks?)($|[\W_])",
    re.IGNORECASE,
)
_NO_PLACE = re.compile("vel|acc|linear|angular|twist|force|torque|scale|gyro|mag|rot|transforms")
_COMPONENT = re.compile(r"(.+)(?:\.([xyzw])|\[(\d+)\])")
_FILLER = {"data", "value", "pose", "position", "twist", "transform", "transforms", "ranges", "0"}
_KEYWORDS = frozenset(
    """iff implies or and not for all forall exists in true false until since always eventually
    historically once before after meets met_by overlaps overlapped_by starts started_by finishes
    finished_by equals during contains strictly_during strictly_contains u w r g f inf""".split()  # noqa: SIM905
)
_PLAIN_TEXT = re.compile(r"[\w .,:/+-]{0,40}")

Runs = list[list[Series]]
"""By run and episode."""


@dataclass(eq=False)
class Signal:
    name: str
    """As a condition has it."""
    kind: Literal["number", "word", "point"]
    topic: str
    runs: Runs
    words: Sequence[str | bool] = ()
    declared: dict[str, str] = field(default_factory=dict)
    """What it needs under `[signals]`: names and fields."""
    is_distance: bool = False

    @property
    def label(self) -> str:
        return self.name.replace("`", "")

    @property
    def played(self) -> bool:
        return self.topic == WORLD

    @cached_property
    def has_holes(self) -> bool:
        return self.played or any(np.isnan(each.values).any() for run in self.runs for each in run)

    @cached_property
    def period(self) -> float:
        """The usual time between its samples."""
        pauses = np.concatenate([np.diff(each.times) for run in self.runs for each in run])
        return float(np.median(pauses)) if len(pauses) else 0.0

    @cached_property
    def lows(self) -> Floats:
        return self.by_run(lambda series: series.values, np.fmin)

    @cached_property
    def highs(self) -> Floats:
        return self.by_run(lambda series: series.values, np.fmax)

    def by_run(self, measure: Callable[[Series], Floats], extreme: np.ufunc = np.fmax) -> Floats:
        """Each run's extreme of a measure, or NaN if it has none."""
        measured = ([measure(each) for each in run] for run in self.runs)
        return np.array([extreme.reduce(np.concatenate(each), initial=np.nan) for each in measured])

    def guarded(self, condition: str) -> str:
        """Holes that the good runs had are excused."""
        return f"known({self.name}) -> {condition}" if self.has_holes else condition


def find_signals(samples: Samples) -> list[Signal]:
    """Numbers, words, points with their components as numbers, and distances between points."""
    series = samples.series()
    lengths = Counter((topic, m[1]) for topic, path in series if (m := _COMPONENT.fullmatch(path)))
    named = {
        (topic, path[: m.start()]) for topic, path in series for m in re.finditer(r"\[\D", path)
    }
    usable = {
        key: runs
        for key, runs in series.items()
        if _is_usable(key, samples) and not _is_filler(key, named, series)
    }
    points = {
        key: parts
        for key, n in lengths.items()
        if n == 3 and (parts := _components(key, usable, samples))
    }
    inside = {part for parts in points.values() for part in parts}
    names = _names([*points, *(key for key in usable if key not in inside)])
    signals = []
    for key, name in names.items():
        declared = {} if key[0] in ("", WORLD) else {name: f"{key[0]}:{key[1]}"}
        if parts := points.get(key, []):
            stacked = _combined([usable[part] for part in parts], lambda *v: np.column_stack(v))
            signals.append(Signal(name, "point", key[0], stacked, declared=declared))
            signals += [
                Signal(f"{name}.{axis}", "number", key[0], usable[part], declared=declared)
                for axis, part in zip("xyz", parts, strict=True)
                if axis == "y" or key[0] != WORLD  # Where a player walks is the player's choice.
            ]
        else:
            words = list(samples.words.get(key, ()))
            signals.append(
                Signal(name, "word" if words else "number", key[0], usable[key], words, declared)
            )
    places = {name for (_, path), name in names.items() if not _NO_PLACE.search(path.lower())}
    return signals + list(
        _distances([s for s in signals if s.kind == "point" and s.name in places])
    )


def _is_usable(key: Key, samples: Samples) -> bool:
    if (
        _BOOKKEEPING.search(key[1])
        or "`" in key[1]
        or not "".join(key).replace("\t", "").isprintable()
    ):
        return False
    if (words := samples.words.get(key)) is None:
        return key in samples.numeric
    is_plain = all(isinstance(word, bool) or _PLAIN_TEXT.fullmatch(word) for word in words)
    return is_plain and len(words) <= MOST_WORDS and key not in samples.numeric


def _is_filler(key: Key, named: set[Key], series: dict[Key, Runs]) -> bool:
    """An item that has a name too, one of a long list such as a scan, or a clock or counter."""
    topic, path = key
    for item in re.finditer(r"\[\d+\]", path) if topic else ():
        whole = path[: item.start()]
        if (topic, whole) in named or (topic, f"{whole}[7]{path[item.end() :]}") in series:
            return True
    steps = np.concatenate([np.diff(each.values) for run in series[key] for each in run])
    return len(steps) > 20 * len(series[key]) and bool((steps > 0).mean() > 0.99)


def _components(key: Key, usable: dict[Key, Runs], samples: Samples) -> list[Key]:
    topic, path = key
    for endings in [(".x", ".y", ".z"), ("[0]", "[1]", "[2]")][: 2 if topic else 1]:
        parts = [(topic, path + ending) for ending in endings]
        if all(part in usable and part not in samples.words for part in parts):
            counts = {tuple(len(e.times) for run in usable[part] for e in run) for part in parts}
            return parts if len(counts) == 1 else []
    return []


def _distances(points: Sequence[Signal]) -> Iterator[Signal]:
    """Within one message, where two points are most likely in the same frame."""
    for topic in dict.fromkeys(point.topic for point in points if not point.played):
        together = [point for point in points if point.topic == topic][:MOST_POINTS]
        for a, b in combinations(together, 2):
            if [len(e.times) for r in a.runs for e in r] == [
                len(e.times) for r in b.runs for e in r
            ]:
                runs = _combined([a.runs, b.runs], lambda p, q: np.linalg.norm(p - q, axis=1))
                name, declared = f"distance({a.name}, {b.name})", a.declared | b.declared
                yield Signal(name, "number", topic, runs, declared=declared, is_distance=True)


def _combined(parts: Sequence[Runs], combine: Callable[..., Floats]) -> Runs:
    return [
        [
            Series(episode[0].times, combine(*(each.values for each in episode)))
            for episode in zip(*run, strict=True)
        ]
        for run in zip(*parts, strict=True)
    ]


def _names(keys: Sequence[Key]) -> dict[Key, str]:
    """A field of a topic is called by the fewest of its last words that tell it from the others."""
    words = {key: _words(key) for key in keys if key[0] not in ("", WORLD)}
    uses = Counter(tuple(each[at:]) for each in words.values() for at in range(len(each)))
    names: dict[Key, str] = {}
    for number, key in enumerate(keys, 1):
        if key[0] == WORLD:
            entity, _, path = key[1].partition("\t")
            names[key] = ".".join(map(_quoted, [entity, *path.split(".")]))
        elif not key[0]:
            is_dotted = all(_quoted(part) == part for part in key[1].split("."))
            names[key] = key[1] if is_dotted else f"`{key[1]}`"
        else:
            endings = [words[key][at:] for at in reversed(range(len(words[key])))]
            fitting = ("_".join(each) for each in endings if uses[tuple(each)] == 1)
            clear = (n for n in fitting if _quoted(n) == n and re.match(r"[A-Za-z]{2}", n))
            name = next(clear, None)
            names[key] = name if name and name not in names.values() else f"signal_{number}"
    return names


def _words(key: Key) -> list[str]:
    topic, path = (re.findall(r"\w+", text, re.ASCII) for text in key)
    return topic + [word for word in path if word not in _FILLER]


def _quoted(name: str) -> str:
    is_plain = name.isidentifier() and name.lower() not in _KEYWORDS and name != "X"
    return name if is_plain else f"`{name}`"
