import json
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe import InputError
from playprobe.api.converting import describe
from playprobe.api.models import open_model
from playprobe.formats.graphwalker.offline import altwalker_steps
from playprobe.models.walking import walk
from tests.graphwalker import graph, machine_of

RING = graph("a>b", "b>c", "c>d", "d>a", "b>a", "c>c")
HUB = {"sharedState": "hub"}


def walked(machine, generator, **settings):
    """The ids of each test, checked to be a path, and what was not met."""
    tests, unmet = walk(machine, generator, **settings)
    ids = [[step.id for step in test] for test in tests]
    assert [machine.follow(test) for test in ids] == tests
    return ids, unmet


def covered(tests):
    return set().union(*tests)


class TestReportedToGraphWalker:
    """Each has the number of its report in GraphWalker/graphwalker-project."""

    def test_186_an_unreachable_edge_is_named_and_the_walk_ends(self):
        machine = machine_of(graph("a>b", "b>a", "c>a"))
        tests, unmet = walked(machine, "quick_random(edge_coverage(100))")
        assert tests == [["a>b", "b>a"]]
        assert unmet == ["edge_coverage(100) is not met. No test can reach edge 'c>a' (e_ca)."]

    @pytest.mark.parametrize("generator", ["random", "weighted_random", "quick_random"])
    def test_279_a_region_with_no_way_back_is_left_by_a_restart(self, generator):
        machine = machine_of(graph("a>b", "b>b", "a>c", "c>c"))
        tests, unmet = walked(machine, f"{generator}(edge_coverage(100))")
        assert (sorted(tests), unmet) == ([["a>b", "b>b"], ["a>c", "c>c"]], [])

    def test_139_a_vertex_out_of_reach_is_no_success_and_blocked_ones_are_listed(self):
        vertices = {"island": {}, "shut": {"properties": {"blocked": True}}}
        machine = machine_of(graph("a>b", "b>a", vertices=vertices))
        (unmet,) = walked(machine, "random(vertex_coverage(100))")[1]
        assert unmet.endswith("No test can reach vertex 'island' (v_island).")
        assert machine.model.left_out == ["The vertex 'shut' (v_shut) of 'M' is blocked."]

    def test_155_a_later_generator_has_a_fresh_stop_condition(self):
        phases = "a_star(reached_vertex(v_d)) a_star(reached_vertex(v_b))"
        assert walked(machine_of(RING), phases) == ([["a>b", "b>c", "c>d", "d>a", "a>b"]], [])

    def test_195_no_jump_lands_where_every_guard_is_false(self):
        shut = graph(("c>c", {"guard": "on"}), name="B", vertices={"c": HUB}, actions=["on=false"])
        machine = machine_of(graph("a>b", "b>a", vertices={"b": HUB}), shut)
        assert walked(machine, "random(length(201))") == ([["a>b", "b>a"] * 50], [])

    def test_208_a_shared_vertex_is_repeated_only_to_take_one_of_its_edges(self, shared):
        machine = open_model(shared / "graphwalker/PetClinic.json")
        (test,), _ = walk(machine, "random(length(1000))")
        ids = [step["id"] for step in json.loads(altwalker_steps(machine, test))]
        jumps = [n for n, pair in enumerate(pairwise(ids), 1) if set(pair) <= machine.states.keys()]
        assert jumps
        for n in jumps:
            assert ids[n - 1] != ids[n] == machine.transitions[ids[n + 1]].source

    def test_204_a_shared_vertex_is_no_dead_end(self):
        first = graph("a>b", "a>end", vertices={"b": HUB})
        machine = machine_of(first, graph("c>c", name="B", vertices={"c": HUB}))
        assert list(describe(machine))[1:] == ["States with no way out: end."]
        assert walked(machine, "a_star(reached_edge(e_cc))") == ([["a>b", "c>c"]], [])

    def test_96_a_vertex_that_was_reached_stays_reached(self):
        (test,), unmet = walked(
            machine_of(RING), "random(reached_vertex(v_b) && reached_vertex(v_d))"
        )
        assert (test[-1], test.count("c>d"), unmet) == ("c>d", 1, [])


def test_each_published_model_meets_its_own_generators(shared):
    for file in (shared / "graphwalker").glob("*.json"):
        machine = open_model(file)
        tests, unmet = walked(machine, None)
        spared = {"e3"} if file.stem == "DependencyModel" else set()
        assert (covered(tests) | spared, unmet) == (machine.transitions.keys(), [])
        if file.stem == "ModelWithPredefinedPath":
            assert tests == [["e0", "e3", "e1", "e3", "e2"]]


def test_a_star_plans_to_unlock_an_edge():
    edges = ("a>a", {"actions": ["n++"]}), ("a>b", {"guard": "n == 3"})
    tests, _ = walked(machine_of(graph(*edges)), "AStarPath(ReachedVertex(v_b))")
    assert tests == [["a>a", "a>a", "a>a", "a>b"]]


def test_a_search_that_gives_up_claims_no_proof():
    edges = ("a>a", {"actions": ["n += 2"]}), ("a>b", {"guard": "n * n == 49"})
    (unmet,) = walked(machine_of(graph(*edges)), "random(edge_coverage(100))")[1]
    assert "found no way to edge 'a>b'" in unmet


def test_an_euler_trail_takes_each_edge_once():
    edges = "a>b", "b>a", "b>c", "c>b", "c>c", "a>c", "c>a"
    (test,), _ = walked(machine_of(graph(*edges)), "shortest_all_paths(edge_coverage(100))")
    assert sorted(test) == sorted(edges)


def test_edges_without_a_weight_share_what_is_left():
    machine = machine_of(graph(("a>a", {"weight": 0.8}), "a>b", "a>c", "b>a", "c>a"))
    counts = Counter(walked(machine, "weighted_random(length(12000))")[0][0])
    assert counts["a>a"] / counts["a>b"] == pytest.approx(8, rel=0.15)
    assert counts["a>c"] / counts["a>b"] == pytest.approx(1, rel=0.15)


@pytest.mark.parametrize(
    ("generator", "steps"),
    [
        ("random(length(9))", 4),
        ("RANDOM(never or (length(5) AND Length(9)))", 4),
        ("random(length(5)) random(length(6))", 5),
        ("a_star(requirement_coverage(100))", 2),
        ("a_star(vertex_coverage(50))", 1),
        ("a_star(reached_shared_state(hub))", 3),
        ("random(never)", 40),
        ("random(time_duration(0))", 0),
    ],
)
def test_stop_conditions(generator, steps):
    machine = machine_of(
        graph("a>b", "b>c", "c>d", "d>a", vertices={"c": {"requirements": ["R"]}, "d": HUB})
    )
    (test,), unmet = walked(machine, generator, max_steps=40)
    assert (len(test), unmet) == (steps, [])


def test_a_spent_budget_is_reported():
    (unmet,) = walked(machine_of(RING), "random(edge_coverage(100))", max_steps=1)[1]
    assert "ran out of steps or time before edge 'b>a'" in unmet


def test_the_seed_comes_from_the_generator_the_caller_or_the_file():
    def path(generator="random(length(99))", seed=0, **top):
        return walked(machine_of(RING, **top), generator, seed=seed)[0]

    assert path(seed=7) == path("random(7, length(99))") != path()
    assert walked(machine_of(RING, seed=7), "random(length(99))")[0] == path(seed=7)


@pytest.mark.parametrize(
    ("generator", "message"),
    [
        ("quick_randm(never)", "Did you mean 'quick_random'"),
        ("random(edge_coverage(101))", "needs a number from 0 to 100"),
        ("random(reached_vertex(v_bb))", "Did you mean 'v_b'"),
        ("random(requirement_coverage(100))", "nothing for requirement_coverage"),
        ("random(edge_coverage(100)", "write it like"),
        ("weighted_random(length(9))", "vertex 'a': the weights of its edges add up to 1.5"),
        ("predefined_path(predefined_path)", "cannot take 'a>a' after 'a>b'"),
        (None, "names no generator"),
    ],
)
def test_a_bad_generator_is_explained(generator, message):
    edges = ("a>a", {"weight": 0.9}), ("a>b", {"weight": 0.6})
    with pytest.raises(InputError, match=message):
        walk(machine_of(graph(*edges, predefinedPathEdgeIds=["a>b", "a>a"])), generator)


_ENDS = st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd")).map(">".join)
_KEYS = st.fixed_dictionaries(
    {
        "guard": st.sampled_from(["", "", "n == 0", "n == 2", "n > 2"]),
        "actions": st.sampled_from(["", "n = (n + 1) % 3", "n = 1"]),
    }
)


@settings(max_examples=80)
@given(
    st.dictionaries(_ENDS, _KEYS, min_size=1, max_size=9),
    st.sampled_from(["random", "quick_random", "a_star", "shortest_all_paths"]),
)
def test_a_walk_covers_exactly_the_edges_that_can_be_taken(edges, generator):
    machine = machine_of(graph(*edges.items(), vertices={"a": {}}, actions=["n = 0"]))
    feasible, reached = set(), [(machine.start, machine.initial)]
    for node, values in reached:
        for step in machine.enabled(node, values):
            feasible.add(step.id)
            reached += {(step.target, step.after(values))}.difference(reached)
    tests, unmet = walked(machine, f"{generator}(edge_coverage(100))")
    assert (covered(tests), bool(unmet)) == (feasible, feasible != edges.keys())
