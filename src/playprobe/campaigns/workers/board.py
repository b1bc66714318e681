"""What the workers of one run have in common."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from playprobe.agents.colleagues import Colleagues
from playprobe.session.exploration import Candidate


class Board:
    """It is kept outside all workers, so that what one has posted outlives it."""

    def __init__(self) -> None:
        self._owners: dict[Hashable, int] = {}
        self._news: list[tuple[int, Any]] = []
        self._read: dict[int, int] = defaultdict(int)
        self._candidates: dict[str, Candidate] = {}
        self._starts: list[int] = []
        self._is_closed = False

    def check_in(self, worker: int) -> None:
        """A second time means that it died, so its claims go back to the pool."""
        self._starts.append(worker)
        self._owners = {work: owner for work, owner in self._owners.items() if owner != worker}
        self._news = [(-1 if author == worker else author, item) for author, item in self._news]
        self._read[worker] = 0

    def claim(self, worker: int, work: Hashable) -> bool:
        return self._owners.setdefault(work, worker) == worker

    def exchange(self, worker: int, news: Sequence[Any]) -> list[Any]:
        unread = self._news[self._read[worker] :]
        self._news += [(worker, item) for item in news]
        self._read[worker] = len(self._news)
        return [item for author, item in unread if author != worker]

    def post(self, candidates: Mapping[str, Candidate]) -> None:
        self._candidates = {**candidates, **self._candidates}

    def candidates(self) -> dict[str, Candidate]:
        return self._candidates

    def deaths(self) -> int:
        return len(self._starts) - len(set(self._starts))

    def close(self) -> None:
        self._is_closed = True

    def is_closed(self) -> bool:
        return self._is_closed


class AtBoard(Colleagues):
    def __init__(self, board: Callable[..., Any], worker: int) -> None:
        self._board, self._worker = board, worker
        self._mine: set[Hashable] = set()

    def claim(self, work: Hashable) -> bool:
        if work not in self._mine and self._board("claim", self._worker, work):
            self._mine.add(work)
        return work in self._mine

    def exchange(self, news: Sequence[Any]) -> list[Any]:
        return list(self._board("exchange", self._worker, news))
