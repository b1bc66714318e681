"""The plain stretches of a large table, read by Arrow many times quicker than row by row.

Anything unusual is left to the reader of rows, which alone decides what is an error.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from playprobe.core.files import MEGABYTE
from playprobe.formats.recordings.base import LATEST_NS, LONGEST_LINE
from playprobe.formats.recordings.blocks import Block, Times, as_column
from playprobe.formats.recordings.cells import UNKNOWN_WORDS, parse_cell
from playprobe.formats.recordings.layout import SPACES, Layout
from playprobe.formats.recordings.times import EXACT_AS_FLOAT_NS, UNITS

PIECE = 4 * MEGABYTE
_NULLS = ["None", *UNKNOWN_WORDS, *map(str.upper, UNKNOWN_WORDS)]
_WORDS = pa.dictionary(pa.int32(), pa.string())


def plain_blocks(
    file: IO[bytes], layout: Layout, names: Sequence[str]
) -> Iterator[tuple[Block, int] | None]:
    """Blocks from the first row on, each with its number of lines, or None for one not plain."""
    head = b"".join(file.readline(LONGEST_LINE) for _ in range(layout.first_line - 1))
    if head.count(b"\r") != head.count(b"\r\n"):
        yield None
    reader = _Reader(layout, UNITS[layout.unit], {name: layout.names.index(name) for name in names})
    while piece := file.read(PIECE) + file.readline(LONGEST_LINE):
        if not _is_plain(piece, layout.delimiter) or (block := reader.block(piece)) is None:
            yield None
        else:
            yield block, int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))


def _is_plain(piece: bytes, delimiter: str) -> bool:
    """Searches for single bytes come first, since they are the quickest."""
    if b'"' in piece and (delimiter == SPACES or piece.count(b'"') % 2 or b' "' in piece):
        return False
    if b"#" in piece and (piece.startswith(b"#") or b"\n#" in piece):
        return False
    if b"\r" in piece and piece.count(b"\r") != piece.count(b"\r\n"):
        return False
    if delimiter == SPACES and (b"\t" in piece or b"  " in piece):
        return False
    is_utf8 = piece.isascii() or "\N{REPLACEMENT CHARACTER}" not in piece.decode(errors="replace")
    return is_utf8 and len(piece) < PIECE + LONGEST_LINE


class _Reader:
    def __init__(self, layout: Layout, ns_per_unit: int, positions: Mapping[str, int]) -> None:
        self._layout, self._ns_per_unit, self._positions = layout, ns_per_unit, positions
        self._types = {
            at: pa.float64() if at in layout.numeric else _WORDS for at in positions.values()
        }
        digits = len(str(ns_per_unit)) - 1
        exact = [pa.decimal128(38, digits)] if ns_per_unit == 10**digits else []
        self._time_types = [pa.float64(), *exact, pa.timestamp("ns"), pa.timestamp("ns", "UTC")]
        """What the times may still be. The first one that fits is kept."""

    def block(self, piece: bytes) -> Block | None:
        at = self._layout.time.position
        while self._time_types:
            try:
                table = self._read(piece, self._types | {at: self._time_types[0]})
                if (times := self._times(table[str(at)].combine_chunks())) is not None:
                    table = self._read(piece, self._types) if at in self._types else table
                    places = self._positions.items()
                    return times, {name: self._column(table[str(n)]) for name, n in places}
            except pa.ArrowInvalid:
                pass
            del self._time_types[0]
        return None

    def _read(self, piece: bytes, types: Mapping[int, Any]) -> Any:
        layout = self._layout
        return csv.read_csv(
            pa.py_buffer(piece),
            csv.ReadOptions(
                use_threads=False,
                block_size=len(piece) + 1,
                column_names=[str(at) for at in range(len(layout.names))],
            ),
            csv.ParseOptions(delimiter=layout.delimiter),
            csv.ConvertOptions(
                column_types={str(at): kind for at, kind in types.items()},
                include_columns=[str(at) for at in types],
                null_values=_NULLS,
                decimal_point=layout.decimal,
            ),
        )

    def _times(self, column: Any) -> Times | None:
        if column.null_count or not len(column):
            return None
        if column.type == pa.float64():
            ns = np.rint(_buffer(column, np.float64) * self._ns_per_unit)
            return ns.astype(np.int64) if np.abs(ns).max() < EXACT_AS_FLOAT_NS else None
        times = _buffer(column, np.int64)
        if pa.types.is_decimal(column.type):
            times, high = times[::2].copy(), times[1::2]
            if (high != times >> 63).any():
                return None
        return times if -LATEST_NS <= times.min() <= times.max() <= LATEST_NS else None

    def _column(self, chunks: Any) -> NDArray[Any]:
        column = chunks.combine_chunks()
        if column.type == _WORDS:
            cell = partial(parse_cell, mark=self._layout.decimal)
            values = as_column([cell(text.strip()) for text in column.dictionary.to_pylist()])
            return np.take(values, _buffer(column.indices, np.int32))
        return _floats(column)


def _floats(column: Any) -> NDArray[np.float64]:
    """Of an Arrow array of doubles, with NaN for null."""
    values = _buffer(column, np.float64)
    if not column.null_count:
        return values
    bits = np.unpackbits(np.frombuffer(column.buffers()[0], np.uint8), bitorder="little")
    return np.where(bits[column.offset :][: len(column)], values, np.nan)


def _buffer(column: Any, kind: type[np.generic]) -> NDArray[Any]:
    """Arrow's own `to_numpy` imports pandas, which takes longer than a million rows."""
    width = column.type.byte_width
    words = len(column) * width // np.dtype(kind).itemsize
    return np.frombuffer(column.buffers()[1], kind, words, column.offset * width)
