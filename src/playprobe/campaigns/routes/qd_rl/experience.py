"""The transitions that all actors have made."""

import numpy as np

from playprobe.campaigns.routes.qd_rl.archive import Floats

MOST_TRANSITIONS = 1_000_000
_MOST_NUMBERS = 100_000_000


class Experience:
    """A row is an observation, an action, the next observation, terminal, reward and actor."""

    def __init__(self, inputs: int, outputs: int) -> None:
        self._splits = np.cumsum([inputs, outputs, inputs, 1, 1])
        width = self._splits[-1] + 1
        self._rows = np.zeros((min(MOST_TRANSITIONS, _MOST_NUMBERS // width), width), np.float32)
        self._added = 0
        self.novelties: list[float] = []
        """By serial, for every actor that has played. Its transitions earn it as their reward."""
        self.chance = np.random.default_rng(0)

    @property
    def rows(self) -> Floats:
        """The oldest first."""
        kept = self._rows[: self._added]
        return np.roll(kept, -(self._added % len(self._rows)) * (len(kept) < self._added), axis=0)

    def add(self, rows: Floats) -> None:
        self._rows[(self._added + np.arange(len(rows))) % len(self._rows)] = rows
        self._added += len(rows)

    def for_reward(self, count: int) -> tuple[Floats, ...]:
        return tuple(self._draw(count)[:-1])

    def for_novelty(self, count: int) -> tuple[Floats, ...]:
        *transitions, _, serials = self._draw(count)
        rewards = [[self.novelties[serial]] for serial in serials[:, 0].astype(int).tolist()]
        return *transitions, np.array(rewards, np.float32)

    def _draw(self, count: int) -> list[Floats]:
        chosen = self.chance.integers(min(self._added, len(self._rows)), size=count)
        return np.split(self._rows[chosen], self._splits, axis=1)
