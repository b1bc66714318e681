"""Plans a camera's tour from what the agent remembers."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playprobe.core.entity import Entity
from playprobe.core.geometry import Point, along, offset
from playprobe.navigation.sight import Floats, Indices, in_sight
from playprobe.navigation.stations import Stations
from playprobe.navigation.tours import Tours, Views
from playprobe.skills.memory import Memory

Scope = Callable[[Floats], NDArray[np.bool_]]
"""Which of some unit vectors the camera may look along."""

_TARGETS_AHEAD = 48
_TARGETS_TO_REPLAN = 12
_VIEWS_IN_ALL = 400
_LEAST_VIEWS = 24
_RESTARTS_TIMES_TARGETS = 60
# A camera stops a little off its station, so a view must have room to spare.
_BERTH = 0.1
_JUST_INSIDE = 0.9
# What moves may turn round at any time.
_FORESIGHT_SECONDS = 4.0


class Visit(NamedTuple):
    name: str
    station: Point
    seconds: float
    """How long until it is looked at."""


class _Boxes:
    def __init__(self, entities: Sequence[Entity]) -> None:
        self._rows = {entity.id: row for row, entity in enumerate(entities)}
        self._boxes = np.array([entity.box for entity in entities], float).reshape(-1, 2, 3)

    def except_of(self, name: str) -> Floats:
        return np.delete(self._boxes, self._rows.get(name, []), axis=0)


class Itinerary:
    def __init__(self, memory: Memory, random: Random, scope: Scope | None) -> None:
        self.letdowns: dict[str, set[Point]] = defaultdict(set)
        """Stations that did not give the view that they promised."""
        self._memory = memory
        self._random = random
        self._scope = scope
        self._stations: Stations | None = None
        self._wayside: Indices = np.empty(0, np.intp)
        """Stations beside the planned route, where it pays to choose among many."""
        self._visits: dict[str, Visit] = {}
        self._asked: set[str] = set()
        self._fixed = _Boxes([])
        self._viewpoints: dict[str, tuple[Point, Indices]] = {}

    def survey(self) -> None:
        """Have the next plan take the map as it is now."""
        self._stations = None

    def foresee(self, name: str, seconds: float) -> Point:
        memory = self._memory
        centre = memory.entities[name].box.centre
        return along(centre, memory.velocity(name), min(seconds, _FORESIGHT_SECONDS))

    def plan(self, names: Sequence[str]) -> list[Visit]:
        """Leaves out what no known place shows. What lies far ahead stays as it was planned."""
        place = self._memory.now.place
        assert place
        if self._stations is None or place not in self._stations.index:
            self._stations = Stations(self._memory.terrain.costs, place)
            self._viewpoints.clear()
            self._wayside = self._stations.spread[:0]
        stations, is_new = self._stations, not self._asked.issuperset(names)
        self._asked = set(names)
        known = [visit for name, visit in self._visits.items() if name in self._asked]
        if not is_new and (later := known[_TARGETS_TO_REPLAN:]):
            soon = [visit.name for visit in known[:_TARGETS_TO_REPLAN]]
            return self._keep(self._solve(soon, stations, is_new=False) + later)
        visits = self._keep(self._solve(names, stations, is_new=is_new))
        if visits and (is_new or len(visits) > _TARGETS_TO_REPLAN):
            route = [place, *(visit.station for visit in visits)]
            self._wayside = stations.along([stations.index[each] for each in route])
            visits = self._keep(self._solve(names, stations, is_new=False))
        return visits

    def _keep(self, visits: list[Visit]) -> list[Visit]:
        self._visits = {visit.name: visit for visit in visits}
        return [visit for visit in visits if math.isfinite(visit.seconds)]

    def _solve(self, names: Sequence[str], stations: Stations, *, is_new: bool) -> list[Visit]:
        now, traits = self._memory.now, self._memory.traits
        assert now.place and now.facing
        views = self._views_of(names, stations, stations.index[now.place])
        if not views:
            return []
        start = Views(np.array([stations.index[now.place]]), np.array([now.facing]))
        pool = np.unique(np.concatenate([each.stations for each in (start, *views.values())]))
        first, *others = (
            each._replace(stations=pool.searchsorted(each.stations))
            for each in (start, *views.values())
        )
        walking = stations.metres(pool.tolist()) / traits.speed
        targets = list(views)
        known = [targets.index(name) for name in self._visits if name in views]
        restarts = is_new * (_RESTARTS_TIMES_TARGETS // len(targets))
        stops = Tours(first, others, walking, traits.turn_speed).best(known, restarts, self._random)
        return [
            Visit(targets[target], stations.places[views[targets[target]].stations[view]], seconds)
            for target, view, seconds in stops
        ]

    def _views_of(self, names: Sequence[str], stations: Stations, here: int) -> dict[str, Views]:
        memory = self._memory
        present = [e for name, e in memory.entities.items() if name not in memory.absent]
        moving = _Boxes([e for e in present if memory.moves(e.id)])
        self._fixed = _Boxes([e for e in present if not memory.moves(e.id)])
        nearest = sorted(
            names, key=lambda name: math.dist(memory.now.position, self.foresee(name, 0))
        )
        most = max(_LEAST_VIEWS, _VIEWS_IN_ALL // len(names))
        views = {}
        for name in nearest:
            last = self._visits.get(name)
            centre = self.foresee(name, last.seconds if last else 0.0)
            found = self._find_viewpoints(name, centre, stations)[:most]
            # Without the last choice and the spot underfoot, each plan would undo the one before.
            kept = [stations.index[last.station]] if last and last.station in stations.index else []
            near = self._showing(name, centre, np.array([here, *kept]), stations, 0.0)
            wayside = self._showing(name, centre, self._wayside, stations, _BERTH)[:most]
            banned = [stations.index[p] for p in self.letdowns[name] if p in stations.index]
            found = np.setdiff1d(
                np.concatenate([near, wayside, found]), np.array(banned, dtype=np.intp)
            )
            eyes = self._eyes(found, stations)
            if (clear := in_sight(centre, eyes, moving.except_of(name))).any():
                found, eyes = found[clear], eyes[clear]
            if len(found):
                views[name] = Views(found, _unit(centre - eyes))
            if len(views) == _TARGETS_AHEAD:
                break
        return views

    def _find_viewpoints(self, name: str, centre: Point, stations: Stations) -> Indices:
        if name not in self._viewpoints or self._viewpoints[name][0] != centre:
            found = self._showing(name, centre, stations.spread, stations, _BERTH)
            if len(found) < _LEAST_VIEWS:
                found = self._find_nooks(name, centre, stations)
            self._viewpoints[name] = centre, found
        return self._viewpoints[name][1]

    def _find_nooks(self, name: str, centre: Point, stations: Stations) -> Indices:
        """Among all places, and failing that the views of a mere corner."""
        box = self._memory.entities[name].box
        corners = [
            along(centre, offset(box.centre, (x, y, z)), _JUST_INSIDE)
            for x, y, z in product(*zip(*box, strict=True))
        ]
        for point, berth in [(centre, _BERTH), *((point, 0.0) for point in (centre, *corners))]:
            if len(found := self._showing(name, point, stations.reachable, stations, berth)):
                break
        return stations.sample(found, _LEAST_VIEWS)

    def _showing(
        self, name: str, centre: Point, among: Indices, stations: Stations, berth: float
    ) -> Indices:
        memory = self._memory
        away = np.linalg.norm(stations.positions[among] - centre, axis=1)
        among = among[away <= memory.traits.reach - berth]
        if self._scope:
            among = among[self._scope(_unit(centre - self._eyes(among, stations)))]
        boxes = self._fixed.except_of(name)
        # Widening must not swallow the target, since a box that holds it hides nothing.
        gaps = np.maximum(boxes[:, 0] - centre, centre - boxes[:, 1]).max(axis=1, initial=0)
        boxes += np.minimum(berth, gaps / 2)[:, None, None] * np.array([[-1], [1]])
        return np.asarray(among[in_sight(centre, self._eyes(among, stations), boxes)])

    def _eyes(self, among: Indices, stations: Stations) -> Floats:
        return stations.positions[among] + (0, self._memory.traits.eye_height, 0)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))
