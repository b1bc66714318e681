"""The plugin in a pytest of its own."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playprobe import goals
from playprobe.api.player import ScriptedPlayer

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "pytest.md").read_text(encoding="utf-8")

SUITE = """
import pytest

pytestmark = pytest.mark.playprobe(options={"view_distance": 5})
LEVEL = "levels/vault.csv"

@pytest.fixture
def ann(play):
    with play(LEVEL) as player:
        yield player

def test_passes(play, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with play(LEVEL) as player:
        player.use("button1")

@pytest.mark.parametrize("name", ["a/b", "a:b"])
def test_expects(play, name):
    with play(LEVEL) as player:
        player.expect("door1.open")

def test_afterwards(play):
    with play(LEVEL, seed=3) as player:
        pass
    assert player.memory["door1"].properties["open"]

def test_bad_input(ann):
    ann.expect("door1.open &")

def test_in_fixture(ann):
    pytest.fail("by hand")

@pytest.mark.playprobe(rules="shut.toml")
def test_rule(ann):
    ann.use("button1")
"""


def test_the_examples_of_the_manual_pass_and_leave_nothing(run_pytest, tmp_path):
    shutil.copytree(ROOT / "examples" / "levels", tmp_path / "levels")
    examples = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    for number, example in enumerate(examples):
        (tmp_path / f"test_{number}.py").write_text(example)
    done = run_pytest("--strict-markers", "-W", "error")
    assert f"= {len(examples)} passed" in done.stdout, done.stdout
    assert not list(tmp_path.glob("playprobe-out/*"))


def test_the_manual_names_the_whole_surface():
    names = [*goals.__all__, *(name for name in vars(ScriptedPlayer) if name[0] != "_")]
    assert [name for name in names if not re.search(rf"`{name}[(`]", MANUAL)] == []


def test_each_failure_gets_a_report_also_under_xdist(run_pytest, tmp_path):
    shutil.copytree(ROOT / "examples" / "levels", tmp_path / "suite" / "levels")
    (tmp_path / "suite" / "test_it.py").write_text(SUITE)
    (tmp_path / "suite" / "shut.toml").write_text(
        '[[rules]]\nname = "Stays shut"\nrequire = "not door1.open"'
    )
    done = run_pytest("suite", "-n", "2", "--playprobe-seed", "7", "--playprobe-out", "out")
    assert "= 6 failed, 1 passed" in done.stdout, done.stdout
    assert "src/playprobe" not in done.stdout
    results = {}
    for folder in (tmp_path / "out").iterdir():
        assert {"report.html", "junit.xml", "trace.mcap"} < {f.name for f in folder.iterdir()}
        assert f"Output: {folder}" in done.stdout
        result = json.loads((folder / "result.json").read_text())
        results[result["goal"].partition("::")[2]] = result
    assert {name: (r["seed"], r["reason"].split("\n")[0][:25]) for name, r in results.items()} == {
        "test_expects[a/b]": (7, "Expected door1.open, but "),
        "test_expects[a:b]": (7, "Expected door1.open, but "),
        "test_afterwards": (3, "AssertionError: assert Fa"),
        "test_bad_input": (7, "playprobe.core.errors.Inp"),
        "test_in_fixture": (7, "Failed: by hand"),
        "test_rule": (7, "At 0.1 s: 'Stays shut' fa"),
    }
    (file,) = tmp_path.glob("out/test_rule-*/findings/*.json")
    assert json.loads(file.read_text())["options"] == {"view_distance": 5}


def test_loading_the_plugin_loads_nothing_else():
    code = (
        "import sys, pytest; before = set(sys.modules); import playprobe.pytest_plugin;"
        "print(*sorted(m for m in set(sys.modules) - before"
        " if m.partition('.')[0] not in sys.stdlib_module_names))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["playprobe", "playprobe.pytest_plugin"]
