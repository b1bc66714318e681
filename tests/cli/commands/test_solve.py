import json
from xml.etree import ElementTree

import pytest

from tests.levels import drawn


@pytest.fixture(autouse=True)
def level(tmp_path):
    (tmp_path / "level.csv").write_text(drawn("##########\n#@.1.A..B#\n##########", "b1,dA"))


@pytest.mark.parametrize(
    ("arguments", "status", "outcome", "said", "case"),
    [
        (["dA.open", "--agent", "sa2", "--set", "near=5,0,1"], 0, "met", "1. use(b1)", None),
        (["dB.open"], 1, "unreachable", "dB was last seen", "failure"),
        (["dB.open", "--steps", "2"], 3, "budget", "The budget was spent", "error"),
    ],
)
def test_each_outcome_is_told_alike_everywhere(
    arguments, status, outcome, said, case, playprobe, tmp_path
):
    done, out = playprobe("solve", "level.csv", *arguments), tmp_path / "playprobe-out"
    assert (done.returncode, said in done.stdout) == (status, True)
    assert json.loads((out / "result.json").read_text())["outcome"] == outcome
    assert said.removeprefix("1. ") in (out / "report.html").read_text()
    (goal,) = ElementTree.parse(out / "junit.xml").iterfind(".//*[@classname='playprobe.goal']")
    assert goal[0].tag == (case or "system-out")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["da.open"], "Did you mean 'dA'?"),
        (["dA.opne"], "Did you mean 'open'?"),
        (["dA.open and"], "ends too early"),
        (["eventually dA.open"], "one instant"),
        (["for all d in door: d.open"], "Name each entity"),
        (["dA.open", "--agent", "sa3"], "No solver 'sa3'"),
        (["dA.open and dB.open", "--agent", "sa1"], "one entity"),
    ],
)
def test_a_bad_goal_is_named(arguments, message, playprobe):
    done = playprobe("solve", "level.csv", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
