"""Formulas: the few operators that the monitors know, with negation pushed down to the leaves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from playprobe.oracle.language.functions import float32_forms, rounding
from playprobe.oracle.language.terms import Source, Term

FALSE, UNKNOWN, OPEN, EARLY, TRUE, MOOT, IDLE = LEVELS = range(7)
"""Levels of truth, in an order in which `and` is the least and `or` the greatest.

UNKNOWN lacks data, OPEN depends on what comes after the end of the run, and EARLY waits for a
signal's first message. Only a `Guard` gives the last two: MOOT holds, but may not have applied,
and IDLE did not apply.
"""

Shown = dict[str, Term]


class Ties(NamedTuple):
    """The values that count as equal to a limit: a range around it, and its 32-bit forms."""

    low: float
    high: float
    twins: tuple[float, ...]

    @property
    def inexact(self) -> bool:
        return self.low < self.high or bool(self.twins)

    def among(self, values: Any) -> Any:
        tied = (self.low <= values) & (values <= self.high)
        for twin in self.twins:
            tied |= values == twin
        return tied


@dataclass(frozen=True, eq=False)
class Formula:
    @property
    def parts(self) -> tuple["Formula", ...]:
        return ()

    @cached_property
    def height(self) -> int:
        return 1 + max((part.height for part in self.parts), default=0)

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset().union(*(part.free for part in self.parts))

    @cached_property
    def numeric(self) -> bool:
        """Whether it has a margin."""
        return any(part.numeric for part in self.parts)

    @cached_property
    def looks_ahead(self) -> bool:
        return any(part.looks_ahead for part in self.parts)

    @cached_property
    def open_ended(self) -> bool:
        """Whether it waits for something with no deadline."""
        own = isinstance(self, Chain) and self.ahead and not self.every and self.reach is None
        return own or any(part.open_ended for part in self.parts)

    @cached_property
    def horizon(self) -> int:
        """How far ahead its bounded windows look."""
        return max((part.horizon for part in self.parts), default=0)

    @cached_property
    def atoms(self) -> tuple["Atom", ...]:
        return tuple({atom: None for part in self.parts for atom in part.atoms})

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        return tuple({source: None for atom in self.atoms for source in atom.term.sources})

    @cached_property
    def awaited(self) -> tuple[Source, ...]:
        awaited = {source for atom in self.atoms for source in atom.term.awaited}
        return tuple(source for source in self.sources if source in awaited)

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset().union(*(atom.term.kinds for atom in self.atoms))


@dataclass(frozen=True, eq=False)
class Fixed(Formula):
    level: int


@dataclass(frozen=True, eq=False)
class Atom(Formula):
    """A term compared with a number."""

    term: Term
    op: str
    threshold: float
    shown: Shown
    """The values that explain it to a reader, by the names that they were written with."""
    measured: bool = True
    text: str = ""
    """As it was written, which may be its negation."""

    @cached_property
    def ties(self) -> "Ties":
        slack = rounding(self.threshold) if self.term.computed else 0.0
        return Ties(self.threshold - slack, self.threshold + slack, float32_forms(self.threshold))

    @cached_property
    def free(self) -> frozenset[str]:
        return self.term.free

    @cached_property
    def numeric(self) -> bool:
        return self.measured and self.op not in ("==", "!=")

    @cached_property
    def atoms(self) -> tuple["Atom", ...]:
        return (self,)


@dataclass(frozen=True, eq=False)
class Junction(Formula):
    every: bool
    """`and`, or else `or`. Likewise below: the least of the operands, or else the greatest."""
    operands: tuple[Formula, ...]

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.operands


@dataclass(frozen=True, eq=False)
class Window(Formula):
    """The operand over [t + low, t + high]. Both bounds lie ahead, or both behind."""

    every: bool
    low: int
    high: int
    operand: Formula
    beyond: int = OPEN
    """What the operand counts as after the end of the run."""

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.operand,)

    @cached_property
    def looks_ahead(self) -> bool:
        return self.high > 0 or self.operand.looks_ahead

    @cached_property
    def horizon(self) -> int:
        return max(0, self.high + self.operand.horizon)


@dataclass(frozen=True, eq=False)
class Chain(Formula):
    """`left until right` or `left since right` without bounds. With `every`, their duals."""

    every: bool
    ahead: bool
    left: Formula
    right: Formula
    beyond: int = OPEN
    reach: int | None = None
    """How far ahead it matters, where a window beside it bounds it."""

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.left, self.right

    @cached_property
    def looks_ahead(self) -> bool:
        return self.ahead or self.left.looks_ahead or self.right.looks_ahead


@dataclass(frozen=True, eq=False)
class Plain(Formula):
    """The truth of the operand, or its negation, without a margin."""

    operand: Formula
    negated: bool = False

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.operand,)

    @cached_property
    def numeric(self) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class Phase(Formula):
    """A step or a situation with start, while and end constraints."""

    start: Formula
    hold: Formula
    end: Formula

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.start, self.hold, self.end

    @cached_property
    def numeric(self) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class Guard(Formula):
    """`body or excuse`, which also tells whether the body applied."""

    excuse: Formula
    body: Formula

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.body, self.excuse
