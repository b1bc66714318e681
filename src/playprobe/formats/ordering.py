"""The messages of a bag in the order of time, in bounded memory."""

import heapq
from collections.abc import Iterable, Iterator

from playprobe.core.files import MEGABYTE
from playprobe.formats.damage import LimitError

LARGEST_MESSAGE = 128 * MEGABYTE
LARGEST_BACKLOG = 256 * MEGABYTE
_OVERHEAD = 200
"""Bytes that each waiting message counts for besides its data."""

Raw = tuple[int, int, bytes]
"""A message's time, the id of its channel, and its data."""
Batch = tuple[int, int, Iterable[Raw]]
"""A time that no message of this or a later batch precedes, a place in the file, and messages."""


def in_order(batches: Iterable[Batch]) -> Iterator[Raw]:
    """Only batches whose times overlap are held together. Equal times keep the file's order."""
    held: list[tuple[int, int, int, Raw]] = []
    size = 0
    for floor_ns, place, messages in batches:
        bound = floor_ns, place
        while held and held[0] < bound:
            raw = heapq.heappop(held)[3]
            size -= len(raw[2]) + _OVERHEAD
            yield raw
        for number, raw in enumerate(messages):
            heapq.heappush(held, (raw[0], place, number, raw))
            if (size := size + len(raw[2]) + _OVERHEAD) > LARGEST_BACKLOG:
                raise LimitError(
                    f"more than the limit of {LARGEST_BACKLOG // MEGABYTE} MB of messages would "
                    "have to be sorted at once. Write it again in order and in smaller chunks, "
                    "with `mcap sort` or `rosbags-convert`."
                )
    yield from (entry[3] for entry in sorted(held))


def check_message_size(size: int) -> None:
    if size > LARGEST_MESSAGE:
        raise LimitError(
            f"a message is larger than the limit of {LARGEST_MESSAGE // MEGABYTE} MB. "
            "Leave its topic out of the rules."
        )
