"""The different routes that a search has found."""

from collections.abc import Sequence
from dataclasses import dataclass

from playprobe.campaigns.routes.likeness import Likeness
from playprobe.campaigns.routes.runner import Episode, Runner, Track
from playprobe.core.geometry import Box


@dataclass(eq=False)
class Entry:
    episode: Episode
    shape: Track
    found_after: int
    is_minimal: bool = False


class Book:
    """It is a meter, so it may know the walls. A search learns only whether a route was new."""

    _likeness: Likeness

    def __init__(self, runner: Runner, walls: Sequence[Box], wanted: int) -> None:
        self.entries: list[Entry] = []
        self.wanted = wanted
        self._runner = runner
        feet = runner.now.position[1]
        waist = feet + runner.traits.height / 2
        self.walls = [w for w in walls if runner.walks and w.low[1] < waist < w.high[1]]
        """Those of the storey that routes start on."""

    @property
    def is_full(self) -> bool:
        return len(self.entries) >= self.wanted

    def enter(self) -> bool:
        """Take in the runner's episode, which has arrived, and tell whether its route is new."""
        runner = self._runner
        if not self.entries:
            self._likeness = Likeness(self.walls, runner.destination(), in_metres=runner.walks)
        episode = runner.episode()
        shape = self._likeness.shape(episode.track)
        if self._has_the_like(shape):
            return False
        self.entries.append(Entry(episode, shape, runner.steps))
        return True

    def may_become(self, entry: Entry, track: Track) -> bool:
        """Whether it would still differ from all others."""
        return not self._has_the_like(self._likeness.shape(track), besides=entry)

    def rewrite(self, entry: Entry, episode: Episode) -> None:
        entry.episode, entry.shape = episode, self._likeness.shape(episode.track)

    def _has_the_like(self, shape: Track, besides: Entry | None = None) -> bool:
        others = (entry for entry in self.entries if entry is not besides)
        return any(self._likeness.are_alike(shape, entry.shape) for entry in others)
