"""Finds the rooms of a level, and so its model."""

import math
from collections import defaultdict
from collections.abc import Iterator

from playprobe.core.errors import InputError
from playprobe.core.geometry import Point
from playprobe.core.graphs import breadth_first, flood
from playprobe.formats.level import Level, Thing
from playprobe.models.efsm import Model
from playprobe.models.maze import Maze, Site, model_of_maze
from playprobe.worlds.lab.layout import Layout
from playprobe.worlds.lab.shapes import turned

_REACH = {"button": 1.5, "flag": 0.5}
Way = tuple[Point, Point]


def model_of_level(level: Level) -> Model:
    return model_of_maze(_Survey(level).maze())


class _Survey:
    def __init__(self, level: Level) -> None:
        self._name, self._layout = level.origin, Layout(level)
        self._floorplan = self._layout.floorplan
        self._doors = [thing for thing in self._layout.fixtures if thing.kind == "door"]
        self._sides = {door.id: self._sides_of(door) for door in self._doors}
        self._barred: dict[Way, list[str]] = defaultdict(list)
        for door, (one, other) in self._sides.items():
            if one and other:
                self._barred[one, other].append(door)
                self._barred[other, one].append(door)
        self._room: dict[Point, int] = {}
        self._drops: dict[int, set[int]] = defaultdict(set)
        self._find_rooms()

    def maze(self) -> Maze:
        layout, sites = self._layout, list(self._sites())
        start = self._start(sites)
        placed = {site.entity for site in sites}
        return Maze(
            name=self._name,
            start=start.id,
            sites=sites if start in sites else [start, *sites],
            doors={door.id: door.symbol == "od" for door in self._doors},
            links=[
                (source, target.id)
                for source, targets in layout.targets.items()
                for target in targets
                if target.kind == "door"
            ],
            crossings=dict(self._crossings()),
            drops={room: self._beyond(room) for room in list(self._drops)},
            left_out=[
                f"No one can walk to the {thing.kind} '{thing.id}', even with all doors open."
                for thing in layout.fixtures
                if thing.kind in ("door", *_REACH) and thing.id not in placed
            ],
        )

    def _sides_of(self, door: Thing) -> tuple[Point | None, Point | None]:
        """The leaf stands between the door's own cell and the one that it faces."""
        (x, y, z), (dx, dz) = door.cell, turned(-1, 0, door.facing)
        low, high = sorted([(x, y, z), (x + dx, y, z + dz)])
        return self._place_in(low), self._place_in(high)

    def _place_in(self, cell: Point) -> Point | None:
        place = self._floorplan.place_at(cell)
        return place if place and place[::2] == cell[::2] else None

    def _exits(self, place: Point) -> Iterator[Point]:
        """Without those across corners, which lead nowhere that two straight ones do not."""
        for end in self._floorplan.places[place].exits:
            if (end[0] == place[0] or end[2] == place[2]) and (place, end) not in self._barred:
                yield end

    def _find_rooms(self) -> None:
        places = self._floorplan.places

        def both_ways(place: Point) -> Iterator[Point]:
            return (end for end in self._exits(place) if place in places[end].exits)

        for number, seed in enumerate(places):
            if seed not in self._room:
                self._room |= dict.fromkeys(breadth_first([seed], both_ways), number)
        for place, room in self._room.items():
            for end in self._exits(place):
                if place not in places[end].exits:
                    self._drops[room].add(self._room[end])

    def _beyond(self, room: int) -> set[int]:
        return flood([room], self._drops.__getitem__) - {room}

    def _sites(self) -> Iterator[Site]:
        for thing in self._layout.fixtures:
            if thing.kind == "door":
                low, high = self._sides[thing.id]
                if low:
                    yield Site(thing.id, "-", self._room[low], low)
                if high:
                    yield Site(thing.id, "+", self._room[high], high)
            elif thing.kind in _REACH and (place := self._place_for(thing)):
                is_flag = thing.kind == "flag"
                yield Site(thing.id, "flag" if is_flag else "button", self._room[place], place)

    def _place_for(self, thing: Thing) -> Point | None:
        near = (p for p in self._room if math.dist(p, thing.cell) <= _REACH[thing.kind])
        return self._place_in(thing.cell) or min(
            near, key=lambda place: math.dist(place, thing.cell), default=None
        )

    def _crossings(self) -> Iterator[tuple[tuple[str, str], list[str]]]:
        for door, (low, high) in self._sides.items():
            if low and high:
                for (start, end), signs in (((low, high), "-+"), ((high, low), "+-")):
                    if end in self._floorplan.places[start].exits:
                        yield (door + signs[0], door + signs[1]), self._barred[start, end]

    def _start(self, sites: list[Site]) -> Site:
        """The nearest button or flag in the first room, or else the agent's own place."""
        agent, player = next(iter(self._layout.start().players.items()))
        x, y, z = player.feet
        place = self._floorplan.place_at((x, self._layout.physics.floor_below((x, y, z)), z))
        if place is None:
            raise InputError(f"{self._name}: the agent '{agent}' stands on no floor.")
        room = self._room[place]
        return min(
            (site for site in sites if site.room == room and not site.is_side),
            key=lambda site: math.dist(site.position or place, place),
            default=Site(agent, "agent", room, place),
        )
