"""Names stay text in what each command prints. The reports have tests of their own."""

import ast
import json
import re
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from click.testing import CliRunner

from playprobe.cli.main import cli
from tests.report.hostile import MARKUP, TEXT

NAME = f"=1+1{MARKUP}\x1b[2J\u202e\n::error::forged"
HOSTILE = f"python:{Path(__file__).parents[2] / 'report/hostile.py'}:Hostile"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0):
    # In colour, or Click would take the escapes out itself.
    done = CliRunner().invoke(cli, [*map(str, arguments)], color=True, env={"COLUMNS": "400"})
    assert done.exit_code == status, done.output
    assert "\x1b[2J" not in done.output and "\u202e" not in done.output
    assert not any(line.strip().startswith("::") for line in done.output.splitlines())
    return done.output


def names_in_junit():
    cases = ElementTree.parse("playprobe-out/junit.xml").iter("testcase")
    return "".join(case.get("name") + "".join(case.itertext()) for case in cases)


def test_an_entity():
    run("test", HOSTILE, status=1)
    (file,) = Path("playprobe-out/findings").glob("*.json")
    assert MARKUP in run("replay", file, status=1)
    assert MARKUP in run("signals", "playprobe-out/trace.mcap")
    run("model", "playprobe-out")
    run("export", file, "--out", "test_it.py")
    texts = (
        n.value
        for n in ast.walk(ast.parse(Path("test_it.py").read_text()))
        if type(n) is ast.Constant
    )
    assert TEXT in texts
    run("conform", HOSTILE, "--steps", 20)


def test_a_target_in_a_comparison():
    level = Path("=1+1 <script>.csv")
    level.write_bytes((Path(__file__).parents[3] / "examples/levels/vault.csv").read_bytes())
    shown = run("compare", level, "--agent=auto", "--seeds=1", "--steps=9", "--workers=1")
    assert str(level) in shown
    assert "=1+1 &lt;script&gt;" in (page := Path("playprobe-out/report.html").read_text())
    assert "1 <script>" not in page


def test_a_signal_and_a_rule():
    rows = ({"time": time, NAME: NAME, "speed": time} for time in (0, 1))
    Path("run.jsonl").write_text("\n".join(map(json.dumps, rows)))
    name = json.dumps(NAME, ensure_ascii=False)
    Path("rules.toml").write_text(f'[[rules]]\nname = {name}\nrequire = "speed < 1"')
    assert MARKUP in run("signals", "run.jsonl")
    assert MARKUP in run("check", "rules.toml", "run.jsonl", status=1)
    assert MARKUP in names_in_junit()
    Path("rules.toml").write_text(f"{name} = 1")
    run("check", "rules.toml", "run.jsonl", status=2)


def test_a_state_and_a_transition():
    step = {"id": NAME, "name": "go", "source": "here", "target": f"{NAME}1"}
    model = {"name": NAME, "start": "here", "states": ["here", f"{NAME}1", f"{NAME}2"]}
    Path("model.json").write_text(json.dumps(model | {"transitions": [step]}))
    assert MARKUP in run("model", "model.json")
    assert MARKUP in run("verify", "model.json", "G at(here)", status=1)
    assert MARKUP in run("generate", "model.json", "--criterion", "state")
    assert MARKUP in names_in_junit()
    run("model", "model.json", "--to", "dot", "--out", "model.dot")
    # Nothing of a name is left outside the strings.
    assert "onerror" not in re.sub(r'"(\\.|[^"\\])*"', "", Path("model.dot").read_text())
    run("run", "playprobe-out", "--classes", "checks.py", "--export", "test_it.py")
    (steps,) = (
        n for n in ast.walk(ast.parse(Path("test_it.py").read_text())) if type(n) is ast.List
    )
    assert ast.literal_eval(steps) == [NAME]


def test_a_target_in_the_files_of_init():
    target = f"python:=1+1 ${{{{ secrets }}}} $target \\ {MARKUP}:make"
    run("init", target)
    assert tomllib.loads(Path("playprobe.toml").read_text())["target"] == target
    assert "secrets" not in str(yaml.safe_load(Path(".github/workflows/playprobe.yml").read_text()))
    run("init", f"python:{NAME}:make", status=2)
