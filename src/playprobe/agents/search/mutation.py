"""Variations on a known way, for worlds in which playing it again is cheap."""

import random
from collections.abc import Sequence

from playprobe.core.action import Action, Input
from playprobe.core.observation import Axis
from playprobe.skills.inputs import any_input


def some(most: int, rng: random.Random) -> int:
    """From none to so many, with all orders of size alike."""
    return int((most + 2) ** rng.random()) - 1


def varied(
    actions: list[Action], axes: Sequence[Axis], rng: random.Random
) -> tuple[list[Action], list[Action]]:
    """With one stretch left out or replaced: the part that is unchanged, and the rest."""
    start, length = rng.randint(0, len(actions)), 1 + some(len(actions) // 4, rng)
    last = [action for action in actions[start : start + 1] if isinstance(action, Input)]
    other = [any_input(axes, rng, *last)] * length * rng.randint(0, 1)
    return actions[:start], [*other, *actions[start + length :]]
