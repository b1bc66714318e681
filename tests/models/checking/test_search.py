import itertools
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from playprobe.expressions import Name, parse
from playprobe.models.checking.automaton import Automaton
from playprobe.models.checking.dead_ends import find_dead_end
from playprobe.models.checking.graph import Bounds
from playprobe.models.checking.search import find_run
from playprobe.models.checking.systems import ObjectSystem
from tests.models.checking import reference
from tests.models.checking.reference import Kripke, formulas, systems

STEPS = 6
P, Q = ("p",), ("q",)
ALWAYS_AGAIN, RESPONSE = ("G", ("F", P)), ("G", ("->", P, ("F", Q)))


def search(source, formula, *, holds=False, shortest=False, **bounds):
    system = ObjectSystem(source)
    return find_run(system, parse(formula), Bounds(**bounds), holds=holds, shortest=shortest)


def check_witness(system, formula, value, witness):
    assert witness.states[0] == system.start
    assert witness.steps == [f"{a}>{b}" for a, b in pairwise(witness.states)]
    assert all(b in system.edges[a] for a, b in pairwise(witness.states))
    assert reference.is_witness(system, formula, value, witness.states, witness.loop)


@settings(max_examples=400)
@given(
    systems(), formulas | st.sampled_from([ALWAYS_AGAIN, RESPONSE]), st.booleans(), st.booleans()
)
@example(Kripke([[0]], ["p"]), ("and", ("X", ("X", ("X", P))), ("G", P)), True, False)
@example(Kripke([[1], [0]], ["q", "p"]), ("and", ("F", ("and", P, ("F", Q))), RESPONSE), True, True)
def test_answers_and_shortest_witnesses_agree_with_brute_force(system, formula, value, spelling):
    text = reference.text(formula, spelling)
    found = list(reference.witnesses(system, formula, value, STEPS))
    if not Automaton(parse(text), ObjectSystem(system), holds=value).lasting:
        finite = [(path, loop) for path, loop in found if loop in (None, len(path) - 1)]
    else:
        finite = found
    for shortest in (False, True):
        answer = search(system, text, holds=value, shortest=shortest)
        assert not answer.cut_by
        assert answer.witness or not found
        if answer.witness:
            check_witness(system, formula, value, answer.witness)
    if answer.witness and (finite or len(answer.witness.steps) <= STEPS):
        assert len(answer.witness.states) == len(finite[0][0])


@settings(max_examples=150)
@given(systems(), formulas, st.sampled_from(["states", "depth"]), st.integers(1, 3))
def test_a_search_that_was_cut_never_says_that_there_is_no_run(system, formula, bound, size):
    answer = search(system, reference.text(formula), **{bound: size})
    if answer.witness:
        check_witness(system, formula, False, answer.witness)
    elif not answer.cut_by:
        assert not search(system, reference.text(formula)).witness
    elif bound == "depth":
        assert not any(reference.witnesses(system, formula, False, size))


@given(systems(most=7), st.integers(1, 8))
def test_dead_ends_agree_with_brute_force(system, bound):
    def beyond(state):
        return {path[-1] for path in Kripke(system.edges, system.labels, state).paths(6)}

    dead = {state for state in beyond(0) if not any(map(system.p, beyond(state)))}
    answer, count = find_dead_end(ObjectSystem(system), parse("p"), Bounds())
    assert (count, answer.cut_by) == (len(dead), "")
    ways = [path for path in system.paths(6) if path[-1] in dead]
    assert bool(answer.witness) == bool(ways)
    if ways:
        assert answer.witness.states in ways and len(answer.witness.states) == len(ways[0])
    for bounds in (Bounds(states=bound), Bounds(depth=bound - 1)):
        cut, _ = find_dead_end(ObjectSystem(system), parse("p"), bounds)
        assert cut.witness.states[-1] in dead if cut.witness else cut.cut_by or not dead


class Counter:
    """Endless, with one way back."""

    start = 0

    def successors(self, n):
        yield "up", n + 1
        if n == 50:
            yield "back", 40


def test_an_endless_system_gives_witnesses_but_never_a_proof():
    assert search(Counter(), "G state < 30").witness.steps == ["up"] * 30
    lasso = search(Counter(), "F state > 60").witness
    assert (len(lasso.steps), lasso.loop) == (51, 40)
    assert search(Counter(), "G state >= 0", states=500).cut_by == "states"
    assert search(Counter(), "G state >= 0", seconds=0).cut_by == "time"
    assert search(Counter(), "G state < 30", depth=29).cut_by == "depth"
    assert search(Counter(), "G state < 30", depth=30).witness
    assert search(Counter(), "X X state == 2") == (None, 3, "")


def test_endless_branching_meets_the_bound():
    class Fan:
        start = 0

        def successors(self, _):
            return ((str(n), n) for n in itertools.count())

    assert search(Fan(), "G state >= 0", states=100).cut_by == "states"


def test_a_formula_with_too_many_cases_is_a_bound():
    formula = " and ".join(f"(X state != {n} or X X state != {n})" for n in range(100, 120))
    assert search(Counter(), formula, holds=True) == (None, 1, "formula")


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("G F p", "always(eventually(p))"),
        ("GF p", "always(eventually(p))"),
        ("G(p -> F q)", "always(p -> eventually(q))"),
        ("X !p U q and p", "((next(not p)) until q) and p"),
        ("p W q R p", "weak_until(p, release(q, p))"),
        ("X > 3 and F or G != U", "((`X` > 3) and `F`) or (`G` != `U`)"),
        ("F Gate U Fx", "(eventually `Gate`) until `Fx`"),
    ],
)
def test_letters_are_operators_only_where_no_name_could_stand(short, long):
    def shape(text):
        return [n.parts if isinstance(n, Name) else getattr(n, "op", 0) for n in parse(text).walk()]

    assert shape(short) == shape(long)
