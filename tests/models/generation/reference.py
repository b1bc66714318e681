"""An interpreter of models that shares no code with Playprobe's, and random models for it."""

import re
from functools import cache
from itertools import product

from hypothesis import strategies as st

from playprobe.models.efsm import Model

_BUILT_IN = {"true": True, "false": False, "min": min, "max": max, "__builtins__": {}}


@cache
def _compiled(text):
    return compile(re.sub(r"(?<=\w)\.(?=[a-z])", "__", text), "model", "eval")


class Interpreter:
    """A configuration is a state and a sorted tuple of names and values."""

    def __init__(self, model, without=None):
        """`without` is a transition and a variable that it then leaves alone."""
        self.model, self.without = model, without
        self.states = {state.id: state for state in model.states}
        values = {name: variable.initial for name, variable in model.variables.items()}
        self.start = model.start, tuple(sorted(values.items()))

    def take(self, configuration, transition, arguments):
        state, values = configuration
        scope = {name.replace(".", "__"): value for name, value in values} | arguments
        if transition.source != state or not eval(_compiled(transition.guard), _BUILT_IN, scope):
            return None
        new = {
            name: eval(_compiled(text), _BUILT_IN, scope)
            for name, text in transition.effects.items()
            if (transition.id, name) != self.without
        }
        return transition.target, tuple(sorted((dict(values) | new).items()))

    def moves(self, configuration):
        for transition in self.model.transitions:
            for choice in product(*transition.parameters.values()):
                arguments = dict(zip(transition.parameters, choice, strict=True))
                if after := self.take(configuration, transition, arguments):
                    yield transition, arguments, after

    def replay(self, test):
        """The configurations on the way, up to the first step that cannot be taken."""
        way = [self.start]
        for step in test:
            if not (after := self.take(way[-1], step.transition, step.arguments)):
                break
            way.append(after)
        return way

    def shown(self, configuration):
        state, values = configuration
        variables, shows = self.model.variables, self.states[state].shows
        return [value for name, value in values if variables[name].entity in shows]


def reachable(start, following, most):
    found, seen = [start], {start}
    for each in found:
        for new in following(each):
            if new not in seen and len(found) < most:
                seen.add(new)
                found.append(new)
    return found


def goals_of(model, criterion, state, taken, k):
    """Those covered on coming to a state by the transitions `taken`."""
    if criterion == "state":
        return {state}
    if criterion == "requirement":
        here = next(each for each in model.states if each.id == state)
        last = [each for each in model.transitions if (each.id,) == taken[-1:]]
        return {tag for each in (here, *last) for tag in each.requirements}
    length = k if criterion == "k-transition" else 1
    return {" -> ".join(taken[-length:])} if len(taken) >= length else set()


def covered_by(model, tests, criterion, k):
    goals = set()
    for test in tests:
        ids = tuple(step.transition.id for step in test)
        way = Interpreter(model).replay(test)
        assert len(way) == len(test) + 1, f"infeasible at step {len(way)} of {ids}"
        for n, (state, _) in enumerate(way):
            goals |= goals_of(model, criterion, state, ids[max(n - k, 0) : n], k)
    return goals


def feasible(model, criterion, k, most=100_000):
    interpreter, memory = Interpreter(model), k if criterion == "k-transition" else 1

    def following(place):
        configuration, taken = place
        return [(to, (*taken, t.id)[-memory:]) for t, _, to in interpreter.moves(configuration)]

    places = reachable((interpreter.start, ()), following, most)
    return set().union(*(goals_of(model, criterion, c[0], taken, k) for c, taken in places))


def kills(model, test, effect):
    right, wrong = Interpreter(model), Interpreter(model, effect)
    return [*map(right.shown, right.replay(test))] != [*map(wrong.shown, wrong.replay(test))]


def can_be_killed(model, effect):
    right, wrong = Interpreter(model), Interpreter(model, effect)

    def following(pair):
        if pair[1] is not None:
            for transition, arguments, after in right.moves(pair[0]):
                yield after, wrong.take(pair[1], transition, arguments)

    pairs = reachable((right.start, wrong.start), following, 100_000)
    return any(b is None or right.shown(a) != wrong.shown(b) for a, b in pairs)


def model_of(transitions, start="a", **variables):
    """Rows of source, target and optionally guard and effects. The ids are t0, t1 and so on."""
    types = {bool: "boolean", str: "text", int: "number", float: "number"}
    keys = ("source", "target", "guard", "effects")
    states = dict.fromkeys([start, *(state for row in transitions for state in row[:2])])
    return Model(
        start=start,
        states=[{"id": state} for state in states],
        variables={n: {"type": types[type(v)], "initial": v} for n, v in variables.items()},
        transitions=[
            {"id": f"t{n}", **dict(zip(keys, row, strict=False))}
            for n, row in enumerate(transitions)
        ],
    )


_NUMBERS = st.sampled_from(["n", "m", "0", "1", "2", "3", "n + m", "n - 1", "0 - m", "2 * n"])
_ORDERINGS = st.sampled_from(["<", "<=", ">", ">=", "==", "!="])
_CONDITIONS = st.recursive(
    st.sampled_from(["p", "q", "not p", "p == q", "false", "word == 'x'", "word != 'y'"])
    | st.builds("({} {} {})".format, _NUMBERS, _ORDERINGS, _NUMBERS),
    lambda parts: (
        st.builds("({} {} {})".format, parts, st.sampled_from(["and", "or"]), parts)
        | parts.map("(not ({}))".format)
    ),
    max_leaves=3,
)


@st.composite
def models(draw, bounded=True):
    names = st.sampled_from("abcde"[: draw(st.integers(1, 5))])
    numbers = _NUMBERS | st.sampled_from(["n + 1", "m + 1", "m - 1", "n + 0.5"][: 4 - bounded])
    if bounded:
        numbers = numbers.map("max(0, min(3, {}))".format)
    words = st.sampled_from(["'x'", "'y'", "'z'"])
    effects = {"p": _CONDITIONS, "q": st.just("not q"), "n": numbers, "m": numbers, "word": words}
    assignment = st.one_of(*(st.tuples(st.just(name), new) for name, new in effects.items()))
    guards = st.just("true") | _CONDITIONS
    row = st.tuples(names, names, guards, st.lists(assignment, max_size=2).map(dict))
    rows = draw(st.lists(row, min_size=draw(st.integers(0, 8)), max_size=12))
    model = model_of(rows, p=False, q=False, n=0, m=1, word="y")
    for name, variable in model.variables.items():
        variable.entity = name
    for element in (*model.states, *model.transitions):
        element.requirements = draw(st.lists(st.sampled_from(["R1", "R2", "R3"]), max_size=1))
    for state in model.states:
        state.shows = draw(st.lists(st.sampled_from(["p", "q", "n"]), max_size=1))
    for transition in model.transitions[:2]:
        if draw(st.booleans()):
            transition.parameters = {"x": [0, 2, 3]}
            transition.guard = f"x != m and {transition.guard}"
            transition.effects |= draw(st.sampled_from([{}, {"n": "x"}]))
    return model
