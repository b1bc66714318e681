"""What the searches for routes have in common."""

import random
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np
from pydantic import Field

from playprobe.campaigns.routes.book import Book
from playprobe.campaigns.routes.runner import Leg, Runner, Track
from playprobe.core.options import Options, Texts
from playprobe.session.measures import Ended
from playprobe.skills.inputs import any_input

MOST_ROUTES = 100
LONGEST_LEG = 24


class SearchOptions(Options):
    routes: int = Field(default=10, ge=1, le=MOST_ROUTES)
    """The search ends when it has so many."""
    signals: Texts = Field(default=(), max_length=16)
    """The numbers of the agent that say where it is, in place of its position."""


class Search(Protocol):
    options: ClassVar[type[SearchOptions]]

    def __init__(
        self, runner: Runner, book: Book, seed: int, options: SearchOptions, out: Path
    ) -> None: ...

    def run(self) -> Ended:
        """Until the book is full, it gives up, or the runner's budget is spent."""

    def reached(self) -> Track:
        """The spots in its archive."""

    def qd_scores(self) -> list[tuple[int, float]]:
        """By steps."""


def any_length(rng: random.Random, longest: int = LONGEST_LEG) -> int:
    """Lengths come in all scales."""
    return round(float(longest ** rng.random()))


def any_leg(runner: Runner, rng: random.Random) -> Leg:
    return Leg(any_input(runner.now.controls.axes, rng), any_length(rng))


def spans(tracks: list[Track]) -> Track:
    """How widely each number ranges, and 1 for one that never changed."""
    widths = np.ptp(np.vstack(tracks), axis=0)
    return np.where(widths > 0, widths, 1.0)
