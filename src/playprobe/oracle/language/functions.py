"""What formulas compute at one instant.

A value is a number, a Boolean, text or a tuple of numbers, and NaN is unknown. A condition is
a *lead*: its margin, above zero if and only if it holds, and infinite if it has no margin.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

UNKNOWN = math.nan
LEAST = math.ulp(0.0)
"""The lead of `1 <= 1`."""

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


def _above(left: float, right: float, tie: float) -> float:
    return tie if left == right else left - right


def _equal(left: Any, right: Any) -> float:
    alike = all(isinstance(left, kind) == isinstance(right, kind) for kind in (str, tuple))
    return _lead(left == right) if alike else UNKNOWN


def _whole(numbers: Iterable[float]) -> Any:
    """A vector with an unknown part is unknown."""
    vector = tuple(map(operator.pos, numbers))
    return UNKNOWN if any(map(math.isnan, vector)) else vector


def _by_part(call: Callable[[float, float], float]) -> Callable[[Any, Any], Any]:
    """Let an operator take vectors too, and no text."""

    def spread(left: Any, right: Any) -> Any:
        if type(left) is not tuple:
            if type(right) is not tuple:
                return call(+left, +right)
            left = (+left,) * len(right)
        elif type(right) is not tuple:
            right = (+right,) * len(left)
        return _whole(map(call, left, right)) if len(left) == len(right) else UNKNOWN

    return spread


def _numbers(values: tuple[Any, ...]) -> Vector:
    numbers = values[0] if len(values) == 1 and type(values[0]) is tuple else values
    if not all(+number == number for number in numbers):
        raise ValueError
    return tuple(numbers)


def _norm(value: Any) -> float:
    return math.hypot(*value) if type(value) is tuple else abs(value)


def _dot(left: Vector, right: Vector) -> float:
    return sum(a * b for a, b in zip(left, right, strict=True))


def _unit(value: Any) -> Any:
    return divide(value, _norm(value) or 1.0)


def _angle(left: Vector, right: Vector) -> float:
    return math.acos(max(-1.0, min(1.0, _dot(left, right) / (_norm(left) * _norm(right)))))


def _bend(velocity: Vector, acceleration: Vector) -> float:
    if (speed := _norm(velocity)) == 0:
        return 0.0
    along = _dot(velocity, acceleration) / speed
    return math.sqrt(max(0.0, _norm(acceleration) ** 2 - along**2)) / speed**2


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
    "min": Function(lambda *values: min(_numbers(values)), 1, 1000),
    "max": Function(lambda *values: max(_numbers(values)), 1, 1000),
    "vector": Function(lambda *values: _whole(values), 2, 1000),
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
