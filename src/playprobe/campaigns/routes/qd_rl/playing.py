"""An actor's episode, played in NumPy: torch takes many times as long for a single step."""

import random
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from playprobe.campaigns.routes.qd_rl.archive import Floats
from playprobe.campaigns.routes.qd_rl.experience import Rollout
from playprobe.campaigns.routes.runner import OBSERVED, Runner, numbers_in
from playprobe.campaigns.routes.search import any_length
from playprobe.core.action import Input
from playprobe.core.entity import Value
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


def with_noise(policy: Policy, deviation: float, rng: random.Random) -> Policy:
    """Each draw is held for a while, or it would cancel out before it led anywhere."""
    held: list[Floats] = []

    def act(observation: Floats) -> Floats:
        action = policy(observation)
        if not held:
            noise = np.array([rng.gauss(0, deviation) for _ in action], np.float32)
            held.extend([noise] * any_length(rng))
        return np.asarray(np.clip(action + held.pop(), -1, 1))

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

    def play(self, policy: Policy) -> Rollout:
        runner = self._runner
        runner.reset()
        seen, actions, rewards = [self._observation()], [], list[float]()
        while runner.is_alive and len(rewards) < self._longest and not runner.has_arrived():
            actions.append(action := policy(seen[-1]))
            values = self._middles + self._halves * action.astype(float).round(_DECIMALS)
            runner.step(Input(tuple(values.tolist())))
            seen.append(self._observation())
            rewards.append(float(runner.now.properties["reward"]))
        if not actions:
            raise InputError("The episode is over before its first step, so nothing can learn.")
        is_terminal = bool(runner.now.properties.get("terminated"))
        return Rollout(np.array(seen), np.array(actions), _finite(rewards), is_terminal)

    def _observation(self) -> Floats:
        told = self._runner.now.properties
        return _finite([told.get(name, 0) for name in self.inputs])


def _finite(values: Sequence[Value]) -> Floats:
    """What is no number is a finding, and must not spoil the networks too."""
    numbers = np.array(values, np.float32)
    numbers[~np.isfinite(numbers)] = 0
    return numbers
