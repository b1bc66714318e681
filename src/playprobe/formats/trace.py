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
from mcap.reader import NonSeekingReader, make_reader
from mcap.writer import MCAP0_MAGIC, Writer
from zstandard import ZstdError

from playprobe.core.event import Event, Topic

FORMAT = 1
METADATA = "playprobe"
_SECONDS_BETWEEN_FLUSHES = 1.0
_HEADER_BYTES = 64
_CUT_OFF = McapError, ZstdError, struct.error


class TraceWriter:
    """Writes events as they come. NaN and the infinities are stored as null."""

    def __init__(self, path: Path, about: Mapping[str, str] | None = None) -> None:
        self._file = path.open("wb")
        self._writer = Writer(self._file)
        self._writer.start(library=METADATA)
        self._writer.add_metadata(METADATA, {"format": str(FORMAT), **(about or {})})
        self._channels: dict[str, int] = {}
        self._flush()

    def write(self, event: Event) -> None:
        time_ns, topic, data = event
        if (channel := self._channels.get(topic)) is None:
            channel = self._channels[topic] = self._writer.register_channel(topic, "json", 0)
        self._writer.add_message(channel, time_ns, orjson.dumps(data), time_ns)
        if topic == Topic.FAULT or time.monotonic() > self._flush_at:
            self._flush()

    def _flush(self) -> None:
        """So that little is lost if the process is killed."""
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
        with self._file:
            self._writer.finish()  # type: ignore[no-untyped-call]


def is_unfinished(path: Path) -> bool:
    """Whether it is a trace of ours that lacks its end, as after `kill -9`."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        is_ours = header.startswith(MCAP0_MAGIC) and METADATA.encode() in header
        return is_ours and os.pread(file.fileno(), 8, path.stat().st_size - 8) != MCAP0_MAGIC


def read_about(path: Path) -> dict[str, str]:
    with path.open("rb") as file, suppress(*_CUT_OFF):
        return next((each.metadata for each in NonSeekingReader(file).iter_metadata()), {})
    return {}


def read_trace(path: Path, topics: Collection[str] | None = None) -> Iterator[Event]:
    """The events in the order in which they were written, as far as they were."""
    # The index finds a rare topic at once, but holds all that it finds in memory.
    is_sought = topics is not None and len(topics) == 1
    cut_off = _CUT_OFF if is_unfinished(path) else ()
    with path.open("rb") as file, suppress(*cut_off):
        reader = make_reader(file) if is_sought and not cut_off else NonSeekingReader(file)
        for _, channel, message in reader.iter_messages(topics, log_time_order=False):
            yield Event(message.log_time, channel.topic, orjson.loads(message.data))
