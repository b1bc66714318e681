"""The objects that taps have placed, as entities with what was measured of them."""

from collections.abc import Mapping
from operator import gt
from typing import Any

import numpy as np

from playprobe.core.entity import Entity, Value
from playprobe.core.geometry import Box
from playprobe.worlds.webxr.ar.directions import Array, unit
from playprobe.worlds.webxr.ar.measures import Part, overlap, stance
from playprobe.worlds.webxr.ar.paths import Pose
from playprobe.worlds.webxr.ar.room import Room
from playprobe.worlds.webxr.ar.screen import eccentricity

KIND = "placed"

# Between these, the object is at the edge of the screen.
_IN_VIEW, _OUT_OF_VIEW = 0.9, 1.2
_STEPS_TO_RECOVER = 5
_ANCHOR_REACH = 0.3

Json = Mapping[str, Any]


class _Placed:
    def __init__(self, name: str) -> None:
        self.name = name
        self.parts: list[Part] = []
        self.overlaps: dict[_Placed, float] = {}
        """With the others, for as long as neither changes."""
        self.measured: dict[str, Value] = {}
        self.box = Box((0, 0, 0), (0, 0, 0))
        self.is_present = self.is_anchored = False
        self.answers = False
        """Whether a change now may be the answer to a tap."""
        self.origin: Array = np.zeros(3)
        self.entity: Entity | None = None
        self.remember()

    def remember(self) -> None:
        """Take how it is now for how it should be when the camera comes back."""
        self.home, self.spot = self.origin, np.array(self.box.centre)
        self.was_anchored = self.is_anchored
        self.is_away = False
        self.steps_back = 0

    def reshape(self, shape: Json, room: Room) -> None:
        self.parts = [Part(np.array(p["points"]), unit(p["axes"])) for p in shape["parts"]]
        for other in self.overlaps:
            del other.overlaps[self]
        self.overlaps.clear()
        points = np.vstack([part.points for part in self.parts])
        low, high = points.min(axis=0).round(3).tolist(), points.max(axis=0).round(3).tolist()
        self.box, self.origin = Box(tuple(low), tuple(high)), np.array(shape["origin"])
        gap, tilt = stance(room, points, unit(shape["up"]))
        self.measured |= {"gap": round(gap, 3) + 0.0, "tilt": round(tilt, 1)}

    def overlap_with(self, other: "_Placed") -> float:
        if any(map(gt, (*self.box.low, *other.box.low), (*other.box.high, *self.box.high))):
            return 0.0
        if other not in self.overlaps:
            self.overlaps[other] = other.overlaps[self] = overlap(self.parts, other.parts)
        return self.overlaps[other]

    def is_revisited(self, pose: Pose) -> bool:
        """Whether the camera has just been back for long enough to show it again."""
        off_centre = eccentricity(pose, self.spot)
        self.is_away |= off_centre > _OUT_OF_VIEW
        self.steps_back = self.steps_back + 1 if off_centre < _IN_VIEW else 0
        return self.is_away and self.steps_back >= _STEPS_TO_RECOVER


class Placements:
    def __init__(self, room: Room) -> None:
        self.entities: tuple[Entity, ...] = ()
        self._room = room
        self._placed: dict[int, _Placed] = {}

    def update(self, report: Json, pose: Pose) -> None:
        """`report` has the objects that are there; a shape comes only when it has changed."""
        records = {record["number"]: record for record in report["placed"]}
        anchors = np.array(report["anchors"]).reshape(-1, 3)
        for number, record in records.items():
            if number not in self._placed:
                self._placed[number] = _Placed(record["name"])
            if shape := record.get("shape"):
                self._placed[number].reshape(shape, self._room)
        comings = (each.is_present != (n in records) for n, each in self._placed.items())
        if any("shape" in record for record in records.values()) or any(comings):
            self._measure_overlaps([self._placed[number] for number in sorted(records)])
        for number, placed in list(self._placed.items()):
            record = records.get(number)
            has_changed = placed.is_present != bool(record) or "shape" in (record or ())
            is_new = placed.entity is None
            placed.is_present = record is not None
            placed.is_anchored = _is_anchored(placed, anchors)
            was_in_view = eccentricity(pose, placed.spot) < _IN_VIEW and not placed.is_away
            # A tap may move or remove an object, and so may the app in plain sight.
            placed.answers = record["answers"] if record else placed.answers or report["tapped"]
            if is_new or was_in_view or (has_changed and placed.answers):
                if record is None:
                    del self._placed[number]
                    continue
                placed.remember()
            self._describe(number, placed, record, pose)
        entities = tuple(placed.entity for placed in self._placed.values() if placed.entity)
        self.entities = self.entities if entities == self.entities else entities

    def _measure_overlaps(self, present: list[_Placed]) -> None:
        for placed in self._placed.values():
            earlier = present[: present.index(placed)] if placed in present else []
            depth = max(map(placed.overlap_with, earlier), default=0.0)
            placed.measured |= {"earlier": len(earlier), "overlap": round(depth, 3)}

    def _describe(self, number: int, placed: _Placed, record: Json | None, pose: Pose) -> None:
        distance, depth = (record and record["sample"]) or (0.0, 0.0)
        is_revisited = placed.is_revisited(pose)
        properties = {
            "name": placed.name,
            **placed.measured,
            "sampled": bool(distance),
            "distance": round(distance, 2),
            "depth": round(depth, 2),
            "revisited": is_revisited,
            "drift": round(float(np.linalg.norm(placed.origin - placed.home)), 3),
            "tracked": placed.is_present and (placed.is_anchored or not placed.was_anchored),
        }
        entity = Entity(f"{KIND}_{number}", KIND, placed.box, properties=properties)
        placed.entity = placed.entity if entity == placed.entity else entity
        if is_revisited:
            placed.remember()


def _is_anchored(placed: _Placed, anchors: Array) -> bool:
    return bool(np.any(np.linalg.norm(anchors - placed.origin, axis=1) < _ANCHOR_REACH))
