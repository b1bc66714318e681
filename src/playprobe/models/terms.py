"""Turns a guard or an effect into a function of the variables' values, checking its types."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from playprobe.core.entity import Value
from playprobe.core.errors import InputError, suggest
from playprobe.expressions import Apply, Constant, Expression, ExpressionError, Name, parse
from playprobe.expressions.parser import LONGEST_TEXT
from playprobe.models.efsm import Type

Values = tuple[Value, ...]
"""Of all variables, in the model's order."""
Function = Callable[[Values], Any]


class Term(NamedTuple):
    type: Type
    value: Function


def _quotient(left: float, right: float) -> float:
    return left / right if right else left * math.inf


def _remainder(left: float, right: float) -> float:
    """With the sign of the left side, as in JavaScript."""
    return math.fmod(left, right) if right and math.isfinite(left) else math.nan


def _concatenation(left: str, right: str) -> str:
    if len(left) + len(right) > LONGEST_TEXT:
        raise InputError(f"A text of the model grows past the limit of {LONGEST_TEXT} characters.")
    return left + right


# The type of the two arguments (None for any, if alike), that of the result, and the function.
_BINARY: dict[str, tuple[Type | None, Type, Callable[[Any, Any], Value]]] = {
    "implies": ("boolean", "boolean", operator.le),
    "iff": ("boolean", "boolean", operator.eq),
    "==": (None, "boolean", operator.eq),
    "!=": (None, "boolean", operator.ne),
    "<": ("number", "boolean", operator.lt),
    "<=": ("number", "boolean", operator.le),
    ">": ("number", "boolean", operator.gt),
    ">=": ("number", "boolean", operator.ge),
    "+": ("number", "number", operator.add),
    "-": ("number", "number", operator.sub),
    "*": ("number", "number", operator.mul),
    "/": ("number", "number", _quotient),
    "%": ("number", "number", _remainder),
    "min": ("number", "number", min),
    "max": ("number", "number", max),
}


def type_of(value: Value) -> Type:
    return "boolean" if isinstance(value, bool) else "text" if isinstance(value, str) else "number"


def plain(value: Value) -> Value:
    """A whole number without its `.0`."""
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if whole else value


def floating(value: Value) -> Value:
    """Numbers are floats, as in JavaScript, so that none grows without bound."""
    return float(value) if type(value) is int else value


def name_of(node: Name) -> str:
    return ".".join(node.parts)


def written(name: str) -> str:
    """In backticks, unless it is read as the same name without."""
    try:
        same = isinstance(node := parse(name), Name) and name_of(node) == name
    except ExpressionError:
        same = False
    return name if same else f"`{name}`"


def substitute(node: Expression, trees: Mapping[str, Expression]) -> Expression:
    """With each of the names replaced by its tree."""
    if trees and isinstance(node, Apply):
        return replace(node, args=tuple(substitute(part, trees) for part in node.args))
    return trees.get(name_of(node), node) if isinstance(node, Name) else node


def compile_term(text: str, wanted: Type, variables: Mapping[str, Term]) -> Function:
    return compile_tree(parse(text), wanted, variables).value


def compile_tree(node: Expression, wanted: Type | None, variables: Mapping[str, Term]) -> Term:
    term = _term(node, variables)
    _check_type(node, term.type, wanted)
    return term


def _check_type(node: Expression, found: Type, wanted: Type | None) -> None:
    if wanted not in (None, found):
        raise ExpressionError(f"'{node.text}' is of type {found}, not {wanted}.")


def _term(node: Expression, variables: Mapping[str, Term]) -> Term:
    def function(part: Expression, wanted: Type) -> Function:
        return compile_tree(part, wanted, variables).value

    match node:
        case Constant(value=constant):
            return Term(type_of(constant), lambda _: constant)
        case Name():
            if (name := name_of(node)) not in variables:
                raise ExpressionError(f"'{name}' is no variable.{suggest(name, variables)}")
            return variables[name]
        case Apply(op="negative", args=(part,)):
            number = function(part, "number")
            return Term("number", lambda values: -number(values))
        case Apply(op="not", args=(part,)):
            truth = function(part, "boolean")
            return Term("boolean", lambda values: not truth(values))
        case Apply(op="and" | "or" as op, args=parts):
            return Term("boolean", _joined(op, [function(part, "boolean") for part in parts]))
        case Apply(op="if", args=(condition, then, otherwise)):
            kind, yes = _term(then, variables)
            test, no = function(condition, "boolean"), function(otherwise, kind)
            return Term(kind, lambda values: yes(values) if test(values) else no(values))
        case Apply(op=op, args=(first, second)) if op in _BINARY:
            takes, gives, combine = _BINARY[op]
            kind, left = _term(first, variables)
            if (op, kind) == ("+", "text"):
                takes, gives, combine = "text", "text", _concatenation
            _check_type(first, kind, takes)
            other, right = _term(second, variables)
            if other != kind:
                raise ExpressionError(
                    f"'{second.text}' is of type {other}, not {kind} as '{first.text}' is. "
                    "Give both one type: only text stands in quotes."
                )
            return Term(gives, lambda values: combine(left(values), right(values)))
    known = ", ".join(["not", "and", "or", "if", *_BINARY])
    raise ExpressionError(f"'{node.text}' cannot stand in a model. Use {known}.")


def _joined(op: str, parts: Sequence[Function]) -> Function:
    """In halves, so that a long chain makes no deep calls."""
    if len(parts) == 1:
        return parts[0]
    left, right = _joined(op, parts[: len(parts) // 2]), _joined(op, parts[len(parts) // 2 :])
    if op == "and":
        return lambda values: left(values) and right(values)
    return lambda values: left(values) or right(values)
