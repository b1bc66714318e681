"""The cheapest known way to each feature, as Go-Explore and coverage-guided fuzzers keep it."""

import random
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from playprobe.core.action import Action

MOST_ENTRIES = 200_000
MOST_IN_A_GROUP = 20_000


class Feature(NamedTuple):
    group: Hashable
    value: Hashable
    weight: float
    """1 is a block of code that has not run before."""
    plenty: float = float("inf")
    """Once its group has so many, a new one is worth half. So noise soon counts for little."""


class _Way(Protocol):
    ticks: int
    picks: int


Way = TypeVar("Way", bound=_Way)


@dataclass(slots=True, eq=False)
class Checkpoint:
    """The first steps of an episode. The list is shared with its later checkpoints."""

    episode: list[Action]
    length: int
    ticks: int
    context: Hashable = None
    digest: Hashable = None
    """Of what a return must find there."""
    picks: int = 0

    @property
    def actions(self) -> list[Action]:
        return self.episode[: self.length]


@dataclass(slots=True)
class Entry(Generic[Way]):
    checkpoint: Way
    weight: float
    visits: int = 1


class Archive(Generic[Way]):
    def __init__(self, rng: random.Random) -> None:
        self.entries: dict[tuple[Hashable, Hashable], Entry[Way]] = {}
        self.worth = 0.0
        """Of all features together."""
        self._rng = rng
        self._listed: list[Entry[Way]] = []
        self._sizes: Counter[Hashable] = Counter()

    def __len__(self) -> int:
        return len(self._listed)

    def add(self, feature: Feature, checkpoint: Way) -> float:
        """What it is worth, which is nothing unless it is new."""
        group, value, weight, plenty = feature
        if entry := self.entries.get((group, value)):
            entry.visits += 1
            if checkpoint.ticks < entry.checkpoint.ticks:
                entry.checkpoint = checkpoint
            return 0.0
        if (size := self._sizes[group]) >= MOST_IN_A_GROUP or (
            len(self) >= MOST_ENTRIES and weight < 1
        ):
            return 0.0
        self._sizes[group] += 1
        self._listed.append(entry := Entry(checkpoint, weight))
        self.entries[group, value] = entry
        self.worth += (worth := weight / (1 + size / plenty))
        return worth

    def choose(self, rivals: int, promise: Callable[[Way], float]) -> Way | None:
        """Of so many entries drawn at random, the way to the rarest and most promising."""

        def score(entry: Entry[Way]) -> float:
            rarity = entry.weight / entry.visits / (1 + entry.checkpoint.picks)
            return rarity * promise(entry.checkpoint) * (1 + self._rng.random())

        if not self._listed:
            return None
        entry = max(self._rng.choices(self._listed, k=rivals), key=score)
        entry.visits += 1
        entry.checkpoint.picks += 1
        return entry.checkpoint
