"""Timed events: all that a trace stores and all that the oracle sees."""

from enum import StrEnum
from typing import Any, NamedTuple

NS_PER_SECOND = 1_000_000_000


class Event(NamedTuple):
    time_ns: int
    """When it was received."""
    topic: str
    """A row of a table has the empty topic."""
    data: Any
    """JSON-like: mappings, sequences, numbers, text and Booleans."""


class Topic(StrEnum):
    """The topics of a played run. Its clock is world time, added up over all episodes."""

    RESET = "/world/reset"
    """An episode starts and nothing from before holds: `seed`."""
    ENTITY = "/world/entity"
    """An entity came or changed: `id`, `kind`, `position`, `box`, `affordances`, `properties`.
    It holds until the next one with that `id`. When it goes: `id` and `gone`."""
    AGENT = "/world/agent"
    """Each step, after the entities: `id`, `position`, `properties`, `action`, `used`."""
    CALL = "/world/call"
    """A skill call began: `agent`, `skill` and its arguments."""
    FAULT = "/world/fault"
    """`finding`, `kind`, `message`."""
    MAP = "/world/map"
    """Once, at the end: `places`, `walls`, and as `visited` the places seen from close by."""
