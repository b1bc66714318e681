"""Proves steps dead by the range that each variable can have at each node.

This is abstract interpretation over intervals, with widening (Cousot and Cousot, 1977). It ends on
every model, and so decides what no search over an unbounded counter can.
"""

import math
import operator
from collections import Counter, deque
from collections.abc import Callable
from functools import cache, reduce
from itertools import product
from typing import NamedTuple

from playprobe.core.entity import Value
from playprobe.expressions import Apply, Constant, Expression, Name
from playprobe.models.machine import Machine, Step
from playprobe.models.terms import compile_tree, name_of

_EXACT = 2**53
"""Past it, arithmetic rounds."""
_GROWTHS = 4
"""Of one range, before it is taken to grow for ever."""
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "min": min,
    "max": max,
}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "iff": "!="}


class Range(NamedTuple):
    """A Boolean is 0 or 1, and each text has a number."""

    low: float
    high: float
    whole: bool = True


Box = tuple[Range | None, ...]
"""By variable. None is any value at all, NaN included."""


def dead_steps(machine: Machine) -> set[Step]:
    """Steps that no test can take. The rest may or may not be feasible."""
    ranges = _Ranges(machine)
    boxes = {machine.start: tuple(map(ranges.constant, machine.initial))}
    dead = {step for steps in machine.steps.values() for step in steps}
    growths: Counter[tuple[str, int]] = Counter()
    pending, queued = deque([machine.start]), {machine.start}
    while pending:
        queued.remove(node := pending.popleft())
        for step in machine.steps[node]:
            if (box := ranges.after(step, boxes[node])) is None:
                continue
            dead.discard(step)
            old = boxes.get(step.target)
            boxes[step.target] = box if old is None else _grown(old, box, step.target, growths)
            if boxes[step.target] != old and step.target not in queued:
                queued.add(step.target)
                pending.append(step.target)
    return dead


def _grown(old: Box, new: Box, node: str, growths: Counter[tuple[str, int]]) -> Box:
    if old == new:
        return old
    box = list(map(_hull, old, new))
    for variable, (before, now) in enumerate(zip(old, box, strict=True)):
        if before and now and before != now:
            growths[node, variable] += 1
            if growths[node, variable] > _GROWTHS:
                low = -math.inf if now.low < before.low else now.low
                high = math.inf if now.high > before.high else now.high
                box[variable] = Range(low, high, now.whole)
    return tuple(box)


def _hull(a: Range | None, b: Range | None) -> Range | None:
    if a is None or b is None or a == b:
        return a and b
    return Range(min(a.low, b.low), max(a.high, b.high), a.whole and b.whole)


def _outwards(low: float, high: float, whole: bool) -> Range:
    low = -math.inf if low < -_EXACT else min(low, _EXACT)
    return Range(low, math.inf if high > _EXACT else max(high, -_EXACT), whole)


def _combined(op: str, a: Range | None, b: Range | None) -> Range | None:
    if a is None or b is None:
        return None
    # Zero times infinity is NaN, and zero need not be at an end.
    ends = [(r.low, r.high, max(r.low, min(0, r.high))) for r in (a, b)]
    results = [_ARITHMETIC[op](left, right) for left, right in product(*ends)]
    if any(map(math.isnan, results)):
        return None
    return _outwards(min(results), max(results), a.whole and b.whole)


def _narrowed(op: str, a: Range, b: Range) -> Range | None:
    """The part of `a` that stands in this relation to some of `b`, if there is any."""
    low, high = a.low, a.high
    gap = op in ("<", ">") and a.whole and b.whole
    if op in ("<", "<=", "==", "iff"):
        high = min(high, b.high - gap)
    if op in (">", ">=", "==", "iff"):
        low = max(low, b.low + gap)
    if op == "!=" and b.low == b.high:
        if low == high == b.low:
            return None
        if a.whole and b.whole:
            low, high = low + (low == b.low), high - (high == b.low)
    if low > high or (op == "<" and low >= b.high) or (op == ">" and high <= b.low):
        return None
    return _outwards(low, high, a.whole)


class _Ranges:
    def __init__(self, machine: Machine) -> None:
        self._index = machine.index
        self._texts: dict[str, int] = {}
        self._is_number = cache(lambda t: compile_tree(t, None, machine.terms).type == "number")

    def constant(self, value: Value) -> Range | None:
        if isinstance(value, str):
            value = self._texts.setdefault(value, len(self._texts))
        return _outwards(value, value, value % 1 == 0) if abs(value) < math.inf else None

    def after(self, step: Step, before: Box) -> Box | None:
        box = self._assume(step.guard, before, True)
        if box is None or not step.updates:
            return box
        new = {variable: self._range(tree, box) for variable, tree in step.updates.items()}
        return tuple(new.get(variable, old) for variable, old in enumerate(box))

    def _range(self, tree: Expression, box: Box) -> Range | None:
        match tree:
            case Constant(value=value):
                return self.constant(value)
            case Name():
                return box[self._index[name_of(tree)]]
            case Apply(op="negative", args=(part,)):
                return _combined("-", Range(0, 0), self._range(part, box))
            case Apply(op="if", args=(_, then, otherwise)):
                return _hull(self._range(then, box), self._range(otherwise, box))
            case Apply(op=op, args=(left, right)) if op in _ARITHMETIC and self._is_number(tree):
                return _combined(op, self._range(left, box), self._range(right, box))
            case Apply(op=op, args=(left, right)) if op in _OPPOSITE:
                return self._truths(op, self._range(left, box), self._range(right, box))
            case Apply(op="not" | "and" | "or"):
                can_be = [t for t in (False, True) if self._assume(tree, box, t) is not None]
                return Range(min(can_be, default=0), max(can_be, default=1))
        return None

    @staticmethod
    def _truths(op: str, a: Range | None, b: Range | None) -> Range:
        if a is None or b is None:
            return Range(0, 1)
        return Range(_narrowed(_OPPOSITE[op], a, b) is None, _narrowed(op, a, b) is not None)

    def _assume(self, tree: Expression, box: Box, truth: bool) -> Box | None:
        """What is left of the box where the tree has this truth, if anything is."""
        match tree:
            case Constant(value=value):
                return box if value == truth else None
            case Apply(op="not", args=(part,)):
                return self._assume(part, box, not truth)
            case Apply(op="and" | "or" as op, args=parts) if (op == "and") == truth:
                for part in parts:
                    if (narrower := self._assume(part, box, truth)) is None:
                        return None
                    box = narrower
                return box
            case Apply(op="and" | "or", args=parts):
                cases = [c for part in parts if (c := self._assume(part, box, truth)) is not None]
                return (
                    tuple(reduce(_hull, each) for each in zip(*cases, strict=True))
                    if cases
                    else None
                )
            case Apply(op=op, args=(left, right)) if op in _OPPOSITE:
                return self._compare(op if truth else _OPPOSITE[op], left, right, box)
        return self._compare("==", tree, Constant(truth), box)

    def _compare(self, op: str, left: Expression, right: Expression, box: Box) -> Box | None:
        a, b = self._range(left, box), self._range(right, box)
        if a is None or b is None:
            return box
        mirrored = op.translate(str.maketrans("<>", "><"))
        for tree, rest in ((left, _narrowed(op, a, b)), (right, _narrowed(mirrored, b, a))):
            if rest is None:
                return None
            if isinstance(tree, Name):
                variable = self._index[name_of(tree)]
                box = (*box[:variable], rest, *box[variable + 1 :])
        return box
