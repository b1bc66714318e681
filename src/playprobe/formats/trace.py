"""Our own traces: MCAP files with one JSON channel for each topic."""

from collections.abc import Collection, Iterator
from pathlib import Path
from types import TracebackType
from typing import Self

import orjson
from mcap.reader import make_reader
from mcap.writer import Writer

from playprobe.core.event import Event

FORMAT = 1
METADATA = "playprobe"


class TraceWriter:
    """Writes events as they come. NaN and the infinities are stored as null."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._writer = Writer(self._file)
        self._writer.start(library="playprobe")
        self._writer.add_metadata(METADATA, {"format": str(FORMAT)})
        self._channels: dict[str, int] = {}

    def write(self, event: Event) -> None:
        time_ns, topic, data = event
        if (channel := self._channels.get(topic)) is None:
            channel = self._channels[topic] = self._writer.register_channel(topic, "json", 0)
        self._writer.add_message(channel, time_ns, orjson.dumps(data), time_ns)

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


def read_trace(path: Path, topics: Collection[str] | None = None) -> Iterator[Event]:
    """The events in the order in which they were written."""
    with path.open("rb") as file:
        for _, channel, message in make_reader(file).iter_messages(topics, log_time_order=False):
            yield Event(message.log_time, channel.topic, orjson.loads(message.data))
