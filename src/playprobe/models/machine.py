"""A model made ready to walk. Making one checks the model."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import Any

from playprobe.core.errors import InputError, suggest
from playprobe.expressions import ExpressionError
from playprobe.models.efsm import Model, Transition, Type
from playprobe.models.terms import Term, Values, compile_term, type_of


@dataclass(frozen=True, eq=False)
class Step:
    transition: Transition
    is_enabled: Callable[[Values], bool]
    effects: dict[int, Callable[[Values], Any]]

    def after(self, values: Values) -> Values:
        changed = list(values)
        for index, effect in self.effects.items():
            changed[index] = effect(values)
        return tuple(changed)


class Machine:
    def __init__(self, model: Model) -> None:
        """The errors name the element at fault, and the caller adds the file."""
        _check_names(model)
        self.model = model
        self.index = {name: index for index, name in enumerate(model.variables)}
        self.initial: Values = tuple(variable.initial for variable in model.variables.values())
        self.steps: dict[str, list[Step]] = {state.id: [] for state in model.states}
        """By the state that they leave."""
        terms = {n: Term(v.type, itemgetter(self.index[n])) for n, v in model.variables.items()}

        @cache
        def compiled(text: str, wanted: Type) -> Callable[[Values], Any]:
            return compile_term(text, wanted, terms)

        for transition in model.transitions:
            try:
                effects = {
                    self.index[name]: compiled(text, terms[name].type)
                    for name, text in transition.effects.items()
                }
                step = Step(transition, compiled(transition.guard, "boolean"), effects)
            except ExpressionError as error:
                raise InputError(f"transition '{transition.id}': {error}") from error
            self.steps[transition.source].append(step)


def _check_names(model: Model) -> None:
    for kind, elements in (("state", model.states), ("transition", model.transitions)):
        for name, count in Counter(element.id for element in elements).items():
            if count > 1:
                raise InputError(f"{kind} '{name}': there are {count} with this id.")
    for name, variable in model.variables.items():
        if type_of(variable.initial) != variable.type:
            raise InputError(f"variable '{name}': {variable.initial!r} is no {variable.type}.")
    known = {"state": {state.id for state in model.states}, "variable": set(model.variables)}
    mentions = [("start", "state", model.start)]
    for each in model.transitions:
        place = f"transition '{each.id}'"
        mentions += [(place, "state", each.source), (place, "state", each.target)]
        mentions += [(place, "variable", name) for name in each.effects]
    for aspect in model.evidence.aspects if model.evidence else ():
        if aspect.variable is not None:
            mentions.append((f"the aspect of '{aspect.entity}'", "variable", aspect.variable))
    for place, kind, name in mentions:
        if name not in known[kind]:
            raise InputError(f"{place}: '{name}' is no {kind}.{suggest(name, known[kind])}")
