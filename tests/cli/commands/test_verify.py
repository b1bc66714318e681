"""Holds, fails and bound reached, on each kind of model."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from playprobe.api.verifying import verify
from playprobe.cli.main import cli
from playprobe.models.machine import Machine
from playprobe.models.suite import read_suite
from playprobe.models.writing import ModelBuilder
from tests.levels import drawn

LIFT = """
start = "down"
states = ["down", "up", "broken"]
variables = { rides = 0, load = 0 }
transitions = [
  { id = "rise", source = "down", target = "up", effects = { rides = "rides + 1" } },
  { id = "sink", source = "up", target = "down", effects = { load = "0" } },
  { id = "board", source = "down", guard = "load < 3", effects = { load = "load + 1" } },
  { id = "snap", source = "up", target = "broken", guard = "load == 3" },
]
"""
JUGS = """
from typing import NamedTuple

class Jugs(NamedTuple):
    small: int = 0
    big: int = 0

class Puzzle:
    start = Jugs()

    def successors(self, jugs):
        poured = min(jugs.small, 5 - jugs.big)
        yield "fill", jugs._replace(small=3)
        yield "pour", Jugs(jugs.small - poured, jugs.big + poured)
        yield "empty", jugs._replace(big=0)

    def solved(self, jugs):
        return jugs.big == 4

    def faulty(self, jugs):
        return 1 / (jugs.small - 3) > 0

class Lists:
    start = []

    def successors(self, state):
        return {}

class Bare:
    start = 0

    def successors(self, state):
        return [1]
"""


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lift.toml").write_text(LIFT)
    Path("jugs.py").write_text(JUGS)
    Path("shut.csv").write_text(drawn("#########\n#@1A.2B!#\n#########", "b1,dA", "b2,dA"))


def run(*arguments):
    return CliRunner().invoke(cli, ["verify", *arguments], catch_exceptions=False)


def stored():
    return json.loads(Path("playprobe-out/result.json").read_text())


@pytest.mark.parametrize(
    ("arguments", "status", "outcome"),
    [
        (["G load <= 3"], 0, "holds"),
        (["G(at(up) -> F at(down, broken))"], 0, "holds"),
        (["G(deadlock <-> at(broken))"], 0, "holds"),
        (["G F at(down)"], 1, "fails"),
        (["G rides >= 0", "--states", "200"], 3, "bound"),
        (["G rides < 5", "--depth", "8"], 3, "bound"),
        (["G rides < 5", "--depth", "9"], 1, "fails"),
        (["F load == 4", "--exists"], 1, "fails"),
        (["G F at(down)", "--exists"], 0, "holds"),
        (["F rides < 0", "--exists", "--states", "200"], 3, "bound"),
        (["at(up)", "--dead-ends"], 1, "fails"),
        (["at(broken)", "--dead-ends"], 0, "holds"),
        (["rides < 0", "--dead-ends", "--states", "5"], 3, "bound"),
    ],
)
def test_each_answer_has_its_status(arguments, status, outcome):
    assert (run("lift.toml", *arguments).exit_code, stored()["outcome"]) == (status, outcome)


def test_a_run_stays_for_ever_in_a_state_with_no_successor():
    run("lift.toml", "G F at(down)", "--shortest")
    assert (stored()["witness"], stored()["loop"]) == (["board"] * 3 + ["rise", "snap"], 5)
    assert stored()["witness_states"][-2:] == ["up: rides = 1", "broken"]


def test_a_lasso_is_stored_as_a_suite_until_there_is_none():
    run("lift.toml", "F at(broken)", "--shortest")
    suite = read_suite(file := Path("playprobe-out/witness.json"))
    assert suite.tests == [["rise", "sink"] * 2] and Machine(suite.model).follow(suite.tests[0])
    run("lift.toml", "G load <= 3")
    assert not file.exists()


def test_the_shortest_way_into_a_dead_end():
    run("lift.toml", "at(down)", "--dead-ends")
    assert stored()["witness"] == ["board"] * 3 + ["rise", "snap"]
    assert run("shut.csv", "at(Finish)", "--dead-ends").exit_code == 1
    assert (stored()["witness"], "even from the start" in stored()["reason"]) == ([], True)


def test_a_python_object_needs_only_successors():
    assert run("python:jugs.py:Puzzle", "G not solved", "--shortest").exit_code == 1
    assert len(stored()["witness"]) == 8 and stored()["witness_states"][-1].endswith("big=4)")
    assert run("python:jugs.py:Puzzle", "G(small <= 3 and big <= 5)").exit_code == 0


def test_a_model_with_a_start_edge_is_judged_from_its_first_state():
    model = ModelBuilder("a", {"n": 0}).transition("go", "a", effects={"n": 1}).build()
    model.start, model.first = "", "go"
    assert verify(model, "G(n == 1 and at(a))").exit == 0


@pytest.mark.parametrize(
    ("model", "formula", "words"),
    [
        ("lift.toml", "G lod < 3", "Did you mean 'load'?"),
        ("lift.toml", "G not at(brokn)", "Did you mean 'broken'?"),
        ("lift.toml", "F broken", "Write at(broken)"),
        ("lift.toml", "G load", "not boolean"),
        ("lift.toml", "G(load > 1", "')' is missing"),
        ("lift.toml", "eventually[0s, 2s] at(up)", "no clock"),
        ("lift.toml", "G once at(up)", "looks back"),
        ("lift.toml", "next(load > 1, true)", "must have 1"),
        ("shut.csv", "F at(dA - 1)", "quotes"),
        ("python:jugs.py:Puzzle", "F solve", "Did you mean 'solved'?"),
        ("python:jugs.py:Puzzle", "F __class__", "no method"),
        ("python:jugs.py:Puzzle", "G not faulty", "ZeroDivisionError"),
        ("python:jugs.py:Lists", "G true", "frozen dataclasses"),
        ("python:jugs.py:Bare", "G true", "pairs"),
        ("python:jugs.py:Jugs", "G true", "successors"),
    ],
)
def test_bad_input_is_explained(model, formula, words):
    done = run(model, formula)
    assert done.exit_code == 2 and words in done.output
