"""Allen's relations and durations, written out in temporal logic.

A relation is about each interval of its *subject* S, and any interval of the other side O may
satisfy it. It is true throughout an interval of S that stands in that relation.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from playprobe.expressions import Apply, Constant, Expression, ExpressionError, Name, Span, parse

_PAIRS = {
    "before": "after",
    "meets": "met_by",
    "overlaps": "overlapped_by",
    "starts": "started_by",
    "finishes": "finished_by",
    "strictly_during": "strictly_contains",
    "during": "contains",
    "equals": "equals",
}
RELATIONS = _PAIRS | {inverse: name for name, inverse in _PAIRS.items()}
"""Each with its inverse."""
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}

_O_GOES_ON = "O and once[1ns, 1ns] O"
_O_STARTS_INSIDE = "S and once[1ns, 1ns] S and start(O)"
_S_ENDS_FIRST = "(S and O) until (not S and O)"
_O_ENDS_FIRST = "(S and O) until (S and not O)"
_BOTH_END = "(S and O) until (not S and not O)"
_AT_THE_START_OF_S = {
    "before": "S until (not S and eventually[1ns, inf] start(O))",
    "after": "once[1ns, inf] end(O)",
    "meets": "S until (not S and start(O))",
    "met_by": "end(O)",
    "starts": f"start(O) and {_S_ENDS_FIRST}",
    "started_by": f"start(O) and {_O_ENDS_FIRST}",
    "equals": f"start(O) and {_BOTH_END}",
    "strictly_during": f"{_O_GOES_ON} and {_S_ENDS_FIRST}",
    "overlapped_by": f"{_O_GOES_ON} and {_O_ENDS_FIRST}",
    "finishes": f"{_O_GOES_ON} and {_BOTH_END}",
    "overlaps": f"S until ({_O_STARTS_INSIDE} and {_S_ENDS_FIRST})",
    "strictly_contains": f"S until ({_O_STARTS_INSIDE} and {_O_ENDS_FIRST})",
    "finished_by": f"S until ({_O_STARTS_INSIDE} and {_BOTH_END})",
    "contains": "S until (S and start(O) and (S and O) until not O)",
}
_EDGES = {"start": "S and not once[1ns, 1ns] S", "end": "not S and once[1ns, 1ns] S"}
_template = cache(parse)


class Expansion(NamedTuple):
    body: Expression
    subject: Expression | None = None
    """A rule that requires the body applies only while this holds."""


def expand(node: Expression, scope: Collection[str]) -> Expansion | None:
    """Write out a node that is about intervals. `scope` names the rule's own step."""
    match node:
        case Apply("start" | "end" as edge, (condition,)):
            return Expansion(_filled(_template(_EDGES[edge]), {"S": condition}))
        case Apply(op, (left, right)) if op in RELATIONS:
            return _relation(op, left, right, scope)
        case Apply(op, (Apply("duration") as duration, limit)) if op in MIRRORED:
            return _duration(duration, op, limit, scope)
        case Apply(op, (limit, Apply("duration") as duration)) if op in MIRRORED:
            return _duration(duration, MIRRORED[op], limit, scope)
    return None


def _relation(op: str, left: Expression, right: Expression, scope: Collection[str]) -> Expansion:
    for inner in (*left.walk(), *right.walk()):
        if isinstance(inner, Apply) and inner.op in RELATIONS:
            raise ExpressionError("A relation stands in a relation. Make it a step.", inner.at)
    if not _is_in(left, scope) and (_is_in(right, scope) or op.endswith("contains")):
        op, left, right = RELATIONS[op], right, left
    text = "S and O" if op == "during" else f"S since (start(S) and ({_AT_THE_START_OF_S[op]}))"
    return Expansion(_filled(_template(text), {"S": left, "O": right}), left)


def _duration(node: Apply, op: str, limit: Expression, scope: Collection[str]) -> Expansion:
    if not isinstance(limit, Span) or op in ("==", "!=") or len(node.args) > 2:
        raise ExpressionError(
            "Write duration(X) or duration(LATER, EARLIER), one of <, <=, > and >=, and a length "
            "of time with its unit, as in duration(Open.start, Ready.start) < 3s.",
            node.at,
        )
    longest = limit.ns if op in ("<=", ">") else limit.ns - 1
    """The longest duration that counts as short."""
    if len(node.args) == 1:
        (held,) = node.args
        since = _during("once", longest + 1, longest + 1, held)
        lasted = Apply("and", (since, _during("historically", 0, longest + 1, held)))
        long = lasted if longest >= 0 else Constant(True)
        return Expansion(long) if op[0] == ">" else Expansion(Apply("not", (long,)), held)
    for edge in node.args:
        if _interval_of(edge) is None:
            message = f"'{edge.text}' is not the start or the end of something. Add .start or .end."
            raise ExpressionError(message, edge.at)
    later, earlier = node.args
    looks_back = _is_in(_interval_of(later), scope) and not _is_in(_interval_of(earlier), scope)
    subject, other, look = (
        (later, earlier, "once") if looks_back else (earlier, later, "eventually")
    )
    soon = _during(look, 0, longest, other) if longest >= 0 else Constant(False)
    return Expansion(
        Apply("and", (subject, soon if op[0] == "<" else Apply("not", (soon,)))), subject
    )


def _during(op: str, low: int, high: int, operand: Expression) -> Apply:
    return Apply(op, (operand,), (low, high))


def _interval_of(edge: Expression) -> Expression | None:
    match edge:
        case Apply("start" | "end", (interval,)):
            return interval
        case Name((name, part)) if part.lower() in _EDGES:
            return Name((name,))
    return None


def _is_in(node: Expression | None, scope: Collection[str]) -> bool:
    return isinstance(node, Name) and ".".join(node.parts) in scope


def _filled(node: Expression, blanks: dict[str, Expression]) -> Expression:
    if isinstance(node, Apply):
        return replace(node, args=tuple(_filled(arg, blanks) for arg in node.args), at=0)
    return blanks[node.text]
