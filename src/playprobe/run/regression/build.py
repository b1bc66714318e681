"""A learned model as a player meets it: where one can walk, what one can use, and what shows."""

from collections import defaultdict
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from playprobe.core.errors import InputError
from playprobe.core.geometry import Point
from playprobe.core.graphs import flood
from playprobe.core.options import explain
from playprobe.expressions import Name, parse
from playprobe.models.efsm import AT_THE_START, Aspect, Model
from playprobe.models.machine import Machine, Step
from playprobe.models.terms import Values
from playprobe.skills.plan import Call, GoTo

Response = tuple[bool, bool]
"""Whether an aspect differs from its start after a use: if it did not before, and if it did."""

NO_RESPONSE, FLIP = (False, True), (True, False)

_CALLS = TypeAdapter(list[Call])


class Stance(NamedTuple):
    reach: frozenset[str]
    values: Values


def calls_in(model: Model) -> dict[str, list[Call]]:
    """By transition."""
    calls = {}
    for transition in model.transitions:
        try:
            calls[transition.id] = _CALLS.validate_python(transition.calls)
        except ValidationError as error:
            raise InputError(f"transition '{transition.id}': call {explain(error)}") from error
    return calls


class Build:
    def __init__(self, model: Model) -> None:
        assert model.evidence
        self.evidence = model.evidence
        self.aspects = {(each.entity, each.property): each for each in model.evidence.aspects}
        self.calls = calls_in(model)
        self.uses: dict[str, list[Step]] = defaultdict(list)
        self._machine = machine = Machine(model)
        self._ways: dict[str, list[Step]] = defaultdict(list)
        for state, steps in machine.steps.items():
            for step in steps:
                used = step.transition.uses
                (self.uses[used] if used else self._ways[state]).append(step)
        self._lookouts: dict[str, set[str]] = defaultdict(set)
        for each in model.states:
            for name in each.shows:
                self._lookouts[name].add(each.id)
        nodes = (n for guard in {t.guard for t in model.transitions} for n in parse(guard).walk())
        self._gates = sorted(
            {machine.index[".".join(n.parts)] for n in nodes if isinstance(n, Name)}
        )
        self._reaches: dict[tuple[str, Values], frozenset[str]] = {}
        self.start = self._stance(model.start, machine.initial)

    def gates(self, values: Values) -> Values:
        """The values that decide where one can go and what one can use."""
        return tuple([values[index] for index in self._gates])

    def spot(self, use: Step) -> Point | None:
        """Where to stand, for what is in reach from several areas."""
        first = self.calls[use.transition.id][0]
        return first.position if isinstance(first, GoTo) else None

    def opens_ways(self, cause: str) -> bool:
        return any(step.effects.keys() & self._gates for step in self.uses.get(cause, ()))

    def at_hand(self, cause: str, stance: Stance) -> list[Step]:
        return [
            step
            for step in self.uses.get(cause, ())
            if step.transition.source in stance.reach and step.is_enabled(stance.values)
        ]

    def after(self, step: Step | None, stance: Stance) -> Stance:
        return self._stance(step.transition.target, step.after(stance.values)) if step else stance

    def shows(self, aspect: Aspect, stance: Stance) -> bool:
        return aspect.listed or not self._lookouts[aspect.entity].isdisjoint(stance.reach)

    def has_changed(self, aspect: Aspect, values: Values) -> bool:
        if aspect.variable is None:
            return False
        index = self._machine.index[aspect.variable]
        return values[index] != self._machine.initial[index]

    def value(self, aspect: Aspect, values: Values) -> bool:
        return bool(aspect.initial) != self.has_changed(aspect, values)

    def responses(self, aspect: Aspect) -> dict[str, Response]:
        """By cause, for those that act on it."""
        found = {AT_THE_START: FLIP} if aspect.initial else {}
        if aspect.variable is not None:
            index, same = self._machine.index[aspect.variable], self._machine.initial
            other = (*same[:index], not same[index], *same[index + 1 :])
            for cause, (step, *_) in self.uses.items():
                if index in step.effects:
                    first, second = (self.has_changed(aspect, step.after(v)) for v in (same, other))
                    found[cause] = first, second
        return found

    def _stance(self, state: str, values: Values) -> Stance:
        def onward(source: str) -> list[str]:
            return [way.transition.target for way in self._ways[source] if way.is_enabled(values)]

        if (key := (state, self.gates(values))) not in self._reaches:
            self._reaches[key] = frozenset(flood([state], onward))
        return Stance(self._reaches[key], values)
