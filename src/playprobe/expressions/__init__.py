"""The one grammar for rules, goals, guards and LTL. It gives a tree, and runs nothing."""

from playprobe.expressions.parser import parse, parse_span
from playprobe.expressions.syntax import (
    Apply,
    Constant,
    Expression,
    ExpressionError,
    Filtered,
    Name,
    Quantified,
    Span,
)

__all__ = [
    "Apply",
    "Constant",
    "Expression",
    "ExpressionError",
    "Filtered",
    "Name",
    "Quantified",
    "Span",
    "parse",
    "parse_span",
]
