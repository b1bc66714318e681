"""The floor of the map: storeys of square cells, inspected or not, and the time spent on each."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from playprobe.report.thinning import Rows

MOST_CELLS = 50_000
_HEADROOM = 1.8
_LANDING = 0.03
"""A height with less than this share of the busiest one's places is a stair, not a storey."""
_FINEST_PITCH = 0.05

Cell = tuple[int, ...]
"""Storey, column and row."""


class Floors:
    def __init__(self, places: Sequence[Sequence[float]], visited: Sequence[Sequence[float]]):
        points = _points(places)
        self._heights = _storeys(points[:, 1])
        self._origin = points.min(axis=0)[::2] if len(points) else np.zeros(2)
        self._pitch = _pitch(points)
        while len(cells := set(self._cells(points))) > MOST_CELLS:
            self._origin = self._origin + self._pitch / 2
            self._pitch *= 2
        self._steps = dict.fromkeys(sorted(cells), 0)
        self._inspected = set(self._cells(_points(visited)))

    def tread(self, positions: Rows) -> None:
        for cell, steps in Counter(self._cells(positions)).items():
            if cell in self._steps:
                self._steps[cell] += steps

    def as_json(self) -> dict[str, Any]:
        storeys: list[dict[str, Any]] = [{"height": y, "cells": []} for y in self._heights]
        for cell, steps in self._steps.items():
            storeys[cell[0]]["cells"].append([*cell[1:], int(cell in self._inspected), steps])
        return {"origin": self._origin.tolist(), "pitch": self._pitch, "storeys": storeys}

    def _cells(self, points: Rows) -> Iterable[Cell]:
        heights = np.array(self._heights)
        storeys = np.searchsorted((heights[:-1] + heights[1:]) / 2, points[:, 1])
        columns, rows = np.rint((points[:, ::2] - self._origin) / self._pitch).astype(int).T
        return zip(storeys.tolist(), columns.tolist(), rows.tolist(), strict=True)


def _points(points: Sequence[Sequence[float]]) -> Rows:
    rows = np.array(points, dtype=float).reshape(-1, 3)
    return np.compress(np.isfinite(rows).all(axis=1), rows, axis=0)


def _storeys(heights: Rows) -> list[float]:
    commonest = Counter(np.round(heights, 1).tolist()).most_common()
    storeys: list[float] = []
    for height, places in commonest:
        is_apart = all(abs(height - other) >= _HEADROOM for other in storeys)
        if is_apart and places >= _LANDING * commonest[0][1]:
            storeys.append(height)
    return sorted(storeys) or [0.0]


def _pitch(points: Rows) -> float:
    """The usual distance between neighbouring places."""
    gaps = np.concatenate([np.diff(np.unique(points[:, axis].round(3))) for axis in (0, 2)])
    gaps = gaps[gaps >= _FINEST_PITCH].round(3)
    return Counter(sorted(gaps.tolist())).most_common(1)[0][0] if len(gaps) else 1.0
