import json
from random import Random

from playprobe import ModelBuilder
from playprobe.api.models import open_model
from playprobe.formats.graphwalker.offline import altwalker_steps, offline_lines
from playprobe.formats.graphwalker.writer import as_graphwalker
from tests.graphwalker import graph, machine_of


def there_and_back(machine, tmp_path):
    (tmp_path / "copy.json").write_text(as_graphwalker(machine.model))
    return open_model(tmp_path / "copy.json")


def test_each_published_model_comes_back_the_same(shared, tmp_path):
    files = sorted((shared / "graphwalker").glob("*.json"))
    for source in (*files, [file for file in files if "ecommerce" in file.name]):
        machine = open_model(source)
        copy = there_and_back(machine, tmp_path).model
        assert copy == machine.model.model_copy(update={"left_out": []})


def test_parameters_odd_names_and_simultaneous_effects_behave_the_same(tmp_path):
    builder = ModelBuilder("in", {"new": 1, "my b": 2, "my_b": 0, "door.open": False})
    builder.transition("swap", "in", effects={"new": "`my b`", "my b": "new", "my_b": "-new"})
    builder.transition(
        "add",
        "in",
        "out",
        parameters={"n": [-1, 2]},
        guard="door.open -> new - n > 0",
        effects={"new": "max(new - n, -3)"},
    )
    builder.transition("back", "out", "in").state("out", effects={"door.open": "not door.open"})
    machine = open_model(builder)
    copy, random = there_and_back(machine, tmp_path), Random(0)
    node, ours, theirs = machine.start, machine.initial, copy.initial
    for _ in range(300):
        steps, others = machine.enabled(node, ours), copy.enabled(node, theirs)
        assert [step.id for step in steps] == [step.id for step in others]
        step, other = random.choice(list(zip(steps, others, strict=True)))
        node, ours, theirs = step.target, step.after(ours), other.after(theirs)
        assert ours == theirs[: len(ours)]


def test_offline_output_alternates_edges_and_vertices():
    edges = (">a", {"actions": ["n = 3; on = true"]}), "a>b"
    machine = machine_of(graph(*edges, start=">a", vertices={"b": {"name": ""}}))
    test = machine.follow([">a", "a>b"])
    assert offline_lines(machine, test).split() == [
        f'{{"currentElementName":"{name}"}}' for name in ("e_a", "v_a", "e_ab", "")
    ]
    assert json.loads(offline_lines(machine, test, verbose=True).splitlines()[0]) == {
        "modelName": "M",
        "currentElementID": ">a",
        "currentElementName": "e_a",
        "data": [{"n": "3"}, {"on": "true"}],
        "properties": [],
    }
    assert json.loads(altwalker_steps(machine, test))[1] == {
        "id": "a",
        "name": "v_a",
        "modelName": "M",
    }
