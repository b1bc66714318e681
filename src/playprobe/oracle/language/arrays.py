"""The functions of `functions`, over many values at once: a column, or the items of a list.

A column is an array of numbers, of Booleans, of points (one to a row), or else of objects. NumPy
does what it can. Whatever it leaves undefined goes through the function itself, which so remains
the only definition of the odd cases.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playprobe.oracle.language import functions
from playprobe.oracle.language.functions import ARITHMETIC, COMPARISONS, CONNECTIVES, LEAST

Column = NDArray[Any]
Form = Callable[..., Column | None]
"""Takes numbers and points, and gives None for shapes that it does not know."""

_MANY = 64
_COMPUTING = frozenset(each.call for each in ARITHMETIC.values() if each.computes)


def column(values: Sequence[Any]) -> Column:
    """The narrowest kind of column that holds them."""
    kinds = set(map(type, values))
    if kinds in (set(), {float}, {bool}):
        return np.array(values)
    return np.fromiter(values, object, len(values))


def listed(values: Column) -> list[Any]:
    """As `functions` has them."""
    return list(map(functions.whole, values.tolist()) if values.ndim > 1 else values.tolist())


def joined(first: Column, second: Column) -> Column:
    if (first.dtype, first.shape[1:]) == (second.dtype, second.shape[1:]):
        return np.concatenate([first, second])
    if not (len(first) and len(second)):
        return first if len(first) else second
    return np.concatenate([_objects(first), _objects(second)])


def with_unknown(values: Column, places: NDArray[np.intp]) -> Column:
    """With an unknown value put in before each of the places."""
    return np.insert(_objects(values) if values.dtype == bool else values, places, np.nan, axis=0)


def _objects(values: Column) -> Column:
    if values.ndim == 1:
        return values.astype(object, copy=False)
    return np.fromiter(listed(values), object, len(values))


def numbers(values: Column) -> NDArray[np.float64]:
    """Text and points are NaN."""
    if values.ndim > 1:
        return np.full(len(values), np.nan)
    if values.dtype != object:
        return values.astype(float, copy=False)
    return numbers(_by_runs(lambda v: float(v) if isinstance(v, float | int) else np.nan, [values]))


def unknown(values: Column) -> NDArray[np.bool_]:
    missing: NDArray[np.bool_] = values != values
    return np.asarray(missing.any(axis=1)) if values.ndim > 1 else missing


def applied(function: Callable[..., Any], args: Sequence[Any]) -> Column:
    """Each argument is a column or a single value, and at least one is a column."""
    operands = [_operand(arg) for arg in args]
    result = None
    if (form := _FORMS.get(function)) and not any(each is None for each in operands):
        with np.errstate(all="ignore"):
            result = form(*(map(_decimals, operands) if function in _COMPUTING else operands))
    if result is None:
        return _by_runs(function, args)
    if result.dtype == float and len(result) and np.isnan(result.min()):
        lacking = reduce(np.logical_or, (unknown(each) for each in operands if each is not None))
        if (odd := unknown(result) & ~lacking).any():
            own = _by_runs(function, [a[odd] if isinstance(a, np.ndarray) else a for a in args])
            result[odd] = (
                [np.broadcast_to(v, result.shape[1:]) for v in own] if result.ndim > 1 else own
            )
    return result


def _operand(arg: Any) -> NDArray[np.float64] | None:
    if isinstance(arg, np.ndarray):
        return None if arg.dtype == object else arg.astype(float, copy=False)
    return np.array([arg], float) if isinstance(arg, float | int | tuple) else None


def _decimals(values: Any) -> Any:
    """`functions.as_decimal`."""
    single = np.flatnonzero(values.astype(np.float32) == values)
    if not len(single := single[~functions.fits(values.flat[single], 16)]):
        return values
    chosen, (least, most) = values.flat[single], functions.DECIMALS
    sizes = np.abs(chosen)
    scale = 10.0 ** (functions.FLOAT32_DIGITS - 1 - np.floor(np.log10(sizes)))
    decimals = np.rint(chosen * scale) / scale
    meant = (decimals.astype(np.float32) == chosen) & (least < sizes) & (sizes < most)
    values = values.copy()
    values.flat[single[meant]] = decimals[meant]
    return values


def _by_runs(function: Callable[..., Any], args: Sequence[Any]) -> Column:
    """One call for each run of equal arguments, as texts and flags seldom change."""
    columns = [arg for arg in args if isinstance(arg, np.ndarray)]
    size = len(columns[0])
    starts = np.arange(size)
    with suppress(ValueError):  # Items that hold arrays cannot be compared.
        if size > _MANY:
            starts = np.flatnonzero(starts_of_runs(columns))
    firsts = [arg[starts] if isinstance(arg, np.ndarray) else arg for arg in args]
    return for_each(function, firsts).repeat(np.diff(starts, append=size))


def starts_of_runs(columns: Sequence[Column]) -> NDArray[np.bool_]:
    """Whether each row differs from the one before."""
    return np.append(True, reduce(np.logical_or, map(_moves, columns)))[: len(columns[0])]


def for_each(function: Callable[..., Any], args: Sequence[Any]) -> Column:
    """One call for each row."""
    each = [listed(arg) if isinstance(arg, np.ndarray) else repeat(arg) for arg in args]
    return column(list(map(function, *each)))


def _moves(values: Column) -> NDArray[np.bool_]:
    moved: NDArray[np.bool_] = values[1:] != values[:-1]
    if values.ndim > 1:
        return np.asarray(moved.any(axis=1))
    at = np.flatnonzero(moved)
    moved[at] = ~(unknown(values[at]) & unknown(values[at + 1]))
    return moved


def _finite(values: Column) -> Column:
    """Python raises an error for some of what NumPy calls infinite."""
    return np.where(infinite, np.nan, values) if (infinite := np.isinf(values)).any() else values


def _of_numbers(form: Callable[..., Column | None]) -> Form:
    return lambda *args: form(*args) if all(arg.ndim == 1 for arg in args) else None


def _arithmetic(ufunc: Callable[..., Column]) -> Form:
    return _of_numbers(lambda *args: _finite(ufunc(*args)))


def _by_part(ufunc: np.ufunc, left: Column, right: Column) -> Column | None:
    if left.ndim != right.ndim:
        left, right = left.reshape(len(left), -1), right.reshape(len(right), -1)
    elif left.shape[1:] != right.shape[1:]:
        return None
    return _finite(ufunc(left, right))


def _norm(values: Column | None) -> Column | None:
    if values is None or values.ndim == 1:
        return None if values is None else np.abs(values)
    return _finite(np.sqrt(np.einsum("ij,ij->i", values, values)))


def _vector(*parts: Column) -> Column:
    points = np.column_stack(np.broadcast_arrays(*parts))
    points[unknown(points)] = np.nan
    return points


def _part(points: Column, index: Column) -> Column | None:
    if points.ndim == 1 or index[0] >= points.shape[1]:
        return None
    return points[:, int(index[0])].copy()


def _above(tie: float, left: Column, right: Column) -> Column:
    lead: Column = left - right
    if (near := ~(np.abs(lead) >= functions.FLOAT32_ERROR * np.abs(right)) | (lead == 0)).any():
        lead[near] = np.where(left == right, tie, np.nan)[near]
    return lead


def _met(values: Column, limit: Column, scale: Column, offset: Column) -> Column:
    near = np.abs(values - limit) < functions.FLOAT32_ERROR * np.abs(limit - offset)
    return np.where(near, np.nan, values) if near.any() else values


def _equal(left: Column, right: Column) -> Column:
    lead = _above(0.0, left, right)
    return np.where(np.isnan(lead), np.nan, np.where(lead == 0, np.inf, -np.inf))


def _every(*leads: Column) -> Column:
    least = reduce(np.fmin, leads)
    return np.where(least <= 0, least, reduce(np.minimum, leads))


def _some(*leads: Column) -> Column:
    return -_every(*map(np.negative, leads))


def _holds(lead: Column) -> Column:
    if not (lacking := np.isnan(lead)).any():
        return lead > 0
    return np.where(lacking, np.nan, (lead > 0).astype(object))


_UFUNCS: dict[str, Callable[..., Column]] = {
    "^": lambda base, exponent: base**exponent + 0 * (base + exponent),  # NaN ** 0 is 1.
    "abs": np.abs,
    "atan2": np.arctan2,
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
    **{name: getattr(np, name) for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "floor")},
    "degrees": np.degrees,
    "radians": np.radians,
}
_BY_PART = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "%": np.mod}

_FORMS: dict[Callable[..., Any], Form] = {
    **{ARITHMETIC[name].call: _arithmetic(ufunc) for name, ufunc in _UFUNCS.items()},
    **{ARITHMETIC[name].call: partial(_by_part, ufunc) for name, ufunc in _BY_PART.items()},
    ARITHMETIC["negative"].call: np.negative,
    ARITHMETIC["vector"].call: _of_numbers(_vector),
    ARITHMETIC["norm"].call: _norm,
    ARITHMETIC["distance"].call: lambda left, right: _norm(_by_part(np.subtract, left, right)),
    COMPARISONS[">"]: _of_numbers(partial(_above, -LEAST)),
    COMPARISONS[">="]: _of_numbers(partial(_above, LEAST)),
    COMPARISONS["<"]: _of_numbers(lambda left, right: _above(-LEAST, right, left)),
    COMPARISONS["<="]: _of_numbers(lambda left, right: _above(LEAST, right, left)),
    COMPARISONS["=="]: _of_numbers(_equal),
    COMPARISONS["!="]: _of_numbers(lambda left, right: -_equal(left, right)),
    CONNECTIVES["not"]: np.negative,
    CONNECTIVES["and"]: _every,
    CONNECTIVES["or"]: _some,
    CONNECTIVES["implies"]: lambda left, right: _some(-left, right),
    functions.as_lead: _of_numbers(lambda v: np.where(v == 0, -np.inf, np.abs(v) * np.inf)),
    functions.as_boolean: _holds,
    functions.met: _of_numbers(_met),
    functions.part_of: _part,
    functions.is_known: lambda values: ~unknown(values),
}
