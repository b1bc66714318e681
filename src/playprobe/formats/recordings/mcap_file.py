"""MCAP files with ROS 1, ROS 2 or JSON channels. Our own traces are the last kind."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

from mcap.reader import McapReader, make_reader
from mcap.records import Channel, Schema

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.formats import trace
from playprobe.formats.recordings.base import Recording, check_count, damage_reported, skip
from playprobe.formats.recordings.ros_types import ros_decoder
from playprobe.protocol.marks import MARKS, Mark
from playprobe.protocol.payloads import Decoder, as_message, from_json


class McapFile(Recording):
    kind = "MCAP"

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        wanted = None if topics is None else {*topics, *MARKS}
        if trace.is_unfinished(self.path):
            return (yield from self._as_far_as_written(wanted))
        repair = "Copy it again, or repair it with `mcap recover`."
        with damage_reported(self.path, repair), self.path.open("rb") as file:
            reader = make_reader(file, validate_crcs=True)
            for record in reader.iter_metadata():
                self._check_format(record.metadata if record.name == trace.METADATA else {})
            end_ns, listed = self._read_index(reader, wanted)
            count = last_ns = 0
            for event in self._messages(reader, wanted):
                count, last_ns = count + 1, event.time_ns
                if wanted is None or event.topic in wanted:
                    yield event
            check_count(count, listed)
        if self.topics and Mark.END not in self.topics:
            yield Event(end_ns := end_ns or last_ns, Mark.END, {})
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

    def _messages(self, reader: McapReader, wanted: Collection[str] | None) -> Iterator[Event]:
        """Without an index, only a pass over all messages finds the topics and the end."""
        decoders: dict[int, Decoder] = {}
        for schema, channel, message in reader.iter_messages(wanted if self.topics else None):
            if (decode := decoders.get(channel.id)) is None:
                self.topics[channel.topic] = _type_name(schema, channel)
                decode = skip
                if wanted is None or channel.topic in wanted:
                    build = partial(self._decoder, schema, channel)
                    decode = self._decoder_for(channel.topic, wanted, build)
                decoders[channel.id] = decode
            yield Event(message.log_time, channel.topic, decode(message.data))

    def _check_format(self, about: Mapping[str, str]) -> None:
        if int(about.get("format", 0)) > trace.FORMAT:
            raise InputError(f"{self.path}: a newer Playprobe wrote this trace. Upgrade.")

    def _read_index(self, reader: McapReader, wanted: Collection[str] | None) -> tuple[int, int]:
        """List the topics. Give the last time and the number of wanted messages, or zeros."""
        summary = reader.get_summary()
        if summary is None or summary.statistics is None or not summary.statistics.message_count:
            return 0, 0
        listed = 0
        for channel in summary.channels.values():
            self.topics[channel.topic] = _type_name(summary.schemas.get(channel.schema_id), channel)
            if wanted is None or channel.topic in wanted:
                listed += summary.statistics.channel_message_counts.get(channel.id, 0)
        return summary.statistics.message_end_time, listed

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


def _type_name(schema: Schema | None, channel: Channel) -> str:
    return schema.name if schema else channel.message_encoding
