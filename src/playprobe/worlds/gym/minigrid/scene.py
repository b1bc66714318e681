"""A grid as places and entities. A cell is a metre wide, and its column and row are x and z."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from playprobe.core.entity import Affordance, Entity, Value
from playprobe.core.geometry import Box, Point
from playprobe.core.graphs import flood
from playprobe.core.observation import Place
from playprobe.core.world import Blueprint

Cell = tuple[int, int]

HEADINGS: tuple[Cell, ...] = (1, 0), (0, 1), (-1, 0), (0, -1)
"""In the order of MiniGrid's directions."""
_STRUCTURE = "wall", "floor"
_MOST_VIEWS = 10_000
_HANDY = {Affordance.SELECTABLE, Affordance.CLOSE}


def point_of(cell: Cell, height: float = 0.0) -> Point:
    return float(cell[0]), height, float(cell[1])


def around(cell: Cell) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dz) for dx, dz in HEADINGS]


class Scene:
    def __init__(self, env: Any, *, has_hands: bool) -> None:
        self.places: dict[Cell, Place] = {}
        self.entities: dict[str, Entity] = {}
        self.cells: dict[str, Cell] = {}
        """Where each entity is."""
        self._env = env
        self._has_hands = has_hands
        self._content: list[Any] = []
        self._ground: list[str] = []
        self._names: dict[Any, str] = {}
        self._counts: Counter[str] = Counter()
        self._lying: dict[Any, Cell] = {}
        self._states: dict[str, object] = {}
        self._views: dict[object, set[Cell]] = {}
        """Working one out takes as long as a step."""

    @property
    def cell(self) -> Cell:
        """The player's."""
        x, z = self._env.agent_pos
        return int(x), int(z)

    def restart(self) -> None:
        self.entities, self.cells, self._states = {}, {}, {}
        self._content, self._names, self._counts = [], {}, Counter()
        self.update()

    def update(self) -> None:
        if self._env.grid.grid != self._content:
            self._content = list(self._env.grid.grid)
            self._survey()
        for thing, name in self._names.items():
            is_held = thing is self._env.carrying
            cell = self.cell if is_held else self._lying.get(thing, self.cells.get(name))
            state = cell, is_held, thing in self._lying, thing.encode()
            if cell and state != self._states.get(name):
                self._states[name], self.cells[name] = state, cell
                self.entities[name] = self._entity(thing, cell, is_held=is_held)

    def at(self, cell: Cell) -> Any:
        """MiniGrid's own object, or None."""
        return self._env.grid.get(*cell) if self._is_inside(cell) else None

    def name_of(self, thing: Any) -> str | None:
        return self._names.get(thing)

    def is_free(self, cell: Cell) -> bool:
        return self._is_inside(cell) and ((thing := self.at(cell)) is None or thing.can_overlap())

    def in_sight(self) -> set[Cell]:
        """The environment's own partial view: a square ahead, less what walls and doors hide."""
        shut = frozenset(cell for thing, cell in self._lying.items() if not thing.see_behind())
        if (view := (self.cell, self._env.agent_dir, shut)) not in self._views:
            if len(self._views) > _MOST_VIEWS:
                self._views.clear()
            self._views[view] = set(self._cells_in_view())
        return self._views[view]

    def _cells_in_view(self) -> Iterator[Cell]:
        _, mask = self._env.gen_obs_grid()
        (x, z), (dx, dz), size = self.cell, HEADINGS[self._env.agent_dir], len(mask)
        for column, row in np.argwhere(mask).tolist():
            right, ahead = column - size // 2, size - 1 - row
            yield x + dx * ahead - dz * right, z + dz * ahead + dx * right

    def blueprint(self) -> Blueprint:
        exits = {place.position: place.exits for place in self.places.values()}
        reached = flood([point_of(self.cell)], lambda place: exits.get(place, ()))
        walls = [_box(cell) for cell, thing in self._all() if thing and thing.type == "wall"]
        return Blueprint(places=sorted(reached), walls=walls)

    def _is_inside(self, cell: Cell) -> bool:
        return bool(0 <= cell[0] < self._env.grid.width and 0 <= cell[1] < self._env.grid.height)

    def _all(self) -> Iterator[tuple[Cell, Any]]:
        width = self._env.grid.width
        return (((i % width, i // width), thing) for i, thing in enumerate(self._content))

    def _survey(self) -> None:
        self._lying = {t: cell for cell, t in self._all() if t and t.type not in _STRUCTURE}
        for thing in (*self._lying, self._env.carrying):
            self._christen(thing)
        ground = [
            thing.type if thing and thing.type in ("wall", "lava", "goal") else ""
            for thing in self._content
        ]
        if ground != self._ground:
            self._ground = ground
            self._lay({cell: kind for (cell, _), kind in zip(self._all(), ground, strict=True)})

    def _christen(self, thing: Any) -> None:
        """What a box holds is named with it, so that no name depends on the order of play."""
        if thing and thing not in self._names:
            stem = thing.type if thing.type in ("goal", "lava") else f"{thing.color}_{thing.type}"
            self._counts[stem] += 1
            self._names[thing] = stem + f"_{self._counts[stem]}" * (self._counts[stem] > 1)
            self._christen(thing.contains)

    def _lay(self, ground: dict[Cell, str]) -> None:
        """No way leads through a goal, which ends the game. Lava is a drop."""
        self.places, self._views = {}, {}
        for cell, kind in ground.items():
            if kind in ("", "goal"):
                sides = [(point_of(each), ground.get(each)) for each in around(cell) if not kind]
                exits = tuple(point for point, other in sides if other in ("", "goal"))
                ledges = tuple(point for point, other in sides if other == "lava")
                self.places[cell] = Place(point_of(cell), exits, ledges)

    def _entity(self, thing: Any, cell: Cell, *, is_held: bool) -> Entity:
        is_there = thing in self._lying
        affordances = {Affordance.BLOCKS} if is_there and not thing.can_overlap() else set()
        properties: dict[str, Value] = {"color": thing.color}
        if thing.type == "door":
            affordances |= {*_HANDY, Affordance.OPENS}
            properties |= {"open": bool(thing.is_open), "locked": bool(thing.is_locked)}
        elif thing.type == "goal":
            affordances |= {Affordance.TRIGGER, Affordance.ENDS}
        elif thing.type == "lava":
            affordances.add(Affordance.HURTS)
        elif thing.can_pickup() and not self._has_hands:
            affordances.add(Affordance.MOVES)
        elif thing.can_pickup():
            affordances |= {*_HANDY, Affordance.GRABBABLE} if is_there else set()
            properties["held"] = is_held
        if thing.type == "box":
            properties["open"] = not (is_there or is_held)
        box = _box(cell)
        return Entity(self._names[thing], thing.type, box, frozenset(affordances), properties)


def _box(cell: Cell) -> Box:
    return Box.around(point_of(cell, 0.5), (1, 1, 1))
