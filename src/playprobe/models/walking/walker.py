"""Lets generators choose the steps, and steps in where one would walk for ever."""

import math
from collections.abc import Callable, Mapping, Set
from random import Random

from playprobe.core.errors import InputError
from playprobe.core.text import listed
from playprobe.models.efsm import Element
from playprobe.models.machine import Machine, Step
from playprobe.models.walking.conditions import Route
from playprobe.models.walking.marks import Mark, marks
from playprobe.models.walking.phases import Phase
from playprobe.models.walking.routes import BOUND, Routes

_PATIENCE = 100
"""Steps without progress, before a search asks whether any can still be made."""
_ROUNDING = 1e-9


class Walker:
    """Each plan is a list of phases. The first unfinished plan steers, and all of them watch."""

    def __init__(
        self,
        machine: Machine,
        plans: list[list[Phase]],
        random: Random,
        on_step: Callable[[Step | None], None],
    ) -> None:
        self.tests: list[list[Step]] = [[]]
        self.steps = 0
        self.unmet: list[str] = []
        self._machine, self._plans, self._random, self._on_step = machine, plans, random, on_step
        self._routes = Routes(machine)
        self._node, self._values = machine.start, machine.initial
        self._at_the_start = marks("vertex", machine.initial_visits)
        self._at_the_start |= marks("requirement", machine.initial_requirements)
        self._passed = set(self._at_the_start)
        every = {m for plan in plans for kind in plan[0].scope.marks.values() for m in kind}
        self._infeasible = every - self._routes.possible - self._at_the_start
        self._hopeless = set(self._infeasible)
        """What no search could find a way to."""
        self._given_up: set[Mark] = set()
        """By `quick_random`, as an aim."""
        self._needed = 0
        """How much of the current test has brought progress."""
        self._patience = _PATIENCE

    def run(self, is_over: Callable[[], bool]) -> None:
        for plan in self._plans:
            self._begin(plan[0])
        route: list[Step] = []
        steering = None
        while phase := self._steering():
            if is_over():
                self._break_off()
                break
            if phase is not steering or not route:
                steering, route = phase, self._route(phase)[::-1]
            if route:
                self._take(route.pop())
        del self.tests[-1][self._needed :]

    def _steering(self) -> Phase | None:
        for plan in self._plans:
            while plan and plan[0].condition.is_settled(self._hopeless):
                self._report(plan.pop(0))
                if plan:
                    self._begin(plan[0])
        return next((plan[0] for plan in self._plans if plan), None)

    def _begin(self, phase: Phase) -> None:
        if phase.seed is not None:
            self._random.seed(phase.seed)
        test, start = self.tests[-1], self._machine.model.start
        here = marks("vertex", filter(None, [test[-1].transition.target if test else start]))
        phase.condition.begin(self._passed, here)
        self._needed = len(self.tests[-1])

    def _take(self, step: Step) -> None:
        self.steps += 1
        self.tests[-1].append(step)
        self._on_step(step)
        self._node, self._values = step.target, step.after(self._values)
        passed = self._routes.marks[step]
        closer = [plan[0].condition.observe(passed) for plan in self._plans if plan]
        if any(closer) or not passed <= self._passed:
            self._passed |= passed
            self._needed, self._patience = len(self.tests[-1]), _PATIENCE

    def _route(self, phase: Phase) -> list[Step]:
        """The next steps. There are none if it has given something up instead."""
        is_stale = len(self.tests[-1]) - self._needed >= self._patience
        if not is_stale and (route := self._generate(phase)):
            return route
        wanted = phase.condition.wanted - self._hopeless
        if route := self._routes.shortest(self._node, self._values, wanted):
            self._patience *= 2
            return self._generate(phase) or route
        if not wanted.isdisjoint(self._at_the_start):
            self._restart()
            return []
        if route := self._routes.shortest(self._machine.start, self._machine.initial, wanted):
            # Else a walk that went astray at once could do so for ever, and never get closer.
            is_in_vain = not self._needed
            self._restart()
            return route if is_in_vain else []
        self._hopeless |= wanted
        return []

    def _restart(self) -> None:
        del self.tests[-1][self._needed :]
        self.tests.append([])
        self._on_step(None)
        self._node, self._values = self._machine.start, self._machine.initial
        self._needed, self._patience = 0, _PATIENCE
        for plan in filter(None, self._plans):
            plan[0].condition.observe(self._at_the_start)

    def _generate(self, phase: Phase) -> list[Step] | None:
        node, values, condition = self._node, self._values, phase.condition
        enabled = self._machine.enabled(node, values)
        if isinstance(condition, Route):
            return self._predefined(condition, enabled)
        if not enabled:
            return None
        match phase.generator:
            case "weighted_random":
                return self._random.choices(enabled, _weights(enabled, node))
            case "quick_random" if route := self._to_unvisited(phase):
                return route
            case "shortest_all_paths":
                return self._routes.euler_trail(node, values, condition.wanted)
            case "a_star":
                return None
        return [self._random.choice(enabled)]

    def _to_unvisited(self, phase: Phase) -> list[Step] | None:
        elements = phase.scope.marks["edge"] | phase.scope.marks["vertex"]
        if not (aims := elements - self._passed - self._hopeless - self._given_up):
            return None
        aim = self._random.choice(sorted(aims))
        if not (route := self._routes.shortest(self._node, self._values, {aim})):
            self._given_up.add(aim)
        return route

    def _predefined(self, path: Route, enabled: list[Step]) -> list[Step]:
        edge = path.edges[path.taken]
        steps = [step for step in enabled if step.transition.id == edge][:1]
        if path.taken and not steps:
            raise InputError(
                f"The predefined path cannot take '{edge}' after '{path.edges[path.taken - 1]}': "
                "it does not leave that vertex, or its guard is false."
            )
        return steps

    def _break_off(self) -> None:
        for plan in self._plans:
            for number, phase in enumerate(plan):
                if number:
                    phase.condition.begin(self._passed, set())
                self._report(phase)

    def _report(self, phase: Phase) -> None:
        for condition in phase.condition.unmet():
            wanted = condition.wanted
            reasons = {
                "No test can reach": wanted & self._infeasible,
                f"Searches of up to {BOUND:,} states found no way to": (
                    wanted & self._hopeless - self._infeasible
                ),
                "The walk ran out of steps or time before": wanted - self._hopeless,
            }
            owner = f" in '{phase.scope.part}'" if phase.scope.part else ""
            sentences = [
                f"{words} {self._listed(each)}." for words, each in reasons.items() if each
            ]
            self.unmet.append(" ".join([f"{condition.text} is not met{owner}.", *sentences]))

    def _listed(self, some: Set[Mark]) -> str:
        known: dict[str, Mapping[str, Element]] = {
            "edge": self._machine.transitions,
            "vertex": self._machine.states,
        }

        def described(mark: Mark) -> str:
            name = known[mark.kind][mark.id].name if mark.kind in known else ""
            return f"{mark.kind} '{mark.id}'" + f" ({name})" * (name not in ("", mark.id))

        return listed(map(described, sorted(some)))


def _weights(steps: list[Step], node: str) -> list[float]:
    """Edges without a weight share what the others leave of 1. Each model has its own 1."""
    weights = {step: step.transition.weight / _choices(step) for step in steps}
    for part in {step.transition.part for step in steps}:
        own = [step for step in steps if step.transition.part == part]
        if (total := sum(weights[step] for step in own)) > 1 + _ROUNDING:
            raise InputError(
                f"vertex '{node}': the weights of its edges add up to {total:g}, over 1."
            )
        free = [step for step in own if not weights[step]]
        weights |= {step: max(1 - total, 0) / len(free) for step in free}
    return list(weights.values())


def _choices(step: Step) -> int:
    return math.prod(map(len, step.transition.parameters.values()))
