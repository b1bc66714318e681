"""The model that a run leaves behind."""

from collections.abc import Iterator
from typing import Protocol, runtime_checkable

from playprobe.agents.auto.export import Learned
from playprobe.core.entity import Affordance
from playprobe.core.world import HasTruth
from playprobe.findings.expectations import SEEN, TOUCHED, USED, was_reached
from playprobe.models.efsm import Aspect, Evidence, Fact, Model
from playprobe.session.exploration import Exploration
from playprobe.session.measures import Ended
from playprobe.skills.plan import rounded
from playprobe.skills.witness import PRESENT


@runtime_checkable
class LearnsAModel(Protocol):
    @property
    def has_tried_all_uses(self) -> bool:
        """Like `exhaustive`, but for ways that only a drag or a carry opens."""

    def learned(self) -> Learned | None:
        """None if it never got to stand anywhere."""


def learned_model(run: Exploration, seed: int) -> Model | None:
    if not (isinstance(run.agent, LearnsAModel) and (learned := run.agent.learned())):
        return None
    firsts = run.facts.entities if isinstance(run.session.world, HasTruth) else {}
    unfounded = {
        (name, own)
        for (name, own), start in learned.assumed.items()
        if name not in firsts or firsts[name].properties.get(own) != start
    }
    model = learned.model
    aspects = [each for each in learned.aspects if (each.entity, each.property) not in unfounded]
    model.evidence = Evidence(
        seed=seed,
        complete=run.ended is Ended.SATURATED,
        entities={name: rounded(entity.box.centre) for name, entity in run.facts.entities.items()},
        reached=[fact for fact in _goals(run, model, aspects) if was_reached(fact, run.facts)],
        links=run.agent.links() + [(n, n) for n in run.facts.used if run.facts.changes_itself(n)],
        aspects=aspects,
        by_uses_alone=learned.by_uses_alone,
    )
    return model


def _goals(run: Exploration, model: Model, aspects: list[Aspect]) -> Iterator[Fact]:
    """Only what the model accounts for, since the rest may have been met by luck."""
    for name in sorted({each.uses for each in model.transitions if each.uses}):
        yield Fact(entity=name, property=USED)
    aspects = [aspect for aspect in aspects if not aspect.is_a_guess()]
    accounted = {aspect.entity for aspect in aspects if aspect.property == PRESENT}
    for name, entity in run.facts.entities.items():
        steady = run.session.now.listing is None or name in accounted
        if steady and Affordance.TRIGGER in entity.affordances:
            yield Fact(entity=name, property=TOUCHED)
    changing = [aspect for aspect in aspects if aspect.variable]
    for name in sorted({aspect.entity for aspect in changing}):
        yield Fact(entity=name, property=SEEN)
    for aspect in changing:
        for value in () if aspect.initial is None else (True, False):
            yield Fact(entity=aspect.entity, property=aspect.property, value=value)
