"""Values that are one of a few. ROS bridges send NaN and both infinities as the same null."""

import math
from collections.abc import Iterable
from typing import Any, Self

MOST_READINGS = 64


class Ambiguous(float):
    """A NaN, so that whatever does not look at its readings takes it for unknown."""

    __slots__ = ("readings",)
    readings: tuple[Any, ...]
    """The first has NaN for each null."""

    def __new__(cls, readings: tuple[Any, ...]) -> Self:
        value = super().__new__(cls, math.nan)
        value.readings = readings
        return value


NOT_FINITE = Ambiguous((math.nan, math.inf, -math.inf))
"""What such a null is in a message."""
ANYTHING = Ambiguous((math.nan,))
"""What follows from a null in a way that is not tried out. It may be any value, or none."""


def unknown_for(value: Any) -> float:
    """What an unknown value makes of a term that depends on its past."""
    return ANYTHING if type(value) is Ambiguous else math.nan


def readings(value: Any) -> tuple[Any, ...]:
    return value.readings if type(value) is Ambiguous else (value,)


def one_of(values: Iterable[Any]) -> Any:
    """The value itself, if they are all the same."""
    distinct: list[Any] = []
    for value in values:
        if value is ANYTHING:
            return value
        for each in readings(value):
            if (each := each if each == each else math.nan) not in distinct:
                distinct.append(each)
    return Ambiguous(tuple(distinct)) if distinct[1:] else distinct[0]
