"""The surfaces that look like a floor. Where a player sinks through one, a collider is missing."""

from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel

from playprobe.core.geometry import Point
from playprobe.worlds.godot.engine import Engine

_ON_THE_EDGE = 1e-6


class _Surfaces(BaseModel):
    surfaces: dict[str, list[tuple[Point, Point, Point]]]


class Paint:
    def __init__(self, engine: Engine, levels: Iterable[float], tolerance: float) -> None:
        request = {"type": "godot.surfaces", "levels": sorted(set(levels)), "tolerance": tolerance}
        surfaces = engine.ask(request, _Surfaces).surfaces
        self._names = [name for name, triangles in surfaces.items() for _ in triangles]
        self._corners = np.reshape([t for each in surfaces.values() for t in each], (-1, 3, 3))
        slack = _ON_THE_EDGE, tolerance, _ON_THE_EDGE
        self._low = self._corners.min(axis=1, initial=np.inf) - slack
        self._high = self._corners.max(axis=1, initial=-np.inf) + slack

    def at(self, point: Point) -> str | None:
        """The path of the node that is drawn there."""
        near = np.flatnonzero(((self._low <= point) & (point <= self._high)).all(axis=1))
        x, _, z = np.moveaxis(self._corners[near] - point, 2, 0)
        sides = x * np.roll(z, 1, axis=1) - z * np.roll(x, 1, axis=1)
        inside = (sides >= -_ON_THE_EDGE).all(axis=1) | (sides <= _ON_THE_EDGE).all(axis=1)
        return self._names[near[inside][0]] if inside.any() else None
