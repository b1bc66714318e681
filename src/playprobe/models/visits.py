"""A test as GraphWalker and AltWalker see it: edges and vertices in turn, each with a name."""

import json
import keyword
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from playprobe.core.entity import Value
from playprobe.models.efsm import Element, Model
from playprobe.models.machine import Machine, Step
from playprobe.models.terms import Values, plain


class Visit(NamedTuple):
    element: Element
    step: Step | None = None
    """If the element is a transition."""


def visits(machine: Machine, test: Iterable[Step]) -> Iterator[Visit]:
    """A jump between shared states shows as two states in a row, and only to take an edge."""
    state = machine.model.start
    if machine.model.first is None:
        yield Visit(machine.states[state])
    for step in test:
        if len(step.visits) > 1 and step.transition.source != state:
            yield Visit(machine.states[step.transition.source])
        yield Visit(step.transition, step)
        yield Visit(machine.states[state := step.transition.target])


def after(machine: Machine, visit: Visit, values: Values) -> Values:
    if not visit.element.effects:
        return values
    return machine.apply(visit.element, values, visit.step.arguments if visit.step else None)


def identifier(text: str) -> str:
    """One that both Python and JavaScript take."""
    name = re.sub(r"\W", "_", text.replace("+", "p").replace(">", "_to_"), flags=re.ASCII)
    return name if name.isidentifier() and not keyword.iskeyword(name) else f"_{name}"


def class_name(model: Model, element: Element) -> str:
    return element.part or identifier(model.name or "Model")


def method_name(model: Model, element: Element) -> str:
    """In a model from GraphWalker, an element without a name runs no code."""
    return element.name or ("" if model.parts else identifier(element.id))


def own_id(element: Element) -> str:
    """Without the part's name, which an id has if another part uses it too."""
    return element.id.removeprefix(f"{element.part}/")


def variables_of(model: Model, part: str) -> dict[str, int]:
    """The index of each variable that a part can see, by the name that it has there."""
    return {
        name.removeprefix(f"{part}.") if variable.part else name: index
        for index, (name, variable) in enumerate(model.variables.items())
        if variable.part in ("", part)
    }


def as_data(value: Value) -> str:
    """GraphWalker hands over every value as text."""
    return value if isinstance(value, str) else json.dumps(plain(value))
