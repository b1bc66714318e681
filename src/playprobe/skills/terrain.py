"""The map that an agent builds as it explores."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterator

from playprobe.core.geometry import Box, Point, flat_distance
from playprobe.core.observation import Place
from playprobe.core.world import Traits

Edge = tuple[Point, Point]
Tile = tuple[int, int]

_TILE = 2.0
_LONGEST_STEP = 2.0
_STEP_OVER = 0.3
_DRIFT = 0.25
_BUMP_TOLL = 5.0
_BUMPS_TO_GIVE_UP = 3


class Terrain:
    def __init__(self, traits: Traits) -> None:
        self.places: dict[Point, Place] = {}
        self.costs: dict[Point, dict[Point, float]] = {}
        """The steps that are believed to be possible now. The frontier is here too, with none."""
        self.frontier: set[Point] = set()
        """Places that a known one leads to and that were never seen."""
        self.growth = 0
        """Goes up when the lasting shape of the map changes."""
        self.closures = 0
        """Goes up when a step becomes impossible."""
        self._traits = traits
        self._known: set[Place] = set()
        self._latest: tuple[Place, ...] = ()
        self._tiles: dict[Tile, list[Point]] = defaultdict(list)
        self._obstacles: dict[str, tuple[Box, float]] = {}
        self._obstacles_by_tile: dict[Tile, set[str]] = defaultdict(set)
        self._tolls: dict[Edge, dict[str, float]] = defaultdict(dict)
        self._edges_of: dict[str, set[Edge]] = defaultdict(set)
        self._bumps: Counter[Edge] = Counter()

    def learn(self, places: tuple[Place, ...]) -> None:
        if places is not self._latest and not self._known.issuperset(places):
            self.growth += 1
            for place in places:
                if place not in self._known:
                    self._add(place)
        self._latest = places

    def near(self, point: Point, radius: float) -> list[Point]:
        """The known places within a distance, seen from above."""
        tiles = _tiles(Box(point, point), radius)
        places = (place for tile in tiles for place in self._tiles.get(tile, ()))
        return [place for place in places if flat_distance(place, point) <= radius]

    def around(self, box: Box, margin: float) -> Iterator[Point]:
        """The known places in or near a box, and some more."""
        (x0, _, z0), (x1, _, z1) = box
        if (x1 - x0) * (z1 - z0) > len(self._tiles) * _TILE**2:
            return iter(self.places)
        return (place for tile in _tiles(box, margin) for place in self._tiles.get(tile, ()))

    def edges_through(self, box: Box) -> list[Edge]:
        swollen = self._swollen(box)
        (x0, _, z0), (x1, _, z1) = swollen
        return [
            (start, end)
            for start in self.around(swollen, _LONGEST_STEP)
            for end in self.places[start].exits
            # Most steps stay on one side of it, which is far quicker to see than a crossing.
            if (start[0] > x0 or end[0] > x0)
            and (start[0] < x1 or end[0] < x1)
            and (start[2] > z0 or end[2] > z0)
            and (start[2] < z1 or end[2] < z1)
            and swollen.crosses(start, end)
        ]

    def obstruct(self, name: str, box: Box | None, toll: float = math.inf) -> None:
        """Put an obstacle that costs `toll` metres to pass, or with no box take it away."""
        obstacle = (self._swollen(box), toll) if box else None
        if obstacle == (old := self._obstacles.get(name)):
            return
        if old and obstacle and old[1] == toll < math.inf and _is_close(old[0], obstacle[0]):
            return
        if old:
            for tile in _tiles(self._obstacles.pop(name)[0], _LONGEST_STEP):
                self._obstacles_by_tile[tile].discard(name)
            for edge in self._edges_of.pop(name, ()):
                del self._tolls[edge][name]
                self._price(edge)
        if box and obstacle:
            self._obstacles[name] = obstacle
            for tile in _tiles(obstacle[0], _LONGEST_STEP):
                self._obstacles_by_tile[tile].add(name)
            for edge in self.edges_through(box):
                self._charge(edge, name)

    def bars(self, name: str, box: Box) -> bool:
        """Whether an obstacle is believed to stand in just this box."""
        return self._obstacles.get(name) == (self._swollen(box), math.inf)

    def lasting_bars(self, except_by: Container[str]) -> set[Edge]:
        """The steps that were given up, or that an obstacle bars."""
        solid = (name for name, (_, toll) in self._obstacles.items() if toll == math.inf)
        barred = (self._edges_of[name] for name in solid if name not in except_by)
        return set(filter(self.is_given_up, self._bumps)).union(*barred)

    def bump(self, edge: Edge) -> None:
        """A step did not work for no known reason: avoid it, and in the end give it up."""
        self._bumps[edge] += 1
        self._price(edge)
        self.growth += self.is_given_up(edge)

    def is_given_up(self, edge: Edge) -> bool:
        return self._bumps.get(edge, 0) >= _BUMPS_TO_GIVE_UP

    def has_given_up(self) -> bool:
        return any(map(self.is_given_up, self._bumps))

    def forget_bumps(self) -> None:
        edges = list(self._bumps)
        self.growth += self.has_given_up()
        self._bumps.clear()
        for edge in edges:
            self._price(edge)

    def _add(self, place: Place) -> None:
        start = place.position
        tile = _tile(start)
        if old := self.places.get(start):
            self._known.discard(old)
            self.closures += 1
        else:
            self._tiles[tile].append(start)
        self._known.add(place)
        self.places[start] = place
        self.frontier.discard(start)
        self.costs[start] = {end: math.dist(start, end) for end in place.exits}
        for end in place.exits:
            if end not in self.costs:
                self.costs[end] = {}
                self.frontier.add(end)
        for name in self._obstacles_by_tile.get(tile, ()):
            for end in place.exits:
                if self._obstacles[name][0].crosses(start, end):
                    self._charge((start, end), name)

    def _charge(self, edge: Edge, name: str) -> None:
        self._tolls[edge][name] = self._obstacles[name][1]
        self._edges_of[name].add(edge)
        self._price(edge)

    def _price(self, edge: Edge) -> None:
        start, end = edge
        cost = math.dist(start, end) + _BUMP_TOLL * self._bumps.get(edge, 0)
        cost += sum(self._tolls.get(edge, {}).values())
        if cost < math.inf and not self.is_given_up(edge) and end in self.places[start].exits:
            self.costs[start][end] = cost
        elif self.costs[start].pop(end, None) is not None:
            self.closures += 1

    def _swollen(self, box: Box) -> Box:
        """Where feet cannot be. Half the radius is enough, since a body slides past corners."""
        (x0, y0, z0), (x1, y1, z1) = box
        margin = self._traits.radius / 2
        low = x0 - margin, y0 - self._traits.height, z0 - margin
        return Box(low, (x1 + margin, y1 - _STEP_OVER, z1 + margin))


def _is_close(a: Box, b: Box) -> bool:
    """A toll only steers, so it need not follow every inch of what moves."""
    return max(map(math.dist, a, b)) < _DRIFT


def _tile(point: Point) -> Tile:
    return int(point[0] // _TILE), int(point[2] // _TILE)


def _tiles(box: Box, margin: float) -> list[Tile]:
    (x0, _, z0), (x1, _, z1) = box
    first, last = _tile((x0 - margin, 0, z0 - margin)), _tile((x1 + margin, 0, z1 + margin))
    return [(x, z) for x in range(first[0], last[0] + 1) for z in range(first[1], last[1] + 1)]
