"""Functions of a signal's past: its movement, its summaries, and the timing of its messages."""

import math
from collections.abc import Callable
from dataclasses import replace

from playprobe.core.event import NS_PER_SECOND
from playprobe.expressions import Apply, Expression, ExpressionError, Name, Span
from playprobe.oracle.language import functions
from playprobe.oracle.language.functions import ARITHMETIC, COMPARISONS
from playprobe.oracle.language.terms import (
    Call,
    Field,
    Fresh,
    Literal,
    Named,
    Rate,
    Summary,
    Term,
    Timing,
    Undeclared,
    call,
)

MOVEMENTS = ("derivative", "speed", "direction", "curvature", "rising", "falling")
ARCS = ("concave", "convex")
SUMMARIES = ("mean", "integral", "min_over", "max_over")
TIMINGS = ("rate", "count", "age", "stamp", "arrival", "latency")
FUNCTIONS = (*MOVEMENTS, *ARCS, *SUMMARIES, *TIMINGS)

_ANGLES = [ARITHMETIC[name].call for name in ("yaw", "roll", "atan2", "wrap")]
_LINEAR = [ARITHMETIC[name].call for name in ("+", "-", "negative")]


def looks_back(node: Apply) -> bool:
    """Without a length of time, `mean` is that of a list."""
    return node.op in FUNCTIONS and (node.op != "mean" or isinstance(node.args[-1], Span))


def translated(node: Apply, value: Callable[[Expression], Term], clock: str) -> Term:
    op, (of, *rest) = node.op, node.args
    most = 3 if op in ARCS else 1 if op in ("age", "stamp", "arrival", "latency") else 2
    expect_arguments(node, 2 if op == "mean" else 1, most)
    span = rest[0] if rest else Span(NS_PER_SECOND if op == "rate" else 0)
    if not isinstance(span, Span) or (rest and not span.ns and op not in (*MOVEMENTS, *ARCS)):
        message = f"The second argument of {op} is a length of time, such as 100ms."
        raise ExpressionError(message, span.at)
    if op in SUMMARIES:
        return Summary(_varying(value(of), node), op, span.ns)
    if op in TIMINGS:
        return _timing(node, _source(node, value(of)), span.ns, clock)
    term = value(of)
    rate = Rate(term, span.ns, _full_turn(term, {}))
    return _movement(op, rate, [value(up) for up in rest[1:]])


def timed_at(term: Term, limit: float) -> Term:
    """An age that is compared with a limit has a sample at the very instant that it reaches it."""
    age = term.of if isinstance(term, Named) else term
    if isinstance(age, Timing) and age.op == "age" and 0 < limit < math.inf:
        return replace(age, span_ns=round(limit * NS_PER_SECOND))
    return term


def expect_arguments(node: Apply, fewest: int, most: int) -> None:
    if not fewest <= len(node.args) <= most:
        wanted = f"at least {fewest}" if len(node.args) < fewest else f"at most {most}"
        message = f"{node.op} has {len(node.args)} arguments here, and takes {wanted}."
        raise ExpressionError(message, node.at)


def _varying(term: Term, node: Apply) -> Term:
    if isinstance(term, Literal):
        raise ExpressionError(f"The first argument of {node.op} is a signal.", node.at)
    return term


def _movement(op: str, rate: Rate, up: list[Term]) -> Term:
    match op:
        case "speed":
            return call(functions.norm, rate)
        case "direction":
            return call(functions.unit, rate)
        case "curvature":
            return call(functions.bend, rate, Rate(rate, rate.over_ns))
        case "derivative":
            return rate
    change = call(functions.sag, rate, Rate(rate, rate.over_ns), *up) if op in ARCS else rate
    lead = call(COMPARISONS[">" if op in ("rising", "convex") else "<"], change, Literal(0.0))
    return call(functions.as_boolean, lead)


def _full_turn(term: Term, known: dict[Term, float]) -> float:
    """If the term is an angle that wraps around, by how much. Otherwise 0."""
    if term not in known:
        known[term] = 0.0
        match term:
            case Call(function) if function in _ANGLES:
                known[term] = math.tau
            case Call(function, (angle,)) if function is ARITHMETIC["degrees"].call:
                known[term] = math.degrees(_full_turn(angle, known))
            case Call(function, args) if function in _LINEAR:
                known[term] = max(_full_turn(arg, known) for arg in args)
            case Named(of) | Fresh(of):
                known[term] = _full_turn(of, known)
    return known[term]


def _source(node: Apply, term: Term) -> Field | Undeclared:
    source = term.source if isinstance(term, Named) else term
    if not (isinstance(node.args[0], Name) and isinstance(source, Field | Undeclared)):
        raise ExpressionError(
            f"{node.op} is about messages, so it takes the name of a signal that is read from a "
            "topic or a column.",
            node.at,
        )
    return source


def _timing(node: Apply, source: Field | Undeclared, span_ns: int, clock: str) -> Term:
    if node.op not in ("stamp", "latency"):
        return Timing(source, node.op, span_ns)
    if not (isinstance(source, Field) and source.topic):
        message = f"{node.op} reads the header.stamp of a topic, and '{source.label}' has no topic."
        raise ExpressionError(message, node.at)
    stamp = replace(source, label=f"stamp({source.label})", path="header.stamp")
    if node.op == "stamp":
        return stamp
    if clock.lower() == "header":
        message = 'With clock = "header" a message comes at its stamp, so it has no latency.'
        raise ExpressionError(f"{message} Choose another clock.", node.at)
    return call(ARITHMETIC["-"].call, Timing(stamp, "arrival", 0), stamp)
