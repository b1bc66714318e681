from itertools import pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from playprobe.api.models import open_model
from playprobe.expressions import parse
from playprobe.models.generation import CRITERIA, generate
from playprobe.models.generation.criteria import transition_graph
from playprobe.models.generation.evolution import ranking
from playprobe.models.generation.evolution.fitness import Fitness
from playprobe.models.generation.evolution.operators import Operators
from playprobe.models.generation.evolution.searches import SEARCHES
from playprobe.models.generation.job import Budget, Job
from playprobe.models.machine import Machine
from tests.models.generation.reference import covered_by, feasible, model_of, models

GENERATORS = [
    "random(length(200))",
    "weighted_random(vertex_coverage(100))",
    "quick_random(edge_coverage(100))",
]
SCORES = st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=2, max_size=12)


def fitness_of(machine):
    return Fitness(Job(machine, transition_graph(machine), set(), Budget(), Random(0), id))


@pytest.mark.parametrize("algorithm", [*SEARCHES, *GENERATORS])
@settings(max_examples=12)
@given(models(), st.sampled_from(["state", "transition", "k-transition", "requirement"]))
def test_every_test_is_feasible_and_covers_what_is_claimed(algorithm, model, criterion):
    assume(model.transitions or algorithm in SEARCHES)

    made = generate(Machine(model), criterion, algorithm, k=2, budget=Budget(steps=6_000))

    measure = made.measures[CRITERIA[criterion][0]]
    assert set(measure.covered) == covered_by(model, made.tests, criterion, 2)
    assert not set(measure.infeasible) & feasible(model, criterion, 2)


@pytest.mark.parametrize("algorithm", SEARCHES)
def test_one_seed_gives_one_suite_that_covers_a_small_level(algorithm):
    def suite(seed):
        machine = open_model("evombt:simple")
        made = generate(machine, "state", algorithm, seed=seed, budget=Budget(600, steps=3e6))
        assert covered_by(machine.model, made.tests, "state", 1) == set(machine.states)
        return [[step.id for step in test] for test in made.tests]

    assert suite(1) == suite(1) != suite(2)


def test_the_fitness_is_the_published_one():
    machine = Machine(model_of([("a", "a"), ("a", "b", "n > 3"), ("b", "a")], n=0))
    stay, cross, back = (step for node in "ab" for step in machine.steps[node])
    evaluate = fitness_of(machine).evaluate

    off = 100 + 100 / 101
    assert evaluate([stay]).fitness == pytest.approx([0, off, off])
    # Two steps come after the guard that fails, and it is 3 - 0 + 1 from true.
    near = 2 + 4 / 5
    expected = [near + 1000 + 1000 / 1001, near, near]
    assert evaluate([cross, back, cross]).fitness == pytest.approx(expected)


@pytest.mark.parametrize(
    ("guard", "distance"),
    [
        ("n == 2", 0),
        ("on", 1),
        ("n == 5", 4),
        ("n < 0", 3),
        ("not n > 0", 3),
        ("on and n == 5", 1 / 2 + 4 / 5),
        ("on or n == 5", 1 / 2),
    ],
)
def test_the_distance_of_a_guard(guard, distance):
    machine = Machine(model_of([], n=2, on=False))

    assert fitness_of(machine).distance(parse(guard), machine.initial) == pytest.approx(distance)


def test_operators_keep_a_path_connected_and_use_how_far_it_got():
    machine = open_model("evombt:simple")
    operators = Operators(machine, Random(0))
    growths = set()

    for _ in range(200):
        path = operators.draw()
        mutant = operators.mutate(path, None)
        growths.add(len(mutant) - len(path))
        longer = operators.mutate(path, len(path))
        for each in (mutant, longer, *(operators.cross(path, operators.draw()) or ())):
            assert all(step.source == machine.start for step in each[:1])
            assert all(a.target == b.source for a, b in pairwise(each))
        assert longer[: len(path)] == path
        assert len(longer) - len(path) in (1, 2)
        assert operators.mutate(longer, len(path)) == path

    assert growths - {0} == {-1, 1, 2, 3, 4}


@given(SCORES)
def test_each_pareto_front_is_what_nothing_left_dominates(rows):
    def dominates(a, b):
        return a != b and all(x <= y for x, y in zip(a, b, strict=True))

    left = set(range(len(rows)))
    for front in ranking.pareto_fronts(np.array(rows, float), np.arange(len(rows))):
        assert set(front) == {i for i in left if not any(dominates(rows[j], rows[i]) for j in left)}
        left -= set(front)

    assert not left


def test_mosa_prefers_the_best_for_each_goal_to_a_compromise():
    scores = np.array([[1.0, 1], [0, 9], [9, 0], [0, 10], [2, 2]])

    fronts = ranking.preference_fronts(scores, lengths=[1, 5, 5, 4, 1])

    assert [*map(list, fronts)] == [[2, 3], [0, 1], [4]]


def test_of_one_front_the_most_crowded_goes():
    scores = np.array([[0.0, 10], [1, 9], [1.5, 8.5], [6, 4], [10, 0], [11, 11]])
    fronts = ranking.pareto_fronts(scores, np.arange(6))

    assert sorted(ranking.best_first(scores, fronts, 4, ranking.crowding)) == [0, 2, 3, 4]
    assert sorted(ranking.strength_order(scores, 4)) == [0, 2, 3, 4]
