"""What a search for routes adds to a result. Points are on the two `axes` of the field."""

from pydantic import BaseModel

from playprobe.core.world import Outline
from playprobe.skills.plan import Call

Pair = tuple[float, float]
NOTHING, FREE, REACHED, CROSSED = " .ox"


class Route(BaseModel):
    plan: list[Call]
    seconds: float
    """Of world time."""
    found_after: int
    """In steps of the search."""
    finding: str | None = None
    """Its id, where the route is a bug."""
    track: list[Pair]


class Diversity(BaseModel):
    axes: tuple[str, str]
    low: Pair
    high: Pair
    cells: list[str]
    """The field from `low` to `high`: a character for each cell, row by row."""
    walls: list[tuple[Pair, Pair]] = []
    outlines: list[Outline] = []
    qd_score: list[tuple[int, float]]
    """By steps of the search."""
    field_coverage: list[tuple[int, float]]
    """The share of the field that routes cross, by steps of the search."""
