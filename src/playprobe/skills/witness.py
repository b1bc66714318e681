"""Turns observations into evidence of cause and effect, once the effects of a use have settled."""

import math
from collections.abc import Mapping

from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box
from playprobe.core.observation import Observation
from playprobe.skills.causality import UNHEARD_OF, Causality
from playprobe.skills.variables import Reading

# Variables that any entity may have; the brackets keep them apart from its properties.
BLOCKS, PRESENT, POSITION = "(blocks)", "(present)", "(position)"

_QUIET_SECONDS = 0.3
_LATENCIES_TO_SETTLE = 2.5

Key = tuple[str, bool]
"""An entity's id, and whether it is taken from the listing."""


class Witness:
    def __init__(self, causality: Causality, latency: float, homes: Mapping[str, Box]) -> None:
        self.settled = True
        self._causality = causality
        self._latency = latency
        self._homes = homes
        self._listing: tuple[Entity, ...] | None = None
        self._latest: dict[Key, tuple[Entity, dict[str, Reading]]] = {}
        self._recorded: set[Key] = set()
        self._listing_recorded = False
        self._used_at = self._changed_at = -math.inf

    def restart(self) -> None:
        self._forget_records()
        self._used_at = self._changed_at = -math.inf

    def update(self, now: Observation) -> None:
        for cause in now.used:
            self._causality.used(cause, now.position, now.seconds)
            self._forget_records()
            self._used_at = self._changed_at = now.seconds
        if now.listing is not None and now.listing is not self._listing:
            self._read_listing(now.listing, now)
        for entity in now.entities:
            latest = self._latest.get((entity.id, False))
            if latest is None or latest[0] is not entity:
                whereabouts = self._whereabouts(entity) if now.listing is None else {}
                self._read(entity, False, {**entity.properties, **whereabouts}, now)
        self.settled = (
            now.seconds - self._changed_at >= min(self._latency, _QUIET_SECONDS)
            or now.seconds - self._used_at >= self._latency * _LATENCIES_TO_SETTLE
        )
        if self.settled:
            self._record(now)

    def _forget_records(self) -> None:
        self._recorded.clear()
        self._listing_recorded = False

    def _read_listing(self, listing: tuple[Entity, ...], now: Observation) -> None:
        present = {entity.id for entity in listing}
        for entity in self._listing or ():
            if entity.id not in present:
                self._read(entity, True, {PRESENT: False}, now)
        for entity in listing:
            latest = self._latest.get((entity.id, True))
            if latest is None or latest[0] is not entity or not latest[1][PRESENT]:
                x, y, z = (round(at, 2) if math.isfinite(at) else 0.0 for at in entity.box.centre)
                readings = {PRESENT: True, POSITION: (x, y, z), **self._whereabouts(entity)}
                self._read(entity, True, readings, now)
        self._listing = listing

    def _whereabouts(self, entity: Entity) -> dict[str, Reading]:
        if (home := self._homes.get(entity.id)) is None:
            return {}
        return {
            BLOCKS: Affordance.BLOCKS in entity.affordances and entity.box.contains(home.centre)
        }

    def _read(
        self, entity: Entity, listed: bool, readings: dict[str, Reading], now: Observation
    ) -> None:
        key = entity.id, listed
        _, before = self._latest.get(key, (entity, {}))
        self._latest[key] = entity, readings
        subject = self._causality.subjects.get(key)
        variables = subject.variables if subject else {}
        for name in readings.keys() | before.keys():
            ambient = name in variables and variables[name].ambient
            if readings.get(name) != before.get(name) and not ambient:
                self._recorded.discard(key)
                self._listing_recorded &= not listed
                if not self.settled:
                    self._changed_at = now.seconds

    def _record(self, now: Observation) -> None:
        due = [(e.id, False) for e in now.entities if (e.id, False) not in self._recorded]
        # What is being aimed at may light up, which is no effect of the last use.
        if now.listing and (aimed_at := set(now.ready).difference(self._causality.uses[-1:])):
            due = [key for key in due if key[0] not in aimed_at]
        relisted = now.listing is not None and not self._listing_recorded
        if relisted:
            due += [key for key in self._latest if key[1] and key not in self._recorded]
        for key in due:
            self._recorded.add(key)
            entity, readings = self._latest[key]
            if readings or key in self._causality.subjects:
                self._causality.see(entity, key[1], readings, now.seconds)
        if relisted:
            self._listing_recorded = True
            self._causality.see(UNHEARD_OF, True, {PRESENT: False}, now.seconds)
