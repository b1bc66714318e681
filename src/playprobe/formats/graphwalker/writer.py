"""Writes a model as a GraphWalker file. Skill calls have no place there, and are left out."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from playprobe.core.entity import Value
from playprobe.expressions import Constant, Expression, Name, parse
from playprobe.formats.graphwalker.schema import Edge, File, Graph, Vertex
from playprobe.formats.graphwalker.variables import GLOBAL
from playprobe.models.efsm import Element, Model, Part, State, Transition
from playprobe.models.machine import step_id
from playprobe.models.printing import javascript, text_of
from playprobe.models.terms import name_of, substitute
from playprobe.models.visits import class_name, identifier, method_name, own_id, variables_of

_GENERATOR = "random(edge_coverage(100))"
_PIXELS_A_METRE = 40
_RESERVED = (
    "case catch const debugger default delete do enum export extends false function instanceof "
    "let new null super switch this throw true typeof undefined var void Math NaN Infinity"
)


def as_graphwalker(model: Model) -> str:
    parts = model.parts or [Part(name="", generator=_GENERATOR)]
    graphs = [_Part(model, part, is_first=part is parts[0]).graph() for part in parts]
    file = File(name=model.name, seed=model.seed or 0, models=graphs)
    return file.model_dump_json(by_alias=True, exclude_defaults=True, indent=2) + "\n"


class _Part:
    def __init__(self, model: Model, part: Part, *, is_first: bool) -> None:
        self._model, self._part, self._is_first = model, part, is_first
        self._is_all = len(model.parts) <= 1
        self._states = {state.id: state for state in model.states if self._has(state)}
        self._transitions = {each.id: each for each in model.transitions if self._has(each)}
        self._names: dict[str, str] = {}
        names = list(model.variables)
        for own, index in variables_of(model, part.name).items():
            is_global = not self._is_all and not model.variables[names[index]].part
            scope = GLOBAL * (is_global or own.startswith(GLOBAL))
            self._names[names[index]] = self._unused(scope + identifier(own.removeprefix(GLOBAL)))
        self._dialect = javascript(self._names.__getitem__)

    def graph(self) -> Graph:
        model, part = self._model, self._part
        start = self._transitions.get(model.first) if model.first else self._states.get(model.start)
        return Graph(
            name=part.name or class_name(model, model.states[0]),
            generator=part.generator,
            start_element_id=own_id(start) if start else "",
            actions=[
                f"{name} = {self._dialect.constant(model.variables[ours].initial)};"
                for ours, name in self._names.items()
                if self._is_first or not name.startswith(GLOBAL)
            ],
            requirements=part.requirements,
            vertices=[self._vertex(state) for state in self._states.values()],
            edges=[edge for each in self._transitions.values() for edge in self._edges(each)],
            predefined_path_edge_ids=[own_id(self._transitions[each]) for each in part.path],
        )

    def _has(self, element: Element) -> bool:
        return self._is_all or element.part == self._part.name

    def _unused(self, name: str) -> str:
        while name in self._names.values() or name in _RESERVED.split():
            name += "_"
        return name

    def _common(self, element: Element, known: Mapping[str, Expression]) -> dict[str, Any]:
        trees = {name: substitute(parse(text), known) for name, text in element.effects.items()}
        return {
            "name": method_name(self._model, element),
            "actions": list(self._actions(trees)),
            "requirements": element.requirements,
        }

    def _vertex(self, state: State) -> Vertex:
        x, _, z = state.position or (0, 0, 0)
        place = {"x": x * _PIXELS_A_METRE, "y": z * _PIXELS_A_METRE} if state.position else {}
        return Vertex(
            id=own_id(state),
            shared_state=state.shared,
            properties=place | state.properties,
            **self._common(state, {}),
        )

    def _edges(self, transition: Transition) -> Iterator[Edge]:
        """One for each choice of its parameters."""
        choices = list(product(*transition.parameters.values()))
        for choice in choices:
            arguments: dict[str, Value] = dict(zip(transition.parameters, choice, strict=True))
            known = {name: Constant(value) for name, value in arguments.items()}
            guard = text_of(substitute(parse(transition.guard), known), self._dialect)
            yield Edge(
                id=step_id(own_id(transition), arguments),
                source_vertex_id=transition.source and own_id(self._states[transition.source]),
                target_vertex_id=own_id(self._states[transition.target]),
                guard="" if guard == "true" else guard,
                weight=transition.weight / len(choices),
                dependency=transition.dependency,
                properties=transition.properties | arguments,
                **self._common(transition, known),
            )

    def _actions(self, trees: Mapping[str, Expression]) -> Iterator[str]:
        """Statements run in turn, so a value that a later one still needs is put aside first."""
        order = {name: number for number, name in enumerate(trees)}
        needed = {
            name_of(node)
            for name, tree in trees.items()
            for node in tree.walk()
            if isinstance(node, Name) and order.get(name_of(node), len(order)) < order[name]
        }
        aside = {name: self._unused(f"{self._names[name]}_before") for name in sorted(needed)}
        dialect = javascript((self._names | aside).__getitem__)
        yield from (f"{spare} = {self._names[name]};" for name, spare in aside.items())
        yield from (f"{self._names[n]} = {text_of(tree, dialect)};" for n, tree in trees.items())
