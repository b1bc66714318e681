"""Parses GraphWalker's guards and actions, which are JavaScript, into trees. Nothing is run."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lark import Lark, UnexpectedInput

from playprobe.expressions import Apply, Constant, Expression, ExpressionError, Name
from playprobe.expressions.parser import DEEPEST, LONGEST_TEXT

_OPERATORS = {
    "either": "or",
    "both": "and",
    "negation": "not",
    "minus": "negative",
    "choice": "if",
}
_UNDERSTOOD = (
    "Playprobe reads variables, numbers, texts, true and false with JavaScript's operators, "
    "assignments and if. It runs no other code."
)


class Assignment(NamedTuple):
    name: str
    value: Expression


class Branch(NamedTuple):
    condition: Expression
    then: list["Statement"]
    otherwise: list["Statement"]


Statement = Assignment | Branch


def parse_guard(text: str) -> Expression:
    return _expression(_parsed(text, "guard").children[0], 0)


def parse_script(text: str) -> list[Statement]:
    return list(_statements(_parsed(text, "script"), 0))


@cache
def _parser() -> Lark:
    return Lark.open("script.lark", rel_to=__file__, parser="lalr", start=["script", "guard"])


@lru_cache(maxsize=1024)
def _parsed(text: str, start: str) -> Any:
    if len(text) > LONGEST_TEXT:
        raise ExpressionError(f"It is longer than the limit of {LONGEST_TEXT} characters.")
    try:
        return _parser().parse(text, start)
    except UnexpectedInput as error:
        ends = getattr(getattr(error, "token", None), "type", "") == "$END"
        rest = text[error.pos_in_stream or 0 :]
        problem = "ends too early" if ends else f"cannot be read from '{rest[:20]}' on"
        raise ExpressionError(f"'{text.strip()[:80]}' {problem}. {_UNDERSTOOD}") from error


def _statements(block: Any, depth: int) -> Iterator[Statement]:
    _check(depth)
    for tree in block.children if block else ():
        match tree.data, tree.children:
            case "branch", [condition, then, otherwise]:
                arms = (list(_statements(arm, depth + 1)) for arm in (then, otherwise))
                yield Branch(_expression(condition, depth), *arms)
            case "increase", parts:
                sign, variable = sorted(parts, key=lambda part: not isinstance(part, str))
                yield _assignment(variable, sign[0], Constant(1.0))
            case "assignment", [variable, assigner, value]:
                yield _assignment(variable, assigner[:-1], _expression(value, depth))
            case "declaration", [variable, _, value] if value:
                yield _assignment(variable, "", _expression(value, depth))


def _assignment(variable: Any, op: str, value: Expression) -> Assignment:
    name = str(variable.children[0])
    return Assignment(name, Apply(op, (Name((name,)), value)) if op else value)


def _expression(tree: Any, depth: int) -> Expression:
    def applied(op: str, *parts: Any) -> Apply:
        return Apply(op, tuple(_expression(part, depth + 1) for part in parts))

    _check(depth)
    match tree.data, tree.children:
        case rule, parts if rule in _OPERATORS:
            return applied(_OPERATORS[rule], *parts)
        case "binary", [left, word, right]:
            return applied(str(word if isinstance(word, str) else word.children[0]), left, right)
        case "extreme", [name, *parts]:
            return applied(name.removeprefix("Math."), *parts)
        case "variable", [name]:
            return Name((str(name),))
        case "number", [digits]:
            return Constant(float(digits))
        case "text", [quoted]:
            return Constant(re.sub(r"\\(.)", r"\1", quoted[1:-1]))
    return Constant(tree.data == "true")


def _check(depth: int) -> None:
    if depth > DEEPEST:
        raise ExpressionError(f"It is nested deeper than the limit of {DEEPEST}.")
