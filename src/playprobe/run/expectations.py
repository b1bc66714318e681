"""Whether what a baseline saw holds in another run."""

from playprobe.core.entity import Affordance, Entity
from playprobe.models.efsm import Fact
from playprobe.run.coverage import was_touched
from playprobe.run.ledger import Ledger
from playprobe.run.stage import Stage
from playprobe.skills.plan import rounded
from playprobe.skills.witness import BLOCKS, POSITION, PRESENT

USED, TOUCHED, SEEN = "(used)", "(touched)", "(seen)"


def was_reached(fact: Fact, ledger: Ledger) -> bool:
    """At any time."""
    name = fact.entity
    if fact.property == USED:
        return name in ledger.used
    if fact.property == TOUCHED:
        return name in ledger.entities and was_touched(name, ledger)
    if fact.property == SEEN:
        return name in ledger.noticed
    if fact.property == BLOCKS:
        return not fact.value and name in ledger.opened
    return fact.value in ledger.values.get((name, fact.property), ())


class Expectation:
    """A fact that is to hold at the end of a replay."""

    def __init__(self, fact: Fact, stage: Stage) -> None:
        self._fact = fact
        self._stage = stage
        self._untouched: Entity | None = None

    def update(self) -> None:
        if self._untouched is None or not self._stage.interactions:
            self._untouched = self._entity()

    def holds(self) -> bool | None:
        """None if the entity or its property is not there to be judged."""
        fact, now, before = self._fact, self._entity(), self._untouched
        if fact.property == PRESENT:
            return (now is not None) == fact.value
        if fact.property == BLOCKS:
            at_home = now is not None and now.box.contains((before or now).box.centre)
            return bool(now and at_home and Affordance.BLOCKS in now.affordances) == fact.value
        if now is None or before is None or (reading := self._reading(now)) is None:
            return None
        return (reading != self._reading(before) if fact.changed else reading) == fact.value

    def _entity(self) -> Entity | None:
        name, listing = self._fact.entity, self._stage.now.listing
        if listing is not None and self._fact.property in (PRESENT, POSITION, BLOCKS):
            return next((entity for entity in listing if entity.id == name), None)
        return self._stage.entities.get(name)

    def _reading(self, entity: Entity) -> object:
        own = self._fact.property
        return rounded(entity.box.centre) if own == POSITION else entity.properties.get(own)
