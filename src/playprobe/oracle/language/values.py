"""From expressions to terms."""

from collections.abc import Callable
from typing import Any

from playprobe.core.errors import suggest
from playprobe.core.event import NS_PER_SECOND
from playprobe.expressions import (
    Apply,
    Constant,
    Expression,
    ExpressionError,
    Name,
    Quantified,
    Span,
)
from playprobe.oracle.language import functions
from playprobe.oracle.language.functions import ARITHMETIC, COMPARISONS, CONNECTIVES
from playprobe.oracle.language.intervals import RELATIONS
from playprobe.oracle.language.terms import Bound, Call, Literal, Over, Rate, Term

TEMPORAL = ("always", "eventually", "historically", "once", "until", "since")
OVER_TIME = (*TEMPORAL, *RELATIONS, "start", "end", "duration")
AXES = ("x", "y", "z")
_MOVEMENTS = ("derivative", "speed", "direction", "curvature", "rising", "falling")


class Values:
    """Translates within the reach of some quantifiers. `lookup` knows all other names."""

    def __init__(self, lookup: Callable[[Name], Term], variables: tuple[str, ...] = ()) -> None:
        self._lookup = lookup
        self.variables = variables

    def value(self, node: Expression) -> Term:
        match node:
            case Constant(value):
                return Literal(value)
            case Span(ns):
                return Literal(ns / NS_PER_SECOND)
            case Name((variable, *path)) if variable in self.variables:
                return Bound(variable, tuple(path))
            case Name():
                return self._lookup(node)
            case Apply(op) if op not in COMPARISONS and op not in CONNECTIVES:
                return self._applied(node)
        return call(functions.as_boolean, self.lead(node))

    def lead(self, node: Expression) -> Term:
        """A condition at one instant."""
        match node:
            case Quantified(every, variable, kind, body):
                inner = Values(self._lookup, (*self.variables, variable))
                return Over(inner.lead(body), every, variable, kind)
            case Apply(op, args) if op in CONNECTIVES:
                if op in ("implies", "iff"):
                    expect_arguments(node, 2, 2)
                return call(CONNECTIVES[op], *map(self.lead, args))
            case Apply(op) if op in COMPARISONS:
                return call(COMPARISONS[op], *self.sides(node))
        return call(functions.as_lead, self.condition(node))

    def condition(self, node: Expression) -> Term:
        """A value that stands alone, and so is true unless it is zero."""
        term = self.value(node)
        match node:
            case Constant(str()) | Span() | Apply("+" | "-" | "*" | "/" | "^" | "distance"):
                message = f"{node.text} is a value, not a condition. Compare it with something."
                raise ExpressionError(message, node.at)
        return term

    def sides(self, comparison: Apply) -> list[Term]:
        sides = [self.value(side) for side in comparison.args]
        if comparison.op in ("==", "!="):
            # Two entities are the same by their ids, wherever they stand.
            return [
                Bound(side.variable, ("id",)) if isinstance(side, Bound) and not side.path else side
                for side in sides
            ]
        if any(isinstance(side, Literal) and isinstance(side.value, str) for side in sides):
            message = "Text has no order. Use == or !=, or take the quotes off a number."
            raise ExpressionError(message, comparison.at)
        return sides

    def _applied(self, node: Apply) -> Term:
        if node.op in OVER_TIME:
            raise ExpressionError(_misplaced(node.op), node.at)
        if node.op in _MOVEMENTS:
            return self._movement(node)
        if node.op == "known":
            expect_arguments(node, 1, 1)
            return Call(functions.is_known, (self.value(node.args[0]),), eager=True)
        if node.op not in ARITHMETIC:
            advice = suggest(node.op, [*ARITHMETIC, *_MOVEMENTS, *OVER_TIME, "known"])
            raise ExpressionError(f"There is no function '{node.op}'.{advice}", node.at)
        function = ARITHMETIC[node.op]
        expect_arguments(node, function.fewest, function.most)
        term = call(functions.strict(function.call), *map(self.value, node.args))
        if isinstance(term, Literal) and not functions.is_known(term.value):
            raise ExpressionError(f"'{node.text}' has no value. Check its operands.", node.at)
        return term

    def _movement(self, node: Apply) -> Term:
        expect_arguments(node, 1, 2)
        over = node.args[1] if len(node.args) == 2 else Span(0)
        if not isinstance(over, Span):
            message = f"The second argument of {node.op} is a length of time, such as 100ms."
            raise ExpressionError(message, over.at)
        rate = Rate(self.value(node.args[0]), over.ns)
        match node.op:
            case "speed":
                return call(functions.norm, rate)
            case "direction":
                return call(functions.unit, rate)
            case "curvature":
                return call(functions.bend, rate, Rate(rate, over.ns))
            case "rising" | "falling":
                lead = call(COMPARISONS[">" if node.op == "rising" else "<"], rate, Literal(0.0))
                return call(functions.as_boolean, lead)
        return rate


def call(function: Callable[..., Any], *args: Term) -> Term:
    values = [arg.value for arg in args if isinstance(arg, Literal)]
    return Literal(function(*values)) if len(values) == len(args) else Call(function, args)


def expect_arguments(node: Apply, fewest: int, most: int) -> None:
    if not fewest <= len(node.args) <= most:
        wanted = f"at least {fewest}" if len(node.args) < fewest else f"at most {most}"
        message = f"{node.op} has {len(node.args)} arguments here, and takes {wanted}."
        raise ExpressionError(message, node.at)


def _misplaced(op: str) -> str:
    if op == "duration":
        return (
            "A duration stands alone on one side of a comparison with a length of time, as in "
            "duration(Moving) < 3s, outside [signals] and inner quantifiers."
        )
    return (
        f"'{op}' cannot stand in a signal, in a calculation, or under a quantifier other than a "
        "'for all' that starts the rule. Move it outside, or define a step."
    )
