"""What the player has reached, over all episodes."""

import math

from playprobe.worlds.doom.chart import RADIUS, Chart, Spot
from playprobe.worlds.doom.engine import Report
from playprobe.worlds.doom.footing import is_portal
from playprobe.worlds.doom.grid import Grid
from playprobe.worlds.doom.scene import Scene
from playprobe.worlds.doom.steering import STRIDE

_LONGEST_SLIDE = 4 * STRIDE
_LEAST_SHARE = 0.1
_END = "the end of the map"


class Tally:
    def __init__(self, chart: Chart, grid: Grid, scene: Scene) -> None:
        self._chart, self._grid, self._scene = chart, grid, scene
        self._sectors = dict.fromkeys(scene.ground.footing.standable, False)
        self._items: dict[str, bool] = {}
        self._exit = {_END: False} if any(each.kind == "exit" for each in scene.fixtures) else {}
        self._lying: set[str] = set()
        self._entered: set[int] = set()

    def measures(self) -> dict[str, dict[str, bool]]:
        sectors = {f"sector{number}": was_in for number, was_in in self._sectors.items()}
        return {"sectors": sectors, "items": dict(self._items), "exit": dict(self._exit)}

    @property
    def sectors_left(self) -> int:
        return len(self._sectors) - sum(self._sectors.values())

    def doubts(self) -> list[str]:
        visited, total = sum(self._sectors.values()), len(self._sectors)
        if any(self._exit.values()) or visited >= _LEAST_SHARE * total:
            return []
        return [
            f"Only {visited} of {total} sectors were reached. Try --set secrets=true or more steps."
        ]

    def restart(self) -> None:
        """What a monster drops later on is no part of the map."""
        items = self._scene.things.items()
        self._items, self._lying = dict.fromkeys(items, False) | self._items, set(items)
        self._entered.clear()

    def note(self, report: Report, came_from: Spot) -> list[str]:
        """Returns what was reached for the first time in this episode."""
        body, things = report.body, self._scene.things
        if report.over and not report.dead:
            self._exit[_END] = True
        visited = {self._grid.sector_at(body.spot, only_if_sure=True)}
        visited |= self._passed(came_from, body.spot)
        visited = (visited - self._entered) & self._sectors.keys()
        self._entered |= visited
        self._sectors.update(dict.fromkeys(visited, True))
        reached = {item.id for item in things.touched(body.spot, body.z)} & self._lying
        reached |= self._lying.difference(things.items()) if report.things else set()
        self._lying -= reached
        self._items.update(dict.fromkeys(reached, True))
        return [*(f"sector{number}" for number in sorted(visited)), *sorted(reached)]

    def _passed(self, start: Spot, end: Spot) -> set[int]:
        """Nobody ever stands on a teleporter's pad, so a leap from beside it counts."""
        if math.dist(start, end) < _LONGEST_SLIDE:
            crossed = [line for line in self._chart.crossed(start, end) if not line.blocking]
            return {side for line in crossed for side in (line.front, line.back)}
        portals = filter(is_portal, self._chart.lines_near(start, start, STRIDE + RADIUS))
        nearest = min(portals, key=lambda line: math.dist(start, line.at(0.5)), default=None)
        return {nearest.back} if nearest else set()
