"""MCAP files. Our own traces are among them."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate, islice
from pathlib import Path

from mcap.reader import SeekingReader
from mcap.records import ChunkIndex
from mcap.summary import Summary

from playprobe.core.files import MEGABYTE
from playprobe.formats import trace
from playprobe.formats.chunks import Chunks
from playprobe.formats.damage import LimitError
from playprobe.formats.ordering import Batch, Raw, in_order
from playprobe.formats.recordings.storage import Channel, Storage
from playprobe.protocol.schemas import Schema

_LARGEST_SORTED_WHOLE = 32 * MEGABYTE
_BATCH = 16
"""Messages that share a lower bound on their times, where no index gives one."""


@contextmanager
def open_mcap(path: Path) -> Iterator[Storage]:
    with path.open("rb") as file:
        reader, chunks = SeekingReader(file), Chunks(file)
        summary = reader.get_summary()
        if summary and _is_complete(summary):
            chunks.channels, chunks.schemas = dict(summary.channels), dict(summary.schemas)
            for record in reader.iter_metadata():
                chunks.note(record)
            storage = _by_index(chunks, summary)
        else:
            storage = _by_scanning(chunks, summary)
        check_format(chunks.metadata.get(trace.METADATA, {}))
        yield storage


def check_format(about: Mapping[str, str]) -> None:
    if int(about.get("format", 0)) > trace.FORMAT:
        raise LimitError("a newer Playprobe wrote this trace. Upgrade.")


def _is_complete(summary: Summary) -> bool:
    """Each part of a summary is optional."""
    return (
        bool(summary.chunk_indexes and summary.channels)
        and {each.schema_id for each in summary.channels.values()} <= {0, *summary.schemas}
        and all(each.uncompressed_size <= _LARGEST_SORTED_WHOLE for each in summary.chunk_indexes)
    )


def _by_index(chunks: Chunks, summary: Summary) -> Storage:
    def place(index: ChunkIndex) -> tuple[int, int]:
        return index.message_start_time, index.chunk_start_offset

    def batches(wanted: Collection[int]) -> Iterator[Batch]:
        for index in sorted(summary.chunk_indexes, key=place):
            if any(channel in wanted for channel in index.message_index_offsets or wanted):
                yield *place(index), _only(wanted, chunks.indexed(index, wanted))

    # A chunk without messages has the times zero.
    used = [c for c in summary.chunk_indexes if c.message_index_offsets or c.message_end_time]
    start_ns = min((index.message_start_time for index in used), default=0)
    span = start_ns, max((index.message_end_time for index in used), default=0)
    return Storage(_channels(chunks, _listed(summary)), span, lambda ids: in_order(batches(ids)))


def _by_scanning(chunks: Chunks, summary: Summary | None) -> Storage:
    """A first pass finds out how far each message is out of order, so that the second holds few."""
    earliest, end_ns, counts = array("Q"), 0, Counter[int]()
    headers = chunks.as_written(wanted=())
    while batch := list(islice(headers, _BATCH)):
        times, channels, _ = zip(*batch, strict=True)
        earliest.append(min(times))
        end_ns = max(end_ns, *times)
        counts.update(channels)
    if not counts.keys() <= chunks.channels.keys():
        raise ValueError("a message has no channel")
    floors = array("Q", accumulate(reversed(earliest), min))

    def batches(wanted: Collection[int]) -> Iterator[Batch]:
        messages = chunks.as_written(wanted)
        for place, floor_ns in enumerate(reversed(floors)):
            yield floor_ns, place, _only(wanted, islice(messages, _BATCH))

    channels_by_id = _channels(chunks, _listed(summary) or counts)
    span = (floors[-1], end_ns) if floors else None
    return Storage(channels_by_id, span, lambda ids: in_order(batches(ids)))


def _only(wanted: Collection[int], messages: Iterator[Raw]) -> Iterator[Raw]:
    return (raw for raw in messages if raw[1] in wanted)


def _listed(summary: Summary | None) -> Mapping[int, int]:
    return summary.statistics.channel_message_counts if summary and summary.statistics else {}


def _channels(chunks: Chunks, counts: Mapping[int, int]) -> dict[int, Channel]:
    channels = {}
    for number, each in chunks.channels.items():
        schema = Schema("", each.message_encoding)
        if given := chunks.schemas.get(each.schema_id):
            schema = Schema(given.name, each.message_encoding, given.data, given.encoding)
        channels[number] = Channel(each.topic, schema, counts.get(number))
    return channels
