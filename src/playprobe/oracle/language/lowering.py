"""From expressions to formulas."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache

from playprobe.expressions import Apply, Expression, Filtered, Name, Quantified
from playprobe.oracle.language import functions
from playprobe.oracle.language.formulas import (
    FALSE,
    OPEN,
    TRUE,
    Atom,
    Chain,
    Fixed,
    Formula,
    Guard,
    Junction,
    Plain,
    Shown,
    Window,
)
from playprobe.oracle.language.intervals import MIRRORED, expand
from playprobe.oracle.language.series import expect_arguments
from playprobe.oracle.language.terms import Literal, Term, call
from playprobe.oracle.language.values import TEMPORAL, Values

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}

MOST_PROMISES = 1000

Clause = tuple[tuple[Expression, ...], Expression]
"""The conditions under which a part of a rule applies, and what it then demands."""


class Lowering:
    def __init__(
        self,
        values: Values,
        phase: Callable[[str], Formula | None],
        scope: Collection[str] = (),
    ) -> None:
        self._values = values
        self._phase = phase
        # The written-out forms use their operands many times, and must share them.
        self.formula = cache(self._formula)
        self._expand = cache(lambda node: expand(node, scope))
        self._operands = cache(self._comparison)

    def clause(self, conditions: tuple[Expression, ...], demand: Expression) -> Formula:
        """A part of a rule. It applies only while the subjects of its relations hold."""
        excuses = [self.formula(condition, True) for condition in conditions]
        if subjects := [Plain(self.formula(each), True) for each in self._subjects(demand)]:
            excuses.append(joined(True, subjects))
        body = self.formula(demand)
        return Guard(joined(False, excuses), body) if excuses else body

    def _subjects(self, node: Expression, negated: bool = False) -> list[Expression]:
        """None where that would excuse another condition that must hold as well."""
        if expansion := self._expand(node):
            return [expansion.subject] if expansion.subject else []
        if not (isinstance(node, Apply) and node.op in functions.CONNECTIVES):
            return []
        found = [
            self._subjects(arg, negated != (node.op in ("not", "implies") and index == 0))
            for index, arg in enumerate(node.args)
        ]
        one_is_enough = node.op != "iff" and (node.op == "and") == negated
        return [each for part in found for each in part] if one_is_enough or all(found) else []

    def _formula(self, node: Expression, negated: bool = False) -> Formula:
        if expansion := self._expand(node):
            return Plain(self.formula(expansion.body, negated))
        match node:
            case Apply(op) if op in functions.CONNECTIVES:
                return self._connected(node, negated)
            case Apply(op) if op in TEMPORAL:
                return self._temporal(node, negated)
            case Apply("start" | "end"):
                expect_arguments(node, 1, 1)
            case Name((name,)) if phase := self._phase(name):
                return Plain(phase, negated)
            case Name((name, edge)) if edge.lower() in ("start", "end") and self._phase(name):
                return self.formula(Apply(edge.lower(), (Name((name,)),)), negated)
        term, op, threshold, shown, measured = self._operands(node)
        op = _OPPOSITE[op] if negated else op
        if isinstance(term, Literal):
            return Fixed(TRUE if functions.COMPARISONS[op](term.value, threshold) > 0 else FALSE)
        return Atom(term, op, threshold, shown, measured, node.text)

    def _connected(self, node: Apply, negated: bool) -> Formula:
        if node.op in ("implies", "iff"):
            expect_arguments(node, 2, 2)
        match node.op, node.args:
            case "not", (operand,):
                return self.formula(operand, not negated)
            case "implies", (left, right):
                sides = self.formula(left, not negated), self.formula(right, negated)
                return Junction(negated, sides)
            case "iff", (left, right):
                both = Apply("implies", (left, right)), Apply("implies", (right, left))
                return self.formula(Apply("and", both), negated)
        parts = tuple(self.formula(arg, negated) for arg in node.args)
        return Junction((node.op == "and") != negated, parts)

    def _temporal(self, node: Apply, negated: bool) -> Formula:
        if node.op in ("until", "since"):
            expect_arguments(node, 2, 2)
        *left, right = (self.formula(arg, negated) for arg in node.args)
        every = (node.op in ("always", "historically")) != negated
        ahead = node.op in ("always", "eventually", "until")
        low, high = node.window
        beyond = TRUE if every and high is None else OPEN

        def window(every: bool, near: int, far: int, operand: Formula) -> Formula:
            bounds = (near, far) if ahead else (-far, -near)
            return Window(every, *bounds, operand, beyond) if far else operand

        if not left and high is not None:
            return window(every, low, high, right)
        meanwhile = left[0] if left else Fixed(FALSE if every else TRUE)
        chain = Chain(every, ahead, meanwhile, right, beyond, None if high is None else high - low)
        # `a until[l, h] b` is: a holds before l, `a until b` holds at l, and b comes by h.
        parts = [window(every, low, low, chain)]
        if left and low:
            parts.append(window(not every, 0, low - 1, meanwhile))
        if high is not None:
            parts.append(window(every, low, high, right))
        return joined(not every, parts)

    def _comparison(self, node: Expression) -> tuple[Term, str, float, Shown, bool]:
        names = self._names(node)
        if isinstance(node, Quantified):
            return self._values.lead(node), ">", 0.0, names, _has_margin(node)
        if not (isinstance(node, Apply) and node.op in MIRRORED):
            term = self._values.condition(node)
            return term, "!=", 0.0, _shown(node, term) | names, False
        sides = self._values.sides(node)
        shown = _shown(node.args[0], sides[0]) | _shown(node.args[1], sides[1])
        shown |= {label: term for label, term in names.items() if label not in shown}
        match sides:
            case term, Literal(float() | bool() as number):
                return term, node.op, float(number), shown, True
            case Literal(float() | bool() as number), term:
                return term, MIRRORED[node.op], float(number), shown, True
        lead = call(functions.COMPARISONS[node.op], *sides)
        return lead, ">", 0.0, shown, node.op not in ("==", "!=")

    def _names(self, node: Expression) -> Shown:
        inner = {each.variable for each in node.walk() if isinstance(each, Quantified | Filtered)}
        names = [e for e in node.walk() if isinstance(e, Name) and e.parts[0] not in inner]
        return {k: v for name in names for k, v in _shown(name, self._values.value(name)).items()}


def joined(every: bool, parts: Sequence[Formula]) -> Formula:
    return parts[0] if len(parts) == 1 else Junction(every, tuple(parts))


def demand_of(formula: Formula, alone: bool = True) -> Formula:
    """It means something only where the formula fails. A clause that is `alone` applies there."""
    match formula:
        case Guard(excuse, body):
            inner = demand_of(body, alone)
            return inner if alone else Guard(Plain(excuse), inner)
        case Junction(True, parts):
            demands = tuple(demand_of(part, alone=False) for part in parts)
            return formula if demands == parts else Junction(True, demands)
    return formula


def promises(formula: Formula) -> list[Formula]:
    """The parts of a rule that look ahead. Each is true only where it applied and was kept."""
    ahead = [part for part in formula.parts if part.looks_ahead]
    match formula:
        case Guard(excuse, body):
            return [Guard(excuse, promise) for promise in promises(body)]
        case Junction(True):
            return [promise for part in ahead for promise in promises(part)][:MOST_PROMISES]
        case Junction(False, parts) if formula.open_ended and len(ahead) < len(parts):
            excuses = [part for part in parts if not part.looks_ahead]
            return promises(Guard(joined(False, excuses), joined(False, ahead)))
    return [formula] if formula.looks_ahead else []


def clauses(node: Expression, conditions: tuple[Expression, ...] = ()) -> Iterator[Clause]:
    match node:
        case Apply("and", parts):
            for part in parts:
                yield from clauses(part, conditions)
        case Apply("implies", (condition, demand)):
            yield from clauses(demand, (*conditions, condition))
        case _:
            yield conditions, node


def without_always(node: Expression) -> Expression:
    """A rule without a scope is checked at every instant, so an outer `always` adds nothing,
    except that it would date each violation back to the start of the run."""
    match node:
        case Apply("always", (operand,), (0, None)):
            return without_always(operand)
        case Apply("not", (Apply("eventually", (operand,), (0, None)),)):
            return Apply("not", (operand,))
        case Apply("and", parts):
            return Apply("and", tuple(map(without_always, parts)))
        case Quantified(True, body=body):
            return replace(node, body=without_always(body))
    return node


def leading_quantifiers(node: Expression, values: Values) -> tuple[list[Quantified], Expression]:
    """Take off each `for all` over entities that starts a rule, or its part after `->`."""
    match node:
        case Quantified(True, body=body) if values.over_entities(node):
            inner, rest = leading_quantifiers(body, values)
            return [node, *inner], rest
        case Apply("implies", (condition, demand)):
            inner, rest = leading_quantifiers(demand, values)
            return inner, Apply("implies", (condition, rest))
    return [], node


def _shown(node: Expression, term: Term) -> Shown:
    label = ".".join(node.parts) if isinstance(node, Name) else " ".join(node.text.split())
    return {label: term} if label and not isinstance(term, Literal) else {}


def _has_margin(node: Expression) -> bool:
    return any(isinstance(each, Apply) and each.op[0] in "<>" for each in node.walk())
