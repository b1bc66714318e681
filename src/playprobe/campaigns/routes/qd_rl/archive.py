"""The population of QD-RL: actors with their returns and trajectories."""

import math
import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

NEIGHBOURS = 10
SAME = 0.001


@dataclass(eq=False)
class Actor:
    serial: int
    weights: Floats
    trajectory: Floats
    """A row for each step of an episode at most, padded with the last."""
    length: int
    """Without the motionless tail."""
    total_reward: float
    has_arrived: bool


class Archive:
    def __init__(self, capacity: int) -> None:
        self.actors: list[Actor] = []
        self._capacity = capacity
        self._distances = np.empty((0, 0), np.float32)

    def novelties(self) -> Floats:
        """For each actor, the mean distance to its nearest neighbours."""
        count = min(NEIGHBOURS, len(self.actors) - 1)
        nearest = np.partition(self._distances, count, axis=1)[:, : count + 1]
        return np.asarray(nearest.sum(axis=1) / max(count, 1), np.float32)

    def offer(self, actor: Actor) -> float:
        """Returns its novelty. It enters if it is like no other, or better than its like."""
        distances = self._distances_to(actor)
        novelty = float(np.sort(distances)[:NEIGHBOURS].mean()) if self.actors else 0.0
        if self.actors and distances.min() <= SAME:
            twin = self.actors[index := int(distances.argmin())]
            if (actor.has_arrived, actor.total_reward) <= (twin.has_arrived, twin.total_reward):
                return novelty
        elif len(self.actors) >= self._capacity:
            index = int(self.novelties().argmin())
        else:
            index = len(self.actors)
            self._distances = np.pad(self._distances, (0, 1))
            distances = np.pad(distances, (0, 1))
        self.actors[index : index + 1] = [actor]
        distances[index] = 0
        self._distances[index] = self._distances[:, index] = distances
        return novelty

    def select(self, count: int, rng: random.Random) -> list[Actor]:
        """From the Pareto front of return and novelty, then from the fronts behind it."""
        scores = [*zip((a.total_reward for a in self.actors), self.novelties(), strict=True)]
        left, chosen = [*range(len(scores))], list[int]()
        while left and len(chosen) < count:
            front = pareto_front({index: scores[index] for index in left})
            chosen += rng.sample(front, min(len(front), count - len(chosen)))
            left = [index for index in left if index not in front]
        rng.shuffle(chosen)
        return [self.actors[chosen[n % len(chosen)]] for n in range(count)]

    def _distances_to(self, actor: Actor) -> Floats:
        """The sum of the distances at each step, as a share of the most that it could be."""
        steps, dimensions = actor.trajectory.shape
        longest = max(each.length for each in (actor, *self.actors))
        others = np.array([each.trajectory[:longest] for each in self.actors])
        offsets = others.reshape(-1, longest, dimensions) - actor.trajectory[:longest]
        gaps = np.sqrt(np.einsum("asd,asd->as", offsets, offsets))
        total = gaps.sum(axis=1) + gaps[:, -1] * (steps - longest)
        return np.asarray(total / (steps * math.sqrt(dimensions)), np.float32)


def pareto_front(scores: dict[int, tuple[float, float]]) -> list[int]:
    """The keys of those that no other matches in one score and beats in the other."""
    front: list[int] = []
    for key in sorted(scores, key=scores.__getitem__, reverse=True):
        if not front or scores[key][1] > scores[front[-1]][1] or scores[key] == scores[front[-1]]:
            front.append(key)
    return front
