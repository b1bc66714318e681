"""Makes one model of all the models in GraphWalker's files."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playprobe.core.errors import InputError, suggest
from playprobe.formats.graphwalker.schema import Edge, Element, File, Graph, Vertex
from playprobe.formats.graphwalker.script import parse_guard, parse_script
from playprobe.formats.graphwalker.variables import Script, Variables
from playprobe.models.efsm import NOWHERE, Model, Part, State, Transition
from playprobe.models.files import validated
from playprobe.models.terms import plain
from playprobe.models.validity import naming


def is_graphwalker(data: object) -> bool:
    return isinstance(data, dict) and "models" in data


def read_graphwalker(files: Mapping[Path, object], *, blocked: bool = True) -> Model:
    """From the parsed JSON of each file. With `blocked`, elements marked so are left out."""
    read = {path: validated(File, data, path) for path, data in files.items()}
    sources: dict[str, _Source] = {}
    for path, file in read.items():
        for graph in file.models:
            name = first = graph.name or path.stem
            for number in range(2, len(sources) + 2):
                name = f"{first} {number}" if name in sources else name
            sources[name] = _Source(f"{path}, model '{name}'", name, graph, blocked)
    joined = _Joined(list(sources.values()))
    model = joined.model()
    model.name = next((file.name for file in read.values() if file.name), next(iter(sources)))
    model.seed = next((file.seed for file in read.values() if file.seed), None)
    return model


@dataclass
class _Source:
    """One of GraphWalker's models."""

    place: str
    name: str
    graph: Graph
    drops_blocked: bool
    scripts: dict[int, list[Script]] = field(default_factory=dict)
    """By the identity of the graph or element that has them."""

    def __post_init__(self) -> None:
        graph = self.graph
        self._check_ids()
        owners: list[Graph | Element] = [graph, *graph.vertices, *graph.edges]
        for owner in owners:
            with naming(self.place_of(owner)):
                self.scripts[id(owner)] = [
                    Script(self.name, parse_script(a)) for a in owner.actions
                ]
        self.vertices = [each for each in graph.vertices if not self._drops(each)]
        kept = {NOWHERE, *(vertex.id for vertex in self.vertices)}
        self.edges = [
            edge
            for edge in graph.edges
            if not self._drops(edge) and {edge.source_vertex_id, edge.target_vertex_id} <= kept
        ]

    def place_of(self, owner: Graph | Element) -> str:
        return self.place if isinstance(owner, Graph) else f"{self.place}, {_described(owner)}"

    def left_out(self) -> Iterator[str]:
        kept = {id(element) for element in (*self.vertices, *self.edges)}
        for element in (*self.graph.vertices, *self.graph.edges):
            if id(element) not in kept:
                why = "is blocked" if element.is_blocked() else "touches a blocked vertex"
                yield f"The {_described(element)} of '{self.name}' {why}."

    def _drops(self, element: Element) -> bool:
        return self.drops_blocked and element.is_blocked()

    def _check_ids(self) -> None:
        graph = self.graph
        for kind, elements in (("vertices", graph.vertices), ("edges", graph.edges)):
            for name, count in Counter(element.id for element in elements).items():
                if count > 1:
                    raise InputError(f"{self.place}: {count} {kind} have the id '{name}'.")
        vertices = {vertex.id for vertex in graph.vertices}
        for edge in graph.edges:
            for end in filter(None, (edge.source_vertex_id, edge.target_vertex_id)):
                if end not in vertices:
                    hint = suggest(end, vertices)
                    raise InputError(f"{self.place_of(edge)}: no vertex has the id '{end}'.{hint}")


class _Joined:
    def __init__(self, sources: list[_Source]) -> None:
        self._sources = sources
        self._variables = Variables(
            script for each in sources for scripts in each.scripts.values() for script in scripts
        )
        self._uses = Counter(
            (type(element), element.id)
            for each in sources
            for element in (*each.graph.vertices, *each.graph.edges)
        )

    def model(self) -> Model:
        sources = self._sources
        for source in sources:
            with naming(source.place):
                for script in source.scripts[id(source.graph)]:
                    self._variables.begin_with(script)
        for variable in self._variables.known.values():
            variable.initial = plain(variable.initial)
        start, notes = self._start()
        return Model(
            **start,
            states=[self._state(each, vertex) for each in sources for vertex in each.vertices],
            variables=self._variables.known,
            transitions=[self._transition(each, edge) for each in sources for edge in each.edges],
            parts=[self._part(each) for each in sources],
            left_out=[*notes, *(note for each in sources for note in each.left_out())],
        )

    def _start(self) -> tuple[dict[str, Any], list[str]]:
        for source in self._sources:
            if name := source.graph.start_element_id:
                if any(vertex.id == name for vertex in source.vertices):
                    return {"start": self._id(source, Vertex, name)}, []
                if any(edge.id == name for edge in source.edges):
                    return {"first": self._id(source, Edge, name)}, []
                ids = [element.id for element in (*source.graph.vertices, *source.graph.edges)]
                problem = "is blocked." if name in ids else f"is not in it.{suggest(name, ids)}"
                raise InputError(f"{source.place}: the start element '{name}' {problem}")
        for source in self._sources:
            for vertex in source.vertices:
                if vertex.shared_state:
                    note = (
                        f"No model has a start, so tests begin at the shared {_described(vertex)}. "
                        "Give the file that leads there too."
                    )
                    return {"start": self._id(source, Vertex, vertex.id)}, [note]
        raise InputError(f"{self._sources[0].place}: there is no start. Set startElementId.")

    def _id(self, source: _Source, kind: type[Element], name: str) -> str:
        return f"{source.name}/{name}" if self._uses[kind, name] > 1 else name

    def _part(self, source: _Source) -> Part:
        return Part(
            name=source.name,
            generator=source.graph.generator.strip(),
            path=[self._id(source, Edge, name) for name in source.graph.predefined_path_edge_ids],
            requirements=_tags(source.graph.requirements),
        )

    def _common(self, source: _Source, element: Element) -> dict[str, Any]:
        with naming(source.place_of(element)):
            effects = self._variables.effects(source.scripts[id(element)])
        return {
            "id": self._id(source, type(element), element.id),
            "name": element.name.strip(),
            "part": source.name,
            "requirements": _tags(element.requirements),
            "effects": effects,
            "properties": element.properties,
        }

    def _state(self, source: _Source, vertex: Vertex) -> State:
        return State(**self._common(source, vertex), shared=vertex.shared_state.strip())

    def _transition(self, source: _Source, edge: Edge) -> Transition:
        guard = "true"
        if edge.guard.strip():
            with naming(source.place_of(edge)):
                guard = self._variables.guard(source.name, parse_guard(edge.guard))
        return Transition(
            **self._common(source, edge),
            source=self._id(source, Vertex, edge.source_vertex_id),
            target=self._id(source, Vertex, edge.target_vertex_id),
            guard=guard,
            weight=edge.weight,
            dependency=edge.dependency,
        )


def _described(element: Element) -> str:
    kind = "vertex" if isinstance(element, Vertex) else "edge"
    return f"{kind} '{element.id}'" + f" ({element.name})" * (element.name not in ("", element.id))


def _tags(requirements: list[str]) -> list[str]:
    return [tag.strip() for tag in requirements if tag.strip()]
