"""Makes an agent's observations out of a probe's views."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Point
from playprobe.core.observation import Observation, Place
from playprobe.protocol.probe.changes import BY_ID, BY_POSITION, Receiver
from playprobe.protocol.probe.messages import Capability, View
from playprobe.worlds.tcp.survey import Survey

Entities = tuple[Entity, ...]


class Viewer:
    """Of one agent, from one reset to the next."""

    def __init__(self, capabilities: Collection[str], reach: float) -> None:
        self.last_place: Point | None = None
        self._gives_places = Capability.PLACES in capabilities
        self._gives_sight = Capability.SIGHT in capabilities
        self._reach = reach
        self._entities: Receiver[Entity] = Receiver(BY_ID)
        self._listing: Receiver[Entity] = Receiver(BY_ID)
        self._places: Receiver[Place] = Receiver(BY_POSITION)
        self._region: tuple[Place, ...] = ()
        self._basis: tuple[object, object, object] = None, None, None
        self._seen: Entities = ()
        self._listed: Entities = ()

    def observation(
        self, view: View, seconds: float, scene: Entities, survey: Survey
    ) -> Observation:
        values: dict[str, Any] = vars(view) | ({"seconds": seconds} if view.seconds is None else {})
        feet = view.position
        is_finite = math.isfinite(sum(part * part for part in feet))
        if self._gives_places:
            place, self._region = view.place, self._places.apply(view.places)
        else:
            place = survey.place_at(feet) if is_finite else None
            if place and (place != self.last_place or survey is not self._basis[0]):
                self._region = survey.places_from(place)
        self.last_place = place or self.last_place
        values.update(place=place, places=self._region)
        if self._gives_sight:
            listing = self._listing.apply(view.listing)
            values["entities"] = self._entities.apply(view.entities)
            values["listing"] = listing if self._listing.is_offered else None
            values["ready"] = view.ready or ()
        else:
            if is_finite:
                self._look(survey, place or feet, scene)
            values.update(entities=self._seen, listing=self._listed)
            values["ready"] = self._within_reach(feet) if view.ready is None else view.ready
        return Observation(**values)

    def _look(self, survey: Survey, place: Point, scene: Entities) -> None:
        """From the place and not the feet, so that most steps need no new look."""
        surveyed, stood, known = self._basis
        if scene is not known:
            self._list(scene)
        if survey is not surveyed or place != stood or scene is not known:
            self._basis, self._seen = (survey, place, scene), survey.seen_from(place, scene)

    def _list(self, scene: Entities) -> None:
        before = {entity.id: entity for entity in self._listed}
        listed = []
        for entity in scene:
            bare = replace(entity, properties={}) if entity.properties else entity
            listed.append(old if (old := before.get(entity.id)) and old == bare else bare)
        if tuple(listed) != self._listed:
            self._listed = tuple(listed)

    def _within_reach(self, feet: Point) -> tuple[str, ...]:
        return tuple(
            entity.id
            for entity in self._seen
            if Affordance.SELECTABLE in entity.affordances
            and math.dist(feet, entity.box.centre) <= self._reach
        )
