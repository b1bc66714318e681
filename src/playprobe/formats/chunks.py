"""The messages of an MCAP file, chunk by chunk.

The `mcap` package finds the chunks. They are opened here, because it expands one without any limit,
and takes over three times as long to hand over its messages.
"""

import heapq
import struct
import zlib
from collections.abc import Callable, Collection, Iterator
from io import BytesIO
from typing import IO, Any

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Message, Schema
from mcap.stream_reader import StreamReader
from mcap.summary import Summary

from playprobe.core.errors import InputError
from playprobe.core.files import MEGABYTE

LARGEST_CHUNK = 500 * MEGABYTE

_RECORD = struct.Struct("<BQ")
"""Its kind and its length."""
_MESSAGE = struct.Struct("<H4xQ8x")
"""Its channel and the time at which it was logged."""
_EXPANDERS: dict[str, Callable[[BytesIO], Any]] = {
    "": lambda file: file,
    "zstd": zstandard.open,
    "lz4": lz4.frame.open,
}

Raw = tuple[int, int, bytes]
"""A message's time, the id of its channel, and its data."""


class Chunks:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.channels: dict[int, Channel] = {}
        self.schemas: dict[int, Schema] = {}
        """With `channels`: those met so far."""

    def as_written(self) -> Iterator[Raw]:
        self._file.seek(0)
        for record in StreamReader(self._file, emit_chunks=True).records:
            if isinstance(record, Chunk):
                yield from self._opened(record)
            elif isinstance(record, Message):
                yield record.log_time, record.channel_id, record.data
            else:
                self._note(record)

    def by_time(self, summary: Summary, channels: Collection[int]) -> Iterator[Raw]:
        """Only chunks whose times overlap are held together."""
        held: list[tuple[int, int, int, Raw]] = []
        starts = sorted(
            (index.message_start_time, index.chunk_start_offset)
            for index in summary.chunk_indexes
            if any(channel in channels for channel in index.message_index_offsets or channels)
        )
        for start_ns, offset in starts:
            while held and held[0] < (start_ns, offset):
                yield heapq.heappop(held)[-1]
            self._file.seek(offset + _RECORD.size)
            for number, raw in enumerate(self._opened(Chunk.read(ReadDataStream(self._file)))):
                if raw[1] in channels:
                    heapq.heappush(held, (raw[0], offset, number, raw))
        yield from (entry[-1] for entry in sorted(held))

    def _opened(self, chunk: Chunk) -> Iterator[Raw]:
        data, end, message = self._expanded(chunk), 0, Opcode.MESSAGE.value
        while end < len(data):
            kind, length = _RECORD.unpack_from(data, end)
            start = end + _RECORD.size
            if (end := start + length) > len(data):
                raise ValueError("a record is longer than its chunk")
            if kind == message:
                channel, time_ns = _MESSAGE.unpack_from(data, start)
                yield time_ns, channel, data[start + _MESSAGE.size : end]
            elif kind in (Opcode.CHANNEL, Opcode.SCHEMA):
                stream = ReadDataStream(BytesIO(data[start:end]))
                self._note((Channel if kind == Opcode.CHANNEL else Schema).read(stream))

    def _expanded(self, chunk: Chunk) -> bytes:
        if (size := chunk.uncompressed_size) > LARGEST_CHUNK:
            raise InputError(
                f"{self._file.name}: a chunk expands to more than the limit of "
                f"{LARGEST_CHUNK // MEGABYTE} MB. Write smaller ones with `mcap compress`."
            )
        if chunk.compression not in _EXPANDERS:
            raise ValueError(f"a chunk has the unknown compression {chunk.compression!r:.20}")
        data: bytes = _EXPANDERS[chunk.compression](BytesIO(chunk.data)).read(size + 1)
        if len(data) != size or chunk.uncompressed_crc not in (0, zlib.crc32(data)):
            raise ValueError("a chunk does not have the size or the checksum that it states")
        return data

    def _note(self, record: object) -> None:
        if isinstance(record, Channel):
            self.channels[record.id] = record
        elif isinstance(record, Schema):
            self.schemas[record.id] = record
