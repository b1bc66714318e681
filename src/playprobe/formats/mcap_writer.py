"""Writes an indexed MCAP file of JSON messages.

The `mcap` package's own writer takes longer for a message than a live watch takes to judge it. So
messages and their index are packed here, and it writes the other records.
"""

import struct
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import IO

import zstandard
from mcap import records
from mcap.data_stream import RecordBuilder
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC

_MESSAGE = struct.Struct("<BQH4xQQ")
"""Its kind, its length, its channel, and the times at which it was logged and published."""
_INDEX = struct.Struct("<BQHI")
"""Its kind, its length, its channel, and the length of its times and offsets."""
_BEFORE_CONTENT = 9

Message = tuple[int, str, bytes]
"""A time, a topic and the data."""


class McapWriter:
    def __init__(self, file: IO[bytes], library: str, metadata: Mapping[str, str]) -> None:
        """The metadata goes by the library's name."""
        self._file = file
        self._channels: dict[str, records.Channel] = {}
        self._chunk_indexes: list[bytes] = []
        self._counts = Counter[int]()
        self._span: tuple[int, ...] = ()
        file.write(MCAP0_MAGIC + _packed([records.Header("", library)]))
        start, length = self._write(records.Metadata(library, dict(metadata)))
        self._metadata = records.MetadataIndex(start, length, library)

    def write_chunk(self, messages: list[Message]) -> None:
        times, topics, _ = zip(*messages, strict=True)
        content = bytearray(_packed(self._new_channels(topics)))
        places: defaultdict[int, list[int]] = defaultdict(list)
        kind, fixed = Opcode.MESSAGE.value, _MESSAGE.size - _BEFORE_CONTENT
        for time, topic, data in messages:
            channel = self._channels[topic].id
            places[channel] += time, len(content)
            content += _MESSAGE.pack(kind, fixed + len(data), channel, time, time)
            content += data
        first, last, data = min(times), max(times), zstandard.compress(content)
        chunk = records.Chunk("zstd", data, last, first, zlib.crc32(content), len(content))
        start, length = self._write(chunk)
        offsets = self._write_places(places)
        index = records.ChunkIndex(
            chunk_length=length,
            chunk_start_offset=start,
            compression=chunk.compression,
            compressed_size=len(data),
            message_end_time=last,
            message_index_length=self._file.tell() - start - length,
            message_index_offsets=offsets,
            message_start_time=first,
            uncompressed_size=len(content),
        )
        self._chunk_indexes.append(_packed([index]))
        self._span = min((first, *self._span)), max((last, *self._span))

    def finish(self) -> None:
        self._write(records.DataEnd(0))
        first, last = self._span or (0, 0)
        statistics = records.Statistics(
            attachment_count=0,
            channel_count=len(self._channels),
            channel_message_counts=self._counts,
            chunk_count=len(self._chunk_indexes),
            message_count=self._counts.total(),
            message_end_time=last,
            message_start_time=first,
            metadata_count=1,
            schema_count=0,
        )
        start = self._file.tell()
        self._file.write(_packed([*self._channels.values(), statistics, self._metadata]))
        self._file.writelines(self._chunk_indexes)
        self._file.write(_packed([records.Footer(start, 0, 0)]) + MCAP0_MAGIC)

    def _new_channels(self, topics: Iterable[str]) -> list[records.Channel]:
        new = [topic for topic in dict.fromkeys(topics) if topic not in self._channels]
        for topic in new:
            self._channels[topic] = records.Channel(len(self._channels) + 1, topic, "json", {}, 0)
        return [self._channels[topic] for topic in new]

    def _write_places(self, places: Mapping[int, list[int]]) -> dict[int, int]:
        offsets, offset = {}, self._file.tell()
        for channel, numbers in places.items():
            entries = struct.pack(f"<{len(numbers)}Q", *numbers)
            length = _INDEX.size - _BEFORE_CONTENT + len(entries)
            head = _INDEX.pack(Opcode.MESSAGE_INDEX, length, channel, len(entries))
            offsets[channel] = offset
            offset += self._file.write(head + entries)
            self._counts[channel] += len(numbers) // 2
        return offsets

    def _write(self, record: records.McapRecord) -> tuple[int, int]:
        """Its offset and its length."""
        return self._file.tell(), self._file.write(_packed([record]))


def _packed(each: Iterable[records.McapRecord]) -> bytes:
    builder = RecordBuilder()
    for record in each:
        record.write(builder)
    return bytes(builder.end())  # type: ignore[no-untyped-call]
