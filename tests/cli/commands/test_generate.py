import json
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from playprobe import InputError, generate
from playprobe.models.suite import read_suite
from tests.models.generation.reference import model_of

KIOSK = """
start = "idle"
states = ["idle", "paid", "jammed"]
variables = { credit = 0 }

[[transitions]]
id = "pay"
source = "idle"
parameters = { coin = [1, 5] }
guard = "credit < 5"
effects = { credit = "credit + coin" }

[[transitions]]
id = "buy"
source = "idle"
target = "paid"
guard = "credit == 7"

[[transitions]]
id = "jam"
source = "idle"
target = "jammed"
guard = "credit > 9"
"""
IN_TWOS = model_of([("a", "a", "true", {"n": "n + 2"}), ("a", "b", "n == 7")], n=0)


def test_it_writes_a_suite_that_stands_alone_and_names_what_is_infeasible(playprobe, tmp_path):
    (tmp_path / "kiosk.toml").write_text(KIOSK)

    done = playprobe("generate", "kiosk.toml")

    (tmp_path / "kiosk.toml").unlink()
    result = json.loads((tmp_path / "playprobe-out" / "result.json").read_text())
    assert done.returncode == 0
    assert "Transitions taken   2 of 3, 1 infeasible\n  infeasible: jam\n" in done.stdout
    assert result["tests"] == [["pay", "pay", "pay", "buy"]]
    assert result["coverage"]["states"]["unreachable"] == ["jammed"]
    assert result["progress"][-1][1] == 2
    suite = read_suite(tmp_path / "playprobe-out" / "suite.json")
    assert suite.tests == [["pay(coin=1)", "pay(coin=1)", "pay(coin=5)", "buy"]]


def test_an_undecided_goal_is_no_answer(tmp_path):
    result = generate(IN_TWOS, out=tmp_path, bound=100)

    assert (result.exit, result.coverage["transitions"].undecided) == (3, ["t1"])
    assert "--bound" in ElementTree.parse(tmp_path / "junit.xml").find(".//error").get("message")


@pytest.mark.parametrize(
    ("model", "criterion"),
    [(IN_TWOS, "requirement"), (model_of([("a", "b", "false")]), "transition")],
)
def test_a_suite_of_no_tests_is_no_answer(tmp_path, model, criterion):
    assert generate(model, out=tmp_path, criterion=criterion).exit == 3


def test_a_generator_answers_to_its_stop_condition_and_to_a_criterion_if_given(tmp_path):
    model, walk = model_of([("a", "b"), ("b", "c"), ("c", "a")]), "a_star(reached_vertex(b))"

    alone = generate(model, out=tmp_path, algorithm=walk)
    judged = generate(model, out=tmp_path, algorithm=walk, criterion="Transition")

    assert (alone.exit, alone.tests, alone.progress[-1][1]) == (0, [["t0"]], 1)
    assert (judged.exit, judged.coverage["transitions"].undecided) == (3, ["t1", "t2"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"criterion": "transitions"}, "Did you mean 'transition'"),
        ({"algorithm": "nsga-2"}, "Did you mean 'nsga2'"),
        ({"criterion": "k-transition", "k": 0}, "from 1 to 50"),
    ],
)
def test_a_wrong_choice_is_refused(tmp_path, flags, message):
    with pytest.raises(InputError, match=message):
        generate(IN_TWOS, out=tmp_path, **flags)


def test_too_many_sequences_are_refused(tmp_path):
    with pytest.raises(InputError, match="smaller --k"):
        generate("evombt:large", out=tmp_path, criterion="k-transition", k=12)


def test_a_suite_that_its_model_cannot_take_is_refused(tmp_path):
    generate(IN_TWOS, out=tmp_path, bound=10)
    suite = json.loads((path := tmp_path / "suite.json").read_text())
    path.write_text(json.dumps(suite | {"tests": [["t0"], ["t0", "t1"]]}))

    with pytest.raises(InputError, match="test 2, step 2: the guard of 't1' is false"):
        read_suite(path)


def test_the_largest_graphwalker_model_gets_one_short_tour(shared, tmp_path):
    path = shared / "graphwalker" / "SuperLarge.json"
    (model,) = json.loads(path.read_text())["models"]
    edges = {edge["id"]: edge for edge in model["edges"]}

    (test,) = generate(path, out=tmp_path).tests

    assert (test[0], set(test)) == (model["startElementId"], set(edges))
    assert len(test) <= 1_900
    assert all(edges[a]["targetVertexId"] == edges[b]["sourceVertexId"] for a, b in pairwise(test))
