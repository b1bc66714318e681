"""What formulas compute at one instant.

A value is a number, a Boolean, text, a tuple of numbers or a list of anything else, and NaN is
unknown. A condition is a *lead*: its margin, above zero if and only if it holds, and infinite if
it has no margin.
"""

import base64
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from playprobe.oracle.language import rotations

UNKNOWN = math.nan
LEAST = math.ulp(0.0)
"""The lead of `1 <= 1`."""
FLOAT32_ERROR = 2.0**-23
FLOAT32_DIGITS = 6
_TYPED_DIGITS = 12
"""A limit with more is no decimal that someone typed, but a number such as π/2."""
DECIMALS = 1e-9, 1e6
"""The sizes between which a 32-bit number is taken for a decimal."""
_ROUNDING, _MOST_ROUNDING = 1e-12, 1e-9
_STRAIGHT = 1e-6
"""A bend below this, for each unit of speed, is an error of rounding."""

Vector = tuple[float, ...]


class Function(NamedTuple):
    call: Callable[..., Any]
    fewest: int
    most: int
    computes: bool = False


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


def float32_forms(number: float) -> tuple[float, ...]:
    """The other numbers that stand for it: what a 32-bit field holds, and how that is printed.

    Messages do not always say how wide a number was. A form that may as well be a decimal of its
    own, as 0.5 is beside 0.50000001, is left out.
    """
    if not 1e-30 < abs(number) < 2**23:
        return ()
    single = np.float32(number)
    stored, printed = float(single), float(str(single))
    if stored in (number, printed):
        return ()
    if _has_digits(number, _TYPED_DIGITS) or _has_digits(printed, FLOAT32_DIGITS):
        return (stored,)
    return stored, printed


def _has_digits(number: float, most: int) -> bool:
    return abs(float(f"{number:.{most}g}") - number) <= 4 * math.ulp(number)


def fits(number: Any, bits: int) -> Any:
    """Whether it has no more significant bits than that, by Veltkamp's splitting."""
    scaled = number * (2.0 ** (53 - bits) + 1)
    return scaled - (scaled - number) == number


def as_decimal(value: Any) -> Any:
    """The short decimal that a 32-bit number stands for, to compute with.

    One that fits in 16 bits is more likely a count of a converter's steps, and is exact.
    """
    if type(value) is not float:
        return tuple(map(as_decimal, value)) if type(value) is tuple else value
    if fits(value, 24) and not fits(value, 16) and DECIMALS[0] < abs(value) < DECIMALS[1]:
        decimal = float(f"{value:.{FLOAT32_DIGITS}g}")
        return decimal if float(np.float32(decimal)) == value else value
    return value


def rounding(limit: float) -> float:
    """How far 64-bit arithmetic may miss a limit that decimals meet, as 0.1 * 3 misses 0.3."""
    return min(_ROUNDING * abs(limit), _MOST_ROUNDING)


def _same(left: float, right: float) -> bool:
    if left == right or abs(left - right) <= rounding(right):
        return True
    near = abs(left - right) < FLOAT32_ERROR * abs(right)
    return near and (right in float32_forms(left) or left in float32_forms(right))


def converted_forms(limit: float, scale: float, offset: float) -> list[float]:
    """What becomes of the 32-bit forms of a limit that were read in another unit."""
    return [as_decimal(form) * scale + offset for form in float32_forms((limit - offset) / scale)]


def met(value: Any, limit: Any, scale: float, offset: float) -> Any:
    """The limit, if the value is one of those forms. Otherwise the value."""
    if type(value) is not float or type(limit) is not float:
        return value
    if not abs(value - limit) < FLOAT32_ERROR * abs(limit - offset):
        return value
    forms, slack = converted_forms(limit, scale, offset), rounding(abs(limit) + abs(offset))
    return limit if any(abs(value - form) <= slack for form in forms) else value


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


def decoded(text: str) -> bytes | None:
    """JSON bridges send a list of bytes as base64."""
    try:
        return base64.b64decode(text, validate=True)
    except ValueError:
        return None


def as_list(value: Any) -> Sequence[Any]:
    if type(value) is str and (numbers := decoded(value)) is not None:
        return tuple(map(float, numbers))
    if not isinstance(value, tuple | list):
        raise TypeError
    return value


def _numbers(values: tuple[Any, ...]) -> list[float]:
    """The arguments, or the valid items of the only one."""
    alone = len(values) == 1 and not isinstance(values[0], float | int)
    return [each for each in (as_list(values[0]) if alone else values) if +each == each]


def _mean(*values: Any) -> float:
    numbers = _numbers(values)
    return max(min(sum(numbers) / len(numbers), max(numbers)), min(numbers))


def _bits(number: float) -> int:
    """Beyond 2^53 a number has lost its lowest bits."""
    if number % 1 or abs(number) > 2**53:
        raise ValueError
    return int(number)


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


def _sag(velocity: Any, acceleration: Any, up: Any = None) -> float:
    """How a path bends upward. The path of a number is its graph over time."""
    speed = _norm(velocity)
    if type(velocity) is tuple:
        up = up or (*[0.0] * (len(velocity) - 1), 1.0)
        along = _dot(acceleration, _unit(velocity)) * _dot(_unit(velocity), up)
        acceleration = _dot(acceleration, up) - along if speed else 0.0
    return float(acceleration) if abs(acceleration) > _STRAIGHT * (1 + speed) else 0.0


def _function(call: Callable[..., Any], fewest: int = 1, most: int = 0) -> Function:
    return Function(strict(call), fewest, most or fewest)


def _computing(call: Callable[..., Any], fewest: int = 1, most: int = 0) -> Function:
    """For what makes a new number, in which the error of a 32-bit one would show."""
    function = _function(lambda *values: call(*map(as_decimal, values)), fewest, most)
    return function._replace(computes=True)


subtract = _by_part(operator.sub)
divide = _by_part(operator.truediv)
multiply = _by_part(operator.mul)

ARITHMETIC = {
    "+": _computing(_by_part(operator.add), 2),
    "-": _computing(subtract, 2),
    "*": _computing(multiply, 2),
    "/": _computing(divide, 2),
    "%": _computing(_by_part(operator.mod), 2),
    "^": _computing(math.pow, 2),
    "negative": _function(lambda value: multiply(value, -1.0)),
    "abs": _function(abs),
    "sqrt": _computing(math.sqrt),
    "exp": _function(math.exp),
    "log": _function(math.log),
    "sin": _function(math.sin),
    "cos": _function(math.cos),
    "tan": _function(math.tan),
    "atan2": _function(math.atan2, 2),
    "degrees": _computing(math.degrees),
    "radians": _computing(math.radians),
    "wrap": _function(lambda angle: math.remainder(angle, math.tau)),
    "floor": _function(lambda value: float(math.floor(value))),
    "min": _function(lambda *values: min(_numbers(values), default=math.inf), 1, 1000),
    "max": _function(lambda *values: max(_numbers(values), default=-math.inf), 1, 1000),
    "sum": _computing(lambda *values: sum(_numbers(values), 0.0), 1, 1000),
    "mean": _computing(_mean, 1, 1000),
    "len": _function(lambda items: float(len(as_list(items)))),
    "bit": _function(lambda number, place: bool(_bits(number) >> _bits(place) & 1), 2),
    "bitand": _function(lambda number, mask: float(_bits(number) & _bits(mask)), 2),
    "vector": _function(lambda *values: whole(values), 2, 1000),
    "norm": _computing(_norm),
    "distance": _computing(lambda left, right: _norm(subtract(left, right)), 2),
    "dot": _computing(_dot, 2),
    "angle": _function(_angle, 2),
    "yaw": _function(rotations.yaw),
    "pitch": _function(rotations.pitch),
    "roll": _function(rotations.roll),
    "tilt": _function(rotations.tilt),
    "turn": _function(rotations.turn, 1, 2),
    "rotate": _function(rotations.rotate, 2),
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
norm = ARITHMETIC["norm"].call
unit = strict(_unit)
bend = strict(_bend)
sag = strict(_sag)
