import math
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe.api.models import open_model
from playprobe.models.generation import CRITERIA, generate, postman
from playprobe.models.generation.criteria import transition_graph
from playprobe.models.generation.distances import distance_to
from playprobe.models.generation.job import Budget
from playprobe.models.generation.regions import View
from playprobe.models.machine import Machine
from tests.models.generation import reference
from tests.models.generation.reference import covered_by, feasible, model_of, models

ON_EDGES = st.sampled_from(["state", "transition", "k-transition", "requirement"])


def planned(model, criterion="transition", k=2, **budget):
    made = generate(Machine(model), criterion, k=k, budget=Budget(seconds=600, **budget))
    return made.tests, made.measures[CRITERIA[criterion][-1]]


@settings(max_examples=150)
@given(models(), ON_EDGES, st.integers(1, 3))
def test_it_covers_what_is_feasible_and_proves_the_rest_infeasible(model, criterion, k):
    tests, measure = planned(model, criterion, k)

    assert set(measure.covered) == covered_by(model, tests, criterion, k)
    assert set(measure.covered) == feasible(model, criterion, k)
    assert measure.undecided == []


@settings(max_examples=100)
@given(models(bounded=False), ON_EDGES, st.sampled_from([1, 3, 8, 100]))
def test_no_measure_calls_a_feasible_goal_infeasible_whatever_the_bound(model, criterion, bound):
    made = generate(Machine(model), criterion, k=2, budget=Budget(bound=bound))

    for name in {criterion, "state", "transition"}:
        measure = made.measures[CRITERIA[name][0]]
        assert set(measure.covered) == covered_by(model, made.tests, name, 2)
        assert not set(measure.infeasible) & feasible(model, name, 2, most=150)


@settings(max_examples=60)
@given(models())
def test_it_checks_each_effect_whose_absence_a_test_can_notice(model):
    tests, measure = planned(model, "effect")

    assert covered_by(model, tests, "transition", 1) == feasible(model, "transition", 1)
    assert measure.undecided == []
    for name in measure.covered:
        assert any(reference.kills(model, test, tuple(name.split(" sets "))) for test in tests)
    for name in measure.infeasible:
        assert not reference.can_be_killed(model, tuple(name.split(" sets ")))


def test_it_starts_again_after_each_dead_end():
    tests, measure = planned(model_of([("a", "a"), ("a", "b"), ("a", "c"), ("c", "c")]))

    assert [[step.id for step in test] for test in tests] == [["t0", "t1"], ["t2", "t3"]]
    assert len(measure.covered) == 4


def test_it_takes_the_way_out_last():
    tests, _ = planned(
        model_of([("a", "end"), ("a", "b", "true", {"on": "true"}), ("b", "a", "on")], on=False)
    )

    assert [[step.id for step in test] for test in tests] == [["t1", "t2", "t0"]]


@pytest.mark.parametrize("solver_from", [0, postman._WORTH_A_SOLVER])
@settings(max_examples=50)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd")), max_size=5))
def test_without_guards_the_tour_is_the_shortest_there_is(solver_from, chords):
    rows = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a"), *chords]
    level, steps = {("a", frozenset())}, 0
    while all(len(taken) < len(rows) for _, taken in level):
        level = {
            (target, taken | {n})
            for state, taken in level
            for n, (source, target) in enumerate(rows)
            if source == state
        }
        steps += 1

    with patch.object(postman, "_WORTH_A_SOLVER", solver_from):
        tests, _ = planned(model_of(rows))

    assert list(map(len, tests)) == [steps]


def test_an_unbounded_counter_is_counted_up_proved_or_left_undecided():
    rows = [("a", "a", "true", {"n": "n + 2"}), ("a", "a", "n > 1", {"n": "n - 2"})]
    rows += [("a", "b", "n == 5000"), ("a", "c", "n < 0"), ("a", "d", "n == 7")]

    _, measure = planned(model_of(rows, n=0), bound=5_000)

    assert measure == (["t0", "t1", "t2"], ["t3"], ["t4"])


@pytest.mark.parametrize(
    ("initial", "effect", "guard"),
    [
        (0, "x + 0.5", "x > 0 and x < 1"),
        (2, "x * x", "not x - x == 0"),
        (2, "x * x", "not x * 0 == 0"),
        (0, "x / x", "not (x < 0 or x >= 0)"),
        (1, "(x + 2) % 5", "x == 4"),
        (1, "if(x > 3, -x, x + 1)", "x == -4"),
        ("a", "x + 'b'", "x == 'abb'"),
    ],
)
def test_ranges_rule_out_nothing_that_odd_arithmetic_allows(initial, effect, guard):
    _, measure = planned(
        model_of([("a", "a", "true", {"x": effect}), ("a", "b", guard)], x=initial)
    )

    assert measure.covered == ["t0", "t1"]


def test_a_text_that_outgrows_its_limit_proves_nothing():
    rows = [("a", "a", "true", {"x": "x + x"}), ("a", "b", "x == 'aaa'")]

    assert planned(model_of(rows, x="a"))[1] == (["t0"], [], ["t1"])


def test_it_decides_goals_among_more_configurations_than_can_be_searched():
    switches = {f"s{n}": False for n in range(40)}
    rows = [("a", "a", "true", {name: f"not {name}"}) for name in switches]
    rows += [("a", "a", name) for name in switches]
    rows += [("a", "a", "true", {"left": "not left", "right": "not right"})]
    rows += [("a", "b", "left and not right"), ("a", "c", " and ".join([*switches][::5]))]

    _, measure = planned(model_of(rows, left=False, right=False, **switches), bound=500)

    assert (measure.infeasible, measure.undecided) == (["t81"], [])


def test_it_sets_many_switches_for_a_long_row_of_guards():
    switches = {f"s{n}": False for n in range(25)}
    rows = [("a", "a", "true", {name: f"not {name}"}) for name in switches]
    rows += [
        (f"r{n}" if n else "a", f"r{n + 1}", f"s{n} == {n % 2 == 0}".lower()) for n in range(25)
    ]

    _, measure = planned(model_of(rows, **switches), "state", bound=2_000)

    assert (len(measure.covered), measure.undecided) == (26, [])


@settings(max_examples=50)
@given(models())
def test_the_distance_to_a_goal_is_the_fewest_false_guards_on_a_way_to_it(model):
    graph = transition_graph(Machine(model))
    view, edges = View(graph, graph.guarding), list(graph.edges())
    for goal in {goal for edge in edges for goal in edge.goals}:
        fewest = [math.inf] * len(graph.leaving)
        for edge in edges * len(edges):
            cost = not edge.step.is_enabled(graph.initial)
            rest = 0 if goal in edge.goals else fewest[edge.target]
            fewest[edge.source] = min(fewest[edge.source], cost + rest)

        distance = distance_to(goal, view)

        found = [distance(region, graph.initial) for region in view.region]
        assert found == [min(each, len(view.exits) + 1) for each in fewest]


@pytest.mark.parametrize("preset", ["large", "extreme", "extreme:7"])
def test_it_decides_every_transition_of_a_preset_in_few_tries(preset):
    model = open_model(f"evombt:{preset}").model

    tests, measure = planned(model, steps=200_000)

    assert measure.undecided == []
    assert covered_by(model, tests, "transition", 1) == set(measure.covered)
    assert sum(map(len, tests)) < 2 * len(measure.covered)


def test_an_interruption_keeps_the_tests_so_far():
    def interrupt(covered, total):
        if covered > total / 2:
            raise KeyboardInterrupt

    machine = open_model("evombt:large")

    made = generate(machine, on_progress=interrupt)

    measure = made.measures["transitions"]
    assert made.interrupted
    assert set(measure.covered) == covered_by(machine.model, made.tests, "transition", 1)
    assert len(measure.covered) > len(measure.undecided) > 0
