import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from playprobe import InputError
from playprobe.api.models import open_model
from playprobe.cli.main import cli
from tests.graphwalker import graph, saved

EXAMPLES = Path(__file__).parents[3] / "examples/models"
VENDING = EXAMPLES / "vending.toml"
IN_PYTHON = """
from playprobe import ModelBuilder

def make():
    model = ModelBuilder("idle", {"credit": 0, "cans": 2}, name="Vending")
    model.transition("insert", "idle", parameters={"coin": range(1, 3)},
        guard="credit + coin <= 4", effects={"credit": "credit + coin"})
    model.transition("buy", "idle", "serving", guard="credit >= 3 and cans > 0",
        effects={"credit": "credit - 3", "cans": "cans - 1"}, requirements=["A can costs 3"])
    model.transition("take", "serving", "idle")
    return model.transition("refill", "idle", guard="cans == 0", effects={"cans": 2})

number = 3
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "shop.py").write_text(IN_PYTHON)

    def invoke(*arguments, status=0):
        done = CliRunner().invoke(cli, [str(each) for each in arguments], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output

    return invoke


def test_toml_python_json_and_a_run_give_the_same_model(run):
    run("model", VENDING, "--to", "json", "--out", "copy/vending.json")
    run("generate", VENDING, "--out", "out")
    for source in ("python:shop.py:make", "copy/vending.json", "out", "out/suite.json"):
        assert open_model(source).model == open_model(VENDING).model
    assert run("model", "out") == "Vending: 2 states, 4 transitions, 2 variables, 1 requirement.\n"
    run("run", "out", "--classes", EXAMPLES / "vending_checks.py")


def test_each_test_of_a_suite_gets_a_file(run, tmp_path):
    run("generate", saved(tmp_path / "fork.json", graph("a>b", "a>c")), "--out", "out")
    assert "2 tests" in run("model", "out", "--to", "altwalker", status=2)
    run("model", "out", "--to", "altwalker", "--out", "steps.json")
    files = [json.loads((tmp_path / f"steps-{number}.json").read_text()) for number in (1, 2)]
    assert sorted([step["name"] for step in steps] for steps in files) == [
        ["v_a", "e_ab", "v_b"],
        ["v_a", "e_ac", "v_c"],
    ]


def test_text_stays_text_in_dot(run, tmp_path):
    file = saved(tmp_path / "odd.json", graph(("a>b", {"name": 'x"];\\N\n&lt;'})))
    assert r'n0 -> n1 [label="x\"];\\N\n&amp;lt;", style=solid];' in run(
        "model", file, "--to", "dot"
    )


def test_the_model_itself_is_never_overwritten(run, tmp_path):
    before = saved(tmp_path / "m.json", graph("a>b")).read_text()
    run("model", "m.json", "--to", "json", "--out", tmp_path / "m.json", status=2)
    assert (tmp_path / "m.json").read_text() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('guard = "cans == 0"', 'gaurd = "cans == 0"', "transition 'refill', gaurd: .*'guard'"),
        ('id = "take"', "", "transition 3, id: it is missing"),
        ("[1, 2]", "[1, 'two']", "transition 'insert': the parameter 'coin' needs"),
        ("coin = [", "cans = [", "'cans' has the name of a variable"),
        ("cans = 2 }", "cans = true }", "transition 'refill': 'true' is of type boolean"),
        ("credit = 0", "credit = [0]", "variables, credit, initial"),
        ("credit = 0", "credit = nan", "variable 'credit'"),
        ('start = "idle"', "", "there is no start"),
        ("[variables]", "[variables", "line 5.*not TOML"),
        ("{ coin = [1, 2] }", f"{{ a = {[*range(999)]}, b = {[*range(999)]} }}", "over the limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_slip_in_a_written_model_is_named(old, new, message, tmp_path):
    (tmp_path / "slip.toml").write_text(VENDING.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"slip.toml.*{message}"):
        open_model(tmp_path / "slip.toml")


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        (["python:shop.py:mak"], "Did you mean 'make'"),
        (["python:shop.py:number"], "not a playprobe.ModelBuilder"),
        (["python:absent:make"], "There is no module"),
        (["absent.json"], "absent.json: No such file"),
        (["."], "holds no model"),
        (["shop.py"], "not a model that Playprobe knows"),
        ([VENDING, EXAMPLES / "../../pyproject.toml"], "only such files can be joined"),
    ],
)
def test_what_is_no_model_is_refused(sources, message, run):
    assert message in run("model", *sources, status=2)
