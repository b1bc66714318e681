"""The probe's reports as entities: the truth, the listing, and what is in sight."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box, Point

_OFFERS = {
    None: frozenset[Affordance](),
    "sure": frozenset({Affordance.SELECTABLE}),
    "guess": frozenset({Affordance.SELECTABLE, Affordance.GUESSED}),
}


class _Views(NamedTuple):
    true: Entity
    seen: Entity
    listed: Entity
    is_present: bool
    is_opaque: bool


def point_of(numbers: Iterable[float | None]) -> Point:
    """JSON has null for what is no finite number."""
    x, y, z = (math.nan if number is None else float(number) for number in numbers)
    return x, y, z


def _kept(new: tuple[Entity, ...], old: tuple[Entity, ...]) -> tuple[Entity, ...]:
    return (
        old if len(new) == len(old) and all(a is b for a, b in zip(new, old, strict=True)) else new
    )


class Scene:
    def __init__(self) -> None:
        self.truth: tuple[Entity, ...] = ()
        self.listing: tuple[Entity, ...] = ()
        self.in_sight: tuple[Entity, ...] = ()
        self.barriers: tuple[Box, ...] = ()
        """The boxes of what blocks the way."""
        self.screens: tuple[Box, ...] = ()
        """Those of them that cannot be seen through."""
        self._views: dict[str, _Views] = {}
        self._earlier: dict[str, _Views] = {}
        self._seen: list[str] = []

    def restart(self) -> None:
        """What the next reports tell of again, unchanged, stays the same object."""
        self._earlier, self._views, self._seen = self._views, {}, []
        self._refresh()

    def update(self, report: Mapping[str, Any]) -> None:
        for name in report["gone"]:
            del self._views[name]
        for record in report["changed"]:
            self._views[record["id"]] = self._read(record)
        if report["seen"] is not None:
            self._seen = report["seen"]
        if report["gone"] or report["changed"]:
            self._refresh()
        elif report["seen"] is None:
            return
        self.in_sight = _kept(tuple(self._views[name].seen for name in self._seen), self.in_sight)

    def _refresh(self) -> None:
        views = self._views.values()
        self.truth = _kept(tuple(view.true for view in views), self.truth)
        self.listing = _kept(tuple(view.listed for view in views if view.is_present), self.listing)
        blocking = [view for view in views if Affordance.BLOCKS in view.true.affordances]
        self.barriers = tuple(view.true.box for view in blocking)
        self.screens = tuple(view.true.box for view in blocking if view.is_opaque)
        self.in_sight = self.in_sight if self._seen else ()

    def _read(self, record: Mapping[str, Any]) -> _Views:
        name, kind, looks = record["id"], record["kind"], record["looks"]
        box = Box(point_of(record["box"][:3]), point_of(record["box"][3:]))
        affordances = _OFFERS[record["offer"]].union(
            map(Affordance, record.get("handling", ())), [Affordance.BLOCKS] * record["blocks"]
        )
        entities = [
            Entity(name, kind, box, affordances, properties, record.get("breed", ""))
            for properties in ({**record["state"], **looks}, looks, {})
        ]
        if old := self._views.get(name) or self._earlier.get(name):
            entities = [
                was if was == new else new for was, new in zip(old[:3], entities, strict=True)
            ]
        true, seen, listed = entities
        return _Views(true, seen, listed, record["present"], record["opaque"])
