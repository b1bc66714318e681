"""Our own traces: MCAP files with one JSON channel for each topic."""

import os
import struct
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Self

import orjson
from mcap.exceptions import McapError
from mcap.reader import NonSeekingReader
from mcap.writer import MCAP0_MAGIC
from zstandard import ZstdError

from playprobe.core.event import Event, Topic
from playprobe.core.interrupts import uninterrupted
from playprobe.formats.chunks import Chunks
from playprobe.formats.damage import damage_reported
from playprobe.formats.mcap_writer import McapWriter, Message

FORMAT = 1
METADATA = "playprobe"
_SECONDS_BETWEEN_FLUSHES = 1.0
_CHUNK_BYTES, _RECORD_BYTES = 2**18, 64
"""Small steps, since a live watch judges nothing while it writes."""
_HEADER_BYTES = 64
_CUT_OFF = McapError, ZstdError, struct.error, ValueError
_REPAIR = "Copy it again, or run the test again."


class TraceWriter:
    """Writes events as they come. NaN and the infinities are stored as null."""

    def __init__(self, path: Path, about: Mapping[str, str] | None = None) -> None:
        self._file = path.open("wb")
        self._writer = McapWriter(self._file, METADATA, {"format": str(FORMAT), **(about or {})})
        self._waiting: list[Message] = []
        self._flush()

    def write(self, event: Event) -> None:
        time_ns, topic, data = event
        self.write_json(time_ns, topic, orjson.dumps(data))
        if topic == Topic.FAULT:
            self._flush()

    def write_json(self, time_ns: int, topic: str, data: bytes) -> None:
        self._waiting.append((time_ns, topic, data))
        self._room -= len(data) + _RECORD_BYTES
        if self._room < 0 or time.monotonic() > self._flush_at:
            self._flush()

    @uninterrupted()
    def _flush(self) -> None:
        """So that little is lost if the process is killed. Half a record would spoil the rest."""
        waiting, self._waiting = self._waiting, []
        if waiting:
            self._writer.write_chunk(waiting)
        self._file.flush()
        self._room: int = _CHUNK_BYTES
        self._flush_at: float = time.monotonic() + _SECONDS_BETWEEN_FLUSHES

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        with uninterrupted(), self._file:
            self._flush()
            self._writer.finish()


def is_unfinished(path: Path) -> bool:
    """Whether it is a trace of ours that lacks its end, as after `kill -9`."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        is_ours = header.startswith(MCAP0_MAGIC) and METADATA.encode() in header
        if is_ours:
            file.seek(-len(MCAP0_MAGIC), os.SEEK_END)
        return is_ours and file.read() != MCAP0_MAGIC


def read_about(path: Path) -> dict[str, str]:
    with damage_reported(path, _REPAIR), path.open("rb") as file, suppress(*_CUT_OFF):
        return next((each.metadata for each in NonSeekingReader(file).iter_metadata()), {})
    return {}


def read_trace(path: Path, topics: Collection[str] | None = None) -> Iterator[Event]:
    """The events in the order in which they were written, as far as they were."""
    cut_off = _CUT_OFF if is_unfinished(path) else ()
    with damage_reported(path, _REPAIR), path.open("rb") as file, suppress(*cut_off):
        chunks = Chunks(file)
        for time_ns, channel, data in chunks.as_written():
            topic = chunks.channels[channel].topic
            if topics is None or topic in topics:
                yield Event(time_ns, topic, orjson.loads(data))
