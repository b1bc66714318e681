"""A model made ready to walk. Making one checks the model.

A walk is at a node and has values. A node is a state, except that states which share a tag are one
node. Parameters and the effects of states are worked into the steps, so a search sees neither.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from operator import itemgetter

from playprobe.core.entity import Value
from playprobe.core.errors import InputError, suggest
from playprobe.expressions import Constant, Expression, Name, parse
from playprobe.models.efsm import NOWHERE, Element, Model, Part, Transition, Type
from playprobe.models.terms import (
    Function,
    Term,
    Values,
    compile_tree,
    floating,
    name_of,
    substitute,
)
from playprobe.models.validity import check, naming

Trees = Mapping[str, Expression]


@dataclass(frozen=True, eq=False, slots=True)
class Step:
    """A transition from one node, with one choice of its parameters."""

    id: str
    """The transition's, with any arguments: `pay(coin=2)`. No other step of its node has it."""
    transition: Transition
    arguments: dict[str, Value]
    source: str
    target: str
    """Nodes, whereas the transition names states."""
    visits: tuple[str, ...]
    """The states that it covers: its target, after its source if that is shared."""
    requirements: frozenset[str]
    guard: Expression
    is_enabled: Callable[[Values], bool]
    reads: frozenset[int]
    """The variables in the guard, by index."""
    updates: dict[int, Expression]
    """By the variable written, in terms of the values before."""
    effects: dict[int, Function]

    def after(self, values: Values) -> Values:
        if not self.effects:
            return values
        changed = list(values)
        for index, effect in self.effects.items():
            changed[index] = effect(values)
        return tuple(changed)


class Machine:
    def __init__(self, model: Model) -> None:
        """The errors name the element at fault, and the caller adds the file."""
        check(model)
        self.model = model
        self.states = {state.id: state for state in model.states}
        self.transitions = {transition.id: transition for transition in model.transitions}
        self.index = {name: index for index, name in enumerate(model.variables)}
        self.terms = {
            name: Term(variable.type, itemgetter(self.index[name]))
            for name, variable in model.variables.items()
        }
        self._parse, self._compile = cache(parse), cache(self._compile_anew)
        self._of_parts = {part.name: part.requirements for part in model.parts}
        self.node_of, entered_from = _nodes(model)
        self.start = self.node_of[model.start]
        self._on_entry: dict[str, Trees] = {}
        for state in model.states:
            with naming(f"state '{state.id}'"):
                self._on_entry[state.id] = trees = self._trees(state)
                self._functions(trees)
        self.declared: Values = tuple(floating(each.initial) for each in model.variables.values())
        """The values before the effects of the start state."""
        start = self.states.get(model.start)
        self.initial = self.apply(start, self.declared) if start else self.declared
        self.steps: dict[str, list[Step]] = {node: [] for node in self.node_of.values()}
        """By the node that they leave."""
        for transition in model.transitions:
            nodes = entered_from[transition.source] + [NOWHERE] * (transition.id == model.first)
            with naming(f"transition '{transition.id}'"):
                for choice in product(*transition.parameters.values()):
                    arguments = dict(zip(transition.parameters, choice, strict=True))
                    for node in nodes:
                        self.steps[node].append(self._step(transition, arguments, node))
        if model.first is None:
            del self.steps[NOWHERE]
        self._by_id = {(s.source, s.id): s for steps in self.steps.values() for s in steps}
        self.initial_visits = self._initial_visits()
        self.initial_requirements = self._requirements(self.initial_visits)
        """With `initial_visits`: what a test covers before its first step."""
        elements: list[Part | Element] = [*model.parts, *model.states, *model.transitions]
        self.requirements = sorted({tag for each in elements for tag in each.requirements})

    def enabled(self, node: str, values: Values) -> list[Step]:
        return [step for step in self.steps[node] if step.is_enabled(values)]

    def follow(self, ids: Iterable[str]) -> list[Step]:
        """The steps of a test from the start. One that cannot be taken is an error."""
        node, values, steps = self.start, self.initial, list[Step]()
        for number, name in enumerate(ids, 1):
            if (step := self._by_id.get((node, name))) is None:
                hint = suggest(name, (each.id for each in self.steps[node]))
                place = f"'{node}'" if node else "the start"
                raise InputError(f"step {number}: no transition '{name}' leaves {place}.{hint}")
            if not step.is_enabled(values):
                raise InputError(f"step {number}: the guard of '{name}' is false.")
            steps.append(step)
            node, values = step.target, step.after(values)
        return steps

    def names_in(self, tree: Expression) -> frozenset[int]:
        return frozenset(self.index[name_of(n)] for n in tree.walk() if isinstance(n, Name))

    def apply(
        self, element: Element, values: Values, arguments: Mapping[str, Value] | None = None
    ) -> Values:
        """The values after the effects of one state or transition alone."""
        effects = self._functions(self._trees(element, _constants(arguments or {})))
        return tuple(effects[i](values) if i in effects else old for i, old in enumerate(values))

    def allows(self, step: Step, values: Values) -> bool:
        """By the guard alone, where the effects of a shared source have been applied."""
        guard = substitute(self._parse(step.transition.guard), _constants(step.arguments))
        return bool(self._compile(guard, "boolean")(values))

    def _initial_visits(self) -> tuple[str, ...]:
        """The source of a first transition counts only as a blank marker, with nothing to check."""
        if self.model.first is None:
            return (self.model.start,)
        source = self.states.get(self.transitions[self.model.first].source)
        is_blank = source and self.model.parts and not (source.name or source.requirements)
        return (source.id,) if source and is_blank else ()

    def _step(self, transition: Transition, arguments: dict[str, Value], node: str) -> Step:
        source, target = transition.source, transition.target
        is_shared = node != NOWHERE and bool(self.states[source].shared)
        before = self._on_entry[source] if is_shared and node != source else {}
        known = {**before, **_constants(arguments)}
        guard = substitute(self._parse(transition.guard), known)
        updates = {**before, **self._trees(transition, known)}
        updates |= {name: substitute(new, updates) for name, new in self._on_entry[target].items()}
        visits = (source, target) if is_shared else (target,)
        return Step(
            id=step_id(transition.id, arguments),
            transition=transition,
            arguments=arguments,
            source=node,
            target=self.node_of[target],
            visits=visits,
            requirements=self._requirements(visits, transition),
            guard=guard,
            is_enabled=self._compile(guard, "boolean"),
            reads=self.names_in(guard),
            effects=self._functions(updates),
            updates={self.index[name]: tree for name, tree in updates.items()},
        )

    def _requirements(self, visits: Iterable[str], *others: Element) -> frozenset[str]:
        """Those of a part are covered with any of its elements."""
        passed = [*others, *(self.states[state] for state in visits)]
        return frozenset(t for e in passed for t in e.requirements + self._of_parts.get(e.part, []))

    def _trees(self, element: Element, known: Trees | None = None) -> Trees:
        return {
            n: substitute(self._parse(text), known or {}) for n, text in element.effects.items()
        }

    def _functions(self, trees: Trees) -> dict[int, Function]:
        return {self.index[n]: self._compile(tree, self.terms[n].type) for n, tree in trees.items()}

    def _compile_anew(self, tree: Expression, wanted: Type) -> Function:
        return compile_tree(tree, wanted, self.terms).value


def step_id(transition: str, arguments: Mapping[str, Value]) -> str:
    chosen = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
    return f"{transition}({chosen})" if chosen else transition


def _nodes(model: Model) -> tuple[dict[str, str], dict[str, list[str]]]:
    """By state: its node, and the nodes that offer its transitions.

    Where one of the states with a tag has effects, it matters which of them a walk is in. They
    then stay apart, and each offers the transitions of all.
    """
    parts_with = Counter(tag for tag, _ in {(state.shared, state.part) for state in model.states})
    groups = defaultdict(list)
    for state in model.states:
        # GraphWalker jumps from one of its models to another, never within one.
        joins = state.shared and (parts_with[state.shared] > 1 or not model.parts)
        groups[state.shared, "" if joins else state.id].append(state)
    node_of, entered_from = {NOWHERE: NOWHERE}, {NOWHERE: list[str]()}
    for group in groups.values():
        apart = any(state.effects for state in group)
        nodes = [state.id for state in (group if apart else group[:1])]
        for state in group:
            node_of[state.id], entered_from[state.id] = state.id if apart else nodes[0], nodes
    return node_of, entered_from


def _constants(arguments: Mapping[str, Value]) -> Trees:
    return {name: Constant(floating(value), text=name) for name, value in arguments.items()}
