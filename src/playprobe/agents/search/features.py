"""What counts as new. Clocks and noise must not pass for progress."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations

from playprobe.agents.search.archive import Feature
from playprobe.core.entity import Value
from playprobe.core.observation import Observation
from playprobe.core.screen import Pose, Screen, type_of

CODE = "code"
MAJOR = 0.3
"""A feature that weighs as much shows by itself that the search is still getting somewhere."""

_BINS = 16
_MOST_VALUES = 1024
"""Whole numbers within such a range, and so many texts, are each a state of their own."""
_PAIRED = 6
_CELL = 2.0
_DIGITS = re.compile(r"\d+")


def cell_of(pose: Pose) -> tuple[int, ...]:
    return tuple(
        round(part / _CELL / pose.size) if math.isfinite(part) else 0 for part in pose.position
    )


def digest_of(now: Observation) -> Hashable:
    """What a return must find again."""
    if screen := now.screen:
        return screen.scene, screen.is_paused, screen.pose and cell_of(screen.pose)
    return hash((now.alive, now.position, now.holding, *now.properties.values()))


def of_screen(screen: Screen, blocks_run: int) -> Iterator[Feature]:
    """`blocks_run` is for this episode, so that a way which has done more of everything is kept."""
    if screen.ran:
        yield Feature(
            ("breadth", screen.scene, screen.is_paused, not screen.pose), blocks_run, 0.1, 3
        )
    for block, count in screen.ran.items():
        yield Feature(CODE, block, 1)
        if count > 1:
            yield Feature(("count", block), count.bit_length(), 0.15, plenty=3)
    if screen.scene:
        yield Feature("scene", screen.scene, 3, plenty=30)
    if screen.pose:
        yield Feature(("cell", screen.scene), cell_of(screen.pose), 0.04, plenty=150)
    yield from _of_its_contents(screen)
    if screen.picture:
        yield Feature("picture", screen.picture, 0.1, plenty=30)


def _of_its_contents(screen: Screen) -> Iterator[Feature]:
    for name in dict.fromkeys(type_of(widget.id) for widget in screen.widgets):
        yield Feature("widget", name, MAJOR, plenty=100)
    if screen.is_paused and screen.widgets:
        yield Feature("pause menu", screen.scene, MAJOR, plenty=10)
    for name, count in Counter(type_of(thing.id) for thing in screen.things).items():
        yield Feature("thing", name, 0.2, plenty=100)
        yield Feature(("number", screen.scene, name), count, 0.08, plenty=1)
    for text in screen.texts:
        yield Feature(("text", screen.scene), _DIGITS.sub("", text), 0.1, plenty=20)
    for name, value in screen.variables.items():
        if value:
            yield Feature(("variable", name), _magnitude(value), 0.06, plenty=2)


def _magnitude(value: Value) -> Hashable:
    """Small numbers count one by one, and larger ones by steps of a half."""
    if isinstance(value, str) or not 8 < abs(value) < math.inf:
        return value
    return value < 0, int(math.log(abs(value), 1.5))


class Signals:
    """For a world that has no screen: a bin of one signal, or of two among the first that vary."""

    def __init__(self) -> None:
        self._signals: dict[Hashable, _Signal] = defaultdict(_Signal)
        self._novelty = 0

    def features(self, now: Observation) -> Iterator[Feature]:
        singles = [
            (name, found)
            for name, value in _signals_of(now)
            if value is not None and (found := self._signals[name].bin(value)) is not None
        ]
        for name, found in singles:
            yield Feature(name, found, 0.2)
        for (first, one), (second, other) in combinations(singles[:_PAIRED], 2):
            yield Feature((first, second), (one, other), 0.2)
        if now.novelty:
            self._novelty += 1
            yield Feature(CODE, self._novelty, 1)


def _signals_of(now: Observation) -> Iterator[tuple[Hashable, Value]]:
    yield from now.properties.items()
    yield from enumerate(now.position)
    for entity in now.entities:
        yield from (((entity.id, name), value) for name, value in entity.properties.items())


class _Signal:
    """Sorts values into bins, which widen as the range grows."""

    def __init__(self) -> None:
        self.low, self.high = math.inf, -math.inf
        self.width = 0.0
        self.words: set[Value] = set()

    def bin(self, value: Value) -> Hashable:
        """None until the signal has varied."""
        if isinstance(value, str):
            if len(self.words) < _MOST_VALUES:
                self.words.add(value)
            return value if len(self.words) > 1 and value in self.words else None
        if not self.low <= value <= self.high:
            if not abs(value) < 1e300:
                return None
            self.low, self.high = min(self.low, value), max(self.high, value)
            span = self.high - self.low
            is_exact = isinstance(value, int) and span <= _MOST_VALUES
            self.width = span and (1 if is_exact else math.ldexp(1 / _BINS, math.frexp(span)[1]))
        return (self.width, value // self.width) if self.width else None
