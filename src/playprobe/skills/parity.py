"""Linear algebra over GF(2), for things that each use of a cause flips.

A vector is an integer with one bit for each cause, set if it was used an odd number of times.
"""

from collections.abc import Iterator, Sequence


def bits(mask: int) -> Iterator[int]:
    """Each set bit as a mask of its own, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest
        mask ^= lowest


def is_odd(mask: int) -> bool:
    return bool(mask.bit_count() & 1)


class Span:
    """The vectors at which something was seen, and so all at which it can be predicted.

    The independent vectors are numbered as they come. `outcomes` has the bit of each
    at which the thing was in its other state.
    """

    def __init__(self) -> None:
        # By pivot, fully reduced: a vector, and which of the numbered ones add up to it.
        self._rows: dict[int, tuple[int, int]] = {}
        self._pivots = 0
        self._causes = 0
        """Those that any row may have."""
        self._last = 0, 0, 0
        """A vector, and what `reduce` gives for it."""

    @property
    def rank(self) -> int:
        return len(self._rows)

    def reduce(self, vector: int) -> tuple[int, int]:
        """The part of a vector that is outside the span, and which vectors make up the rest."""
        if vector.bit_count() == 1:
            row, parts = self._rows.get(vector, (0, 0))
            return vector ^ row, parts
        # Each use changes one bit, so a long vector is nearly the last long one.
        last, residue, parts = self._last
        if change := vector ^ last:
            residue ^= change
            for pivot in bits(change & self._pivots):
                row, row_parts = self._rows[pivot]
                residue ^= row
                parts ^= row_parts
            self._last = vector, residue, parts
        return residue, parts

    def add(self, vector: int) -> int:
        """Add a vector from outside the span, and return its bit."""
        number = 1 << self.rank
        residue, parts = self.reduce(vector)
        parts ^= number
        pivot = 1 << (residue.bit_length() - 1)
        for other, (row, row_parts) in self._rows.items() if pivot & self._causes else ():
            if row & pivot:
                self._rows[other] = row ^ residue, row_parts ^ parts
        self._rows[pivot] = residue, parts
        self._pivots |= pivot
        self._causes |= vector
        self._last = vector, 0, number
        return number

    def certain(self, outcomes: int) -> int:
        """The causes that every explanation of the outcomes contains."""
        rows = self._rows.items()
        return sum(
            pivot for pivot, (row, parts) in rows if row == pivot and is_odd(parts & outcomes)
        )

    def explain(self, outcomes: int, likely: Sequence[int], unlikely: Sequence[int]) -> int:
        """A small set of causes that accounts for the outcomes, earlier candidates preferred."""
        unsettled = [row for pivot, row in self._rows.items() if row[0] != pivot]
        target = sum(is_odd(parts & outcomes) << i for i, (_, parts) in enumerate(unsettled))
        if not target:
            return self.certain(outcomes)
        columns = dict.fromkeys([*likely, *unlikely], 0)
        for index, (row, _) in enumerate(unsettled):
            for cause in bits(row):
                columns[cause] |= 1 << index
        return self.certain(outcomes) | _sparse_sum(columns, target, len(likely))


def _sparse_sum(columns: dict[int, int], target: int, likely: int) -> int:
    """Few columns that add up to the target: one, else likely ones and one more, else any."""
    span = Span()
    taken: list[int] = []
    for index, (cause, column) in enumerate(columns.items()):
        if index in (0, likely):
            for last, candidate in ((0, 0), *columns.items()):
                residue, parts = span.reduce(target ^ candidate)
                if not residue:
                    return last | sum(taken[part.bit_length() - 1] for part in bits(parts))
        if span.reduce(column)[0]:
            span.add(column)
            taken.append(cause)
    return sum(taken[part.bit_length() - 1] for part in bits(span.reduce(target)[1]))
