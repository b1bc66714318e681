"""A level as rooms: the ways between them, and from which a thing can be seen."""

import math
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cache

from playprobe.core.geometry import Box, Point
from playprobe.core.graphs import flood
from playprobe.worlds.lab.layout import Layout
from playprobe.worlds.lab.shapes import HEIGHT
from playprobe.worlds.lab.vision import Vision

Room = Point
"""One of its places stands for it."""

_SIZE_OF_A_THING = 2


class Rooms:
    def __init__(self, layout: Layout, view_distance: float) -> None:
        self._layout, places = layout, layout.floorplan.places
        self._distance = view_distance + _SIZE_OF_A_THING
        self._vision = Vision(layout.structure, layout.fixtures, [*places.values()], view_distance)
        self.doors = [thing.id for thing in layout.fixtures if thing.kind == "door"]
        self._lookouts, self._neighbours = cache(self._find_lookouts), cache(self._find_neighbours)
        self._seen_from = cache(self._find_views)
        barred = self._barred()

        def in_its_room(place: Point) -> Iterator[Point]:
            both_ways = (end for end in places[place].exits if place in places[end].exits)
            return (end for end in both_ways if (place, end) not in barred and end not in self.of)

        self.of: dict[Point, Room] = {}
        for seed in places:
            if seed not in self.of:
                self.of |= dict.fromkeys(flood([seed], in_its_room), seed)
        self._ways: dict[Room, set[tuple[Room, frozenset[str]]]] = defaultdict(set)
        for place in places:
            for end in places[place].exits:
                doors = frozenset(barred.get((place, end), ()))
                self._ways[self.of[place]].add((self.of[end], doors))

    def around(self, point: Point, distance: float) -> set[Room]:
        return {room for place, room in self.of.items() if math.dist(place, point) <= distance}

    def reach(self, room: Room, opened: Set[str]) -> set[Room]:
        return flood([room], lambda at: (end for end, doors in self._ways[at] if doors <= opened))

    def shows(self, name: str, reach: Set[Room], opened: frozenset[str]) -> bool:
        return not reach.isdisjoint(self._seen_from(name, opened & self._neighbours(name)))

    def _barred(self) -> dict[tuple[Point, Point], set[str]]:
        barred = defaultdict(set)
        for door in self.doors:
            (x0, y0, z0), (x1, y1, z1) = self._layout.boxes[door]
            leaf = Box((x0 - 0.1, y0 - HEIGHT, z0 - 0.1), (x1 + 0.1, y1 - 0.3, z1 + 0.1))
            for place in self._lookouts(door):
                for end in self._layout.floorplan.places[place].exits:
                    if leaf.crosses(place, end):
                        barred[place, end].add(door)
        return barred

    def _find_lookouts(self, name: str) -> set[Point]:
        cell, places = self._layout.things[name].cell, self._layout.floorplan.places
        return {place for place in places if math.dist(place, cell) < self._distance}

    def _find_neighbours(self, name: str) -> set[str]:
        """The doors that may hide it."""
        return {door for door in self.doors if self._lookouts(name) & self._lookouts(door)}

    def _find_views(self, name: str, opened: frozenset[str]) -> set[Room]:
        view = self._vision.view
        return {self.of[at] for at in self._lookouts(name) if name in view(at, opened, {}).things}
