"""A 32-bit value meets the limit that it stands for in any unit, as π/2 does 90 degrees."""

import math
from functools import partial

from playprobe.oracle.language import functions
from playprobe.oracle.language.functions import ARITHMETIC
from playprobe.oracle.language.terms import (
    Call,
    Debounced,
    Fresh,
    Literal,
    Named,
    Preset,
    Summary,
    Term,
)
from playprobe.oracle.observing.fields import value_at

MOST_CONVERSIONS = 4
"""Each `abs` doubles them."""

Conversion = tuple[float, float]
"""A scale and an offset."""

_NAMES = {function.call: name for name, function in ARITHMETIC.items()}
_FIXED_SCALES = {"degrees": math.degrees(1), "radians": math.radians(1), "negative": -1.0}


def meeting(term: Term, limit: Term) -> Term:
    """The term, which takes the limit's value wherever it is a 32-bit form of it, converted."""
    for scale, offset in _conversions(term):
        if (abs(scale), offset) == (1, 0) or not 0 < abs(scale) < math.inf:
            continue
        if not isinstance(limit, Literal) or _may_miss(limit.value, scale, offset):
            term = Call(functions.met, (term, limit, Literal(scale), Literal(offset)))
    return term


def _may_miss(limit: object, scale: float, offset: float) -> bool:
    if not isinstance(limit, float):
        return False
    forms = functions.converted_forms(limit, scale, offset)
    return any(abs(form - limit) > functions.rounding(limit) for form in forms)


def _conversions(term: Term) -> list[Conversion]:
    """The ways in which its values may follow from one value that was read."""
    match term:
        case Named(of) | Fresh(of) | Preset(of) | Debounced(of):
            return _conversions(of)
        case Summary(of, op) if op != "integral":
            return _conversions(of)
        case Call(_, args) if steps := _steps(term):
            inner = _conversions(next(arg for arg in args if not isinstance(arg, Literal)))
            both = ((a * scale, a * offset + b) for a, b in steps for scale, offset in inner)
            return list(dict.fromkeys(both))[:MOST_CONVERSIONS]
        case Call(function) if function in _NAMES and _NAMES[function] not in ("min", "max"):
            return []
    return [(1.0, 0.0)]


def _steps(call: Call) -> list[Conversion]:
    """What a call does to its one varying argument, if it only converts it or picks from it."""
    picks = isinstance(call.function, partial) and call.function.func is value_at
    if picks or call.function is functions.part_of:
        return [(1.0, 0.0)]
    match _NAMES.get(call.function), call.args:
        case "min" | "max", [_]:
            return [(1.0, 0.0)]
        case "abs", _:
            return [(1.0, 0.0), (-1.0, 0.0)]
        case str(name), _ if name in _FIXED_SCALES:
            return [(_FIXED_SCALES[name], 0.0)]
        case ("*", [_, Literal(float(n))]) | ("*", [Literal(float(n)), _]):
            return [(n, 0.0)]
        case "/", [_, Literal(float(n))] if n:
            return [(1 / n, 0.0)]
        case ("+", [_, Literal(float(n))]) | ("+", [Literal(float(n)), _]):
            return [(1.0, n)]
        case "-", [_, Literal(float(n))]:
            return [(1.0, -n)]
        case "-", [Literal(float(n)), _]:
            return [(-1.0, n)]
    return []
