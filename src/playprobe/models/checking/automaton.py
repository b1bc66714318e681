"""A formula as a Büchi automaton with acceptance on its moves, built as far as it is asked for.

A state of the automaton is a set of subformulas that are owed: they must hold from here on. A move
reads which predicates are true, and leaves what is owed from the next step. It may put an `until`
off, and a run is accepted unless it puts one off for ever. Sets are bits of an integer.
"""

from collections.abc import Iterable, Iterator
from functools import cache, reduce
from operator import or_
from typing import Any, NamedTuple

from playprobe.expressions import Apply, Expression, ExpressionError
from playprobe.models.checking.graph import TOO_INTRICATE, BoundError
from playprobe.models.checking.systems import Predicate, System, is_built_in

MOST_MOVES = 2_000

_ARITY = {
    **dict.fromkeys(["always", "eventually", "next"], 1),
    **dict.fromkeys(["until", "weak_until", "release"], 2),
}
_PAST = ("once", "historically", "since")
_CONNECTIVES = {"not": 1, "implies": 2, "iff": 2}
_DUALS = {"and": "or", "or": "and", "until": "release", "release": "until", "next": "next"}


class Move(NamedTuple):
    owed: int = 0
    put_off: int = 0


class _Part(NamedTuple):
    """A subformula, with every negation pushed down to a predicate."""

    op: str
    parts: tuple[int, ...] = ()
    """Indexes, each less than its own."""
    predicate: int = 0


_DONE = (Move(),)


class Automaton:
    def __init__(self, formula: Expression, system: System, *, holds: bool) -> None:
        """It accepts the runs on which the formula holds or, without `holds`, fails."""
        self._system = system
        self._predicates: list[Predicate] = []
        self._parts: list[_Part] = []
        self._add, self._bit = cache(self._add_anew), cache(self._bit_anew)
        self._lower, self._unfold = cache(self._lower_anew), cache(self._unfold_anew)
        self.moves, self.guesses = cache(self._moves), cache(self._guesses)
        self._root = self._lower(formula, holds)
        self.start = 1 << self._root
        self._within: list[int] = []
        for index, part in enumerate(self._parts):
            self._within.append(_union(1 << index, *(self._within[i] for i in part.parts)))
        self.lasting = _union(*(self._within[i] for i in self._indexes_of("release")))
        """What an accepted run may owe again and again. If nothing, a finite part settles it."""
        self._owable = _union(
            *(1 << index for index in self._indexes_of("until", "release")),
            *(1 << self._parts[index].parts[0] for index in self._indexes_of("next")),
        )

    def letter(self, state: Any) -> int:
        return sum(1 << bit for bit, holds in enumerate(self._predicates) if holds(state))

    def accepts_standstill(self, owed: int, letter: int) -> bool:
        """Whether all that is owed holds if this letter is read for ever."""
        truths: list[bool] = []
        for op, parts, predicate in self._parts:
            known = [truths[index] for index in parts]
            if op in ("is", "is not"):
                truths.append(bool(letter & predicate) == (op == "is"))
            else:
                truths.append(
                    all(known) if op == "and" else any(known) if op == "or" else known[-1]
                )
        return all(truths[index] for index in _members(owed))

    def _moves(self, owed: int, letter: int) -> tuple[Move, ...]:
        return reduce(_both, (self._unfold(index, letter) for index in _members(owed)), _DONE)

    def _guesses(self, owed: int, letter: int) -> list[int]:
        """What is owed, with each choice of its subformulas that might hold here as well."""
        guesses = [owed]
        optional = _union(*(self._within[index] for index in _members(owed))) & self._owable & ~owed
        for index in _members(optional):
            guesses += [more for each in guesses if self.moves(more := each | 1 << index, letter)]
            if len(guesses) > MOST_MOVES:
                raise BoundError(TOO_INTRICATE)
        return guesses

    def _unfold_anew(self, index: int, letter: int) -> tuple[Move, ...]:
        op, parts, predicate = self._parts[index]
        if op in ("is", "is not"):
            return _DONE if bool(letter & predicate) == (op == "is") else ()
        if op == "next":
            return (Move(1 << parts[0]),)
        now, own = [self._unfold(part, letter) for part in parts], 1 << index
        if op == "until":
            return _best([*now[1], *_both(now[0], (Move(own, own),))])
        if op == "release":
            return _both(now[1], (*now[0], Move(own)))
        if op == "and":
            return reduce(_both, now, _DONE)
        return _best([move for moves in now for move in moves])

    def _lower_anew(self, node: Expression, holds: bool) -> int:
        if not (isinstance(node, Apply) and _has_structure(node)):
            return self._add(_Part("is" if holds else "is not", predicate=self._bit(node)))
        _check(node)

        def make(op: str, *parts: int) -> int:
            return self._add(_Part(op if holds else _DUALS[op], parts))

        if node.op == "not":
            return self._lower(node.args[0], not holds)
        first, last = self._lower(node.args[0], holds), self._lower(node.args[-1], holds)
        match node.op:
            case "implies":
                return make("or", self._lower(node.args[0], not holds), last)
            case "iff":
                neither = make("and", *(self._lower(part, not holds) for part in node.args))
                return make("or", make("and", first, last), neither)
            case "always":
                return make("release", make("or"), last)
            case "eventually":
                return make("until", make("and"), last)
            case "weak_until":
                return make("release", last, make("or", first, last))
        return make(node.op, *(self._lower(part, holds) for part in node.args))

    def _add_anew(self, part: _Part) -> int:
        self._parts.append(part)
        return len(self._parts) - 1

    def _bit_anew(self, node: Expression) -> int:
        self._predicates.append(self._system.predicate(node))
        return 1 << len(self._predicates) - 1

    def _indexes_of(self, *ops: str) -> Iterator[int]:
        return (i for i in _members(self._within[self._root]) if self._parts[i].op in ops)


def is_temporal(formula: Expression) -> bool:
    return any(isinstance(n, Apply) and n.op in (*_ARITY, *_PAST) for n in formula.walk())


def _has_structure(node: Apply) -> bool:
    """False for what a system can judge in one state, as a whole."""
    if node.op in ("and", "or", *_CONNECTIVES):
        return is_temporal(node) or any(map(is_built_in, node.walk()))
    return node.op in (*_ARITY, *_PAST)


def _check(node: Apply) -> None:
    if node.op in _PAST:
        advice = "Say it with G, F, X, U, W and R, which look ahead."
        raise ExpressionError(f"'{node.op}' looks back. {advice}", node.at)
    if node.window != (0, None):
        advice = "A model has steps and no clock, so count them with X or a variable."
        raise ExpressionError(f"'{node.text}' has a window. {advice}", node.at)
    if len(node.args) != (wanted := (_ARITY | _CONNECTIVES).get(node.op, len(node.args))):
        raise ExpressionError(f"'{node.text}' must have {wanted} in its brackets.", node.at)


def _both(left: tuple[Move, ...], right: tuple[Move, ...]) -> tuple[Move, ...]:
    if len(left) * len(right) > MOST_MOVES:
        raise BoundError(TOO_INTRICATE)
    return _best(Move(a.owed | b.owed, a.put_off | b.put_off) for a in left for b in right)


def _best(moves: Iterable[Move]) -> tuple[Move, ...]:
    """Without those that owe and put off all that another does."""
    kept: list[Move] = []
    for move in sorted(set(moves)):
        if not any(k.owed & ~move.owed == 0 == k.put_off & ~move.put_off for k in kept):
            kept.append(move)
    return tuple(kept)


def _union(*sets: int) -> int:
    return reduce(or_, sets, 0)


def _members(bits: int) -> Iterator[int]:
    return (index for index in range(bits.bit_length()) if bits >> index & 1)
