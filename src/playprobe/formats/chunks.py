"""The messages of an MCAP file, chunk by chunk.

The `mcap` package finds the chunks. They are opened here, because it expands each one whole, and
takes over three times as long to hand over its messages.
"""

import struct
import zlib
from collections.abc import Container, Iterator
from contextlib import suppress
from io import BufferedReader, BytesIO, RawIOBase
from typing import IO, Any

from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, ChunkIndex, Message, Metadata, Schema
from mcap.stream_reader import StreamReader

from playprobe.core.files import MEGABYTE
from playprobe.formats.compression import EXPANDERS
from playprobe.formats.damage import LimitError
from playprobe.formats.ordering import Raw, check_message_size

LARGEST_CHUNK = 4000 * MEGABYTE

_RECORD = struct.Struct("<BQ")
"""Its kind and its length."""
_MESSAGE = struct.Struct("<H4xQ8x")
"""Its channel and the time at which it was logged."""
_MESSAGE_KIND = Opcode.MESSAGE.value
_EVERY_CHANNEL = range(2**16)
_PIECE = 256 * 1024


class Chunks:
    """A message on a channel that is not `wanted` comes without its data."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.channels: dict[int, Channel] = {}
        self.schemas: dict[int, Schema] = {}
        self.metadata: dict[str, dict[str, str]] = {}
        """With `channels` and `schemas`: those met so far."""

    def as_written(self, wanted: Container[int] = _EVERY_CHANNEL) -> Iterator[Raw]:
        self._file.seek(0)
        for record in StreamReader(self._file, emit_chunks=True).records:
            if isinstance(record, Chunk):
                yield from _messages(record, wanted, self)
            elif isinstance(record, Message):
                yield record.log_time, record.channel_id, record.data
            else:
                self.note(record)

    def indexed(self, index: ChunkIndex, wanted: Container[int]) -> Iterator[Raw]:
        self._file.seek(index.chunk_start_offset + _RECORD.size)
        return _messages(Chunk.read(ReadDataStream(self._file)), wanted, self)

    def note(self, record: object) -> None:
        if isinstance(record, Channel):
            self.channels[record.id] = record
        elif isinstance(record, Schema):
            self.schemas[record.id] = record
        elif isinstance(record, Metadata):
            self.metadata[record.name] = record.metadata


def _messages(chunk: Chunk, wanted: Container[int], chunks: Chunks) -> Iterator[Raw]:
    expanding = _Expanding(chunk)
    read, left = BufferedReader(expanding, _PIECE).read, expanding.size
    while left:
        kind, length = _RECORD.unpack(read(_RECORD.size))
        if (left := left - _RECORD.size - length) < 0:
            raise ValueError("a record is longer than its chunk")
        if kind == _MESSAGE_KIND:
            if (length := length - _MESSAGE.size) < 0:
                raise ValueError("a message is shorter than its header")
            channel, time_ns = _MESSAGE.unpack(read(_MESSAGE.size))
            if channel in wanted:
                check_message_size(length)
                yield time_ns, channel, read(length)
                continue
            yield time_ns, channel, b""
        elif kind in (Opcode.CHANNEL, Opcode.SCHEMA):
            check_message_size(length)
            stream = ReadDataStream(BytesIO(read(length)))
            chunks.note((Channel if kind == Opcode.CHANNEL else Schema).read(stream))
            continue
        while length:
            length -= len(read(min(_PIECE, length)))
    expanding.verify()


class _Expanding(RawIOBase):
    """The records of a chunk, a piece at a time."""

    def __init__(self, chunk: Chunk) -> None:
        self.size = self._left = chunk.uncompressed_size
        self._stated_crc, self._crc = chunk.uncompressed_crc, 0
        if self.size > LARGEST_CHUNK:
            raise LimitError(
                f"a chunk expands to more than the limit of {LARGEST_CHUNK // MEGABYTE} MB. "
                "Write smaller ones with `mcap compress`."
            )
        if chunk.compression and chunk.compression not in EXPANDERS:
            raise LimitError(f"its compression {chunk.compression!r:.20} is not zstd or lz4.")
        packed = BytesIO(chunk.data)
        self._source = EXPANDERS[chunk.compression](packed) if chunk.compression else packed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._source.read(min(len(buffer), self._left))
        if self._left and not piece:
            raise ValueError("a chunk is smaller than it states")
        self._left -= len(piece)
        self._crc = zlib.crc32(piece, self._crc)
        buffer[: len(piece)] = piece
        return len(piece)

    def verify(self) -> None:
        with suppress(EOFError):  # A writer may flush its compressor and never close it.
            if self._source.read(1):
                raise ValueError("a chunk is larger than it states")
        if self._stated_crc not in (0, self._crc):
            raise ValueError("a chunk does not have the checksum that it states")
