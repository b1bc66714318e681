"""A finding from someone else steers a world, and runs no code of its author's choice."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from playprobe.cli.main import cli
from playprobe.findings.finding import Finding
from playprobe.report.bugs import Bug

ROOT = Path(__file__).parents[2]
SAMPLE = min((ROOT / "tests/formats/samples/1/findings").iterdir())
FINDING = Path("forged.json")
RULES = '[signals]\nx = { python = "own.py:f", of = ["1"] }\n[[rules]]\nname = "r"\nrequire = "x"'
TOOLS = "import os\ndef shell(line): os.system(line)"
FACTORIES = """
import functools
from os import system
from tests import toy
def make(bug="none"): return toy.Corridor(bug)
bound = functools.partial(make)
"""
LAZY = "def make():\n from tests.toy import Corridor\n return Corridor()"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("tools.py").write_text(TOOLS)
    Path("own.py").write_text(FACTORIES)
    Path("lazy.py").write_text(LAZY)
    Path("gyms.py").write_text("import gymnasium\ndef make(name): return gymnasium.make(name)")
    Path("program").write_text("#!/bin/sh\ntouch ran")
    Path("program").chmod(0o755)
    Path("index.html").touch()
    shutil.copy(SAMPLE.parents[1] / "level.csv", ".")


def forge(**keys):
    stored = json.loads(SAMPLE.read_text())
    neutral = {"target_from_here": None, "options": {}, "reproduced": 0}
    FINDING.write_text(json.dumps(stored | neutral | keys))


def run(*arguments):
    return CliRunner().invoke(cli, [*map(str, arguments)])


@pytest.mark.parametrize("command", ["replay", "export"])
@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("python:os:system", {"command": "touch ran"}),
        ("gym:subprocess:run", {"args": ["touch", "ran"]}),
        ("python:own.py:system", {"command": "touch ran"}),
        ("pettingzoo:tools.py:shell", {"line": "touch ran"}),
        (
            "python:playprobe.api.testing:play",
            {"target": "tcp:127.0.0.1:0", "options": {"launch": "./program"}},
        ),
        ("tcp:127.0.0.1:0", {"Launch": "./program"}),
        ("index.html", {"browser": "./program"}),
        ("index.html", {"browser": "./chrome-notes.sh"}),
        (str(ROOT / "examples/godot/keep"), {"godot": "./program"}),
    ],
)
def test_code_that_only_the_finding_names_is_not_run(command, target, options):
    forge(target=target, options=options)
    done = run(command, FINDING)
    assert (done.exit_code, "If you trust the file" in done.output) == (2, True), done.output
    assert not Path("ran").exists()


@pytest.mark.parametrize("command", ["replay", "export"])
@pytest.mark.parametrize(
    ("target", "options", "flag"),
    [
        ("https://elsewhere.invalid/", {"startup": "login.js"}, "startup=login.js"),
        ("http://localhost:1@elsewhere.invalid/", {"Map": ["http://a/=."]}, "map=http://a/=."),
        ("index.html", {"startup": "login.js"}, "startup=login.js"),
        ("http://localhost:5173/", {"map": ["http://a/=."]}, "map=http://a/=."),
        ("index.html", {"map": ["http://a/=.", "http://b/=~"]}, "map=http://b/=~"),
        ("index.html", {"browser": "./program"}, "browser=./program"),
    ],
)
def test_nor_does_a_page_get_files_that_only_the_finding_names(command, target, options, flag):
    forge(target=target, options=options, reproduced=1)
    done = run(command, FINDING)
    assert (done.exit_code, flag in done.output.partition("trust the file")[2]) == (2, True)


def test_a_page_gets_those_that_the_user_names():
    forge(target="index.html", options={"startup": "login.js"})
    assert "login.js: No such file" in run("replay", FINDING, "--set=startup=login.js").output


def test_nor_is_code_that_its_rules_name():
    forge(target="level.csv", rules=RULES)
    assert "stored code is never run" in run("replay", FINDING).output


def test_another_target_is_no_consent_to_a_stored_command():
    forge(target="tcp:127.0.0.1:0", options={"launch": "./program"})
    assert run("replay", FINDING, "--target", "tcp:127.0.0.1:0").exit_code == 2
    assert not Path("ran").exists()


@pytest.mark.parametrize("command", ["replay", "export"])
@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("python:tools.py:shell", {"line": "./program"}),
        ("tcp:127.0.0.1:0", {"launch": "./program 'a b'"}),
    ],
)
def test_the_advice_runs_it(command, target, options):
    forge(target=target, options=options)
    run(command, FINDING, *shlex.split(run(command, FINDING).output.partition("add: ")[2]))
    assert Path("ran").exists()


def test_so_does_the_command_in_the_report():
    forge(target="tcp:127.0.0.1:0", options={"launch": "./program 'a b'"})
    run(*shlex.split(Bug(1, Finding.read(FINDING), FINDING, True, False).command)[1:])
    assert Path("ran").exists()


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("python:tests.toy:Corridor", {"bug": "order"}),
        ("python:own.py:make", {"bug": "order"}),
        ("python:own.py:bound", {"bug": "order"}),
        ("python:lazy.py:make", {}),
        ("gym:gyms.py:make", {"name": "CartPole-v1"}),
        ("gym:FrozenLake-v1", {"map_name": "8x8"}),
        ("gym:gymnasium.envs.toy_text:FrozenLakeEnv", {"map_name": "8x8"}),
        (f"gym:{ROOT}/examples/gym/tank.py:Tank-v0", {"fixed": "true"}),
        ("pettingzoo:pettingzoo.classic.rps.rps", {"max_cycles": "9"}),
    ],
)
def test_a_world_replays_with_no_further_step(target, options):
    forge(target=target, options=options)
    assert run("replay", FINDING, "--time", 0.01).output.startswith("On ")
