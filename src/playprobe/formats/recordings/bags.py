"""Recordings of serialised messages: ROS bags in one file or several, MCAP files and traces."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from playprobe.core.errors import InputError, TargetError, require
from playprobe.core.event import Event
from playprobe.core.files import MEGABYTE, read_text
from playprobe.formats import trace
from playprobe.formats.compression import ZSTD_MAGIC, expanded_copy, expanded_message, inner_name
from playprobe.formats.damage import check_count, damage_reported
from playprobe.formats.recordings.base import Hints, Recording
from playprobe.formats.recordings.mcap_file import check_format, open_mcap
from playprobe.formats.recordings.ros1_file import open_ros1
from playprobe.formats.recordings.sqlite_file import open_sqlite
from playprobe.formats.recordings.storage import Channel, Storage
from playprobe.protocol.marks import MARKS, STARTS, Mark
from playprobe.protocol.payloads import Decoder, as_message, from_json, to_json
from playprobe.protocol.schemas import Schema, decoder_for

METADATA = "metadata.yaml"


class _Format(NamedTuple):
    kind: str
    open: Callable[[Path], AbstractContextManager[Storage]]
    repair: str


FORMATS = {
    ".bag": _Format("ROS 1 bag", open_ros1, "rosbag reindex"),
    ".mcap": _Format("MCAP", open_mcap, "mcap recover"),
    ".db3": _Format("ROS 2 bag", open_sqlite, "sqlite3 FILE.db3 .recover"),
}


def _format(file: Path) -> _Format:
    return FORMATS[inner_name(file).suffix.lower()]


@contextmanager
def open_storage(file: Path) -> Iterator[Storage]:
    _, opener, repair = _format(file)
    with (
        damage_reported(file, f"Copy it again, or repair it with `{repair}`."),
        expanded_copy(file) as plain,
        opener(plain) as storage,
    ):
        yield storage


class Bag(Recording):
    def __init__(self, path: Path, hints: Hints, later_parts: Sequence[Path] = ()) -> None:
        super().__init__(path, hints)
        self._listed: dict[str, int] = {}
        self._decoders: dict[Schema, Decoder] = {}
        self.files = self._from_metadata() if path.is_dir() else [path, *later_parts]
        self.kind = "ROS 2 bag" if path.is_dir() else _format(path).kind
        if later_parts:
            self.notes["parts"] = (
                f"{path.name} to {later_parts[-1].name} follow one another, and were read as the "
                f"{len(self.files)} parts of one bag."
            )

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        wanted = None if topics is None else {*topics, *MARKS}
        found, end_ns = Counter[str](), None
        for file in self.files:
            with open_storage(file) as storage:
                if storage.span is not None:
                    self._list(storage.channels.values())
                    if end_ns is None and self.topics.keys().isdisjoint(STARTS):
                        yield Event(storage.span[0], Mark.BEGIN, {})
                    end_ns = max(end_ns or 0, storage.span[1])
                    yield from self._decoded(file, storage, wanted, found)
        if end_ns is None:
            return
        self.topics |= dict.fromkeys(self._listed.keys() - self.topics.keys(), "")
        if Mark.END not in self.topics:
            yield Event(end_ns, Mark.END, {})
        for doubt in self._doubts(wanted, found):
            yield Event(end_ns, Mark.DOUBT, {"text": doubt})

    def _list(self, channels: Collection[Channel]) -> None:
        self.topics |= {each.topic: each.schema.name or each.schema.encoding for each in channels}

    def _doubts(self, wanted: Collection[str] | None, found: Counter[str]) -> Iterator[str]:
        if Mark.START in self.topics and Mark.END not in self.topics:
            yield "The watch never finished."
        for topic, listed in self._listed.items():
            if (wanted is None or topic in wanted) and found[topic] < listed:
                yield (
                    f"The bag holds {found[topic]} of the {listed} messages that {METADATA} lists "
                    f"for {topic}. Its recorder dropped some, or a file was changed. To judge "
                    "what is there, run `ros2 bag reindex`."
                )

    def _decoded(
        self, file: Path, storage: Storage, wanted: Collection[str] | None, found: Counter[str]
    ) -> Iterator[Event]:
        channels = {
            n: c for n, c in storage.channels.items() if wanted is None or c.topic in wanted
        }
        readers: dict[int, tuple[str, Decoder]] = {}
        counts = dict.fromkeys(channels, 0)
        for time_ns, number, raw in storage.messages(channels) if channels else ():
            if (reader := readers.get(number)) is None:
                channel = channels[number]
                reader = readers[number] = channel.topic, self._decoder(file, channel, raw, wanted)
            counts[number] += 1
            try:
                data = reader[1](raw)
            except ValueError as error:
                topic, schema, _ = channels[number]
                problem = f"the message at {time_ns} ns is no {schema.name or 'JSON'}: {error}."
                data = self._unreadable(file, topic, f"{problem} {schema.advice}", wanted)
            yield Event(time_ns, reader[0], data)
        check_count(sum(counts.values()), sum(each.listed or 0 for each in channels.values()))
        for number, count in counts.items():
            found[channels[number].topic] += count

    def _decoder(
        self, file: Path, channel: Channel, first: bytes, wanted: Collection[str] | None
    ) -> Decoder:
        topic, schema, _ = channel
        try:
            decode = self._decoders.get(schema) or decoder_for(schema, self.hints.messages)
        except (ValueError, TargetError) as error:
            if isinstance(error, TargetError) and (wanted or schema.encoding != "protobuf"):
                raise
            self._unreadable(file, topic, str(error), wanted)
            return lambda raw: None
        self._decoders[schema] = decode
        # Only a bag's folder says that each message is compressed, but no CDR begins like this.
        if schema.encoding == "cdr" and first.startswith(ZSTD_MAGIC):
            return lambda raw: decode(expanded_message(raw))
        return decode

    def _unreadable(
        self, file: Path, topic: str, problem: str, wanted: Collection[str] | None
    ) -> Any:
        """An error only if the topic was asked for by name."""
        if wanted is not None:
            raise InputError(f"{file}: on {topic}, {problem}")
        self.notes.setdefault(topic, f"The fields of {topic} are not all listed: {problem}")

    def _from_metadata(self) -> list[Path]:
        yaml, file = require("yaml", "ros"), self.path / METADATA
        try:
            about = yaml.safe_load(read_text(file, limit=16 * MEGABYTE))
            about = about["rosbag2_bagfile_information"]
            files = [self.path / Path(name).name for name in about["relative_file_paths"]]
            for each in about.get("topics_with_message_count") or ():
                self._listed[str(each["topic_metadata"]["name"])] = int(each["message_count"])
        except (yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError) as error:
            advice = "Write it anew with `ros2 bag reindex`, or name the bag's files."
            raise InputError(f"{file}: not the description of a ROS 2 bag. {advice}") from error
        # The user may have decompressed the files in place.
        files = [each if each.exists() else inner_name(each) for each in files]
        for each in files:
            if not each.is_file():
                raise InputError(f"{each}: {METADATA} lists it, but it is missing. Copy it again.")
            if inner_name(each).suffix.lower() not in FORMATS:
                raise InputError(f"{each}: Playprobe reads bags that are stored as MCAP or SQLite.")
        return files


class KilledTrace(Recording):
    """A trace of ours that lacks its end. It is judged as far as it was written."""

    kind = "MCAP"

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        with damage_reported(self.path, "Run the test again."):
            check_format(trace.read_about(self.path))
            end_ns = 0
            for end_ns, topic, data in trace.read_trace(self.path):
                self.topics[topic] = "json"
                if topics is None or topic in topics or topic in MARKS:
                    message = from_json(to_json(data))  # which brings infinities back
                    yield Event(end_ns, topic, None if data is None else as_message(message))
        yield Event(end_ns, Mark.END, {})
        yield Event(end_ns, Mark.DOUBT, {"text": "The trace breaks off, as if its run was killed."})
