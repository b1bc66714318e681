"""What a walk can pass, and a stop condition can ask for."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from playprobe.core.errors import InputError, suggest
from playprobe.models.efsm import Element, Part
from playprobe.models.machine import Machine, Step

Kind = Literal["edge", "vertex", "requirement"]


class Mark(NamedTuple):
    kind: Kind
    id: str


def marks(kind: Kind, ids: Iterable[str]) -> frozenset[Mark]:
    return frozenset(Mark(kind, each) for each in ids)


def marks_of(step: Step) -> frozenset[Mark]:
    passed = marks("vertex", step.visits) | marks("requirement", step.requirements)
    return passed | {Mark("edge", step.transition.id)}


class Scope:
    """The elements of one part of a model, or of all."""

    def __init__(self, machine: Machine, part: str | None = None) -> None:
        model = machine.model
        self.part = part if len(model.parts) > 1 else None
        self.parts = [each for each in model.parts if self.part in (None, each.name)]
        self.vertices = [each for each in model.states if self.part in (None, each.part)]
        self.edges = [each for each in model.transitions if self.part in (None, each.part)]
        owners: list[Part | Element] = [*self.parts, *self.vertices, *self.edges]
        self.marks: dict[Kind, frozenset[Mark]] = {
            "edge": marks("edge", (each.id for each in self.edges)),
            "vertex": marks("vertex", (each.id for each in self.vertices)),
            "requirement": marks("requirement", (t for each in owners for t in each.requirements)),
        }

    def named(self, kind: Kind, name: str) -> frozenset[Mark]:
        """Those with a name, or else the one with that id."""
        elements: list[Element] = [*self.edges] if kind == "edge" else [*self.vertices]
        found = [e.id for e in elements if e.name == name] or [
            e.id for e in elements if e.id == name
        ]
        if not found:
            hint = suggest(name, (each.name or each.id for each in elements))
            raise InputError(f"no {kind} is called '{name}'.{hint}")
        return marks(kind, found)

    def shared(self, tag: str) -> frozenset[Mark]:
        if not (found := [each.id for each in self.vertices if each.shared == tag]):
            hint = suggest(tag, (each.shared for each in self.vertices))
            raise InputError(f"no vertex has the shared state '{tag}'.{hint}")
        return marks("vertex", found)
