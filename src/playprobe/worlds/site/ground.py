"""Where the intruder can go."""

import math
from functools import cache
from itertools import product

from playprobe.core.observation import Place
from playprobe.formats.site import Pair, Rectangle, Site, crosses
from playprobe.navigation.floor import AROUND

RADIUS = 0.25
_PLACES_ACROSS = 100
_FINEST_PITCH = 1.0

Node = tuple[int, int]


class Ground:
    """The intruder is a point among walls that have grown by its radius."""

    def __init__(self, site: Site) -> None:
        self._width, self._depth = site.size
        self._pitch = max(_FINEST_PITCH, max(site.size) / _PLACES_ACROSS)
        self._reach = max(2 * self._pitch, self._pitch + site.intruder.speed * site.step)
        self._walls = [wall.rectangle for wall in site.walls]
        self._solids = [grown(wall, RADIUS) for wall in self._walls]
        self._last = self._node(site.size)
        self._point = cache(self._new_point)
        self._near = cache(self._solids_near)
        self._place = cache(self._new_place)
        self._view = cache(self._new_view)

    def is_free(self, point: Pair) -> bool:
        x, y = point
        is_on_site = 0 <= x <= self._width and 0 <= y <= self._depth
        return is_on_site and self._is_clear(self._node(point), point, point)

    def joins(self, start: Pair, end: Pair) -> bool:
        """Whether no wall stands between two points, however far apart."""
        return not any(crosses(wall, start, end) for wall in self._walls)

    def slide(self, start: Pair, dx: float, dy: float) -> Pair:
        """Along one axis and then the other, so that no wall is ever leapt."""
        x, y = start
        solids = self._near(self._node(start))
        to_x = min(max(x + dx, 0.0), self._width)
        to_y = min(max(y + dy, 0.0), self._depth)
        for x0, y0, x1, y1 in solids:
            if y0 < y < y1:
                to_x = min(to_x, x0) if x <= x0 else max(to_x, x1)
        for x0, y0, x1, y1 in solids:
            if x0 < to_x < x1:
                to_y = min(to_y, y0) if y <= y0 else max(to_y, y1)
        return to_x, to_y

    def around(self, point: Pair) -> tuple[Place, ...]:
        """The place that a point belongs to, and then its neighbours. In a nook there are none."""
        home = self._node(point)
        if not self._near(home) or self._is_clear(home, point, self._point(home)):
            return self._view(home)
        others = sorted(self._beside(home), key=lambda node: math.dist(point, self._point(node)))
        reachable = (node for node in others if self._is_clear(home, point, self._point(node)))
        return next(map(self._view, reachable), ())

    def all_places(self) -> list[Pair]:
        columns, rows = self._last
        points = map(self._point, product(range(columns + 1), range(rows + 1)))
        return [point for point in points if self.is_free(point)]

    def _node(self, point: Pair) -> Node:
        return round(point[0] / self._pitch), round(point[1] / self._pitch)

    def _new_point(self, node: Node) -> Pair:
        x, y = round(node[0] * self._pitch, 3), round(node[1] * self._pitch, 3)
        return min(x, self._width), min(y, self._depth)

    def _beside(self, node: Node) -> list[Node]:
        columns, rows = self._last
        nodes = ((node[0] + dx, node[1] + dy) for dx, dy in AROUND)
        return [(x, y) for x, y in nodes if 0 <= x <= columns and 0 <= y <= rows]

    def _is_clear(self, node: Node, start: Pair, end: Pair) -> bool:
        solids = self._near(node)
        return not (solids and any(crosses(solid, start, end) for solid in solids))

    def _solids_near(self, node: Node) -> list[Rectangle]:
        point = self._point(node)
        return [solid for solid in self._solids if gap(solid, point) <= self._reach]

    def _exits(self, node: Node) -> list[Node]:
        here = self._point(node)
        return [n for n in self._beside(node) if self._is_clear(node, here, self._point(n))]

    def _new_place(self, node: Node) -> Place:
        here, *exits = ((x, 0.0, y) for x, y in map(self._point, [node, *self._exits(node)]))
        return Place(here, tuple(exits))

    def _new_view(self, node: Node) -> tuple[Place, ...]:
        return tuple(map(self._place, [node, *self._exits(node)]))


def grown(rectangle: Rectangle, margin: float) -> Rectangle:
    x0, y0, x1, y1 = rectangle
    return x0 - margin, y0 - margin, x1 + margin, y1 + margin


def gap(rectangle: Rectangle, point: Pair) -> float:
    (x0, y0, x1, y1), (x, y) = rectangle, point
    return math.hypot(max(x0 - x, 0, x - x1), max(y0 - y, 0, y - y1))
