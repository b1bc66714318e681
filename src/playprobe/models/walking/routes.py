"""Ways through a model for a walk. They heed effects, so they can plan to unlock an edge."""

from collections import deque
from collections.abc import Iterator, Set
from itertools import pairwise

from playprobe.models.generation.criteria import transition_graph
from playprobe.models.generation.ranges import dead_steps
from playprobe.models.machine import Machine, Step
from playprobe.models.terms import Values
from playprobe.models.walking.marks import Mark, marks_of

BOUND = 50_000
"""Of the states, with their values, that one search looks at."""

Trail = tuple[Step, "Trail"] | None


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
        seen = {(node, self._key(values))}
        pending: deque[tuple[str, Values, Trail]] = deque([(node, values, None)])
        while pending and len(seen) < BOUND:
            node, values, trail = pending.popleft()
            same = self._key(values)
            for step in self._leaving[node]:
                if step.is_enabled(values):
                    if not wanted.isdisjoint(self.marks[step]):
                        return list(_unwound((step, trail)))[::-1]
                    after = step.after(values)
                    key = step.target, self._key(after) if step.effects else same
                    if key not in seen:
                        seen.add(key)
                        pending.append((step.target, after, (step, trail)))
        return None

    def euler_trail(self, node: str, values: Values, wanted: Set[Mark]) -> list[Step] | None:
        """One that takes each wanted edge once and nothing else (Hierholzer), if guards allow."""
        unused = {
            source: [step for step in steps if Mark("edge", step.transition.id) in wanted]
            for source, steps in self._leaving.items()
        }
        stack, trail = list[Step](), list[Step]()
        while stack or unused[node]:
            if unused[node]:
                stack.append(unused[node].pop())
                node = stack[-1].target
            else:
                trail.append(stack.pop())
                node = trail[-1].source
        trail.reverse()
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
        seen, pending = {node}, [node]
        while pending:
            for step in self._leaving[pending.pop()]:
                if not wanted.isdisjoint(self.marks[step]):
                    return True
                if step.target not in seen:
                    seen.add(step.target)
                    pending.append(step.target)
        return False


def _unwound(trail: Trail) -> Iterator[Step]:
    while trail:
        step, trail = trail
        yield step
