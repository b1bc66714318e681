"""The values and entities that explain a rule's verdict to a reader."""

import math
from typing import Any

from playprobe.oracle.language.ambiguity import Ambiguous
from playprobe.oracle.language.terms import Bound, Undeclared
from playprobe.oracle.observing.cells import LONGEST_KEPT_VECTOR, Cell
from playprobe.oracle.observing.observer import Binding, Observer
from playprobe.oracle.rules import Rule


class Evidence:
    def __init__(self, rule: Rule, observer: Observer, binding: Binding) -> None:
        self._rule, self._observer, self._binding = rule, observer, binding
        self.cells: dict[str, Cell] = {}
        """By the names that they were written with."""
        self.limits: dict[str, list[float]] = {}
        for written, term in rule.shown.items():
            label = written
            if isinstance(term, Bound):
                if term.path == ("id",):
                    continue
                label = ".".join((binding[term.variable], *term.path))
            self.cells[label] = observer.cell(term, binding)
            self.limits[label] = rule.limits.get(written, [])

    def values(self, times: list[int]) -> list[dict[str, Any]]:
        """At each time. Vectors come last, as the number that failed is what a reader looks for."""
        plain, vectors = {}, {}
        for label, cell in self.cells.items():
            kinds = set(map(type, column := cell.at_each(times)))
            if not kinds.isdisjoint((tuple, list)):
                vectors[label] = column
            elif kinds == {float} and math.isfinite(sum(column)):
                plain[label] = column
            else:
                plain[label] = list(map(_storable, column))
        rows: list[dict[str, Any]] = [{} for _ in times]
        for label, column in plain.items():
            for row, value in zip(rows, column, strict=True):
                row[label] = value
        for label, column in vectors.items():
            for row, value in zip(rows, column, strict=True):
                row |= _parts(label, value)
        return rows

    def entities(self) -> list[str]:
        if not (known := self._observer.entities.latest):
            return []
        sources = self._rule.formula.sources
        named = [each.parts[0] for each in sources if isinstance(each, Undeclared)]
        ids = [*self._binding.values(), *(known[name]["id"] for name in named if name in known)]
        return list(dict.fromkeys(ids))

    def unknown(self, time: int) -> list[str]:
        """Those to blame for an unknown instant. If none is unknown, one has the wrong type."""
        values = {label: cell.at(time) for label, cell in self.cells.items()}
        return [label for label, value in values.items() if value != value] or [
            label for label, value in values.items() if isinstance(value, str | tuple | list)
        ]


def _parts(label: str, value: Any) -> dict[str, Any]:
    if type(value) not in (tuple, list):
        return {label: _storable(value)}
    parts = value if type(value) is tuple and len(value) <= LONGEST_KEPT_VECTOR else ()
    return {f"{label}.{axis}": _storable(part) for axis, part in zip("xyzw", parts, strict=False)}


def _storable(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if type(value) is Ambiguous and type(value.readings[0]) is float:
        value = value.readings[0]
    if isinstance(value, float) and not math.isfinite(value):
        return None if value != value else str(value)
    return value
