"""How levels of truth combine at one instant, and from one instant to the next."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from playprobe.oracle.language.formulas import EARLY, FALSE, IDLE, LEVELS, MOOT, OPEN, TRUE, UNKNOWN

PAIR = len(LEVELS)
"""Two levels travel as the one number `left * PAIR + right`."""


class Table(NamedTuple):
    rows: Sequence[Sequence[int]]
    by_left: dict[int, int]
    """The result, for each level that decides it whatever the other side is."""
    by_right: dict[int, int]


def _table(combine: Callable[[int, int], int], lefts: range, rights: range) -> Table:
    rows = [[combine(left, right) for right in rights] for left in lefts]
    columns = list(zip(*rows, strict=True))
    return Table(
        rows,
        {left: row[0] for left, row in enumerate(rows) if len(set(row)) == 1},
        {right: column[0] for right, column in enumerate(columns) if len(set(column)) == 1},
    )


def _guard(excuse: int, body: int) -> int:
    if excuse == FALSE:
        return body
    if excuse == TRUE or body == IDLE:
        return IDLE
    if body >= TRUE:
        return IDLE if excuse == EARLY else MOOT
    return max(excuse, body)


_PLAIN = range(TRUE + 1)
AND = _table(min, LEVELS, LEVELS)
OR = _table(max, _PLAIN, _PLAIN)
GUARD = _table(_guard, _PLAIN, LEVELS)
PAIRED = _table(lambda left, right: left * PAIR + right, range(PAIR * PAIR), LEVELS)


def negation(_: None, level: int) -> tuple[None, int]:
    return None, {TRUE: FALSE, FALSE: TRUE}.get(level, level)


def since(every: bool, state: int | None, pair: int) -> tuple[int | None, int]:
    left, right = divmod(pair, PAIR)
    if state is None and right == EARLY:
        return None, EARLY
    outer, inner, neutral, lasting = (min, max, TRUE, FALSE) if every else (max, min, FALSE, TRUE)
    kept = inner(lasting if left == EARLY else left, neutral if state is None else state)
    level = outer(neutral if right == EARLY else right, kept)
    return level, level


_WAITING, _ARMED, _ACTIVE = range(3)


@cache
def phase(states: frozenset[int] | None, triple: int) -> tuple[frozenset[int], int]:
    """Follow every state that a step can be in, given what is unknown."""
    start, hold, end = levels = triple // PAIR**2, triple // PAIR % PAIR, triple % PAIR
    cases = [(True, False) if level in (UNKNOWN, OPEN) else (level == TRUE,) for level in levels]
    states = states or frozenset([_WAITING])
    for _ in range(3):  # An unknown constraint may change while it stays unknown.
        states = frozenset(_moved(state, *case) for state in states for case in product(*cases))
    if _ACTIVE not in states:
        return states, EARLY if EARLY in (start, hold) and hold != FALSE and end != TRUE else FALSE
    return states, TRUE if len(states) == 1 else OPEN if OPEN in levels else UNKNOWN


def _moved(state: int, start: bool, hold: bool, end: bool) -> int:
    if not hold:
        return _ARMED if start or state == _ARMED else _WAITING
    return _ACTIVE if (start or state != _WAITING) and not end else _WAITING
