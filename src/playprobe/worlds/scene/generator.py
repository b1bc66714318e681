"""Seeded scenes for comparing camera strategies: targets among walls, pillars and boxes.

Everything is placed at random, with no regard to the start or to any route. A draw is rejected
only if it overlaps something, or if no place that can be walked to has a view of it.
"""

import math
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np

from playprobe.core.entity import Affordance
from playprobe.core.errors import InputError
from playprobe.core.geometry import Box, Point
from playprobe.navigation.blocks import Block, Blocks
from playprobe.worlds.scene.camera import showing
from playprobe.worlds.scene.floor import EYE_HEIGHT, SceneFloor
from playprobe.worlds.scene.layout import Layout, Patrol, Thing

SIDE = 24.0

_GROUND = Box((0.0, 0.0, 0.0), (SIDE, 0.0, SIDE))
_KINDS = "coin", "key", "lamp", "switch"
_SOLID = frozenset({Affordance.BLOCKS})
_TARGET = frozenset({Affordance.SELECTABLE})
_GAP = 0.2
_LEAST_VIEWPOINTS = 4
_MOST_DRAWS = 2000


def generate(seed: int, *, moving: bool = False, reach: float = math.inf) -> Layout:
    """With `moving`, things that move, appear and vanish join the still scene of the same seed."""
    draft = _Draft(Random(seed), reach)
    draft.furnish()
    draft.choose_start()
    for _ in range(draft.random.randint(8, 12)):
        draft.add_target()
    if moving:
        draft.enliven()
    return draft.layout()


class _Draft:
    def __init__(self, random: Random, reach: float) -> None:
        self.random, self._reach = random, reach
        self._things: list[Thing] = []
        self._taken: list[Box] = []
        self._counts: Counter[str] = Counter()
        self._start: Point = 0.0, 0.0, 0.0
        heading = random.uniform(0, math.tau)
        self._facing = math.sin(heading), 0.0, math.cos(heading)

    def layout(self) -> Layout:
        return Layout(tuple(self._things), _GROUND, self._start, self._facing)

    def furnish(self) -> None:
        """Fixed solids may overlap, which makes corners, alcoves and dead ends."""
        between, count = self.random.uniform, self.random.randint
        for _ in range(count(7, 13)):
            self._add("wall", self._block(between(3, 10), between(2.6, 4), 0.3), _SOLID)
        for _ in range(count(2, 6)):
            side = between(0.6, 2.5)
            self._add("pillar", self._block(side, between(3, 4), side), _SOLID)
        for _ in range(count(2, 5)):
            self._add("crate", self._block(between(1, 4), between(0.7, 1.4), between(1, 2)), _SOLID)
        for _ in range(count(1, 4)):
            size = between(2, 6), between(0.3, 1.2), between(1, 3)
            self._add("canopy", self._block(*size, above=between(2, 2.6)), _SOLID)

    def choose_start(self) -> None:
        """Anywhere on the largest stretch of floor."""
        floor = SceneFloor(self.layout())
        left = {point for point in floor.places if point[1] == 0}
        walkable: list[Point] = []
        while len(left) > len(walkable):
            stretch = floor.reachable(min(left))
            left.difference_update(stretch)
            walkable = max(walkable, stretch, key=len)
        self._start = self.random.choice(walkable)
        self._walkable = np.array(walkable)

    def add_target(
        self, *, speed: float = 0.0, appears: float = 0.0, vanishes: float = math.inf
    ) -> None:
        for _ in range(_MOST_DRAWS):
            side = self.random.uniform(0.3, 0.6)
            block = self._block(side, side, side, above=self.random.uniform(0.1, 3))
            patrol = self._patrol(speed) if speed else None
            if self._is_clear(block, patrol) and self._all_show_with(block):
                thing = self._add(self.random.choice(_KINDS), block, _TARGET, patrol)
                self._things[-1] = replace(thing, appears=appears, vanishes=vanishes)
                return
        raise InputError(f"No target fits a reach of {self._reach:g} m. Set a longer reach.")

    def enliven(self) -> None:
        between, count = self.random.uniform, self.random.randint
        for _ in range(count(2, 3)):
            self.add_target(speed=between(0.15, 0.5))
        # At the paper's speeds, half a turn takes 18 s and crossing the scene 24 s.
        for _ in range(count(2, 3)):
            appears = round(between(5, 45), 1)
            self.add_target(appears=appears, vanishes=appears + round(between(25, 50), 1))
        screens = count(1, 3)
        for _ in range(_MOST_DRAWS):
            block = self._block(between(1.5, 3), between(2.2, 3), 0.3)
            patrol = self._patrol(between(0.15, 0.5))
            if self._is_clear(block, patrol) and not _swept(block, patrol).contains(self._start):
                self._add("screen", block, _SOLID, patrol)
            if self._counts["screen"] == screens:
                break

    def _block(self, length: float, height: float, depth: float, above: float = 0.0) -> Block:
        width, depth = self.random.choice([(length, depth), (depth, length)])
        x, z = (self.random.uniform(side / 2, SIDE - side / 2) for side in (width, depth))
        return Block((x, above + height / 2, z), (width, height, depth))

    def _patrol(self, speed: float) -> Patrol:
        heading, length = self.random.uniform(0, math.tau), self.random.uniform(3, 8)
        return Patrol((length * math.sin(heading), 0.0, length * math.cos(heading)), speed)

    def _add(
        self, kind: str, block: Block, offers: frozenset[Affordance], patrol: Patrol | None = None
    ) -> Thing:
        self._counts[kind] += 1
        affordances = offers | {Affordance.MOVES} if patrol else offers
        self._things.append(Thing(f"{kind}{self._counts[kind]}", kind, block, affordances, patrol))
        self._taken.append(_swept(block, patrol))
        return self._things[-1]

    def _is_clear(self, block: Block, patrol: Patrol | None) -> bool:
        low, high = np.array(_swept(block, patrol))
        lows, highs = np.array(self._taken).transpose(1, 0, 2)
        inside = low[::2].min() >= 0 and high[::2].max() <= SIDE
        return inside and not ((low < highs + _GAP) & (high > lows - _GAP)).all(axis=1).any()

    def _all_show_with(self, newcomer: Block) -> bool:
        """Whether its centre can be looked at, and still those of the targets before it."""
        still = [thing for thing in self._things if thing.patrol is None]
        blocks = Blocks.of([*(thing.block for thing in still), newcomer])
        targets = [index for index, thing in enumerate(still) if thing.affordances == _TARGET]
        return all(self._shows(blocks, index) for index in [len(still), *targets])

    def _shows(self, blocks: Blocks, index: int) -> bool:
        centre = blocks.centres[index]
        away = np.linalg.norm(self._walkable - centre, axis=1)
        nearest = away.argsort(kind="stable")[:100]
        eyes = self._walkable[nearest[away[nearest] <= self._reach]] + (0, EYE_HEIGHT, 0)
        shows = showing(blocks, eyes, centre, np.full(len(eyes), index))
        return bool(shows.sum() >= _LEAST_VIEWPOINTS)


def _swept(block: Block, patrol: Patrol | None) -> Box:
    (x, y, z), (dx, _, dz) = block.centre, patrol.offset if patrol else (0, 0, 0)
    width, height, depth = block.size
    return Box.around((x + dx / 2, y, z + dz / 2), (width + abs(dx), height, depth + abs(dz)))
