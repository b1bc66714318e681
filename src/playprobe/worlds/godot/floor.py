"""Where the player can be: the probe's survey as places, with their jumps, ledges and pits."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box, Point, along, flat_distance, offset
from playprobe.core.graphs import flood, shortest_path
from playprobe.core.observation import Place
from playprobe.core.world import Traits
from playprobe.navigation.floor import Floor
from playprobe.worlds.godot.controls import Jump
from playprobe.worlds.godot.engine import Engine
from playprobe.worlds.godot.paint import Paint

MOST_PLACES = 12_000
FLUSH = 0.12
"""As a share of the player's height: how far from a floor's level its paint may be."""

_LARGEST_PIT = 6.0
"""In heights of the player, along each side. Anything larger is another part of the level."""
# An open edge lies this far down, so that an agent does not take it and a hole beside it for one.
_VOID = 2.0


class Spot(NamedTuple):
    position: Point
    walks: list[int]
    drops: list[tuple[int, Point]]
    """Each with the point in the air that it starts from."""
    jumps: list[int]
    brinks: list[Point]


class Survey(BaseModel):
    spots: list[Spot]
    is_whole: bool


class SurveyedFloor(Floor):
    def __init__(self, traits: Traits, spacing: float, jump: Jump | None) -> None:
        super().__init__(spacing)
        self.all_places: tuple[Place, ...] = ()
        self.jumps: set[tuple[Point, Point]] = set()
        self.pits: dict[Point, Point] = {}
        """The places that seem to have no way out, each with the one that names its pit."""
        self.bottom = math.inf
        self.is_whole = True
        self._traits = traits
        self._jump = jump

    def extend(self, engine: Engine) -> None:
        """By all that can be reached from where the player stands."""
        request = {"type": "godot.survey", "spacing": self.spacing, "most": MOST_PLACES}
        survey = engine.ask(request, Survey)
        self.is_whole &= survey.is_whole
        spots = survey.spots
        levels = (round(spot.position[1], 1) for spot in spots if spot.brinks or spot.drops)
        paint = Paint(engine, levels, FLUSH * self._traits.height)
        pits = dict(self._pits(spots, engine.entities)) if survey.is_whole else {}
        self.pits |= {spots[index].position: name for index, name in pits.items()}
        for index, spot in enumerate(spots):
            if spot.position not in self.places:
                self._add(self._place(spot, spots, {} if index in pits else pits, paint))
        self.all_places = tuple(self.places.values())

    def place_at(self, feet: Point, barriers: Iterable[Box] = ()) -> Point | None:
        """The nearest that no barrier crowds. On top of a loose thing, the one below."""
        height, margin = self._traits.height, 0.55 * self._traits.radius
        near = [
            box for box in barriers if flat_distance(feet, box.nearest(feet)) < 3 * self.spacing
        ]
        for cells, deepest in ((0, height / 2), (2, 2 * height)):
            for place in self.near(feet, cells):
                is_level = -height / 2 < feet[1] - place[1] < deepest
                if is_level and not any(_crowds(box, place, feet, margin, height) for box in near):
                    return place
        return None

    def leads_straight(self, feet: Point, end: Point) -> bool:
        """Whether there is floor all the way, but for the last bit."""
        length, point = flat_distance(feet, end), feet
        for sample in range(1, int((length - self._traits.radius) / self.spacing)):
            places = self.column_at(along(feet, offset(feet, end), sample * self.spacing / length))
            if not (level := [p for p in places if abs(p[1] - point[1]) < self.spacing]):
                return False
            point = level[0]
        return True

    def way_out(self, start: Point | None, box: Box, margin: float) -> list[Point]:
        """The places up to the nearest that is clear of a box, with no jump on the way."""

        def is_clear(place: Point) -> bool:
            return flat_distance(place, box.nearest(place)) > margin

        def walks(place: Point) -> Iterator[tuple[None, Point]]:
            exits = self.places[place].exits
            return ((None, end) for end in exits if (place, end) not in self.jumps)

        way = shortest_path(start, walks, is_clear) if start and not is_clear(start) else None
        return [place for _, place in way or ()]

    def _add(self, place: Place) -> None:
        self.places[place.position] = place
        self.index([place.position])
        self.bottom = min(self.bottom, place.position[1])

    def _place(self, spot: Spot, spots: list[Spot], pits: dict[int, Point], paint: Paint) -> Place:
        """What an agent should try just once, and last, is a ledge rather than an exit."""
        here, ledges = spot.position, []
        ends = [index for index in spot.walks if index < len(spots)]
        for index, brink in spot.drops:
            if paint.at(brink):
                ledges.append(brink)
            elif index in pits:
                ledges.append(spots[index].position)
            elif index < len(spots):
                ends.append(index)
        for brink in spot.brinks:
            ledges.append(brink if paint.at(brink) else along(brink, (0, -_VOID, 0)))
            if island := self._island(here, brink, spot, spots, paint):
                ledges.append(island)
                self.jumps.add((here, island))
        leaps = [i for i in spot.jumps if i < len(spots) and i not in pits and i not in ends]
        self.jumps.update((here, spots[index].position) for index in leaps)
        exits = dict.fromkeys(spots[index].position for index in [*ends, *leaps])
        return Place(here, tuple(exits), tuple(ledges))

    def _island(
        self, here: Point, brink: Point, spot: Spot, spots: list[Spot], paint: Paint
    ) -> Point | None:
        """A point within a jump that looks like floor, though the survey found none that way."""
        if self._jump is None or paint.at(brink):
            return None
        way, length = offset(here, brink), math.dist(here, brink)
        for end in (spots[index].position for index in spot.jumps if index < len(spots)):
            if flat_distance(end, along(here, way, flat_distance(here, end) / length)) < 0.01:
                return None
        reach = self._jump.speed * (self._jump.rise_seconds + self._jump.fall_seconds)
        cells = range(int(reach / self.spacing), 2, -1)
        points = (along(here, way, cell * self.spacing / length) for cell in cells)
        return next(filter(paint.at, points), None)

    def _pits(self, spots: list[Spot], entities: Sequence[Entity]) -> Iterator[tuple[int, Point]]:
        """A pit is small, and leads neither back nor to anything that might let the player out."""
        hopes = [
            e.box for e in entities if e.kind == "zone" or Affordance.SELECTABLE in e.affordances
        ]
        onward = [[*s.walks, *s.jumps, *(index for index, _ in s.drops)] for s in spots]
        backward: list[list[int]] = [[] for _ in spots]
        for start, ends in enumerate(onward):
            for end in ends:
                backward[end].append(start)
        edges = [index for index, spot in enumerate(spots) if spot.brinks or not index]
        cut_off = set(range(len(spots))) - flood(edges, backward.__getitem__)
        most = (_LARGEST_PIT * self._traits.height / self.spacing) ** 2
        while cut_off:
            pit = flood([min(cut_off)], onward.__getitem__)
            cut_off -= pit
            places = [spots[index].position for index in pit]
            if len(pit) <= most and not any(self._touches(p, box) for box in hopes for p in places):
                yield from ((index, min(places)) for index in pit)

    def _touches(self, place: Point, box: Box) -> bool:
        middle = along(place, (0, self._traits.height / 2, 0))
        return math.dist(middle, box.nearest(middle)) < self._traits.height / 2


def _crowds(box: Box, place: Point, feet: Point, margin: float, height: float) -> bool:
    if box.low[1] > place[1] + height or box.high[1] < place[1]:
        return False
    lift = 0, min(height, box.high[1] - place[1]) / 2, 0
    is_between = box.crosses(along(feet, lift), along(place, lift))
    gap = offset(place, box.nearest(place))
    return is_between or max(abs(gap[0]), abs(gap[2])) < margin
