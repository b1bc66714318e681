"""MCAP files with ROS 1, ROS 2 or JSON channels. Our own traces are the last kind."""

from collections.abc import Collection, Generator, Iterable, Iterator, Mapping
from functools import partial
from operator import itemgetter
from typing import IO

from mcap.reader import SeekingReader
from mcap.records import Channel, Schema

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.formats import trace
from playprobe.formats.chunks import Chunks, Raw
from playprobe.formats.damage import check_count, damage_reported
from playprobe.formats.recordings.base import Recording
from playprobe.formats.recordings.ros_types import ros_decoder
from playprobe.protocol.marks import MARKS, Mark
from playprobe.protocol.payloads import Decoder, as_message, from_json


class McapFile(Recording):
    kind = "MCAP"

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        wanted = None if topics is None else {*topics, *MARKS}
        with damage_reported(self.path, "Copy it again, or repair it with `mcap recover`."):
            if trace.is_unfinished(self.path):
                return (yield from self._as_far_as_written(wanted))
            with self.path.open("rb") as file:
                end_ns = yield from self._by_time(file, wanted)
        if self.topics and Mark.END not in self.topics:
            yield Event(end_ns, Mark.END, {})
            if Mark.START in self.topics:
                yield Event(end_ns, Mark.DOUBT, {"text": "The watch never finished."})

    def _as_far_as_written(self, wanted: Collection[str] | None) -> Iterator[Event]:
        self._check_format(trace.read_about(self.path))
        end_ns = 0
        for end_ns, topic, data in trace.read_trace(self.path):
            self.topics[topic] = "json"
            if wanted is None or topic in wanted:
                yield Event(end_ns, topic, as_message(data))
        yield Event(end_ns, Mark.END, {})
        yield Event(end_ns, Mark.DOUBT, {"text": "The trace breaks off, as if its run was killed."})

    def _by_time(
        self, file: IO[bytes], wanted: Collection[str] | None
    ) -> Generator[Event, None, int]:
        """Returns the time of the last message, wanted or not."""
        reader, chunks = SeekingReader(file), Chunks(file)
        for record in reader.iter_metadata():
            self._check_format(record.metadata if record.name == trace.METADATA else {})
        summary = reader.get_summary()
        if summary:
            chunks.channels, chunks.schemas = dict(summary.channels), dict(summary.schemas)

        def is_wanted(channel: int) -> bool:
            return wanted is None or chunks.channels[channel].topic in wanted

        if summary and summary.chunk_indexes and summary.channels:
            channels = set(filter(is_wanted, summary.channels))
            messages: Iterable[Raw] = chunks.by_time(summary, channels)
            end_ns = max(index.message_end_time for index in summary.chunk_indexes)
        else:
            end_ns, kept = -1, []
            for raw in chunks.as_written():
                end_ns = max(end_ns, raw[0])
                if is_wanted(raw[1]):
                    kept.append(raw)
            messages = sorted(kept, key=itemgetter(0))
        for channel in chunks.channels.values() if end_ns >= 0 else ():
            schema = chunks.schemas.get(channel.schema_id)
            self.topics[channel.topic] = schema.name if schema else channel.message_encoding
        count = yield from self._decoded(messages, chunks, wanted)
        if summary and summary.statistics:
            listed = summary.statistics.channel_message_counts
            check_count(count, sum(listed[channel] for channel in filter(is_wanted, listed)))
        return end_ns

    def _decoded(
        self, messages: Iterable[Raw], chunks: Chunks, wanted: Collection[str] | None
    ) -> Generator[Event, None, int]:
        """Returns how many there were."""
        decoders: dict[int, Decoder] = {}
        count = 0
        for time_ns, channel_id, data in messages:
            channel, count = chunks.channels[channel_id], count + 1
            if (decode := decoders.get(channel_id)) is None:
                build = partial(self._decoder, chunks.schemas.get(channel.schema_id), channel)
                decode = decoders[channel_id] = self._decoder_for(channel.topic, wanted, build)
            yield Event(time_ns, channel.topic, decode(data))
        return count

    def _check_format(self, about: Mapping[str, str]) -> None:
        if int(about.get("format", 0)) > trace.FORMAT:
            raise InputError(f"{self.path}: a newer Playprobe wrote this trace. Upgrade.")

    def _decoder(self, schema: Schema | None, channel: Channel) -> Decoder:
        encoding = channel.message_encoding
        if encoding == "json":
            return lambda raw: None if (data := from_json(raw)) is None else as_message(data)
        if encoding in ("cdr", "ros1") and schema:
            return ros_decoder(
                self.path,
                schema.name,
                schema.data.decode(),
                ros1=encoding == "ros1",
                idl=schema.encoding == "ros2idl",
                messages=self.hints.messages,
            )
        raise InputError(
            f"{self.path}: {channel.topic} is encoded as '{encoding}'. Playprobe reads the JSON, "
            "ROS 1 and ROS 2 (CDR) channels of an MCAP file."
        )
