"""Heads for the cells of the level that were least visited."""

import cmath
import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

from playprobe.agents.search.features import cell_of
from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.avatar.travel import Travel
from playprobe.core.geometry import Point

_CHOICES = 10


class Frontier(Strategy):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._visits: Counter[Hashable] = Counter()

    def offer(self) -> float:
        return 2.0 * self.play.avatar.can_walk

    def moves(self) -> Moves:
        play, rng = self.play, self.rng
        extras = play.some_controls(rng.choice((0, 0, 1, 2)), play.actions)
        for _ in range(rng.randint(1, 3)):
            if not play.avatar.can_walk:
                return
            goal = min((self._any_point() for _ in range(_CHOICES)), key=self._crowding)
            self._visits[self._area(goal)] += 1
            travel = Travel(play.avatar, rng, goal, extra=lambda: extras * (rng.random() < 0.5))
            for hold in travel.go(within=2):
                yield hold
                if pose := play.avatar.pose:
                    self._visits[self._area(pose.position)] += hold.ticks > 5

    def _any_point(self) -> Point:
        pose = self.play.avatar.pose
        assert pose
        x, y, z = pose.position
        way = cmath.rect(pose.size * 5 * 5 ** self.rng.random(), self.rng.uniform(0, math.tau))
        if not pose.is_flat:
            return x + way.real, y, z + way.imag
        return x + way.real, y + way.imag * (0.3 if self.play.avatar.handling.jump else 1), z

    def _crowding(self, point: Point) -> int:
        return self._visits[self._area(point)]

    def _area(self, point: Point) -> Hashable:
        pose = self.play.avatar.pose
        assert pose
        return self.play.screen.scene, cell_of(replace(pose, position=point, size=2.5 * pose.size))
