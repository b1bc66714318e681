"""Tables as blocks of columns, which the oracle judges far quicker than rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playprobe.core.event import Event
from playprobe.formats.recordings.base import Recording

ROWS = 65_536

Times = NDArray[np.int64]
Block = tuple[Times, Mapping[str, NDArray[Any]]]
"""A column holds floats, with NaN for unknown, or else objects: text, Booleans, floats and None."""


class Tabular(Recording):
    """Every row has the same columns, and is an event on the empty topic."""

    def columns(self) -> list[str]:
        return next((list(event.data) for event in self.events()), [])

    def blocks(self, names: Sequence[str]) -> Iterator[Block]:
        return as_blocks(self.events(), names)


def as_blocks(events: Iterable[Event], names: Sequence[str]) -> Iterator[Block]:
    rows = ((time_ns, *[data[name] for name in names]) for time_ns, _, data in events)
    while block := list(islice(rows, max(1, ROWS // max(1, len(names))))):
        times, *columns = zip(*block, strict=True)
        yield np.array(times, np.int64), dict(zip(names, map(as_column, columns), strict=True))


def as_events(blocks: Iterable[Block]) -> Iterator[Event]:
    for times, columns in blocks:
        lists = [column.tolist() for column in columns.values()]
        for time_ns, *row in zip(times.tolist(), *lists, strict=True):
            yield Event(time_ns, "", dict(zip(columns, row, strict=True)))


def as_column(values: Sequence[Any]) -> NDArray[Any]:
    return np.array(values, float if {*map(type, values)} <= {float, type(None)} else object)
