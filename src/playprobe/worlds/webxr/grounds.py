"""Keeps the floor in step with the scene: how far it extends, and what cuts it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box, Point, flat_distance
from playprobe.core.observation import Place
from playprobe.navigation.floor import Cell
from playprobe.worlds.webxr.floor import CELL, EYE_HEIGHT, SPACING, Area, PageFloor

RANGE = 30.0
"""How many metres the floor extends at most from where the player is put."""

_MARGIN = 2.0
_LARGEST_CONTENT = 40.0
_REMEMBERED_FLOORS = 16


class Grounds:
    floor: PageFloor

    def __init__(self) -> None:
        self._places: dict[Point, Place] = {}
        self._last_built: PageFloor | None = None
        self._build = lru_cache(_REMEMBERED_FLOORS)(self._lay_floor)
        self._enclosure = lru_cache(_REMEMBERED_FLOORS)(self._find_enclosure)
        self.restart()

    def restart(self) -> None:
        self._outlines: dict[str, list[tuple[int, int, bool]]] = {}
        self._solid = self._screening = frozenset[Cell]()
        self._area: Area | None = None
        self._measured: set[str] = set()
        self._listing: Sequence[Entity] = ()

    def update(
        self,
        report: Mapping[str, Any],
        feet: Point,
        listing: Sequence[Entity],
        walls: tuple[Box, ...],
    ) -> None:
        level, is_laid = float(report["level"]), self._area is not None
        if report["outlines"]:
            self._outlines.update(report["outlines"])
            cells = [cell for outline in self._outlines.values() for cell in outline]
            self._solid = frozenset((column, row) for column, row, _ in cells)
            self._screening = frozenset((column, row) for column, row, hides in cells if hides)
        if not report.get("controls", {}).get("walks", True):
            column, row = round(feet[0] / SPACING), round(feet[2] / SPACING)
            self._area, self._solid = Area(column, row, column, row), frozenset()
        elif self._area is None or not self._area.holds(feet):
            self._range = Area.around([feet], RANGE)
            self._area = self._first_area(feet, level, listing, walls)
            self._measured = {entity.id for entity in listing}
        elif listing is not self._listing:
            self._area = self._grown(self._area, listing)
        self._listing = listing
        # Even to find a floor in the cache takes a look at every cell.
        if (
            report["outlines"]
            or not is_laid
            or (self.floor.area, self.floor.level) != (self._area, level)
        ):
            self.floor = self._build(self._area, level, self._solid, self._screening)

    def walls(self) -> list[Box]:
        """The outlines, as a box for each run of cells in a row."""
        area, level = self.floor.area, self.floor.level
        boxes = []
        for column, row in sorted(self._solid):
            if (column - 1, row) not in self._solid and area.holds((column * CELL, 0, row * CELL)):
                end = next(last for last in count(column) if (last, row) not in self._solid)
                low = (column - 0.5) * CELL, level, (row - 0.5) * CELL
                boxes.append(Box(low, ((end - 0.5) * CELL, level + EYE_HEIGHT, (row + 0.5) * CELL)))
        return boxes

    def _lay_floor(
        self, area: Area, level: float, solid: frozenset[Cell], screening: frozenset[Cell]
    ) -> PageFloor:
        self._last_built = PageFloor(area, level, solid, screening, self._places, self._last_built)
        return self._last_built

    def _first_area(
        self, feet: Point, level: float, listing: Sequence[Entity], walls: tuple[Box, ...]
    ) -> Area:
        content = [e.box for e in listing if flat_distance(*e.box) < _LARGEST_CONTENT * 2**0.5]
        corners = [corner for box in content for corner in box]
        area = Area.around([feet, *corners], _MARGIN).clipped(self._range)
        open_floor = self._build(area, level, self._solid, self._screening)
        if self._enclosure(open_floor, feet, walls):
            return Area.around([feet, *corners], 0).clipped(self._range)
        return area

    def _find_enclosure(self, floor: PageFloor, feet: Point, walls: tuple[Box, ...]) -> bool:
        """Whether walls keep the player in, so that no margin is needed to walk round things."""
        start = floor.place_at(feet, walls)
        inside = Area.around(floor.reachable_past(start, walls) if start else [feet], SPACING)
        return inside.clipped(floor.area) == inside

    def _grown(self, area: Area, listing: Sequence[Entity]) -> Area:
        """To take in what has turned up for use."""
        for entity in listing:
            if entity.id not in self._measured and Affordance.SELECTABLE in entity.affordances:
                self._measured.add(entity.id)
                if not area.holds(entity.box.centre):
                    area = area.joined(Area.around([entity.box.centre], _MARGIN))
        return area.clipped(self._range)
