"""Where the intruder can go."""

import math
from functools import cache
from itertools import chain, product

from playprobe.core.geometry import Point
from playprobe.core.observation import Place
from playprobe.formats.site import Pair, Rectangle, Site, crosses
from playprobe.navigation.floor import Cell, Floor

RADIUS = 0.25
_PLACES_ACROSS = 100
_FINEST_SPACING = 1.0


class Ground(Floor):
    """The intruder is a point among walls that have grown by its radius."""

    def __init__(self, site: Site) -> None:
        super().__init__(spacing := max(_FINEST_SPACING, max(site.size) / _PLACES_ACROSS))
        self._width, self._depth = site.size
        self._reach = max(2 * spacing, spacing + site.intruder.speed * site.step)
        self._walls = [wall.rectangle for wall in site.walls]
        self._solids = [grown(wall, RADIUS) for wall in self._walls]
        self._near = cache(self._solids_near)
        self._view = cache(self._new_view)
        xs, ys = (
            [min(round(n * spacing, 3), size) for n in range(round(size / spacing) + 1)]
            for size in site.size
        )
        self.index(product(xs, [0.0], ys))

    def is_free(self, point: Pair) -> bool:
        x, y = point
        is_on_site = 0 <= x <= self._width and 0 <= y <= self._depth
        return is_on_site and self._is_clear((x, 0, y), (x, 0, y))

    def joins(self, start: Pair, end: Pair) -> bool:
        """Whether no wall stands between two points, however far apart."""
        return not any(crosses(wall, start, end) for wall in self._walls)

    def slide(self, start: Pair, dx: float, dy: float) -> Pair:
        """Along one axis and then the other, so that no wall is ever leapt."""
        x, y = start
        solids = self._near(self.cell_of((x, 0, y)))
        to_x = min(max(x + dx, 0.0), self._width)
        to_y = min(max(y + dy, 0.0), self._depth)
        for x0, y0, x1, y1 in solids:
            if y0 < y < y1:
                to_x = min(to_x, x0) if x <= x0 else max(to_x, x1)
        for x0, y0, x1, y1 in solids:
            if x0 < to_x < x1:
                to_y = min(to_y, y0) if y <= y0 else max(to_y, y1)
        return to_x, to_y

    def around(self, feet: Point) -> tuple[Place, ...]:
        """The place that a point belongs to, and then its neighbours. In a nook there are none."""
        for place in self.column_at(feet):
            if self._is_clear(feet, place):
                return self._view(place)
        return next(map(self._view, self._in_line(feet)), ())

    def all_places(self) -> list[Point]:
        return [point for point in chain(*self.columns.values()) if self.is_free(point[::2])]

    def _in_line(self, start: Point) -> list[Point]:
        return [end for end in self.near(start, 1) if end != start and self._is_clear(start, end)]

    def _is_clear(self, start: Point, end: Point) -> bool:
        solids = self._near(self.cell_of(start))
        return not (solids and any(crosses(solid, start[::2], end[::2]) for solid in solids))

    def _solids_near(self, cell: Cell) -> list[Rectangle]:
        middle = cell[0] * self.spacing, cell[1] * self.spacing
        return [solid for solid in self._solids if gap(solid, middle) <= self._reach]

    def _laid(self, point: Point) -> Place:
        if point not in self.places:
            self.places[point] = Place(point, tuple(self._in_line(point)))
        return self.places[point]

    def _new_view(self, point: Point) -> tuple[Place, ...]:
        return tuple(map(self._laid, [point, *self._laid(point).exits]))


def grown(rectangle: Rectangle, margin: float) -> Rectangle:
    x0, y0, x1, y1 = rectangle
    return x0 - margin, y0 - margin, x1 + margin, y1 + margin


def gap(rectangle: Rectangle, point: Pair) -> float:
    (x0, y0, x1, y1), (x, y) = rectangle, point
    return math.hypot(max(x0 - x, 0, x - x1), max(y0 - y, 0, y - y1))
