"""From expressions to terms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from playprobe.core.errors import suggest
from playprobe.core.event import NS_PER_SECOND
from playprobe.expressions import (
    Apply,
    Constant,
    Expression,
    ExpressionError,
    Filtered,
    Name,
    Quantified,
    Span,
)
from playprobe.oracle.language import functions, lists, series
from playprobe.oracle.language.conversions import meeting
from playprobe.oracle.language.functions import ARITHMETIC, COMPARISONS, CONNECTIVES
from playprobe.oracle.language.intervals import RELATIONS
from playprobe.oracle.language.series import expect_arguments
from playprobe.oracle.language.terms import Bound, Call, Item, Literal, Over, Term, call
from playprobe.oracle.observing.fields import parse_path, value_at

TEMPORAL = ("always", "eventually", "historically", "once", "until", "since")
OVER_TIME = (*TEMPORAL, *RELATIONS, "start", "end", "duration")
AXES = ("x", "y", "z", "w")


@dataclass(frozen=True)
class Values:
    """Translates within the reach of some quantifiers. `lookup` knows all other names."""

    lookup: Callable[[Name], Term]
    is_list: Callable[[str], bool]
    """Whether a name after `in` is a signal, and not a kind of entity."""
    clock: str
    variables: tuple[str, ...] = ()
    """Those that stand for entities."""
    items: tuple[str, ...] = ()
    """Those that stand for the items of lists."""

    def value(self, node: Expression) -> Term:
        match node:
            case Constant(value):
                return Literal(value)
            case Span(ns):
                return Literal(ns / NS_PER_SECOND)
            case Name((variable, *path)) if variable in self.items:
                return Item(variable, tuple(path))
            case Name((variable, *path)) if variable in self.variables:
                return Bound(variable, tuple(path))
            case Name():
                return self.lookup(node)
            case Filtered(element, variable, over, condition):
                inner = replace(self, items=(*self.items, variable))
                parts = inner.value(element), inner.lead(condition)
                return lists.filtered(variable, self.value(over), *parts)
            case Apply(op) if op not in COMPARISONS and op not in CONNECTIVES:
                return self._applied(node)
        return call(functions.as_boolean, self.lead(node))

    def lead(self, node: Expression) -> Term:
        """A condition at one instant."""
        match node:
            case Quantified(every, variable, _, body) if self.over_entities(node):
                items = tuple(each for each in self.items if each != variable)
                inner = replace(self, variables=(*self.variables, variable), items=items)
                return Over(inner.lead(body), every, variable, node.kind)
            case Quantified(every, variable, over, body):
                inner = replace(self, items=(*self.items, variable))
                return lists.quantified(every, variable, self.value(over), inner.lead(body))
            case Apply(op, args) if op in CONNECTIVES:
                if op in ("implies", "iff"):
                    expect_arguments(node, 2, 2)
                return call(CONNECTIVES[op], *map(self.lead, args))
            case Apply(op) if op in COMPARISONS:
                return call(COMPARISONS[op], *self.sides(node))
        return call(functions.as_lead, self.condition(node))

    def over_entities(self, node: Quantified) -> bool:
        is_word = isinstance(node.over, Name) and len(node.over.parts) == 1
        return is_word and node.kind not in self.items and not self.is_list(node.kind)

    def condition(self, node: Expression) -> Term:
        """A value that stands alone, and so is true unless it is zero."""
        term = self.value(node)
        match node:
            case (
                Constant(str())
                | Span()
                | Filtered()
                | Apply("+" | "-" | "*" | "/" | "^" | "distance")
            ):
                message = f"{node.text} is a value, not a condition. Compare it with something."
                raise ExpressionError(message, node.at)
        return term

    def sides(self, comparison: Apply) -> list[Term]:
        left, right = (self.value(side) for side in comparison.args)
        left, right = sides = meeting(left, right), meeting(right, left)
        if comparison.op in ("==", "!="):
            # Two entities are the same by their ids, wherever they stand.
            return [
                Bound(side.variable, ("id",)) if isinstance(side, Bound) and not side.path else side
                for side in sides
            ]
        if any(isinstance(side, Literal) and isinstance(side.value, str) for side in sides):
            message = "Text has no order. Use == or !=, or take the quotes off a number."
            raise ExpressionError(message, comparison.at)
        return [
            series.timed_at(side, other.value)
            if isinstance(other, Literal) and isinstance(other.value, float)
            else side
            for side, other in ((left, right), (right, left))
        ]

    def _applied(self, node: Apply) -> Term:
        if node.op in OVER_TIME:
            raise ExpressionError(_misplaced(node.op), node.at)
        if series.looks_back(node):
            return series.translated(node, self.value, self.clock)
        match node:
            case Apply("known"):
                expect_arguments(node, 1, 1)
                return Call(functions.is_known, (self.value(node.args[0]),), eager=True)
            case Apply("[]", (whole, Constant(str(path)))):
                return call(partial(value_at, parse_path(path) or ()), self.value(whole))
        if node.op not in ARITHMETIC:
            advice = suggest(node.op, [*ARITHMETIC, *series.FUNCTIONS, *OVER_TIME, "known"])
            raise ExpressionError(f"There is no function '{node.op}'.{advice}", node.at)
        function = ARITHMETIC[node.op]
        expect_arguments(node, function.fewest, function.most)
        term = call(function.call, *map(self.value, node.args))
        if isinstance(term, Literal) and not functions.is_known(term.value):
            raise ExpressionError(f"'{node.text}' has no value. Check its operands.", node.at)
        return term


def _misplaced(op: str) -> str:
    if op == "duration":
        return (
            "A duration stands alone on one side of a comparison with a length of time, as in "
            "duration(Moving) < 3s, outside [signals] and inner quantifiers."
        )
    return (
        f"'{op}' cannot stand in a signal, in a calculation, or under a quantifier other than a "
        "'for all' over entities that starts the rule. Move it outside, or define a step."
    )
