"""Where things stand in this episode, what opens what, and the ways that follow from it."""

import math
from collections.abc import Iterator, Mapping, Set

from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Point
from playprobe.navigation.paths import Graph, cheapest_path, reachable
from playprobe.skills.memory import Memory

_AT_HAND = 0.6
# In metres of walking.
_DOOR_TOLL = 1.0
_LOCK_TOLL = 10.0
_OBSTACLE_TOLL = 8.0
_BOTTLENECK_TOLL = 20.0


class KeyPlanner:
    def __init__(self, memory: Memory) -> None:
        self.things: dict[str, Entity] = {}
        """As last seen in this episode or else, if they are there from the start, as at first."""
        self.sources: dict[str, str] = {}
        """What must be used for a thing to come out of it."""
        self.locks: dict[str, set[str]] = {}
        """Gates that a use did not open, with what was held in vain."""
        self.keys: dict[str, str] = {}
        """What was held when a lock gave way."""
        self.held: set[str] = set()
        self.is_desperate = False
        """Whether a lock is also tried with things that are nothing like it."""
        self._memory = memory
        self._first: dict[str, Entity] = {}

    def restart(self) -> None:
        self.things = {name: e for name, e in self._first.items() if name not in self.sources}

    def look(self) -> None:
        now = self._memory.now
        for entity in now.entities:
            if entity.id not in self._first:
                self._first[entity.id] = entity
                for name in now.used:
                    if name in self.things and self.things[name].box.contains(entity.box.centre):
                        self.sources[entity.id] = name
            self.things[entity.id] = entity
        self.held.update([now.holding] if now.holding else ())

    def offers(self, affordance: Affordance) -> list[str]:
        return [name for name, entity in self._first.items() if affordance in entity.affordances]

    def has(self, name: str, affordance: Affordance) -> bool:
        return name in self.things and affordance in self.things[name].affordances

    def spots_by(self, name: str) -> set[Point]:
        """To use it from, or to use what it is in. None if it can no longer be had."""
        while name not in self.things and name in self.sources:
            name = self.sources[name]
        if not self.has(name, Affordance.SELECTABLE):
            return set()
        box, terrain = self.things[name].box, self._memory.terrain
        near = terrain.around(box, _AT_HAND)
        return {place for place in near if 0 < math.dist(place, box.nearest(place)) <= _AT_HAND}

    def spots_in(self, name: str) -> set[Point]:
        box = self.things[name].box
        return set(filter(box.contains, self._memory.terrain.around(box, 0)))

    def blockers(self) -> dict[Point, str]:
        """What moves counts only while it is in sight."""
        return {
            place: name
            for name, entity in self.things.items()
            if Affordance.BLOCKS in entity.affordances
            and (Affordance.MOVES not in entity.affordances or self._memory.sees(name))
            for place in self.spots_in(name)
        }

    def is_locked(self, name: str) -> bool:
        return name in self.locks and self.has(name, Affordance.BLOCKS)

    def fitting(self) -> dict[str, str]:
        """For each lock that can be got past: its key, or the next to try.

        Each key can be reached through the locks that come before its own.
        """
        fitting: dict[str, str] = {}
        while True:
            reach = self._reach(self._graph(fitting.keys(), self.blockers()))
            at_hand = [
                name
                for name in self.offers(Affordance.GRABBABLE)
                if name == self._memory.now.holding or self.spots_by(name) & reach
            ]
            shut = (lock for lock in self.locks if self.is_locked(lock) and lock not in fitting)
            found = {lock: key for lock in shut if (key := self._best_key(lock, at_hand))}
            if not found:
                return fitting
            fitting |= found

    def route(self, spots: Set[Point], unlocked: Set[str]) -> list[Point] | None:
        """Through doors, through these locks, and through what can be lifted out of the way."""
        here, graph = self._memory.now.place, self._graph(unlocked, self.blockers())
        return cheapest_path(graph, here, spots) if here and here in graph else None

    def room_to_put_down(self, keep: Set[Point]) -> tuple[Point, Point] | None:
        """Where to stand and where to leave a thing, so that `keep` can still be walked to."""
        import networkx as nx  # At the top it would slow the start of every command.

        here, blockers = self._memory.now.place, self.blockers()
        terrain = self._memory.terrain
        pits = {start for start, place in terrain.places.items() if not place.exits}
        floor = nx.Graph(self._steps(without=blockers.keys() | terrain.frontier | pits))
        if here is None or here not in floor:
            return None
        obstacles = {p for p, name in blockers.items() if not self.has(name, Affordance.OPENS)}
        narrows = set(nx.articulation_points(nx.Graph(self._steps(without=obstacles))))
        sole_access = {min(by) for n in self.things if len(by := self.spots_by(n) - obstacles) == 1}
        taken = {spot for n, e in self.things.items() if e.affordances for spot in self.spots_in(n)}
        options = sorted(
            (way + _BOTTLENECK_TOLL * (spot in narrows or spot in sole_access), stand, spot)
            for stand, way in nx.single_source_shortest_path_length(floor, here).items()
            for spot in floor[stand]
            if spot not in taken
        )
        for _, stand, spot in options:
            if keep & nx.node_connected_component(nx.restricted_view(floor, [spot], []), stand):
                return stand, spot
        return None

    def _steps(self, without: Set[Point]) -> Iterator[tuple[Point, Point]]:
        for start, place in self._memory.terrain.places.items():
            if start not in without:
                yield from ((start, end) for end in place.exits if end not in without)

    def _best_key(self, lock: str, at_hand: list[str]) -> str | None:
        """One that is like the lock, and of a kind that has opened others."""
        if lock in self.keys:
            return self.keys[lock] if self.keys[lock] in at_hand else None
        kinds = {self._first[key].kind for key in self.keys.values()}
        marks = {each for each in self._first[lock].properties.items() if type(each[1]) is not bool}

        def doubt(name: str) -> int:
            thing = self._first[name]
            return marks.isdisjoint(thing.properties.items()) + bool(
                kinds and thing.kind not in kinds
            )

        best = min(
            (name for name in at_hand if name not in self.locks[lock]), key=doubt, default=None
        )
        return best if best and (self.is_desperate or not doubt(best)) else None

    def _graph(self, unlocked: Set[str], blockers: Mapping[Point, str]) -> Graph:
        terrain = self._memory.terrain
        tolls = {place: self._toll(name, unlocked) for place, name in blockers.items()}
        graph: dict[Point, dict[Point, float]] = {place: {} for place in terrain.frontier}
        for start, place in terrain.places.items():
            costs = ((end, math.dist(start, end) + tolls.get(end, 0)) for end in place.exits)
            graph[start] = {end: cost for end, cost in costs if cost < math.inf}
        return graph

    def _toll(self, name: str, unlocked: Set[str]) -> float:
        if name in self.locks:
            return _LOCK_TOLL if name in unlocked else math.inf
        if self.has(name, Affordance.GRABBABLE) or self.has(name, Affordance.MOVES):
            return _OBSTACLE_TOLL
        return _DOOR_TOLL if self.has(name, Affordance.SELECTABLE) else math.inf

    def _reach(self, graph: Graph) -> set[Point]:
        return set(reachable(graph, self._memory.now.place))
