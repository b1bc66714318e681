"""The places and their exits, as doors, lifts and floors stand now."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from playprobe.core.geometry import Point
from playprobe.core.observation import Place
from playprobe.navigation.floor import Floor
from playprobe.worlds.doom.chart import HEIGHT, METRE, RADIUS, STEP_UP, Chart, Line, Spot, to_point
from playprobe.worlds.doom.footing import LONGEST_STEP, Footing
from playprobe.worlds.doom.grid import Grid, Heights, Ints
from playprobe.worlds.doom.sight import RANGE
from playprobe.worlds.doom.specials import Does

USE_RANGE = 62
KEYS = "blue", "red", "yellow"

_MOVING = Does.DOOR, Does.LIFT, Does.SHUTTLE, Does.RESHAPE
_NEAREST = 8
_ASTRAY = 96


def unlocks(keys: Collection[str], line: Line) -> bool:
    lock = line.special.lock if line.special else ""
    return lock in ("", *keys) or {"any": len(keys) > 0, "all": len(keys) == len(KEYS)}.get(
        lock, False
    )


class Lift(NamedTuple):
    bottom: float
    top: float


class Ground(Floor):
    """Exits lead through a door or up a lift if the player can work it there and then.

    Anything else that moves counts as it stands, so its exits come and go.
    """

    def __init__(self, chart: Chart, grid: Grid, secrets: bool) -> None:
        super().__init__(1)
        self.movers = chart.moved_by(*_MOVING)
        self.footing = Footing(chart, grid, self.movers)
        self.lifts = {
            sector: Lift(*_travel(chart, sector, lines))
            for sector, lines in chart.moved_by(Does.LIFT, Does.SHUTTLE).items()
        }
        self.handles: dict[int, list[Line]] = defaultdict(list)
        """The lines on a door or a lift by which it is used."""
        for sector, lines in chart.moved_by(Does.DOOR, Does.LIFT).items():
            for line in lines:
                is_part = sector == line.back or (
                    sector in self.lifts and line.back in chart.targets(line)
                )
                if is_part and line.special and line.special.used and (secrets or not line.secret):
                    self.handles[sector].append(line)
        self._around: dict[int, set[int]] = {}
        self._chart = chart
        self._handy = {sector: self._within_reach(sector) for sector in self.handles}
        self._keys: frozenset[str] = frozenset()
        self.heights = grid.first
        self._standing = self._levels = self._lifts_up(grid.first)
        self._running: set[int] = set()
        """The lifts that are away from their top."""
        self.positions: list[Point] = [(0, 0, 0)] * len(self.footing.spots)
        self._name(range(len(self.positions)))
        self.first_positions = tuple(self.positions)
        self.feet = self.heights.floors.take(self.footing.under).max(axis=1)

    def update(self, heights: Heights, moving: Collection[int], keys: frozenset[str]) -> None:
        standing, levels = self._lifts_up(heights), self._levels
        running = {
            sector for sector, lift in self.lifts.items() if heights.floors[sector] < lift.top
        }
        differs = (np.array(standing) != self._standing).any(axis=0)
        stale = {*np.flatnonzero(differs).tolist(), *(running ^ self._running)}
        stale.update(self.handles if keys != self._keys else ())
        # A floor on its way would otherwise make new places at every step.
        floors = standing.floors.copy()
        floors[list(moving)] = levels.floors[list(moving)]
        self._levels = standing._replace(floors=floors)
        for sector in np.flatnonzero(floors != levels.floors).tolist():
            stale.add(sector)
            self._name(self._spots_around(sector))
        for sector in stale:
            for number in self._spots_around(sector):
                self.places.pop(self.positions[number], None)
        for sector in np.flatnonzero(heights.floors != self.heights.floors).tolist():
            numbers = list(self._spots_around(sector))
            self.feet[numbers] = heights.floors.take(self.footing.under[numbers]).max(axis=1)
        self.heights, self._standing, self._running, self._keys = heights, standing, running, keys

    def places_at(self, numbers: list[int]) -> tuple[Place, ...]:
        places, positions = self.places, self.positions
        if missing := [number for number in numbers if positions[number] not in places]:
            starts, ends = self._steps(missing)
            exits: dict[Point, list[Point]] = {positions[number]: [] for number in missing}
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
                exits[positions[start]].append(positions[end])
            places.update({point: self.place(point, tuple(to)) for point, to in exits.items()})
        return tuple([places[positions[number]] for number in numbers])

    def spots_in_range(self, spot: Spot) -> Ints:
        """They are sorted from south to north, so a band of them is quick to find."""
        edges = spot[1] - RANGE - METRE, spot[1] + RANGE + METRE
        first, last = self.footing.spots[:, 1].searchsorted(np.array(edges, np.float32))
        return np.flatnonzero(abs(self.footing.spots[first:last, 0] - spot[0]) <= RANGE) + int(
            first
        )

    def spot_under(self, spot: Spot, feet: float) -> int | None:
        """The nearest one on the player's level and side of any wall."""
        distances, numbers = self.footing.tree.query(spot, _NEAREST, distance_upper_bound=_ASTRAY)
        near = numbers[np.isfinite(distances)].tolist()
        for number in sorted(near, key=lambda each: abs(self.feet[each] - feet) > STEP_UP):
            there = self.footing.spots[number].tolist()
            if not any(map(self._bars, self._chart.crossed(spot, there))):
                return int(number)
        return None

    def opening(self, line: Line) -> float:
        (floors, ceilings), sides = self.heights, [line.front, line.back]
        return float(ceilings[sides].min() - floors[sides].max())

    def _bars(self, line: Line) -> bool:
        return line.blocking or self.opening(line) <= 0

    def _steps(self, numbers: list[int]) -> tuple[Ints, Ints]:
        footing = self.footing
        starts, ends = footing.steps_from(numbers)
        allowed = footing.allows(starts, ends, self._standing)
        workable = self._workable(set(numbers))
        for sectors in dict.fromkeys(workable.values()):
            here = [number for number, those in workable.items() if those == sectors]
            due = np.isin(starts, here) & ~allowed
            for heights in self._worked(sectors):
                allowed[due] |= footing.allows(starts[due], ends[due], heights)
        return starts[allowed], ends[allowed]

    def _workable(self, numbers: set[int]) -> dict[int, tuple[int, ...]]:
        """For each spot, the doors and lifts that will make way for a player who stands there."""
        found: dict[int, tuple[int, ...]] = defaultdict(tuple)
        for sector in sorted({*self.handles, *self.lifts}):
            if sector in self._running:
                spots = self._spots_around(sector)
            else:
                lines = self.handles.get(sector, ())
                usable = [self._handy[sector][line] for line in lines if unlocks(self._keys, line)]
                spots = set().union(*usable) if usable else self._riders(sector)
            for number in spots & numbers:
                found[number] += (sector,)
        return found

    def _worked(self, sectors: tuple[int, ...]) -> Iterable[Heights]:
        """With the doors open, and then with the lifts down too."""
        heights, lifts = self._standing.copy(), [s for s in sectors if s in self.lifts]
        if doors := [sector for sector in sectors if sector not in self.lifts]:
            heights.ceilings[doors] = np.inf
            yield heights
        if lifts:
            heights.floors[lifts] = [self.lifts[sector].bottom for sector in lifts]
            yield heights

    def _within_reach(self, sector: int) -> dict[Line, set[int]]:
        footing, reach = self.footing, LONGEST_STEP + RADIUS
        touching = self._touching(sector)
        return {
            line: touching
            | {n for n in footing.near(line, reach) if line.locate(footing.spots[n])[1] > 0}
            for line in self.handles[sector]
        }

    def _riders(self, sector: int) -> set[int]:
        """The spots on a lift that sets off when it is stepped on."""
        lines = self.movers[sector] if sector in self.lifts else ()
        if any(
            sector in (line.front, line.back) and line.special and line.special.crossed
            for line in lines
        ):
            return self._touching(sector)
        return set()

    def _touching(self, sector: int) -> set[int]:
        numbers = np.array(list(self._spots_around(sector)), np.intp)
        return set(numbers[(self.footing.under[numbers] == sector).any(axis=1)].tolist())

    def _spots_around(self, sector: int) -> set[int]:
        """Those whose exits it may affect."""
        if sector not in self._around:
            corners, margin = np.array(self._chart.corners(sector)), LONGEST_STEP + 2 * RADIUS
            spots = self.footing.spots
            inside = (spots >= corners.min(0) - margin) & (spots <= corners.max(0) + margin)
            self._around[sector] = set(np.flatnonzero(inside.all(axis=1)).tolist())
        return self._around[sector]

    def _lifts_up(self, heights: Heights) -> Heights:
        raised, lifts = heights.copy(), list(self.lifts)
        tops = [lift.top for lift in self.lifts.values()]
        raised.floors[lifts] = np.maximum(heights.floors[lifts], tops)
        return raised

    def _name(self, numbers: Iterable[int]) -> None:
        chosen = list(numbers)
        levels = self._levels.floors.take(self.footing.under[chosen]).max(axis=1).tolist()
        for number, (x, y), level in zip(
            chosen, self.footing.spots[chosen].tolist(), levels, strict=True
        ):
            self.places.pop(self.positions[number], None)
            self.positions[number] = to_point(x, y, level)


def _travel(chart: Chart, sector: int, lines: list[Line]) -> tuple[float, float]:
    floors, own = chart.floors_around(sector), chart.sectors[sector]
    shuttles = any(line.special and line.special.does is Does.SHUTTLE for line in lines)
    return min(floors), min(max(floors), own.ceiling - HEIGHT) if shuttles else own.floor
