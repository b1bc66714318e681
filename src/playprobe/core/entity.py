"""The things in a world."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from playprobe.core.geometry import Box

Value = bool | int | float | str

_MOST_BITS = 63


def plain_value(value: Any) -> Any:
    """As a trace can hold it: no NumPy scalar, no very wide integer and no half surrogate pair."""
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    is_wide = isinstance(value, int) and value.bit_length() > _MOST_BITS
    return float(str(value)) if is_wide else value


class Affordance(StrEnum):
    """What an entity offers or does to a player. Agents go by these, never by kinds or names."""

    SELECTABLE = "selectable"
    """It can be used: aimed at and pressed."""
    GUESSED = "guessed"
    """It is selectable by a guess only, so it is tried but never blamed for doing nothing."""
    CLOSE = "close"
    """It takes a hand on it, so it cannot be used from afar."""
    GRABBABLE = "grabbable"
    """Holding it may do what a press does not: it may be dragged or carried."""
    SOCKET = "socket"
    """There are signs that something is meant to be put here."""
    CONTROL = "control"
    """It exists to act on other things, so a change of its own state is no effect."""
    TRIGGER = "trigger"
    """Walking into it does something."""
    BLOCKS = "blocks"
    """It bars the way now, and its box is a fair outline of where."""
    OPENS = "opens"
    """It is meant to stop blocking at some time."""
    HURTS = "hurts"
    MOVES = "moves"
    """It is known to move of its own accord."""
    YIELDS = "yields"
    """It holds a walker up only until it is used or has moved on, as a lift or a swing door."""
    PORTAL = "portal"
    """Walking into it leads elsewhere, so no exit of a place does."""
    ENDS = "ends"
    """Using it or walking into it plainly ends the game."""


@dataclass(frozen=True, slots=True)
class Entity:
    """One thing at one instant.

    A world hands out the same object for as long as nothing about it changes, which lets
    its readers skip it by identity.
    """

    id: str
    """Readable, and the same in every run of the same build."""
    kind: str
    """For reports and rules."""
    box: Box
    affordances: frozenset[Affordance] = frozenset()
    properties: Mapping[str, Value] = field(default_factory=dict)
    breed: str = ""
    """The same for entities with the same listeners and scripts. If empty, `kind` stands for it."""
