"""What the checker walks: a model, or any object that lists its successors."""

import traceback
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from typing import Any, Protocol, runtime_checkable

import orjson

from playprobe.core.entity import Value
from playprobe.core.errors import InputError, PlayprobeError, suggest
from playprobe.core.graphs import flood
from playprobe.expressions import Apply, Constant, Expression, ExpressionError, Name
from playprobe.models.machine import Machine, Step
from playprobe.models.terms import Term, Values, compile_tree, name_of, plain, type_of

Predicate = Callable[[Any], bool]
Configuration = tuple[str, Values]

_DEADLOCK, _STATE = "deadlock", "state"


class System(Protocol):
    @property
    def start(self) -> Hashable: ...

    def successors(self, state: Any) -> Iterable[tuple[Any, Hashable]]:
        """Each after the step that leads to it."""

    def predicate(self, tree: Expression) -> Predicate: ...

    def features(self, state: Any) -> tuple[Hashable, Iterable[Hashable]]:
        """A place, and what is so there. A search tries first what is new for its place."""

    def story(self, steps: Sequence[Any], states: Sequence[Any]) -> tuple[list[str], list[str]]:
        """A path's steps and states in words."""


def is_built_in(node: Expression) -> bool:
    """Whether it asks about the walk, and so is no term over variables."""
    if isinstance(node, Name):
        return node.parts == (_DEADLOCK,)
    return isinstance(node, Apply) and node.op == "at"


class ModelSystem:
    """Variables that neither the formula nor a guard depends on keep their first values."""

    def __init__(self, machine: Machine, formula: Expression) -> None:
        self.start: Configuration = machine.start, machine.initial
        self._machine = machine
        kept = _influences(machine, formula)
        self._steps = {
            node: [
                (step, replace(step, effects={i: f for i, f in step.effects.items() if i in kept}))
                for step in steps
            ]
            for node, steps in machine.steps.items()
        }

    def successors(self, state: Configuration) -> Iterator[tuple[Step, Configuration]]:
        node, values = state
        for step, trimmed in self._steps[node]:
            if step.is_enabled(values):
                yield step, (step.target, trimmed.after(values))

    def predicate(self, tree: Expression) -> Predicate:
        machine = self._machine
        if isinstance(tree, Apply) and is_built_in(tree):
            nodes = self._nodes(tree)
            return lambda state: state[0] in nodes
        if isinstance(tree, Name) and (name := name_of(tree)) not in machine.terms:
            if name == _DEADLOCK:
                return lambda state: not machine.enabled(*state)
            if any(name in (state.id, state.name) for state in machine.model.states):
                raise ExpressionError(f"'{name}' is a state. Write at({tree.text}).", tree.at)
        holds = compile_tree(tree, "boolean", machine.terms).value
        return lambda state: holds(state[1])

    def features(self, state: Configuration) -> tuple[Hashable, Iterable[Hashable]]:
        return state[0], enumerate(state[1])

    def story(self, steps: Sequence[Step], states: Sequence[Any]) -> tuple[list[str], list[str]]:
        machine, values = self._machine, self._machine.initial
        places = [self._place(machine.start)]
        for step in steps:
            before, values = values, step.after(values)
            changes = ", ".join(
                f"{name} = {in_words(values[index])}"
                for name, index in machine.index.items()
                if values[index] != before[index]
            )
            places.append(": ".join(filter(None, [self._place(step.transition.target), changes])))
        return [step.transition.id for step in steps], places

    def _place(self, state: str) -> str:
        return (self._machine.states[state].name or state) if state else "the start"

    def _nodes(self, call: Apply) -> set[str]:
        states, nodes = self._machine.model.states, set()
        for part in call.args:
            if not isinstance(part, Name | Constant):
                advice = 'Put a name with odd characters in quotes, as in at("door1+").'
                raise ExpressionError(f"'{part.text}' is no state. {advice}", part.at)
            name = name_of(part) if isinstance(part, Name) else str(plain(part.value))
            named = [state.id for state in states if name in (state.id, state.name)]
            if not name or not named:
                hint = suggest(name, (text for s in states for text in (s.id, s.name)))
                raise ExpressionError(f"'{name}' is no state.{hint}", part.at)
            nodes |= {self._machine.node_of[state] for state in named}
        return nodes


def in_words(value: Value) -> str:
    return str(plain(value)) if type_of(value) == "number" else orjson.dumps(value).decode()


def _influences(machine: Machine, formula: Expression) -> set[int]:
    steps = [step for steps in machine.steps.values() for step in steps]
    named = {name_of(node) for node in formula.walk() if isinstance(node, Name)}
    kept = {machine.index[name] for name in named & machine.index.keys()}
    kept.update(*(step.reads for step in steps))
    sources: dict[int, set[int]] = {index: set() for index in machine.index.values()}
    for step in steps:
        for index, tree in step.updates.items():
            sources[index] |= machine.names_in(tree)
    return flood(kept, sources.__getitem__)


@runtime_checkable
class HasSuccessors(Protocol):
    @property
    def start(self) -> Hashable: ...

    def successors(self, state: Any) -> Mapping[str, Hashable] | Iterable[tuple[str, Hashable]]:
        """By the name of the step that leads to each."""


class ObjectSystem:
    """A name is a method of the object that takes a state, or else an attribute of the state."""

    def __init__(self, source: HasSuccessors) -> None:
        self._source = source
        with _blaming_the_object():
            self.start = _checked(source.start)

    def successors(self, state: Hashable) -> Iterator[tuple[str, Hashable]]:
        with _blaming_the_object():
            listed = self._source.successors(state)
            for each in listed.items() if isinstance(listed, Mapping) else listed:
                if not (isinstance(each, tuple) and len(each) == 2 and isinstance(each[0], str)):
                    raise InputError(
                        f"successors gave {each!r:.60}. Give pairs of a step's name and a state."
                    )
                yield each[0], _checked(each[1])

    def predicate(self, tree: Expression) -> Predicate:
        if isinstance(tree, Name) and is_built_in(tree) and not self._reader(_DEADLOCK):
            return lambda state: next(self.successors(state), None) is None
        if isinstance(tree, Apply) and is_built_in(tree):
            raise ExpressionError("at() needs a model. Write it like state == 'idle'.", tree.at)
        terms = {name_of(node): self._term(node) for node in tree.walk() if isinstance(node, Name)}
        holds = compile_tree(tree, "boolean", terms).value

        def guarded(state: Any) -> bool:
            with _blaming_the_object():
                return bool(holds(state))

        return guarded

    def features(self, state: Hashable) -> tuple[Hashable, Iterable[Hashable]]:
        return None, ()

    def story(self, steps: Sequence[str], states: Sequence[Any]) -> tuple[list[str], list[str]]:
        return list(steps), [repr(state) for state in states]

    def _term(self, node: Name) -> Term:
        if (read := self._reader(name := name_of(node))) is None:
            known = (each for each in (*dir(self._source), *dir(self.start)) if each[0] != "_")
            problem = f"'{name}' is no method of the object and no attribute of its states."
            raise ExpressionError(problem + suggest(name, known), node.at)
        with _blaming_the_object():
            value = read(self.start)
        if not isinstance(value, Value):
            problem = f"'{name}' is {value!r:.60} at the start, not a Boolean, number or text."
            raise ExpressionError(problem, node.at)
        return Term(type_of(value), read)

    def _reader(self, name: str) -> Callable[[Any], Any] | None:
        """Nothing private, since a formula is not code."""
        if name.startswith("_") or "._" in name:
            return None
        if callable(method := getattr(self._source, name, None)):
            return method  # type: ignore[no-any-return]
        if hasattr(self.start, name.partition(".")[0]):
            return attrgetter(name)
        return (lambda state: state) if name == _STATE else None


def _checked(state: Any) -> Hashable:
    try:
        recognisable = hash(state) != object.__hash__(state) or state is None
    except TypeError:
        recognisable = False
    if not recognisable:
        raise InputError(
            f"The state {state!r:.60} cannot be recognised when it is met again. Use numbers, "
            "texts, tuples, frozensets or frozen dataclasses."
        )
    hashable: Hashable = state
    return hashable


@contextmanager
def _blaming_the_object() -> Iterator[None]:
    try:
        yield
    except PlayprobeError:
        raise
    except (Exception, SystemExit) as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{where.filename}, line {where.lineno}"
        raise InputError(f"{place}: {type(error).__name__}: {error}") from error
