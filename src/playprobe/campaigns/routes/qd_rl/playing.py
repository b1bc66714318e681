"""An actor's episode, played in NumPy: torch takes many times as long for a single step."""

import random
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from playprobe.campaigns.routes.qd_rl.archive import Floats
from playprobe.campaigns.routes.runner import OBSERVED, Runner, numbers_in
from playprobe.campaigns.routes.search import any_length
from playprobe.core.action import Input
from playprobe.core.errors import InputError

_DECIMALS = 3

Policy = Callable[[Floats], Floats]
"""From an observation to an action between -1 and 1."""


def network(weights: Floats, sizes: Sequence[int]) -> Policy:
    """TD3's actor, from its parameters in one row."""
    counts = [count for before, after in pairwise(sizes) for count in (before * after, after)]
    parts = np.split(weights, np.cumsum(counts)[:-1])
    layers = [(w.reshape(len(b), -1), b) for w, b in zip(parts[::2], parts[1::2], strict=True)]

    def act(values: Floats) -> Floats:
        for matrix, bias in layers[:-1]:
            values = np.maximum(matrix @ values + bias, 0)
        return np.tanh(layers[-1][0] @ values + layers[-1][1])

    return act


def at_random(outputs: int, chance: random.Random) -> Policy:
    held: list[Floats] = []

    def act(_: Floats) -> Floats:
        if not held:
            action = np.array([chance.uniform(-1, 1) for _ in range(outputs)], np.float32)
            held.extend([action] * any_length(chance))
        return held.pop()

    return act


class Player:
    def __init__(self, runner: Runner, longest: int) -> None:
        self.inputs = [name for name in numbers_in(runner.now) if name.startswith(OBSERVED)]
        self.axes = runner.now.controls.axes
        is_continuous = self.axes and not any(axis.whole for axis in self.axes)
        if not (is_continuous and self.inputs and "reward" in runner.now.properties):
            raise InputError(
                "qd-rl needs a site, or a Gymnasium environment with continuous actions. "
                "Use --agent diverse."
            )
        self._runner, self._longest = runner, longest
        lows, highs = np.array([(axis.low, axis.high) for axis in self.axes]).T
        self._middles, self._halves = (lows + highs) / 2, (highs - lows) / 2

    def play(self, policy: Policy, serial: int) -> Floats:
        """Returns the rows for `Experience`."""
        runner, rows = self._runner, []
        runner.reset()
        seen = self._observation()
        while runner.is_alive and len(rows) < self._longest and not runner.has_arrived():
            action = np.nan_to_num(policy(seen)).round(_DECIMALS)
            values = self._middles + self._halves * action.astype(float).round(_DECIMALS)
            runner.step(Input(tuple(values.tolist())))
            told, before, seen = runner.now.properties, seen, self._observation()
            outcome = bool(told.get("terminated")), float(told["reward"]), serial
            rows.append(np.concatenate([before, action, seen, outcome], dtype=np.float32))
        return np.nan_to_num(np.array(rows, np.float32), posinf=0, neginf=0)

    def _observation(self) -> Floats:
        told = self._runner.now.properties
        return np.array([told.get(name, 0) for name in self.inputs], np.float32)
