"""What the run loop asks of an agent that learns, beyond playing."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, runtime_checkable

from pydantic import BaseModel


@runtime_checkable
class Keeps(Protocol):
    def keepsakes(self) -> Mapping[str, BaseModel]:
        """What it has learned, by the name of its file in the output folder."""


@runtime_checkable
class PlaysEpisodes(Protocol):
    @property
    def is_spent(self) -> bool:
        """Whether it stopped for lack of episodes, and not of things to try."""

    def remarks(self) -> list[str]:
        """For the result's notes."""


class Deed(NamedTuple):
    """One action between two abstract states."""

    episode: int
    source: str
    """Empty for the start of an episode."""
    action: str
    worked: bool | None = None
    target: str | None = None
    """Each is None until it is known."""


@runtime_checkable
class Narrates(Protocol):
    deeds: list[Deed]
