"""What a map of blocks is made of, and what can be done to it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from playprobe.core.graphs import flood

FULL = 100
STROKE = 20
"""The integrity that a tool adds or takes at once."""
RESTORES = {"medical": "health", "cockpit": "energy"}

Cell = tuple[int, int]
Verb = Literal["weld", "grind", "use"]


class Stroke(NamedTuple):
    verb: Verb
    cell: Cell

    @property
    def name(self) -> str:
        return f"{self.verb}_{self.cell[0]}_{self.cell[1]}"


class Bug(NamedTuple):
    """A stroke goes wrong: always, or only if another player makes `partner` in the same step."""

    stroke: Stroke
    partner: Stroke | None = None

    @property
    def kind(self) -> str:
        if self.partner is None:
            return "single"
        return "concurrent" if self.partner.cell == self.stroke.cell else "connected"

    def strikes(self, made: Counter[Stroke]) -> bool:
        return Counter(filter(None, self)) <= made


@dataclass(frozen=True)
class Structure:
    size: int
    types: Mapping[Cell, str]
    integrity: Mapping[Cell, int]
    """At the start. At 0 a block is still to be built, and hides nothing."""
    bugs: tuple[Bug, ...] = ()

    def strokes(self, integrity: Mapping[Cell, int]) -> Iterator[Stroke]:
        """All that can be made on the blocks that have a side open to the outside."""
        for cell in sorted(self._touched_from_outside(integrity)):
            yield Stroke("weld", cell)
            if integrity[cell]:
                yield Stroke("grind", cell)
                if self.types[cell] in RESTORES:
                    yield Stroke("use", cell)

    def _touched_from_outside(self, integrity: Mapping[Cell, int]) -> set[Cell]:
        def onward(cell: Cell) -> list[Cell]:
            is_open = not integrity.get(cell) and min(cell) >= -1 and max(cell) <= self.size
            return beside(cell) if is_open else []

        return flood([(-1, -1)], onward) & integrity.keys()


def beside(cell: Cell) -> list[Cell]:
    x, z = cell
    return [(x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)]
