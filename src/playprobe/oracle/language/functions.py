"""What formulas compute at one instant.

A value is a number, a Boolean, text, a tuple of numbers or a list of anything else, and NaN is
unknown. A condition is a *lead*: its margin, above zero if and only if it holds, and infinite if
it has no margin.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

UNKNOWN = math.nan
LEAST = math.ulp(0.0)
"""The lead of `1 <= 1`."""
FLOAT32_ERROR = 2.0**-23

Vector = tuple[float, ...]


class Function(NamedTuple):
    call: Callable[..., Any]
    fewest: int = 1
    most: int = 1


def is_known(value: Any) -> bool:
    return bool(value == value)


def strict(call: Callable[..., Any]) -> Callable[..., Any]:
    """Make the result unknown if an argument is unknown, of a wrong type or out of range."""

    def guarded(*values: Any) -> Any:
        for value in values:
            if value != value:
                return UNKNOWN
        try:
            return call(*values)
        except (ArithmeticError, ValueError, TypeError, LookupError):
            return UNKNOWN

    return guarded


def every(leads: Iterable[float]) -> float:
    least, unsure = math.inf, False
    for lead in leads:
        if lead < least:
            least = lead
        elif lead != lead:
            unsure = True
    return UNKNOWN if unsure and least > 0 else least


def some(leads: Iterable[float]) -> float:
    return -every(-lead for lead in leads)


def _and(*leads: float) -> float:
    return every(leads)


def _or(*leads: float) -> float:
    return some(leads)


def _lead(holds: bool) -> float:
    return math.inf if holds else -math.inf


def as_float32(number: float) -> float:
    """What a 32-bit field holds for a short decimal such as 0.1, or NaN if that is no different.

    Messages do not always say how wide a number was, so such a value counts as the decimal.
    """
    if not 1e-30 < abs(number) < 2**23:
        return UNKNOWN
    single = np.float32(number)
    return float(single) if float(single) != number == float(str(single)) else UNKNOWN


def _same(left: float, right: float) -> bool:
    if left == right:
        return True
    near = abs(left - right) < FLOAT32_ERROR * abs(right)
    return near and (as_float32(left) == right or as_float32(right) == left)


def _above(left: float, right: float, tie: float) -> float:
    return tie if _same(left, right) else left - right


def _equal(left: Any, right: Any) -> float:
    if isinstance(left, str) and isinstance(right, str):
        return _lead(left == right)
    if type(left) is tuple and type(right) is tuple:
        return every(map(COMPARISONS["=="], left, right)) if len(left) == len(right) else -math.inf
    return _lead(_same(+left, +right))


def whole(numbers: Iterable[float]) -> Any:
    """A point with an unknown part is unknown."""
    vector = tuple(map(operator.pos, numbers))
    return UNKNOWN if any(map(math.isnan, vector)) else vector


def partly(numbers: Iterable[float]) -> Any:
    """A list is unknown only if all its items are."""
    vector = tuple(numbers)
    return UNKNOWN if vector and all(map(math.isnan, vector)) else vector


def _by_part(call: Callable[[float, float], float]) -> Callable[[Any, Any], Any]:
    """Let an operator take vectors too, and no text."""

    def spread(left: Any, right: Any) -> Any:
        if type(left) is not tuple:
            if type(right) is not tuple:
                return call(+left, +right)
            left = (+left,) * len(right)
        elif type(right) is not tuple:
            right = (+right,) * len(left)
        return partly(map(call, left, right)) if len(left) == len(right) else UNKNOWN

    return spread


def _numbers(values: tuple[Any, ...]) -> list[float]:
    """The arguments, or the valid items of the only one."""
    numbers = values[0] if len(values) == 1 and type(values[0]) is tuple else values
    return [number for number in numbers if +number == number]


def _norm(value: Any) -> float:
    return math.hypot(*value) if type(value) is tuple else abs(value)


def _dot(left: Vector, right: Vector) -> float:
    return sum(a * b for a, b in zip(left, right, strict=True))


def _unit(value: Any) -> Any:
    return divide(value, _norm(value) or 1.0)


def _angle(left: Vector, right: Vector) -> float:
    return math.acos(max(min(_dot(left, right) / (_norm(left) * _norm(right)), 1.0), -1.0))


def _bend(velocity: Vector, acceleration: Vector) -> float:
    if (speed := _norm(velocity)) == 0:
        return 0.0
    along = _dot(velocity, acceleration) / speed
    return math.sqrt(max(_norm(acceleration) ** 2 - along**2, 0.0)) / speed**2


subtract = _by_part(operator.sub)
divide = _by_part(operator.truediv)
multiply = _by_part(operator.mul)

ARITHMETIC = {
    "+": Function(_by_part(operator.add), 2, 2),
    "-": Function(subtract, 2, 2),
    "*": Function(multiply, 2, 2),
    "/": Function(divide, 2, 2),
    "%": Function(_by_part(operator.mod), 2, 2),
    "^": Function(math.pow, 2, 2),
    "negative": Function(lambda value: multiply(value, -1.0)),
    "abs": Function(abs),
    "sqrt": Function(math.sqrt),
    "exp": Function(math.exp),
    "log": Function(math.log),
    "sin": Function(math.sin),
    "cos": Function(math.cos),
    "tan": Function(math.tan),
    "atan2": Function(math.atan2, 2, 2),
    "degrees": Function(math.degrees),
    "radians": Function(math.radians),
    "floor": Function(lambda value: float(math.floor(value))),
    "min": Function(lambda *values: min(_numbers(values), default=math.inf), 1, 1000),
    "max": Function(lambda *values: max(_numbers(values), default=-math.inf), 1, 1000),
    "vector": Function(lambda *values: whole(values), 2, 1000),
    "norm": Function(_norm),
    "distance": Function(lambda left, right: _norm(subtract(left, right)), 2, 2),
    "dot": Function(_dot, 2, 2),
    "angle": Function(_angle, 2, 2),
}

COMPARISONS: dict[str, Callable[..., float]] = {
    ">": strict(lambda left, right: _above(+left, +right, -LEAST)),
    ">=": strict(lambda left, right: _above(+left, +right, LEAST)),
    "<": strict(lambda left, right: _above(+right, +left, -LEAST)),
    "<=": strict(lambda left, right: _above(+right, +left, LEAST)),
    "==": strict(_equal),
    "!=": strict(lambda left, right: -_equal(left, right)),
}

CONNECTIVES: dict[str, Callable[..., float]] = {
    "not": operator.neg,
    "and": _and,
    "or": _or,
    "implies": lambda left, right: some((-left, right)),
    "iff": lambda left, right: every((some((-left, right)), some((left, -right)))),
}

as_lead = strict(lambda value: _lead(+value != 0))
as_boolean = strict(lambda lead: lead > 0)
part_of = strict(lambda vector, index: vector[int(index)] if type(vector) is tuple else UNKNOWN)
norm = strict(_norm)
unit = strict(_unit)
bend = strict(_bend)
