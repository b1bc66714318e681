"""A machine with goals on its edges. Every criterion comes down to one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from playprobe.core.graphs import flood
from playprobe.models.machine import Machine, Step
from playprobe.models.terms import Function, Values

Variables = frozenset[int]


class Formula(NamedTuple):
    value: Function
    reads: Variables


@dataclass(frozen=True, eq=False, slots=True)
class Edge:
    source: int
    target: int
    step: Step
    guard: Formula | None
    effects: Mapping[int, Formula]
    goals: tuple[int, ...]


Path = list[Edge]


@dataclass(frozen=True)
class Graph:
    """Walks start at node 0."""

    leaving: list[list[Edge]]
    initial: Values
    goals: list[str]
    at_the_start: tuple[int, ...] = ()
    """The goals that a test covers before its first step."""
    wants_every_edge: bool = False

    def edges(self) -> Iterator[Edge]:
        return (edge for edges in self.leaving for edge in edges)

    def without(self, dead: set[Step]) -> "Graph":
        leaving = [[edge for edge in edges if edge.step not in dead] for edges in self.leaving]
        return replace(self, leaving=leaving)

    @cached_property
    def by_step(self) -> list[dict[Step, Edge]]:
        return [{edge.step: edge for edge in edges} for edges in self.leaving]

    def follow(self, test: Iterable[Step]) -> Path:
        """Whether or not the guards let it pass."""
        path, node, by_step = [], 0, self.by_step
        for step in test:
            path.append(edge := by_step[node][step])
            node = edge.target
        return path

    def goals_on(self, test: Iterable[Step]) -> set[int]:
        return set(self.at_the_start).union(*[edge.goals for edge in self.follow(test)])

    def goals_in_reach(self) -> set[int]:
        """If all guards were true."""
        following = {n: [edge.target for edge in edges] for n, edges in enumerate(self.leaving)}
        edges = (edge for node in closure([0], following) for edge in self.leaving[node])
        return set(self.at_the_start).union(*(edge.goals for edge in edges))

    @cached_property
    def guarding(self) -> Variables:
        """The variables that bear on what can be taken."""
        return self.with_inputs(v for e in self.edges() if e.guard for v in e.guard.reads)

    def with_inputs(self, variables: Iterable[int]) -> Variables:
        """These, and all that their values are worked out from."""
        return closure(variables, self._inputs)

    @cached_property
    def _inputs(self) -> dict[int, set[int]]:
        inputs: dict[int, set[int]] = {}
        for edge in self.edges():
            for variable, effect in edge.effects.items():
                inputs.setdefault(variable, set()).update(effect.reads)
        return inputs


def closure(first: Iterable[int], following: Mapping[int, Iterable[int]]) -> frozenset[int]:
    return frozenset(flood(first, lambda each: following.get(each, ())))


def edge_of(machine: Machine, step: Step, source: int, target: int, goals: Iterable[int]) -> Edge:
    always = not step.reads and step.is_enabled(machine.initial)
    effects = {
        variable: Formula(step.effects[variable], machine.names_in(tree))
        for variable, tree in step.updates.items()
    }
    guard = None if always else Formula(step.is_enabled, step.reads)
    return Edge(source, target, step, guard, effects, tuple(goals))
