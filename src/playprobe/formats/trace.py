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
from mcap.writer import MCAP0_MAGIC, Writer
from zstandard import ZstdError

from playprobe.core.event import Event, Topic
from playprobe.core.interrupts import uninterrupted
from playprobe.formats.chunks import Chunks
from playprobe.formats.damage import damage_reported

FORMAT = 1
METADATA = "playprobe"
_SECONDS_BETWEEN_FLUSHES = 1.0
_MOST_WAITING, _CHUNK_BYTES = 128, 2**18
"""Small steps, since a live watch judges nothing while it writes."""
_HEADER_BYTES = 64
_CUT_OFF = McapError, ZstdError, struct.error, ValueError
_REPAIR = "Copy it again, or run the test again."


class TraceWriter:
    """Writes events as they come. NaN and the infinities are stored as null."""

    def __init__(self, path: Path, about: Mapping[str, str] | None = None) -> None:
        self._file = path.open("wb")
        self._writer = Writer(self._file, chunk_size=_CHUNK_BYTES)
        self._writer.start(library=METADATA)
        self._writer.add_metadata(METADATA, {"format": str(FORMAT), **(about or {})})
        self._channels: dict[str, int] = {}
        self._waiting: list[tuple[int, str, bytes]] = []
        self._flush()

    def write(self, event: Event) -> None:
        time_ns, topic, data = event
        self._waiting.append((time_ns, topic, orjson.dumps(data)))
        if topic == Topic.FAULT or time.monotonic() > self._flush_at:
            self._flush()
        elif len(self._waiting) >= _MOST_WAITING:
            self._hand_over()

    @uninterrupted()
    def _hand_over(self) -> None:
        """Half a record would spoil the rest."""
        waiting, self._waiting = self._waiting, []
        for time_ns, topic, data in waiting:
            if (channel := self._channels.get(topic)) is None:
                channel = self._channels[topic] = self._writer.register_channel(topic, "json", 0)
            self._writer.add_message(channel, time_ns, data, time_ns)

    @uninterrupted()
    def _flush(self) -> None:
        """So that little is lost if the process is killed."""
        self._hand_over()
        self._writer.flush()  # type: ignore[no-untyped-call]
        self._flush_at = time.monotonic() + _SECONDS_BETWEEN_FLUSHES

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
            self._writer.finish()  # type: ignore[no-untyped-call]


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
