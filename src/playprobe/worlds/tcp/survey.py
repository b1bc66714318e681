"""What a probe need not say, since it follows from the boxes: places, sight and falls."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from playprobe.core.entity import Affordance, Entity
from playprobe.core.errors import TargetError
from playprobe.core.geometry import Box, Point
from playprobe.core.incident import Fault, Kind
from playprobe.core.observation import Place
from playprobe.core.world import Blueprint, Traits
from playprobe.navigation.blocks import Block, Blocks, as_point
from playprobe.navigation.sight import Floats
from playprobe.worlds.scene.camera import FLUSH, marks
from playprobe.worlds.scene.floor import SceneFloor
from playprobe.worlds.scene.layout import Body, Layout, Thing

_LARGEST_AREA = 200.0**2
_OUTSKIRTS = 5.0
_BACKDROP = 60.0
"""A solid that is longer is ground or sky, and says nothing about where the level ends."""
_FALL = 5.0
_PAIRS_AT_ONCE = 100_000


class Survey:
    """Of one set of solids."""

    def __init__(
        self, solids: Sequence[Block], traits: Traits, climb: float, landmarks: Iterable[Point]
    ) -> None:
        """The landmarks are where the players and the entities are."""
        self.solids = solids
        self._traits, self._climb, self._landmarks = traits, climb, list(landmarks)
        self._blocks = Blocks.of(solids)
        self._walls = [solid.bounds for solid in solids]
        self._bottom = min((box.low[1] for box in self._walls), default=-math.inf)
        self._floor: SceneFloor | None = None
        self._regions: dict[Point, tuple[Place, ...]] = {}
        self._eye: Point | None = None
        self._clear: dict[Box, tuple[Floats, Floats]] = {}

    @property
    def floor(self) -> SceneFloor:
        if self._floor is None:
            things = tuple(Thing("", "", solid, is_terrain=True) for solid in self.solids)
            body = Body(self._traits.radius, self._climb, self._traits.height)
            layout = Layout(things, self._area(), (0, 0, 0), (0, 0, -1), (), body, True)
            self._floor = SceneFloor(layout)
        return self._floor

    def place_at(self, feet: Point) -> Point | None:
        """Without solids, the one place is wherever the player is."""
        if not self.solids:
            return feet
        place = self.floor.place_at(feet)
        return place if place and abs(place[1] - feet[1]) <= 2 * self._climb + FLUSH else None

    def places_from(self, place: Point) -> tuple[Place, ...]:
        """All that can be walked to."""
        if not self.solids:
            return (Place(place, ()),)
        if place not in self._regions:
            points = self.floor.reachable(place)
            region = tuple(self.floor.places[point] for point in points)
            self._regions.update(dict.fromkeys(points, region))
        return self._regions[place]

    def seen_from(self, feet: Point, scene: Sequence[Entity]) -> tuple[Entity, ...]:
        """Solids hide what is behind them, and so do entities that block."""
        eye = feet[0], feet[1] + self._traits.eye_height, feet[2]
        scene = [each for each in scene if math.isfinite(sum(each.box.low) + sum(each.box.high))]
        if not scene:
            return ()
        rays, shares = self._lines(eye, [entity.box for entity in scene])
        blockers = _blocks([each.box for each in scene if Affordance.BLOCKS in each.affordances])
        shares = np.minimum(shares, _first_hits(blockers, eye, rays))
        ends = eye + rays * shares[..., None]
        boxes = np.array([entity.box for entity in scene])[:, :, None]
        arrives = ((boxes[:, 0] - FLUSH <= ends) & (ends <= boxes[:, 1] + FLUSH)).all(axis=2)
        return tuple(scene[index] for index in np.flatnonzero(arrives.any(axis=1)).tolist())

    def fall(self, feet: Point, last_place: Point | None) -> Fault | None:
        if not self.solids or not -math.inf < feet[1] < self._bottom - _FALL:
            return None
        where = last_place or feet
        under = min(self._walls, key=lambda box: math.dist(box.nearest(where), where))
        message = f"The player fell out of the world near x={where[0]:.1f}, z={where[2]:.1f}."
        return Fault(Kind.FELL_OUT, "{:.1f},{:.1f},{:.1f}".format(*under.centre), message)

    def blueprint(self) -> Blueprint:
        """Walls are the solids that would stop a walker at some level that was reached."""
        levels = {round(y, 1) for _, y, _ in self._regions}
        walls = [
            box
            for solid, bounds in zip(self.solids, self._walls, strict=True)
            if any(bounds.low[1] < y + self._climb < bounds.high[1] for y in levels)
            and not _is_ramp(solid)
            for box in solid.slices()
        ]
        return Blueprint(places=sorted(self._regions) or None, walls=walls)

    def _lines(self, eye: Point, boxes: Sequence[Box]) -> tuple[Floats, Floats]:
        """The rays to the marks of each box, and the share of each that no solid cuts off."""
        known = self._clear if eye == self._eye else {}
        if fresh := [box for box in boxes if box not in known]:
            rays = marks(_blocks(fresh), np.arange(len(fresh))) - eye
            lines = zip(rays, _first_hits(self._blocks, eye, rays), strict=True)
            known.update(zip(fresh, lines, strict=True))
        self._eye, self._clear = eye, {box: known[box] for box in boxes}
        all_rays, shares = zip(*(known[box] for box in boxes), strict=True)
        return np.array(all_rays), np.array(shares)

    def _area(self) -> Box:
        """Where places are looked for: not over all of a vast ground plane."""
        walls = np.array(self._walls)
        small = walls[(walls[:, 1] - walls[:, 0]).max(axis=1) < _BACKDROP].reshape(-1, 3)
        points = np.vstack([small, np.array(self._landmarks).reshape(-1, 3)])
        points = points[np.isfinite(points).all(axis=1)]
        low, high = walls[:, 0].min(axis=0), walls[:, 1].max(axis=0)
        if (high - low)[::2].min() >= _BACKDROP and len(points):
            low = np.maximum(low, points.min(axis=0) - _OUTSKIRTS)
            high = np.minimum(high, points.max(axis=0) + _OUTSKIRTS)
        width, _, depth = high - low
        if width * depth > _LARGEST_AREA:
            raise TargetError(
                f"The level is {width:.0f} by {depth:.0f} m, and places are derived for at most "
                f"{_LARGEST_AREA:,.0f} square metres. Have the probe give its own places."
            )
        low[1] = high[1] = self._bottom - 1
        return Box(as_point(low), as_point(high))


def _is_ramp(solid: Block) -> bool:
    _, rise, _ = solid.axes[solid.size.index(min(solid.size))]
    return math.sqrt(0.5) < abs(rise) < 1 - 1e-6


def _blocks(boxes: Sequence[Box]) -> Blocks:
    corners = np.array(boxes, float).reshape(-1, 2, 3)
    axes = np.broadcast_to(np.eye(3), (len(corners), 3, 3))
    return Blocks(corners.mean(axis=1), (corners[:, 1] - corners[:, 0]) / 2, axes)


def _first_hits(blocks: Blocks, eye: Point, rays: Floats) -> Floats:
    flat, at_once = rays.reshape(-1, 3), _PAIRS_AT_ONCE // (len(blocks) + 1) + 1
    parts = (flat[first : first + at_once] for first in range(0, len(flat), at_once))
    shares = [blocks.hits(eye, part).min(axis=0, initial=1.0) for part in parts]
    return np.concatenate(shares).reshape(rays.shape[:-1])
