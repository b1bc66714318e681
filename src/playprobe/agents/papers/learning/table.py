"""A Q-table in which similar states share a row, and its file."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from playprobe.agents.papers.learning.facts import Abstraction, Facts
from playprobe.core.files import MEGABYTE, read_stored

FILE = "q-table.json"
_MAX_BYTES = 200 * MEGABYTE


class Row(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    state: list[str]
    values: dict[str, float] = {}
    """By action. One that was never taken has the initial value."""


class StoredTable(BaseModel):
    format: Literal[1] = 1
    abstraction: Abstraction
    rows: list[Row]
    updates: int | None = None
    """How many actions it was learned from, if that is known."""

    @classmethod
    def read(cls, path: Path) -> Self:
        advice = f"Give the {FILE} of a run with --agent curiosity or cmarl."
        return read_stored(path, cls, limit=_MAX_BYTES, advice=advice)


def experience(path: Path) -> float:
    updates = StoredTable.read(path).updates
    return math.inf if updates is None else updates


class States:
    """States in the order of their adding, which can be searched by Jaccard similarity."""

    def __init__(self) -> None:
        self._bits: dict[str, int] = {}
        self._indices: dict[int, int] = {}
        """By the state, as a bit for each fact."""

    def add(self, state: Iterable[str]) -> int:
        return self._indices.setdefault(self._mask(state), len(self._indices))

    def most_similar(self, state: Facts) -> tuple[int | None, float]:
        """The first of the best, and the share of the facts of either that both have."""
        mask = self._mask(state)
        if mask in self._indices:
            return self._indices[mask], 1.0
        shares = [(mask & each).bit_count() / (mask | each).bit_count() for each in self._indices]
        best = max(shares, default=0.0)
        return (shares.index(best) if best else None), best

    def _mask(self, state: Iterable[str]) -> int:
        bits = self._bits
        return sum(1 << bits.setdefault(fact, len(bits)) for fact in set(state))


class Table:
    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.rows: list[Row] = []
        self._states = States()
        for row in rows:
            self._add(row)

    def values(self, state: Facts, least_similarity: float) -> dict[str, float]:
        """Those of the most similar state, or of a new row if none is similar enough."""
        index, similarity = self._states.most_similar(state)
        if index is None or similarity < least_similarity:
            return self._add(Row(state=sorted(state))).values
        return self.rows[index].values

    def closest(self, state: Facts) -> dict[str, float]:
        index, _ = self._states.most_similar(state)
        return {} if index is None else self.rows[index].values

    def _add(self, row: Row) -> Row:
        if (index := self._states.add(row.state)) == len(self.rows):
            self.rows.append(row)
        return self.rows[index]
