"""The checks of a model that need no guard parsed. The errors name the element at fault."""

import math
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from playprobe.core.entity import Value
from playprobe.core.errors import InputError, suggest
from playprobe.models.efsm import NOWHERE, Model, Transition, Type
from playprobe.models.terms import type_of

MOST_STEPS = 500_000
"""Of transitions, each counted once for each choice of its parameters."""
MOST_VARIABLES = 10_000


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Puts a file or an element before the message of an error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def check(model: Model) -> None:
    _check_size(model)
    for kind, elements in (("state", model.states), ("transition", model.transitions)):
        for name, count in Counter(element.id for element in elements).items():
            if not name:
                raise InputError(f"a {kind} has an empty id.")
            if count > 1:
                raise InputError(f"{kind} '{name}': there are {count} with this id.")
    for name, variable in model.variables.items():
        if _type(variable.initial) != variable.type:
            raise InputError(f"variable '{name}': {variable.initial!r} is no {variable.type}.")
    for transition in model.transitions:
        _check_parameters(transition, model)
    _check_parts(model)
    known = {
        "state": {state.id for state in model.states},
        "transition": {transition.id for transition in model.transitions},
        "variable": set(model.variables),
    }
    for place, kind, name in _mentions(model):
        if name not in known[kind]:
            raise InputError(f"{place}: '{name}' is no {kind}.{suggest(name, known[kind])}")


def _type(value: Value) -> Type | None:
    return type_of(value) if isinstance(value, str) or abs(value) <= sys.float_info.max else None


def _check_size(model: Model) -> None:
    steps = sum(math.prod(map(len, each.parameters.values())) for each in model.transitions)
    if steps > MOST_STEPS:
        raise InputError(
            f"{steps:,} transitions, counting each choice of parameters, are over the limit of "
            f"{MOST_STEPS:,}."
        )
    if len(model.variables) > MOST_VARIABLES:
        raise InputError(f"more variables than the limit of {MOST_VARIABLES:,}.")


def _check_parameters(transition: Transition, model: Model) -> None:
    for name, values in transition.parameters.items():
        place = f"transition '{transition.id}': the parameter '{name}'"
        if name in model.variables:
            raise InputError(f"{place} has the name of a variable. Rename it.")
        kinds = {_type(value) for value in values}
        if len(kinds) != 1 or None in kinds or len(set(values)) < len(values):
            raise InputError(f"{place} needs a list of different values of one type.")


def _check_parts(model: Model) -> None:
    part_of = {state.id: state.part for state in model.states}
    for each in model.transitions:
        if any(part_of.get(end, each.part) != each.part for end in (each.source, each.target)):
            raise InputError(f"transition '{each.id}': its states belong to another part.")
    if model.parts and (strays := set(part_of.values()) - {part.name for part in model.parts}):
        raise InputError(f"a state belongs to '{min(strays)}', which is no part.")


def _mentions(model: Model) -> Iterator[tuple[str, str, str]]:
    """Each place that names something, with the kind and the name."""
    if model.first is None and model.start == NOWHERE:
        raise InputError('there is no start. Name a state, as in start = "idle".')
    if model.first is None:
        yield "start", "state", model.start
    elif model.start != NOWHERE:
        raise InputError("there is both a start state and a first transition. Keep one.")
    else:
        yield "first", "transition", model.first
    for state in model.states:
        yield from ((f"state '{state.id}'", "variable", name) for name in state.effects)
    for each in model.transitions:
        place = f"transition '{each.id}'"
        if each.source != NOWHERE:
            yield place, "state", each.source
        yield place, "state", each.target
        yield from ((place, "variable", name) for name in each.effects)
    for part in model.parts:
        yield from ((f"the path of '{part.name}'", "transition", name) for name in part.path)
    for aspect in model.evidence.aspects if model.evidence else ():
        if aspect.variable is not None:
            yield f"the aspect of '{aspect.entity}'", "variable", aspect.variable
