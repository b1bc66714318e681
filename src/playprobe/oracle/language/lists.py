"""Quantifiers and filters over the items of a list, each as one call on the list.

An item that is NaN or null, such as an invalid beam, is passed over. If a valid item cannot be
judged, the answer may be unknown.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playprobe.expressions import ExpressionError
from playprobe.oracle.language import arrays, functions
from playprobe.oracle.language.arrays import Column
from playprobe.oracle.language.functions import UNKNOWN
from playprobe.oracle.language.terms import Call, Item, Literal, Term
from playprobe.oracle.observing.fields import Path, value_at

OverItems = Callable[[Column, Sequence[Any]], Any]
"""From the items and the values of the terms outside, to a column or to one value for them all."""


def quantified(every: bool, variable: str, over: Term, lead: Term) -> Term:
    def combined(items: Column, leads: Column) -> float:
        sign = 1 if every else -1
        signed = sign * arrays.numbers(leads)
        least = float(np.fmin.reduce(signed, initial=np.inf))
        return UNKNOWN if least > 0 and np.isnan(signed).any() else sign * least

    return _over_items(combined, variable, over, [lead])


def filtered(variable: str, over: Term, element: Term, lead: Term) -> Term:
    as_they_are = isinstance(element, Item) and (element.variable, element.path) == (variable, ())

    def chosen(items: Column, elements: Column, leads: Column) -> Any:
        kept = (items if as_they_are else elements)[(leads := arrays.numbers(leads)) > 0]
        if np.isnan(leads).any() or (not as_they_are and arrays.unknown(kept).any()):
            return UNKNOWN
        values = arrays.listed(kept)
        numeric = all(isinstance(value, float | int) for value in values)
        return tuple(map(float, values)) if numeric else values

    return _over_items(chosen, variable, over, [element, lead])


def _over_items(combine: Callable[..., Any], variable: str, over: Term, inner: list[Term]) -> Term:
    outer: list[Term] = []
    parts = [_compiled(term, variable, outer) for term in inner]

    def function(whole: Any, *values: Any) -> Any:
        try:
            items = functions.as_list(whole)
        except TypeError:
            return UNKNOWN
        if type(items) is tuple:
            valid = (numbers := np.array(items, float))[~np.isnan(numbers)]
        else:
            valid = arrays.column([item for item in items if item is not None])
        columns = (part(valid, values) for part in parts)
        return combine(valid, *(_spread(each, len(valid)) for each in columns))

    return Call(function, (over, *outer))


def _compiled(term: Term, variable: str, outer: list[Term]) -> OverItems:
    """What does not depend on the item is worked out once, and is added to `outer`."""
    match term:
        case Literal(value):
            return lambda items, values: value
        case Item(name, path) if name == variable:
            return lambda items, values: _parts(items, path)
        case Call(function, args) if variable in term.free:
            parts = [_compiled(arg, variable, outer) for arg in args]
            return lambda *given: arrays.applied(function, [part(*given) for part in parts])
    if variable in term.free:
        raise ExpressionError(
            f"'{variable}' is an item of a list, which has no past, and cannot stand under a "
            "quantifier over entities. Reduce the list first, as with min or len."
        )
    index = len(outer)
    outer.append(term)
    return lambda items, values: values[index]


def _parts(items: Column, path: Path) -> Column:
    if items.dtype == float and not path:
        return items
    return arrays.column([value_at(path, item) for item in items.tolist()])


def _spread(value: Any, size: int) -> Column:
    return value if isinstance(value, np.ndarray) else arrays.column([value] * size)
