"""The routes of a search as SVG: on their field, and as curves of how they came."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from playprobe.run.routes import Diversity, Pair

WIDTH = 1000
_TALLEST = 700
_GOLDEN_ANGLE = 137.5
CURVE_WIDTH, CURVE_HEIGHT = 400, 120


class Sheet:
    """The second axis points up. Metres have one scale, and other signals fill the sheet."""

    def __init__(self, field: Diversity) -> None:
        self._field = field
        across, up = (high - low or 1 for low, high in zip(field.low, field.high, strict=True))
        scales = WIDTH / across, _TALLEST / up
        self._scales = (min(scales),) * 2 if field.axes == ("x", "z") else scales
        self.width, self.height = across * self._scales[0], up * self._scales[1]

    def at(self, point: Pair) -> Pair:
        (x, y), (left, bottom), (across, up) = point, self._field.low, self._scales
        return round((x - left) * across, 1), round(self.height - (y - bottom) * up, 1)

    def points(self, points: Iterable[Pair]) -> str:
        return " ".join("{:g},{:g}".format(*self.at(point)) for point in points)

    def walls(self) -> str:
        corners = ((*self.at(low), *self.at(high)) for low, high in self._field.walls)
        return "".join(f"M{x0:g} {y0:g}H{x1:g}V{y1:g}H{x0:g}z" for x0, y0, x1, y1 in corners)

    def cells(self, sign: str) -> str:
        rows = self._field.cells
        wide, tall = self.width / len(rows[0]), self.height / len(rows)
        return "".join(
            f"M{start * wide:.1f} {self.height - index * tall:.1f}"
            f"h{length * wide:.1f}v{-tall:.2f}h{-length * wide:.1f}z"
            for index, row in enumerate(rows)
            for start, length in _runs(row, sign)
        )


class Curve(NamedTuple):
    path: str
    low: float
    high: float


def curve(values: Sequence[tuple[int, float]], steps: int) -> Curve:
    """In steps, from 0 to the end of the search."""
    heights = [0, *(value for _, value in values)]
    low, high = min(heights), max(heights)

    def y(value: float) -> float:
        return round(CURVE_HEIGHT * (1 - (value - low) / (high - low or 1)), 1)

    rises = "".join(f"H{CURVE_WIDTH * at / (steps or 1):.1f}V{y(value)}" for at, value in values)
    return Curve(f"M0 {y(0)}{rises}H{CURVE_WIDTH}", low, high)


def hue(number: int) -> int:
    """Each is far from those just before it."""
    return round(220 + (number - 1) * _GOLDEN_ANGLE) % 360


def _runs(row: str, sign: str) -> Iterator[tuple[int, int]]:
    start = 0
    for own, run in groupby(row):
        length = len([*run])
        if own == sign:
            yield start, length
        start += length
