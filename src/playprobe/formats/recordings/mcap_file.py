"""MCAP files with ROS 1, ROS 2 or JSON channels. Our own traces are the last kind."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from mcap.reader import McapReader, make_reader
from mcap.records import Channel, Schema

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.formats import trace
from playprobe.formats.recordings.base import Recording, damage_reported
from playprobe.formats.recordings.ros_types import ros_decoder
from playprobe.protocol.marks import MARKS, Mark
from playprobe.protocol.payloads import as_message, from_json


class McapFile(Recording):
    kind = "MCAP"

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        wanted = None if topics is None else {*topics, *MARKS}
        repair = "Copy it again, or repair it with `mcap recover`."
        with damage_reported(self.path, repair), self.path.open("rb") as file:
            reader = make_reader(file, validate_crcs=True)
            self._check_format(reader)
            end_ns = self._read_index(reader)
            decoders: dict[int, Callable[[bytes], Any]] = {}
            last_ns = None
            for schema, channel, message in reader.iter_messages(wanted if end_ns else None):
                last_ns = message.log_time
                if (decode := decoders.get(channel.id)) is None:
                    self.topics[channel.topic] = _type_name(schema, channel)
                    if wanted is not None and channel.topic not in wanted:
                        continue
                    build = partial(self._decoder, schema, channel)
                    decode = decoders[channel.id] = self._decoder_for(channel.topic, topics, build)
                yield Event(last_ns, channel.topic, decode(message.data))
            if (end_ns := end_ns or last_ns) is not None and Mark.END not in self.topics:
                yield Event(end_ns, Mark.END, {})
            if Mark.START in self.topics and Mark.END not in self.topics:
                yield Event(end_ns or 0, Mark.DOUBT, {"text": "The watch never finished."})

    def _check_format(self, reader: McapReader) -> None:
        for record in reader.iter_metadata():
            if record.name == trace.METADATA and int(record.metadata["format"]) > trace.FORMAT:
                raise InputError(f"{self.path}: a newer Playprobe wrote this trace. Upgrade.")

    def _read_index(self, reader: McapReader) -> int | None:
        """List the topics and give the last time, if the file has an index."""
        summary = reader.get_summary()
        if summary is None or summary.statistics is None:
            return None
        for channel in summary.channels.values():
            self.topics[channel.topic] = _type_name(summary.schemas.get(channel.schema_id), channel)
        return summary.statistics.message_end_time

    def _decoder(self, schema: Schema | None, channel: Channel) -> Callable[[bytes], Any]:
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
