"""What the three kinds of file that hold serialised messages have in common."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from playprobe.formats.ordering import Raw
from playprobe.protocol.schemas import Schema


class Channel(NamedTuple):
    topic: str
    schema: Schema
    listed: int | None
    """How many messages the file says that it has."""


class Storage(NamedTuple):
    """An open file."""

    channels: Mapping[int, Channel]
    span: tuple[int, int] | None
    """The times of its first and last message, if it has any."""
    messages: Callable[[Collection[int]], Iterator[Raw]]
    """Those of some channels, in the order of time."""
