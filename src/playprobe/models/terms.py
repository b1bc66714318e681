"""Turns a guard or an effect into a function of the variables' values, checking its types."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from playprobe.core.entity import Value
from playprobe.core.errors import suggest
from playprobe.expressions import Apply, Constant, Expression, ExpressionError, Name, parse
from playprobe.models.efsm import Type

Values = tuple[Value, ...]
"""Of all variables, in the model's order."""


class Term(NamedTuple):
    type: Type
    value: Callable[[Values], Any]


# The type of the arguments (None for any, if all alike), that of the result, and the function.
_OPERATORS: dict[str, tuple[Type | None, Type, Callable[..., Value]]] = {
    "not": ("boolean", "boolean", operator.not_),
    "and": ("boolean", "boolean", lambda *parts: all(parts)),
    "or": ("boolean", "boolean", lambda *parts: any(parts)),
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
}


def type_of(value: Value) -> Type:
    return "boolean" if isinstance(value, bool) else "text" if isinstance(value, str) else "number"


def compile_term(text: str, wanted: Type, variables: Mapping[str, Term]) -> Callable[[Values], Any]:
    return _typed(parse(text), wanted, variables).value


def _typed(node: Expression, wanted: Type | None, variables: Mapping[str, Term]) -> Term:
    term = _term(node, variables)
    if wanted not in (None, term.type):
        raise ExpressionError(f"'{node.text}' is of type {term.type}, not {wanted}.")
    return term


def _term(node: Expression, variables: Mapping[str, Term]) -> Term:
    match node:
        case Constant(value=constant):
            return Term(type_of(constant), lambda _: constant)
        case Name(parts=parts):
            if (name := ".".join(parts)) not in variables:
                raise ExpressionError(f"'{name}' is no variable.{suggest(name, variables)}")
            return variables[name]
        case Apply(op="negative", args=(part,)):
            number = _typed(part, "number", variables).value
            return Term("number", lambda values: -number(values))
        case Apply(op=op, args=(first, *rest)) if _is_operator(op, 1 + len(rest)):
            takes, gives, function = _OPERATORS[op]
            head = _typed(first, takes, variables)
            each = [head.value, *(_typed(part, head.type, variables).value for part in rest)]
            return Term(gives, lambda values: function(*[part(values) for part in each]))
    raise ExpressionError(f"'{node.text}' cannot stand in a model. Use {', '.join(_OPERATORS)}.")


def _is_operator(op: str, arguments: int) -> bool:
    """A call such as `iff(a)` gives the operator's node too, with any number of arguments."""
    return op in ("and", "or") or (op in _OPERATORS and arguments == (1 if op == "not" else 2))
