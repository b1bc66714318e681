"""The map as it stands now, and the part of it that the player sees."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from playprobe.core.entity import Entity
from playprobe.core.observation import Place
from playprobe.worlds.doom.chart import RADIUS, Chart, Line, Spot
from playprobe.worlds.doom.fixtures import find_fixtures
from playprobe.worlds.doom.grid import Grid, Heights
from playprobe.worlds.doom.ground import USE_RANGE, Ground
from playprobe.worlds.doom.reach import aim_at
from playprobe.worlds.doom.sight import Sight
from playprobe.worlds.doom.things import Thing, Things


class View(NamedTuple):
    spot: Spot
    feet: float
    own: int | None
    """The number of the place that the player is at or above."""
    entities: tuple[Entity, ...]
    places: tuple[Place, ...]


class Scene:
    def __init__(self, chart: Chart, grid: Grid, secrets: bool) -> None:
        self.ground = Ground(chart, grid, secrets)
        self.fixtures = find_fixtures(chart, self.ground, secrets)
        self.things = Things()
        self.truth: tuple[Entity, ...] = ()
        self.moving: set[int] = set()
        """The sectors that differ between the last two surveys."""
        self._chart = chart
        self._sight = Sight(grid)
        self._owners = {line: each for each in self.fixtures for line in each.handles}
        probes = [
            (*spot, sector, index)
            for index, each in enumerate(self.fixtures)
            for spot, sector in each.probes
        ]
        self._probes = np.array(probes, np.float32).reshape(-1, 4)
        self._built: list[Entity] = []
        self._view: View | None = None

    def restart(self, heights: Heights, things: list[Thing]) -> None:
        self.things, self.moving, self._view = Things(), set(), None
        self.things.update(things)
        self.ground.update(heights, (), self.things.keys)
        self._built = [each.entity(self.ground, self.things.keys) for each in self.fixtures]
        self.truth = *self._built, *self.things.entities.values()

    def update(self, heights: Heights, things: list[Thing]) -> None:
        ground, old_keys, was_moving = self.ground, self.things.keys, bool(self.moving)
        differs = (np.array(heights) != ground.heights).any(axis=0)
        self.moving = set(np.flatnonzero(differs).tolist())
        if not (self.things.update(things) or self.moving or was_moving):
            return
        keys = self.things.keys
        if self.moving or was_moving or keys != old_keys:
            ground.update(heights, self.moving, keys)
        for index, each in enumerate(self.fixtures):
            is_stale = keys != old_keys or each.sector in self.moving
            if is_stale and (entity := each.entity(ground, keys)) != self._built[index]:
                self._built[index] = entity
        if (truth := (*self._built, *self.things.entities.values())) != self.truth:
            self.truth = truth
        self._view = None

    def view(self, spot: Spot, feet: float) -> View:
        if self._view is None or self._view[:2] != (spot, feet):
            self._sight.look(spot, feet, self.ground.heights)
            own = self.ground.spot_under(spot, feet)
            self._view = View(spot, feet, own, self._entities(), self._places(spot, own))
        return self._view

    def aims(self, spot: Spot) -> dict[str, tuple[Line, Spot]]:
        """For what can be used from there: the line to use, and the spot on it to face."""
        near = self._chart.lines_near(spot, spot, USE_RANGE)
        owners = dict.fromkeys(self._owners[line] for line in near if line in self._owners)
        aims = ((each.id, aim_at(each.handles, spot, self._chart, self.ground)) for each in owners)
        return {name: aim for name, aim in aims if aim}

    def _places(self, spot: Spot, own: int | None) -> tuple[Place, ...]:
        ground = self.ground
        near = ground.spots_in_range(spot)
        numbers = near[self._sight.shows(ground.footing.spots[near], ground.feet[near])].tolist()
        return ground.places_at(numbers if own is None or own in numbers else [*numbers, own])

    def _entities(self) -> tuple[Entity, ...]:
        ground, things = self.ground, self.things.entities
        sectors, indices = self._probes[:, 2:].astype(np.intp).T
        shown = indices[self._sight.shows(self._probes[:, :2], ground.heights.floors[sectors])]
        fixtures = [
            self._built[index]
            for index in sorted(set(shown.tolist()))
            if not (each := self.fixtures[index]).disguised or each.has_moved(self._chart, ground)
        ]
        where = np.array([thing[3:] for thing in things], np.float32).reshape(-1, 3)
        seen = self._sight.shows(where[:, :2], where[:, 2], RADIUS)
        return *fixtures, *compress(things.values(), seen)
