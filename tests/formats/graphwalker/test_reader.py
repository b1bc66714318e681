import json
import re
import subprocess
from random import Random

import pytest

from playprobe import InputError
from playprobe.api.models import open_model
from playprobe.formats.graphwalker.writer import as_graphwalker
from tests.graphwalker import graph, machine_of, saved


def values_after(machine, *ids):
    values = machine.initial
    for step in machine.follow(ids):
        values = step.after(values)
    return dict(zip(machine.index, values, strict=True))


def test_every_published_model_loads_whole(shared):
    folder = shared / "graphwalker"
    rows = re.findall(
        r"\| (\S+\.json) \|.*MIT \| (\d+) \| (\d+)", (folder / "SOURCES.md").read_text()
    )
    assert {name for name, _, _ in rows} == {file.name for file in folder.glob("*.json")}
    for name, vertices, edges in rows:
        machine = open_model(folder / name, blocked=False)
        assert (len(machine.states), len(machine.transitions)) == (int(vertices), int(edges))


def test_blocked_elements_are_left_out_and_listed(shared):
    model = open_model(shared / "graphwalker/graphWithBlockedElements.json").model
    assert [each.id for each in model.transitions] == ["e1", "e2", "e3", "e4", "e7", "e8", "e9"]
    assert [re.search("'(.*?)'", note)[1] for note in model.left_out] == ["v5", "e5", "e6", "e10"]


def test_files_are_joined_by_shared_states_and_global_variables(shared):
    machine = open_model(sorted((shared / "graphwalker").glob("ecommerce-*.json")))
    to_pay = "e0", "e1", "e10", "e12", "e13", "e14"
    assert values_after(machine, *to_pay) == {"global.itemsInCart": 1}
    with pytest.raises(InputError, match="guard of 'e8' is false"):
        machine.follow([*to_pay, "e15", "e16", "e8"])


def test_each_model_has_its_own_variables_and_ids():
    hub = {"a": {"sharedState": "hub"}}
    machine = machine_of(
        graph(("a>a", {"actions": ["n++"]}), name="A", vertices=hub, actions=["n = 1"]),
        graph(("a>a", {"actions": ["n += 'x'"]}), name="B", vertices=hub, actions=["n = ''"]),
    )
    assert values_after(machine, "A/a>a", "B/a>a", "B/a>a") == {"A.n": 2, "B.n": "xx"}


def test_a_script_that_says_global_runs_in_the_shared_scope():
    edge = "a>a", {"actions": ["global.m = 1; n = 5", "n = 7"]}
    machine = machine_of(graph(edge, actions=["global.n = 0"]))
    assert values_after(machine, "a>a") == {"global.n": 5, "global.m": 1, "n": 7}


def test_a_vertex_acts_on_entry_and_after_a_jump_but_not_on_leaving():
    counting = {"sharedState": "s", "actions": ["n++"]}
    machine = machine_of(
        graph("a>b", name="A", vertices={"b": {"sharedState": "s"}}),
        graph(("c>c", {"guard": "n > 0"}), name="B", start="", vertices={"c": counting}),
    )
    assert values_after(machine, "a>b") == {"n": 0}
    assert values_after(machine, "a>b", "c>c") == {"n": 2}
    assert values_after(machine, "a>b", "c>c", "c>c") == {"n": 3}


def test_there_is_no_jump_within_one_model():
    machine = machine_of(
        graph("a>b", "c>a", vertices={each: {"sharedState": "s"} for each in "bc"})
    )
    assert machine.steps[machine.node_of["b"]] == []


def test_a_start_edge_comes_first_though_its_source_has_others():
    machine = machine_of(graph("a>b", "a>c", "b>a", start="a>b"))
    assert len(machine.follow(["a>b", "b>a", "a>c"])) == 3
    with pytest.raises(InputError, match="no transition 'a>c' leaves the start"):
        machine.follow(["a>c"])


def random_script(random):
    def number(depth):
        forms = ["x", "y", "2", "0.5", "{n} + {n}", "{n} - {n}", "{n} * {n}", "({n})", "- {n}"]
        forms += ["{n} % 3", "{n} / 4", "({b} ? {n} : {n})", "Math.min({n}, {n})", "(1 + ({b}))"]
        return filled(forms, depth)

    def truth(depth):
        forms = ["p", "q", "true", "!y", "!({b})", "{b} && {b}", "{b} || {b}", "{n} <= {n}"]
        forms += ["{n} === {n}", "({b}) != ({b})", "s == 'ab'", "p == 1", "{n} < {n} == p"]
        return filled(forms, depth)

    def filled(forms, depth):
        form = random.choice(forms if depth else forms[:4])
        return re.sub("{(.)}", lambda hole: (number if hole[1] == "n" else truth)(depth - 1), form)

    forms = ["x = {n}", "y -= {n}", "p = {b}", "q = !q", "x++", "--y", "s += 'b'", "var x = {n}"]
    forms += ["if ({b}) { x = {n}; y = x } else p = {b}", "if (x) y *= 2 /* twice */"]
    return ";\n".join(filled(forms, 3) for _ in range(3)), truth(3)


def test_scripts_read_and_written_do_what_javascript_does():
    random, start = Random(0), "x = 3; y = -1.5; p = true; q = false; s = 'a';"
    programs, expected = [], []
    for script, guard in (random_script(random) for _ in range(120)):
        edges = ("a>b", {"actions": [script]}), ("b>b", {"guard": guard})
        machine = machine_of(graph(*edges, actions=[start]))
        values = values_after(machine, "a>b")
        is_open = bool(machine.enabled("b", tuple(values.values())))
        first, second = json.loads(as_graphwalker(machine.model))["models"][0]["edges"]
        written = "".join(first.get("actions", [])), second.get("guard", "true")
        for actions, condition in ((script, guard), written):
            programs.append(f"{start}{actions};\nall.push([{{x, y, p, q, s}}, {condition}]);")
            expected.append([values, is_open])
    source = f"all = [];{''.join(programs)}console.log(JSON.stringify(all))"
    done = subprocess.run(["node"], input=source, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == expected


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"guard": "java.lang.System.exit(0)"}, "cannot be read from '.lang"),
        ({"actions": ["n = require('fs')"]}, "runs no other code"),
        ({"guard": "n >"}, "ends too early"),
        ({"guard": "nn > 0"}, "no action gives 'nn' a value. Did you mean 'n'"),
        ({"actions": ["n = true"]}, "'n' is given a boolean here and a number elsewhere"),
        ({"actions": ["n = n + n;" * 40]}, "too long|longer than"),
        ({"guard": "!" * 5000 + "n"}, "nested deeper"),
        ({"guard": "n == 'a'"}, "is of type text"),
        ({"targetVertexId": "bb"}, "no vertex has the id 'bb'. Did you mean 'b'"),
        ({"targetVertexId": None}, "targetVertexId: it is missing"),
        ({"weight": 2}, "weight: .* less than or equal to 1"),
    ],
)
def test_a_bad_edge_is_named_with_its_file(keys, message, tmp_path):
    file = saved(tmp_path / "bad.json", graph(("a>b", keys), actions=["n = 0"]))
    with pytest.raises(InputError, match=f"bad.json.*'a>b'.*({message})"):
        open_model(file)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (graph("a>b", start=""), "there is no start"),
        (graph("a>b", start="aa"), "the start element 'aa' is not in it"),
        (graph("a>b", vertices={"a": {"properties": {"blocked": True}}}), "'a' is blocked"),
        (graph("a>b", "a>b"), "2 edges have the id 'a>b'"),
        (graph("a>b", predefinedPathEdgeIds=["e9"]), "'e9' is no transition"),
        (graph("a>b", actions=["n = 1 / 0"]), "variable 'n'"),
        (graph("a>b", properties={"x": json.loads("[" * 100 + "]" * 100)}), "nested more than"),
    ],
)
def test_a_bad_model_is_named_with_its_file(model, message, tmp_path):
    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        open_model(saved(tmp_path / "bad.json", model))


def test_a_file_without_models_says_so(tmp_path):
    with pytest.raises(InputError, match="models: it is missing or empty"):
        open_model(saved(tmp_path / "bad.json"))
