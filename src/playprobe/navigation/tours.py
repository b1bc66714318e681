"""Chooses viewpoints and their order together, for a camera that turns while it walks.

For a given order, the best viewpoints are a shortest path through one layer of views for each
target. The order is improved by moving one target at a time to its best position, with all the
viewpoints chosen anew.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from playprobe.navigation.sight import Floats, Indices

# Of two legs that take equally long, this prefers the one with less walking and turning.
_THRIFT = 0.01
_START = -1
_LOOSE = 6


class Views(NamedTuple):
    """The ways to look at one target."""

    stations: Indices
    directions: Floats
    """A unit vector from each station."""


class Stop(NamedTuple):
    target: int
    view: int
    seconds: float
    """From the start of the tour."""


class Tours:
    def __init__(
        self, start: Views, targets: Sequence[Views], walking: Floats, turn_speed: float
    ) -> None:
        """`walking` has the seconds from station to station. `turn_speed` is in degrees."""
        self._views = [*targets, start]
        self._walking = walking
        self._radians = np.radians(turn_speed)
        self._legs: dict[tuple[int, int], Floats] = {}
        nearest = np.array([walking[each.stations].min(axis=0) for each in self._views])
        self._least_to = [nearest[:, each.stations].min(axis=1).tolist() for each in self._views]
        """No leg to a target from another takes less."""

    def best(self, known: Sequence[int], restarts: int, random: Random) -> list[Stop]:
        """The best that is found from a known order of some targets, and from random ones."""
        everything = range(len(self._views) - 1)
        tours = [self._improved(known, [each for each in everything if each not in known])]
        for _ in range(restarts):
            tours.append(self._improved([], random.sample(everything, len(everything))))
        return self._stops(min(tours)[1])

    def _improved(self, known: Sequence[int], others: Iterable[int]) -> tuple[float, list[int]]:
        order = list(known)
        for target in others:
            _, order = self._with(order, target)
        # What lies far ahead on a known tour was settled when it was found.
        loose = order[:_LOOSE] if len(order) == len(known) else order
        seconds, is_better = float(self._arrivals(order)[-1].min()), True
        while is_better:
            is_better = False
            trials = (self._with([t for t in order if t != moved], moved) for moved in loose)
            for trial in trials:
                if trial[0] < seconds - 1e-6:
                    (seconds, order), is_better = trial, True
        return seconds, order

    def _with(self, order: list[int], target: int) -> tuple[float, list[int]]:
        """The order with a target put in where that costs least, and its seconds."""
        chain, least_to = [_START, *order], self._least_to
        arrivals, remaining = self._arrivals(order), self._remaining(order)
        bounds = [a.min() + least_to[target][t] for t, a in zip(chain, arrivals, strict=True)]
        for index, after in enumerate(order):
            bounds[index] += least_to[after][target] + remaining[index].min()
        best = math.inf, 0
        for index in sorted(range(len(chain)), key=bounds.__getitem__):
            if bounds[index] > best[0]:
                break
            seconds = self._onwards(arrivals[index], chain[index], target)
            if index < len(order):
                seconds = seconds + (self._leg(target, order[index]) + remaining[index]).min(axis=1)
            best = min(best, (float(seconds.min()), index))
        total, index = best
        return total, [*order[:index], target, *order[index:]]

    def _arrivals(self, order: list[int]) -> list[Floats]:
        """The least seconds to each view of the start, and of each target in turn."""
        layers = [np.zeros(1)]
        for before, after in pairwise([_START, *order]):
            layers.append(self._onwards(layers[-1], before, after))
        return layers

    def _remaining(self, order: list[int]) -> list[Floats]:
        """The least seconds from each view of each target to the end."""
        layers = [np.zeros(len(self._views[last].stations)) for last in order[-1:]]
        for after, before in pairwise(reversed(order)):
            layers.append((self._leg(before, after) + layers[-1]).min(axis=1))
        return layers[::-1]

    def _onwards(self, arrivals: Floats, before: int, after: int) -> Floats:
        return np.asarray((arrivals[:, None] + self._leg(before, after)).min(axis=0))

    def _stops(self, order: list[int]) -> list[Stop]:
        stops = [Stop(_START, 0, 0.0)]
        for target, remaining in zip(order, self._remaining(order), strict=True):
            last = stops[-1]
            leg = self._leg(last.target, target)[last.view]
            view = int((leg + remaining).argmin())
            stops.append(Stop(target, view, last.seconds + float(leg[view])))
        return stops[1:]

    def _leg(self, before: int, after: int) -> Floats:
        """The seconds from each view of one target to each view of another."""
        if (before, after) not in self._legs:
            a, b = self._views[before], self._views[after]
            walking = self._walking[a.stations[:, None], b.stations]
            turning = np.arccos(np.clip(a.directions @ b.directions.T, -1, 1)) / self._radians
            self._legs[before, after] = np.maximum(walking, turning) + _THRIFT * (walking + turning)
        return self._legs[before, after]
