"""Goals that a test covers by checking an effect: it would fail if the effect were missing.

A test checks that each guard on its way is true, and that each variable which a state shows has
the model's value there. The model and its mutant are walked side by side until a check differs.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from playprobe.models.generation.graph import Edge, Formula, Graph, Variables, closure
from playprobe.models.generation.job import Job, Measure, Test
from playprobe.models.generation.regions import View
from playprobe.models.generation.search import Search
from playprobe.models.generation.witnesses import QUICK_BOUND, witnesses
from playprobe.models.machine import Machine, Step
from playprobe.models.terms import Values

_THE_GOAL = 0


class Effect(NamedTuple):
    transition: str
    variable: int

    def mutant_after(self, step: Step, values: Values) -> Values:
        after = step.after(values)
        if step.transition.id != self.transition:
            return after
        return (*after[: self.variable], values[self.variable], *after[self.variable + 1 :])


class Effects:
    def __init__(self, machine: Machine, graph: Graph) -> None:
        self._machine, self._graph = machine, graph
        names, variables = list(machine.index), machine.model.variables.values()
        written = (Effect(e.step.transition.id, v) for e in graph.edges() for v in e.effects)
        self.all = {f"{each.transition} sets {names[each.variable]}": each for each in written}
        by_entity = defaultdict(list)
        for index, variable in enumerate(variables):
            by_entity[variable.entity].append(index)
        self._shown = {
            state.id: frozenset(index for entity in state.shows for index in by_entity[entity])
            for state in machine.model.states
        }
        self._unseen: set[Effect] = set()
        """Proved to make no difference that a test could see."""
        self._feeds: dict[int, set[int]] = defaultdict(set)
        for edge in graph.edges():
            for index, formula in edge.effects.items():
                for read in formula.reads:
                    self._feeds[read].add(index)

    def plan(self, job: Job) -> None:
        """Adds to the job's tests what they need to check every effect."""
        for effect in self.all.values():
            if job.budget.is_spent:
                break
            if self._is_checked(effect, job.tests) or self._check(effect, job):
                job.on_progress(1)

    def measure(self, tests: Sequence[Test], dead: set[Step]) -> Measure:
        measure = Measure([], [], [])
        possible = {e.step.transition.id for e in self._graph.edges() if e.step not in dead}
        for name, effect in self.all.items():
            if self._is_checked(effect, tests):
                measure.covered.append(name)
            elif effect in self._unseen or effect.transition not in possible:
                measure.infeasible.append(name)
            else:
                measure.undecided.append(name)
        return measure

    def _is_checked(self, effect: Effect, tests: Sequence[Test]) -> bool:
        return any(self._walk(effect, test) is None for test in tests)

    def _walk(self, effect: Effect, test: Test) -> Values | None:
        """The values of the model and then the mutant at the end, unless they were told apart."""
        values = mutant = self._machine.initial
        for step in test:
            if mutant is values and step.transition.id != effect.transition:
                values = mutant = step.after(values)
                continue
            if not step.is_enabled(mutant):
                return None
            values, mutant = step.after(values), effect.mutant_after(step, mutant)
            if any(values[v] != mutant[v] for v in self._shown[step.transition.target]):
                return None
        return values + mutant

    def _check(self, effect: Effect, job: Job) -> bool:
        """By more steps in the last test, or else by a test of its own."""
        graph = self._side_by_side(effect).without(job.dead)
        view = View(graph, graph.guarding)
        for test in job.tests[-1:]:
            end = self._graph.follow(test)[-1].target
            values = self._walk(effect, test) or graph.initial
            if path := Search(view, job.budget, end, values).find({_THE_GOAL}, QUICK_BOUND):
                test += [edge.step for edge in path]
                return True
        own = Job(job.machine, graph, job.dead, job.budget, job.random, lambda _: None)
        if path := next(witnesses(own, view, visited=set()), None):
            job.tests.append([edge.step for edge in path])
            return True
        if own.infeasible:
            self._unseen.add(effect)
        return False

    def _side_by_side(self, effect: Effect) -> Graph:
        """The mutant's variables follow the model's. Edges that tell them apart have the goal."""
        count = len(self._graph.initial)
        tainted = closure([effect.variable], self._feeds)

        def of_the_mutant(variables: Variables) -> Variables:
            return frozenset(variable + count for variable in variables)

        def both(edge: Edge) -> Edge:
            is_mutated = edge.step.transition.id == effect.transition
            effects = dict(edge.effects)
            for variable, (value, reads) in edge.effects.items():
                if not (is_mutated and variable == effect.variable):
                    effects[variable + count] = Formula(
                        _shifted(value, count), of_the_mutant(reads)
                    )
            return replace(edge, effects=effects, goals=())

        def telling(edge: Edge) -> list[Edge]:
            step = edge.step
            shown = sorted(self._shown[step.transition.target] & tainted)
            if not shown and not step.reads & tainted:
                return []

            def tells(values: Values) -> bool:
                own, mutant = values[:count], values[count:]
                if not step.is_enabled(own) or not step.is_enabled(mutant):
                    return step.is_enabled(own)
                own, mutant = step.after(own), effect.mutant_after(step, mutant)
                return any(own[variable] != mutant[variable] for variable in shown)

            inputs = (edge.effects[v].reads for v in shown if v in edge.effects)
            reads = step.reads.union(shown, *inputs)
            guard = Formula(tells, reads | of_the_mutant(reads))
            return [replace(edge, guard=guard, goals=(_THE_GOAL,))]

        plain = [[both(edge) for edge in edges] for edges in self._graph.leaving]
        leaving = [edges + [told for edge in edges for told in telling(edge)] for edges in plain]
        return Graph(leaving, self._graph.initial * 2, [""])


def _shifted(value: Callable[[Values], object], count: int) -> Callable[[Values], object]:
    return lambda values: value(values[count:])
