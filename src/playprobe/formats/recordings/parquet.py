"""Parquet tables. A struct's fields and a list's items are columns too."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playprobe.core.errors import InputError, require, suggest
from playprobe.core.event import Event
from playprobe.core.text import listed
from playprobe.formats.compression import expanded_copy
from playprobe.formats.damage import damage_reported
from playprobe.formats.recordings.base import LATEST_NS, Hints
from playprobe.formats.recordings.blocks import ROWS, Block, Tabular, Times, as_column, as_events
from playprobe.formats.recordings.times import (
    EXACT_AS_FLOAT_NS,
    SAMPLE,
    UNITS,
    RowClock,
    TimeColumn,
    find_time_column,
    unstated_unit,
)

MOST_ITEMS = 1000
"""Fields and items of one column."""

Steps = tuple[str | int, ...]


class Parquet(Tabular):
    kind = "Parquet"

    def __init__(self, path: Path, hints: Hints) -> None:
        super().__init__(path, hints)
        self._arrow = require("pyarrow", "tables")
        self._compute = require("pyarrow.compute", "tables")
        with self._opened() as file:
            if (sample := next(file.iter_batches(SAMPLE), None)) is None:
                raise InputError(f"{path}: it holds no rows.")
            self._steps = {
                name: steps
                for top, column in zip(sample.schema.names, sample.columns, strict=True)
                for name, steps in islice(self._leaves(top, (top,), column), MOST_ITEMS)
            }
            self._time, self._unit = self._time_column(sample)
        self.topics[""] = ""

    def columns(self) -> list[str]:
        return list(self._steps)

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        return as_events(self.blocks(self.columns()))

    def blocks(self, names: Sequence[str]) -> Iterator[Block]:
        clock, row = RowClock(self, "row"), 1
        tops = list({self._steps[name][0] for name in (self._time, *names)})
        with self._opened() as file:
            for batch in file.iter_batches(max(1, ROWS // max(1, len(names) // 8)), columns=tops):
                column = self._leaf(batch, self._time)
                times = self._times(column)
                if times is None or not clock.take(times):
                    # One by one, which also finds the row to blame.
                    texts = enumerate(column.cast("string").to_pylist(), row)
                    times = np.array([clock.read(t or "", self._unit, at) for at, t in texts])
                row += len(batch)
                yield times, {name: self._values(self._leaf(batch, name)) for name in names}

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        reader = require("pyarrow.parquet", "tables").ParquetFile
        with (
            damage_reported(self.path, "Copy it again."),
            expanded_copy(self.path) as plain,
            reader(plain, page_checksum_verification=True) as file,
        ):
            yield file

    def _leaves(self, name: str, steps: Steps, column: Any) -> Iterator[tuple[str, Steps]]:
        """A list has as many items as the longest in the first rows."""
        types, kind = self._arrow.types, column.type
        if types.is_struct(kind):
            for field in kind:
                inner = self._step(column, field.name)
                yield from self._leaves(f"{name}.{field.name}", (*steps, field.name), inner)
        elif types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
            longest = self._compute.max(self._compute.list_value_length(column)).as_py() or 0
            for at in range(longest):
                yield from self._leaves(f"{name}[{at}]", (*steps, at), self._step(column, at))
        elif not (types.is_nested(kind) or types.is_binary(kind) or types.is_large_binary(kind)):
            yield name, steps

    def _leaf(self, batch: Any, name: str) -> Any:
        top, *steps = self._steps[name]
        column = batch.column(top)
        for step in steps:
            column = self._step(column, step)
        return (
            column.dictionary_decode() if self._arrow.types.is_dictionary(column.type) else column
        )

    def _step(self, column: Any, step: str | int) -> Any:
        if isinstance(step, str):
            return self._compute.struct_field(column, [column.type.get_field_index(step)])
        lengths = self._compute.list_value_length(column).fill_null(0).to_numpy()
        places = self._arrow.array(np.cumsum(lengths) - lengths + step, mask=lengths <= step)
        return column.flatten().take(places)

    def _time_column(self, sample: Any) -> tuple[str, str]:
        names, chosen = self.columns(), self.hints.time_column
        time = find_time_column(names, chosen)
        dated = [at for at, name in enumerate(names) if self._is_dated(self._leaf(sample, name))]
        if time is None and dated and not chosen:
            time = TimeColumn(dated[0], None)
        if time is None:
            problem = f"there is no column '{chosen}'.{suggest(chosen, names)}" if chosen else ""
            advice = f"none of the columns {listed(names)} is a time. Name it with --time-column."
            raise InputError(f"{self.path}: {problem or advice}")
        name = names[time.position]
        texts = self._leaf(sample, name).cast("string").to_pylist()
        if time.position in dated:
            return name, "ns"
        unit = self.hints.time_unit or time.unit
        return name, unit or unstated_unit(self.path, filter(None, texts))

    def _is_dated(self, column: Any) -> bool:
        types = self._arrow.types
        return bool(types.is_timestamp(column.type) or types.is_duration(column.type))

    def _times(self, column: Any) -> Times | None:
        types, kind, unit = self._arrow.types, column.type, UNITS[self._unit]
        if column.null_count:
            return None
        if self._is_dated(column):
            column, unit = column.view(self._arrow.int64()), UNITS[kind.unit]
        elif not (types.is_integer(kind) or types.is_floating(kind)):
            return None
        numbers = column.to_numpy()
        if not (largest := np.abs(numbers.astype(float)).max() * unit) <= LATEST_NS:
            return None
        if not types.is_floating(kind):
            return numbers.astype(np.int64) * unit  # type: ignore[no-any-return]
        if largest < EXACT_AS_FLOAT_NS and kind == self._arrow.float64():
            return np.rint(numbers * unit).astype(np.int64)  # type: ignore[no-any-return]
        return None  # By its shortest digits, as in the same table saved as text.

    def _values(self, column: Any) -> NDArray[Any]:
        types, kind = self._arrow.types, column.type
        if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
            return np.asarray(column.cast("float64", safe=False).to_numpy(zero_copy_only=False))
        return as_column((column if types.is_boolean(kind) else column.cast("string")).to_pylist())
