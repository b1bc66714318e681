"""The transitions that all actors have made."""

from typing import NamedTuple

import numpy as np

from playprobe.campaigns.routes.qd_rl.archive import Floats

MOST_TRANSITIONS = 1_000_000
DISCOUNT = 0.99
LOOKAHEAD = 5
"""The steps that a transition spans. With 1, values take far more updates to spread."""
_WORTH_OF_NOVELTY = 10.0
_MOST_NUMBERS = 100_000_000


class Rollout(NamedTuple):
    observations: Floats
    """One more than actions."""
    actions: Floats
    rewards: Floats
    is_terminal: bool


class Batch(NamedTuple):
    observations: Floats
    actions: Floats
    next_observations: Floats
    dones: Floats
    rewards: Floats
    discounts: Floats


class Experience:
    """A row is a transition as in `Batch`, and the serial of its actor."""

    def __init__(self, inputs: int, outputs: int) -> None:
        self._splits = np.cumsum([inputs, outputs, inputs, 1, 1, 1])
        width = self._splits[-1] + 1
        self._rows = np.zeros((min(MOST_TRANSITIONS, _MOST_NUMBERS // width), width), np.float32)
        self._added = 0
        self.novelties: list[float] = []
        """By serial, for every actor that has played. Each of its steps earns it as a reward."""
        self.rng = np.random.default_rng(0)

    @property
    def rows(self) -> Floats:
        """The oldest first."""
        kept = self._rows[: self._added]
        return np.roll(kept, -(self._added % len(self._rows)) * (len(kept) < self._added), axis=0)

    def add(self, rollout: Rollout, serial: int) -> None:
        observations, actions, rewards, is_terminal = rollout
        starts = np.arange(len(actions))
        ends = np.minimum(starts + LOOKAHEAD, len(actions))
        padded = np.pad(rewards, (0, LOOKAHEAD))
        earned = sum(DISCOUNT**ahead * padded[starts + ahead] for ahead in range(LOOKAHEAD))
        dones, discounts = is_terminal & (ends == len(actions)), DISCOUNT ** (ends - starts)
        columns = observations[:-1], actions, observations[ends], dones, earned, discounts
        self.add_rows(np.column_stack([*columns, np.full(len(actions), serial)]))

    def add_rows(self, rows: Floats) -> None:
        self._rows[(self._added + np.arange(len(rows))) % len(self._rows)] = rows
        self._added += len(rows)

    def for_reward(self, count: int) -> Batch:
        return self._draw(count)[0]

    def for_novelty(self, count: int) -> Batch:
        batch, serials = self._draw(count)
        novelties = np.array([[self.novelties[serial]] for serial in serials], np.float32)
        # Around zero, or merely staying alive would pay more than going anywhere new.
        novelties = (novelties - novelties.mean()) / (novelties.std() or 1)
        return batch._replace(rewards=novelties * (1 - batch.discounts) * _WORTH_OF_NOVELTY)

    def _draw(self, count: int) -> tuple[Batch, list[int]]:
        chosen = self.rng.integers(min(self._added, len(self._rows)), size=count)
        *parts, serials = np.split(self._rows[chosen], self._splits, axis=1)
        return Batch(*parts), serials[:, 0].astype(int).tolist()
