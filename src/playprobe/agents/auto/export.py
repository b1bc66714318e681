"""What an agent has learned, as a model: regions are its states, and uses have its effects."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from playprobe.agents.auto.effect_models import Law, law_of, untested
from playprobe.agents.auto.regions import Regions
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Point
from playprobe.models.efsm import AT_THE_START, Aspect, Model, State, Transition, Variable
from playprobe.models.terms import written
from playprobe.skills.causality import START, UNHEARD_OF
from playprobe.skills.memory import Memory
from playprobe.skills.parity import bits
from playprobe.skills.plan import GoTo, Use, rounded
from playprobe.skills.variables import Reading, Subject
from playprobe.skills.variables import Variable as Sightings
from playprobe.skills.witness import BLOCKS, PRESENT


class Learned(NamedTuple):
    model: Model
    aspects: list[Aspect]
    assumed: dict[tuple[str, str], Reading]
    """For aspects that rest on it: how a property that was never seen untouched starts."""
    by_uses_alone: bool


def export(memory: Memory, start: Point, *, by_uses_alone: bool) -> Learned:
    """What no law explains is left out, and so is each way or use that depends on it."""
    facts = _Facts(memory)
    model = _Map(memory, facts, start).model()
    return Learned(model, [*facts.aspects.values()], facts.assumed, by_uses_alone)


class _Facts:
    def __init__(self, memory: Memory) -> None:
        self.aspects: dict[tuple[str, str], Aspect] = {}
        self.assumed: dict[tuple[str, str], Reading] = {}
        self.variables: dict[str, Variable] = {}
        self.effects: dict[str, dict[str, str]] = defaultdict(dict)
        """By cause."""
        self._causality = causality = memory.causality
        self._names: dict[tuple[str, Law], str] = {}
        self._trusted = causality.trusted()
        self._is_listed = memory.now.listing is not None
        for (name, listed), subject in sorted(causality.subjects.items()):
            entity = memory.entities.get(name, UNHEARD_OF)
            if entity is not UNHEARD_OF and Affordance.MOVES not in entity.affordances:
                self._learn(subject, listed)

    def condition(self, entity: str, own: str, wanted: bool) -> str | None:
        """A guard that holds while an aspect has a value, or None if that is not foreseen."""
        if own == PRESENT and not self._is_listed:
            return "true"
        aspect = self.aspects.get((entity, own))
        if aspect is None or not aspect.lasting:
            return None
        if aspect.variable is None:
            return "true" if aspect.initial == wanted else None
        alike = self.variables[aspect.variable].initial == aspect.initial
        return "not " * (alike != wanted) + written(aspect.variable)

    def _learn(self, subject: Subject, listed: bool) -> None:
        listing = self._causality.subjects.get((subject.entity, True))
        stays = listing is None or listing.variables[PRESENT].moments.keys() == {True}
        unsure = self._unsure(subject)
        # Properties before "(blocks)", so that a door's variable is called `open`.
        for own in sorted(subject.variables, key=lambda own: (own.startswith("("), own)):
            trusted = (subject.kind, own) in self._trusted
            variable = subject.variables[own]
            found = law_of(self._causality, subject, variable, trusted=trusted)
            if found and (stays or own in (PRESENT, BLOCKS)):
                start, law = found
                initial = start if isinstance(start, bool) else None
                if variable.initial is None and (initial is None or law.changed_by):
                    self.assumed[subject.entity, own] = start
                self.aspects[subject.entity, own] = Aspect(
                    entity=subject.entity,
                    property=own,
                    initial=initial,
                    variable=self._variable(subject.entity, own, initial, law),
                    listed=listed,
                    lasting=law.lasting,
                    unsure=self._gaps(variable, start, law) if law.changed_by else unsure,
                )

    def _variable(self, entity: str, own: str, initial: bool | None, law: Law) -> str | None:
        """Properties of an entity that go by one law share a variable."""
        if law == Law() or (entity, law) in self._names:
            return self._names.get((entity, law))
        name = f"{entity}.{own.strip('()')}" + "_changed" * (initial is None)
        name = re.sub(r"[`\n]", "_", name)
        while name in self.variables:
            name += "_"
        self._names[entity, law] = name
        self.variables[name] = Variable(type="boolean", initial=bool(initial))
        for causes, effect in (
            (law.flipped_by, f"not {written(name)}"),
            (law.changed_by, "false" if initial else "true"),
            (law.restored_by, "true" if initial else "false"),
        ):
            for cause in causes:
                self.effects[cause][name] = effect
        return name

    def _gaps(self, variable: Sightings, start: Reading, law: Law) -> list[list[str]]:
        causes = untested(self._causality, variable, start, law) if law.fits else [AT_THE_START]
        return [[cause] for cause in causes]

    def _unsure(self, subject: Subject) -> list[list[str]]:
        groups = defaultdict(list)
        for cause, bit in sorted({AT_THE_START: START, **self._causality.bits}.items()):
            for unknown in bits(subject.span.reduce(bit)[0]):
                groups[unknown].append(cause)
        return sorted(groups.values())


class _Map:
    def __init__(self, memory: Memory, facts: _Facts, start: Point) -> None:
        self._memory, self._facts, self._regions = memory, facts, Regions(memory)
        self._places: dict[int, list[Point]] = defaultdict(list)
        within_reach = self._regions.reach(self._regions.holding([start]), open_gates=-1)
        for place in (start, *sorted(memory.terrain.places)):
            if (region := self._regions.of.get(place, 0)) & within_reach:
                self._places[region].append(place)
        self._ids = {region: f"area{number}" for number, region in enumerate(self._places, 1)}
        self._middles = {region: _middle(places) for region, places in self._places.items()}

    def model(self) -> Model:
        crossings = list(self._crossings())
        shows = defaultdict(set)
        for name in {aspect.entity for aspect in self._facts.aspects.values() if not aspect.listed}:
            for region in bits(self._regions.holding(self._memory.lookouts(name))):
                shows[region].add(name)
        states = [
            State(id=name, position=rounded(self._middles[region]), shows=sorted(shows[region]))
            for region, name in self._ids.items()
        ]
        uses = [each for name in sorted(self._memory.uses) for each in self._uses(name)]
        return Model(
            start=states[0].id,
            states=states,
            variables=self._facts.variables,
            transitions=[*crossings, *uses],
        )

    def _crossings(self) -> Iterator[Transition]:
        gates = {bit: name for name, bit in self._regions.gates.items()}
        for region, source in self._ids.items():
            ways = defaultdict(list)
            for end, barred in sorted(self._regions.portals.get(region, ())):
                guards = [self._facts.condition(gates[bit], BLOCKS, False) for bit in bits(barred)]
                if end != region and end in self._ids and None not in guards:
                    ways[end].append(" and ".join(sorted(set(map(str, guards)) - {"true"})))
            for end, conditions in ways.items():
                yield Transition(
                    id=f"{source}>{self._ids[end]}",
                    source=source,
                    target=self._ids[end],
                    guard=" or ".join(sorted(set(conditions))) if all(conditions) else "true",
                    calls=[_stored(GoTo(position=self._middles[end]))],
                )

    def _uses(self, name: str) -> Iterator[Transition]:
        """One for each region that it is in reach from, since a use may shut the way between."""
        memory = self._memory
        if name not in memory.entities or not (guard := self._facts.condition(name, PRESENT, True)):
            return
        centre = memory.entities[name].box.centre
        spots: dict[int, Point] = {}
        for spot in sorted(memory.spots_to_use(name), key=lambda at: (math.dist(at, centre), at)):
            if self._regions.of.get(spot) in self._ids:
                spots.setdefault(self._regions.of[spot], spot)
        for region, spot in spots.items():
            way = [_stored(GoTo(position=spot))] * (len(spots) > 1)
            yield Transition(
                id=f"{self._ids[region]}:{name}",
                source=self._ids[region],
                target=self._ids[region],
                guard=guard,
                effects=self._facts.effects[name],
                calls=[*way, _stored(Use(entity=name, near=rounded(centre)))],
            )


def _middle(places: list[Point]) -> Point:
    mean = [sum(axis) / len(places) for axis in zip(*places, strict=True)]
    return min(places, key=lambda place: math.dist(place, mean))


def _stored(call: GoTo | Use) -> dict[str, Any]:
    return {"skill": call.skill, **call.model_dump(mode="json", exclude_defaults=True)}
