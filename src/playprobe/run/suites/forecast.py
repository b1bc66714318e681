"""What a model says of a world: the calls that take each step, and the facts that hold after it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from playprobe.core.geometry import Point
from playprobe.models.checking.systems import in_words
from playprobe.models.efsm import AT_THE_START, Aspect, Fact
from playprobe.models.machine import Machine, Step
from playprobe.models.terms import Values, plain
from playprobe.run.regression.build import FLIP, Build, calls_in
from playprobe.skills.plan import GoTo, LookAt, SteerTo, TeleportTo

Subject = tuple[str, str]
"""An entity and one of its properties."""
Facts = dict[Subject, Fact]


class Moment(NamedTuple):
    values: Values
    causes: Counter[str]
    """How often each was used."""
    lapsed: frozenset[Subject] = frozenset()
    """What a learned model foretells only up to a change that is past."""


class Forecast:
    def __init__(self, machine: Machine) -> None:
        model = machine.model
        self.machine = machine
        self.start = Moment(machine.initial, Counter([AT_THE_START]))
        self.calls = calls_in(model)
        self._build = build = Build(model) if model.evidence else None
        self._aspects = build.aspects if build else {}
        self._flipping = {
            subject
            for subject, aspect in self._aspects.items()
            if build and {*build.responses(aspect).values()} <= {FLIP}
        }
        self.bound = {
            (each.entity, each.property): machine.index[name]
            for name, each in model.variables.items()
            if each.entity and each.property and not build
        }
        """The indexes of the variables that name their place in a world."""
        self.subjects = [*self.bound, *(s for s, a in self._aspects.items() if not a.is_a_guess())]
        changing = (a for a in self._aspects.values() if a.variable and not a.is_a_guess())
        hidden = {entity for entity, _ in self.bound} | {a.entity for a in changing if not a.listed}
        self.shows = {s.id: [name for name in s.shows if name in hidden] for s in model.states}
        """By state: the entities that are worth a look from there."""
        self.lookouts: dict[str, set[str]] = defaultdict(set)
        """By entity: the nodes that show it."""
        self._places = dict(model.evidence.entities) if model.evidence else {}
        for state in model.states:
            for name in state.shows:
                self.lookouts[name].add(machine.node_of[state.id])
                self._places.setdefault(name, state.position)

    def is_a_move(self, step: Step) -> bool:
        """Whether it changes nothing but where the player is."""
        calls = self.calls[step.transition.id]
        return not step.effects and all(
            isinstance(call, GoTo | SteerTo | TeleportTo | LookAt) for call in calls
        )

    def needs_a_look(self, subject: Subject) -> bool:
        aspect = self._aspects.get(subject)
        return subject[0] != "agent" and not (aspect and aspect.listed)

    def look_at(self, name: str, near: Point | None = None) -> LookAt:
        return LookAt(entity=name, near=self._places.get(name) or near)

    def after(self, moment: Moment, steps: Iterable[Step]) -> Moment:
        for step in steps:
            lapsed = {
                subject
                for subject, aspect in self._aspects.items()
                if not aspect.lasting and self._has_changed(aspect, moment.values)
            }
            used = Counter(filter(None, [step.transition.uses]))
            moment = Moment(step.after(moment.values), moment.causes + used, moment.lapsed | lapsed)
        return moment

    def facts(self, moment: Moment) -> Facts:
        return {(fact.entity, fact.property): fact for fact in self._facts(moment)}

    def _facts(self, moment: Moment) -> Iterator[Fact]:
        for (entity, own), index in self.bound.items():
            yield Fact(entity=entity, property=own, value=plain(moment.values[index]))
        for (entity, own), aspect in self._aspects.items():
            counts = (sum(moment.causes[cause] for cause in group) for group in aspect.unsure)
            flips = (entity, own) in self._flipping
            if (entity, own) not in moment.lapsed and not any(
                n % 2 if flips else n for n in counts
            ):
                value = bool(aspect.initial) != self._has_changed(aspect, moment.values)
                yield Fact(entity=entity, property=own, value=value, changed=aspect.initial is None)

    def _has_changed(self, aspect: Aspect, values: Values) -> bool:
        return self._build is not None and self._build.has_changed(aspect, values)


def named(subject: Subject) -> str:
    return f"{subject[0]}.{subject[1].strip('()')}"


def expected(fact: Fact) -> str:
    """Such as `door1.open to be true`."""
    name = named((fact.entity, fact.property))
    if fact.changed:
        return f"{name} to be {'other than' if fact.value else 'as'} at the start"
    return f"{name} to be {in_words(fact.value)}"
