"""ROS 1 bags, format 2.0.

`rosbags` would keep an index entry for every message of the file, and expand each chunk whole.
"""

import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from io import SEEK_CUR, BytesIO
from pathlib import Path
from typing import IO, NamedTuple

from playprobe.core.event import NS_PER_SECOND
from playprobe.core.files import MEGABYTE
from playprobe.formats.compression import EXPANDERS
from playprobe.formats.damage import LimitError
from playprobe.formats.ordering import Batch, Raw, check_message_size, in_order
from playprobe.formats.recordings.storage import Channel, Storage
from playprobe.protocol.schemas import Schema

_MAGIC = b"#ROSBAG V2.0\n"
_IS_MESSAGE = b"\4\0\0\0op=\2"
_LARGEST_EXPANDED_WHOLE = 16 * MEGABYTE
_LENGTH = struct.Struct("<I")
_ENTRY = struct.Struct("<III")
"""Of an index: seconds, nanoseconds, and the place in the expanded chunk."""

Header = dict[bytes, bytes]


class _Chunk(NamedTuple):
    start_ns: int
    place: int
    end_ns: int
    counts: dict[int, int]


@contextmanager
def open_ros1(path: Path) -> Iterator[Storage]:
    with path.open("rb") as file:
        if (magic := file.read(len(_MAGIC))) != _MAGIC:
            if magic.startswith((b"#ROSRECORD V1", b"#ROSLOG V1", b"#ROSBAG V1")):
                raise LimitError("its format is older than 2.0. Convert it with `rosbag fix`.")
            raise ValueError("it does not begin as a bag does")
        header = _header(file)
        if header.get(b"encryptor"):
            raise LimitError("it is encrypted. Run `rosbag decrypt` first.")
        if not (index_place := _number(header[b"index_pos"])):
            raise ValueError("it has no index, as if its recorder was killed")
        file.seek(index_place)
        connections = [
            (_header(file), _header(file)) for _ in range(_number(header[b"conn_count"]))
        ]
        listed = [_chunk_info(file) for _ in range(_number(header[b"chunk_count"]))]
        chunks = sorted(chunk for chunk in listed if chunk.counts)

        def batches(wanted: Collection[int]) -> Iterator[Batch]:
            for chunk in chunks:
                if not chunk.counts.keys().isdisjoint(wanted):
                    yield chunk.start_ns, chunk.place, _messages(file, chunk, wanted)

        span = (chunks[0].start_ns, max(chunk.end_ns for chunk in chunks)) if chunks else None
        yield Storage(_channels(connections, chunks), span, lambda ids: in_order(batches(ids)))


def _channels(connections: list[tuple[Header, Header]], chunks: list[_Chunk]) -> dict[int, Channel]:
    counts = Counter[int]()
    for chunk in chunks:
        counts.update(chunk.counts)
    channels = {}
    for header, about in connections:
        number, topic = _number(header[b"conn"]), header[b"topic"].decode()
        topic = "/" * topic.startswith("/") + "/".join(filter(None, topic.split("/")))
        name = about[b"type"].decode().replace("/", "/msg/", 1)
        schema = Schema(name, "ros1", about.get(b"message_definition", b""))
        channels[number] = Channel(topic, schema, counts[number])
    return channels


def _chunk_info(file: IO[bytes]) -> _Chunk:
    header, counts = _header(file), dict(struct.iter_unpack("<II", _sized(file)))
    start_ns, end_ns = (
        _time(*struct.unpack("<II", header[k])) for k in (b"start_time", b"end_time")
    )
    return _Chunk(start_ns, _number(header[b"chunk_pos"]), end_ns, counts)


def _messages(file: IO[bytes], chunk: _Chunk, wanted: Collection[int]) -> Iterator[Raw]:
    """The index behind each chunk says where its messages are."""
    file.seek(chunk.place)
    header, (length,) = _header(file), _LENGTH.unpack(file.read(4))
    data_place = file.tell()
    file.seek(length, SEEK_CUR)
    entries = []
    for _ in chunk.counts:
        number, index = _number(_header(file)[b"conn"]), _sized(file)
        if number in wanted:
            entries += [(at, _time(s, ns), number) for s, ns, at in _ENTRY.iter_unpack(index)]
    file.seek(data_place)
    records, origin = file, data_place
    if (method := header[b"compression"].decode()) != "none":
        records, origin = EXPANDERS[method](BytesIO(file.read(length))), 0
        if (size := _number(header[b"size"])) <= _LARGEST_EXPANDED_WHOLE:
            records = BytesIO(records.read(size + 1))
    for at, time_ns, number in sorted(entries):
        records.seek(origin + at)
        # An entry may point at the record that announces the message's connection.
        while _IS_MESSAGE not in (fields := _sized(records)):
            if b"op=\7" not in fields:
                raise ValueError("its index points at no message")
            _sized(records)
        yield time_ns, number, _sized(records)
    if records is not file:
        records.seek(_number(header[b"size"]))
        if records.read(1):  # which also has the checksum at the end tested
            raise ValueError("a chunk is larger than it states")


def _sized(file: IO[bytes]) -> bytes:
    (length,) = _LENGTH.unpack(file.read(4))
    check_message_size(length)
    if len(data := file.read(length)) < length:
        raise ValueError("a record ends early")
    return data


def _header(file: IO[bytes]) -> Header:
    data = _sized(file)
    fields, header = BytesIO(data), {}
    while fields.tell() < len(data):
        name, _, value = _sized(fields).partition(b"=")
        header[name] = value
    return header


def _number(value: bytes) -> int:
    return int.from_bytes(value, "little")


def _time(seconds: int, ns: int) -> int:
    return seconds * NS_PER_SECOND + ns
