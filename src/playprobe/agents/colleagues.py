"""How an agent divides work with those that play other copies of the same world."""

from collections.abc import Hashable, Sequence
from typing import Any, Protocol, runtime_checkable


class Colleagues:
    """This base class is for an agent that has none. All arguments travel between processes."""

    def claim(self, work: Hashable) -> bool:
        """Whether the work is this agent's to do: now, or since an earlier claim."""
        return True

    def exchange(self, news: Sequence[Any]) -> list[Any]:
        """Tell the others some news, and get theirs that is not yet known here."""
        return []


@runtime_checkable
class SharesWork(Protocol):
    """A strategy that is no such one just plays with another seed in each worker."""

    def join(self, colleagues: Colleagues) -> None:
        """Called before the first step."""


@runtime_checkable
class SharesNews(Protocol):
    def confer(self) -> None:
        """Exchange news now. Called once more when all is played."""
