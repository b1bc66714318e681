"""Ways through a model for a walk. They heed effects, so they can plan to unlock an edge."""

from collections.abc import Iterator, Set
from itertools import pairwise

from playprobe.core.graphs import breadth_first, euler_trail, shortest_path
from playprobe.models.generation.criteria import transition_graph
from playprobe.models.generation.ranges import dead_steps
from playprobe.models.machine import Machine, Step
from playprobe.models.terms import Values
from playprobe.models.walking.marks import Mark, marks_of

BOUND = 50_000
"""Of the states, with their values, that one search looks at."""

_State = tuple[str, Values] | None
"""A node and the values that guards read, or None once a wanted mark is passed."""


class Routes:
    def __init__(self, machine: Machine) -> None:
        dead = dead_steps(machine)
        self._leaving = {
            n: [s for s in steps if s not in dead] for n, steps in machine.steps.items()
        }
        self.marks = {step: marks_of(step) for steps in machine.steps.values() for step in steps}
        self.possible = set[Mark]().union(*(self.marks[s] for s in self.marks if s not in dead))
        """All other marks are proved out of reach."""
        self._guarding = sorted(transition_graph(machine).guarding)

    def shortest(self, node: str, values: Values, wanted: Set[Mark]) -> list[Step] | None:
        """To the nearest step that passes a wanted mark."""
        if not self._leads_to(node, wanted):
            return None
        start: _State = node, self._key(values)
        known: dict[_State, Values] = {start: values}

        def successors(state: _State) -> Iterator[tuple[Step, _State]]:
            assert state
            (node, same), values = state, known[state]
            for step in self._leaving[node] if len(known) < BOUND else ():
                if step.is_enabled(values):
                    after = step.after(values)
                    end = step.target, self._key(after) if step.effects else same
                    known.setdefault(end, after)
                    yield step, end if wanted.isdisjoint(self.marks[step]) else None

        path = shortest_path(start, successors, lambda state: state is None)
        return None if path is None else [step for step, _ in path]

    def euler_trail(self, node: str, values: Values, wanted: Set[Mark]) -> list[Step] | None:
        """One that takes each wanted edge once and nothing else, if guards allow."""
        unused = {
            source: [step for step in steps if Mark("edge", step.transition.id) in wanted]
            for source, steps in self._leaving.items()
        }
        trail = euler_trail(node, unused)
        if any(unused.values()) or any(a.target != b.source for a, b in pairwise(trail)):
            return None
        for step in trail:
            if not step.is_enabled(values):
                return None
            values = step.after(values)
        return trail

    def _key(self, values: Values) -> Values:
        return tuple([values[index] for index in self._guarding])

    def _leads_to(self, node: str, wanted: Set[Mark]) -> bool:
        """Guards aside. Where there are any, this spares a search over values that must fail."""
        if not self._guarding:
            return True
        nodes = breadth_first([node], lambda at: (step.target for step in self._leaving[at]))
        return any(wanted & self.marks[step] for at in nodes for step in self._leaving[at])
