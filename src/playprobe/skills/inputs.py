"""Random raw inputs."""

import math
import random
from collections.abc import Sequence

from playprobe.core.action import Input
from playprobe.core.observation import Axis

_DIGITS = 3


def any_input(axes: Sequence[Axis], rng: random.Random, last: Input | None = None) -> Input:
    """Given the last one, half of the time only one axis is drawn anew."""
    if last is None or len(last.values) != len(axes) or rng.random() < 0.5:
        return Input(tuple(_any_value(axis, rng) for axis in axes))
    values, index = list(last.values), rng.randrange(len(axes))
    values[index] = _any_value(axes[index], rng)
    return Input(tuple(values))


def _any_value(axis: Axis, rng: random.Random) -> float:
    """The ends of a range and its rest come up often, and any other value is short to write."""
    if axis.whole:
        return rng.randint(int(axis.low), int(axis.high))
    if rng.random() < 0.5 or axis.low == axis.high:
        return rng.choice((axis.low, axis.low, axis.nearest(0), axis.high, axis.high))
    decimals = _DIGITS - math.ceil(math.log10(axis.high - axis.low))
    return axis.nearest(round(rng.uniform(axis.low, axis.high), decimals))
