"""Whether what a model says, or a baseline saw, holds in a run."""

import math

from playprobe.core.entity import Affordance, Entity
from playprobe.core.world import HasTruth
from playprobe.models.efsm import Fact
from playprobe.oracle.observing.entities import AGENT
from playprobe.session.coverage import was_touched
from playprobe.session.coverage_facts import CoverageFacts
from playprobe.session.session import Session
from playprobe.skills.plan import rounded
from playprobe.skills.variables import Reading
from playprobe.skills.witness import BLOCKS, POSITION, PRESENT

USED, TOUCHED, SEEN = "(used)", "(touched)", "(seen)"
_ROUNDING = 1e-9


def was_reached(fact: Fact, facts: CoverageFacts) -> bool:
    """At any time."""
    name = fact.entity
    if fact.property == USED:
        return name in facts.used
    if fact.property == TOUCHED:
        return name in facts.entities and was_touched(name, facts)
    if fact.property == SEEN:
        return name in facts.noticed
    if fact.property == BLOCKS:
        return not fact.value and name in facts.opened
    return fact.value in facts.values.get((name, fact.property), ())


class Expectations:
    """Judges facts about the present moment of an episode."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._has_truth = isinstance(session.world, HasTruth)
        self._interactions = session.interactions
        self._first: dict[str, Entity] = {}
        self._first_listed: dict[str, Entity] = {}
        """As they were before anything was used, or else when they turned up."""
        self._listing: tuple[Entity, ...] | None = None
        self._listed: dict[str, Entity] = {}
        self._seen_late: set[str] = set()

    def update(self) -> None:
        session = self._session
        untouched = session.interactions == self._interactions
        for _, entity in session.changes:
            if entity and (untouched or entity.id not in self._first):
                self._first[entity.id] = entity
                if not (untouched or self._has_truth):
                    self._seen_late.add(entity.id)
        if session.now.listing is not self._listing:
            self._listing = session.now.listing
            self._listed = {entity.id: entity for entity in self._listing or ()}
            first = self._first_listed
            self._first_listed = first | self._listed if untouched else self._listed | first

    def holds(self, fact: Fact) -> bool | None:
        """None if the entity or its property is not there to be judged, or is out of sight."""
        if (now := self.reading(fact)) is None:
            return None
        if not fact.changed:
            if isinstance(now, int | float) and isinstance(fact.value, int | float):
                return math.isclose(now, fact.value, abs_tol=_ROUNDING)
            return now == fact.value
        if fact.entity in self._seen_late and not self._is_listed(fact):
            return None
        return (now != _property(self._before(fact), fact.property)) == fact.value

    def reading(self, fact: Fact) -> Reading:
        session, name = self._session, fact.entity
        if name == AGENT and name not in session.entities:
            return session.now.properties.get(fact.property)
        if self._is_listed(fact):
            now = self._listed.get(name)
        elif self._has_truth or any(entity.id == name for entity in session.now.entities):
            now = session.entities.get(name)
        else:
            return None
        if fact.property == PRESENT:
            return now is not None
        if fact.property == BLOCKS:
            at_home = now is not None and now.box.contains((self._before(fact) or now).box.centre)
            return bool(now and at_home and Affordance.BLOCKS in now.affordances)
        return _property(now, fact.property)

    def _is_listed(self, fact: Fact) -> bool:
        return self._listing is not None and fact.property in (PRESENT, POSITION, BLOCKS)

    def _before(self, fact: Fact) -> Entity | None:
        return (self._first_listed if self._is_listed(fact) else self._first).get(fact.entity)


def _property(entity: Entity | None, name: str) -> Reading:
    if entity is None:
        return None
    return rounded(entity.box.centre) if name == POSITION else entity.properties.get(name)
