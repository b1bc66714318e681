"""From the tree of a guard or an effect back to text, in our grammar or in JavaScript."""

import json
import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from playprobe.core.entity import Value
from playprobe.expressions import Apply, Constant, Expression, ExpressionError, Name
from playprobe.models.terms import name_of, plain, written

# Higher binds tighter. `not` is always bracketed, since the two languages bind it differently.
_BINDING = {
    "or": 1,
    "and": 2,
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">="], 4),
    **dict.fromkeys("+-", 5),
    **dict.fromkeys("*/%", 6),
}
_ATOM = 8


class Dialect(NamedTuple):
    name: Callable[[str], str]
    constant: Callable[[Value], str]
    words: Mapping[str, str]
    """For the operators that stand between their arguments, where they differ from the tree's."""
    forms: Mapping[str, tuple[str, int]]
    """For the others: a template, and how tightly it binds."""


def literal(value: Value) -> str:
    if not isinstance(value, str):
        return "inf" if value == math.inf else json.dumps(plain(value))
    quote = "'" if "'" not in value else '"'
    if quote in value or "\n" in value:
        raise ExpressionError(f"{value!r}: a text may hold no line break, and one kind of quote.")
    return quote + value + quote


_OURS = Dialect(
    name=written,
    constant=literal,
    words={},
    forms={
        "not": ("not {}", 3),
        "negative": ("-{}", 7),
        "if": ("if({}, {}, {})", _ATOM),
        **{op: (op + "({}, {})", _ATOM) for op in ("min", "max")},
        **{op: (f"{{}} {op} {{}}", 0) for op in ("implies", "iff")},
    },
)


def javascript(name: Callable[[str], str]) -> Dialect:
    return Dialect(
        name=name,
        constant=lambda value: json.dumps(plain(value)),
        words={"and": "&&", "or": "||"},
        forms={
            "not": ("!{}", 7),
            "negative": ("-{}", 7),
            "if": ("{} ? {} : {}", 0),
            "implies": ("!{} || {}", 0),
            "iff": ("{} == {}", 0),
            **{op: (f"Math.{op}({{}}, {{}})", _ATOM) for op in ("min", "max")},
        },
    )


def text_of(node: Expression, dialect: Dialect = _OURS, at_least: int = 0) -> str:
    """In brackets if it binds less tightly than `at_least`."""
    match node:
        case Constant(value=value):
            text = dialect.constant(value)
            binding = 7 if text.startswith("-") else _ATOM
        case Name():
            text, binding = dialect.name(name_of(node)), _ATOM
        case Apply(op=op, args=(first, *rest)) if op in _BINDING:
            binding = _BINDING[op]
            # A chain of comparisons means something else in each language.
            parts = [text_of(first, dialect, binding + (binding == _BINDING["=="]))]
            parts += [text_of(part, dialect, binding + 1) for part in rest]
            text = f" {dialect.words.get(op, op)} ".join(parts)
        case Apply(op=op, args=args):
            form, binding = dialect.forms[op]
            inner = 0 if binding == _ATOM else _ATOM
            text = form.format(*(text_of(part, dialect, inner) for part in args))
    return f"({text})" if binding < at_least else text
