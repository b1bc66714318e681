"""TESTAR's three places for reinforcement learning: a policy, a reward and a Q-function."""

import math
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playprobe.agents.papers.learning.scriptless.model import State
from playprobe.core.errors import InputError, suggest
from playprobe.oracle.language.python_functions import PythonFunctions

UNVISITED = "unvisited"
Reference = str | Callable[..., Any]
"""The name of a built-in one, `FILE.py:FUNCTION`, or from Python the function itself."""

_EPSILON, _ALPHA, _GAMMA = 0.1, 0.25, 0.6
_UNTRIED_VALUE = 1.0


def at_random(state: State, actions: list[str], rng: random.Random) -> str:
    return rng.choice(actions)


def greedy(state: State, actions: list[str], rng: random.Random) -> str:
    best = max(_value(state, action) for action in actions)
    explores = rng.random() < _EPSILON
    return rng.choice([each for each in actions if explores or _value(state, each) == best])


def rarity(before: State, action: str, after: State) -> float:
    return 1 / before.visits(action)


def q_learning(value: float, reward: float, best_next: float) -> float:
    return value + _ALPHA * (reward + _GAMMA * best_next - value)


_BUILT_IN: dict[str, dict[str, Callable[..., Any]]] = {
    # The model plans for `unvisited`, so its entry serves only to name it.
    "policy": {UNVISITED: at_random, "random": at_random, "greedy": greedy},
    "reward": {"rarity": rarity},
    "q_function": {"q_learning": q_learning},
}


class Strategies:
    def __init__(self, policy: Reference, reward: Reference, q_function: Reference) -> None:
        files = PythonFunctions(Path())
        self._policy = _load("policy", policy, files)
        self._reward = _load("reward", reward, files)
        self._q_function = _load("q_function", q_function, files)

    def choose(self, state: State, actions: list[str], rng: random.Random) -> str:
        choice = self._policy(state, list(actions), rng)
        if choice not in actions:
            raise InputError(f"Option policy: it chose {choice!r:.60}, not one of its actions.")
        return str(choice)

    def learn(self, before: State, action: str, after: State) -> None:
        reward = _number("reward", self._reward(before, action, after))
        best = max((_value(after, each) for each in after.actions), default=0.0)
        value = self._q_function(_value(before, action), reward, best)
        before.values[action] = _number("q_function", value)


def _value(state: State, action: str) -> float:
    return state.values.get(action, _UNTRIED_VALUE)


def _load(option: str, reference: Reference, files: PythonFunctions) -> Callable[..., Any]:
    known = _BUILT_IN[option]
    if callable(reference):
        return reference
    if ".py:" in reference:
        return files.load(reference, f"Option {option}")
    if reference.lower() not in known:
        raise InputError(
            f"Option {option}: give {', '.join(known)} or FILE.py:FUNCTION, not "
            f"'{reference}'.{suggest(reference, known)}"
        )
    return known[reference.lower()]


def _number(option: str, value: object) -> float:
    if not (isinstance(value, int | float) and math.isfinite(value)):
        raise InputError(f"Option {option}: it returned {value!r:.60}. Return a finite number.")
    return float(value)
