"""Runs that end badly, and folders that are not ours alone."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import playprobe
from playprobe.cli.main import cli

ROOT = Path(__file__).parents[3]
VAULT = ROOT / "examples" / "levels" / "vault.csv"
KILLED = f"""
import os, signal, sys
sys.path.append({str(ROOT)!r})
from tests.toy import Corridor

class Game(Corridor):
    def step(self, actions):
        if self.history.count("blue") == 3 and os.path.exists("kill"):
            os.kill(os.getpid(), signal.SIGKILL)
        return super().step(actions)
"""


def run(*arguments):
    return CliRunner().invoke(cli, [*map(str, arguments)])


@pytest.mark.parametrize(("bug", "status"), [("repeat", 1), ("", 3)])
def test_a_killed_run_keeps_its_trace_and_findings(playprobe, tmp_path, monkeypatch, bug, status):
    monkeypatch.chdir(tmp_path)
    Path("game.py").write_text(KILLED)
    Path("kill").touch()
    assert playprobe("test", "python:game.py:Game", "--set", f"bug={bug}").returncode == -9
    Path("kill").unlink()
    assert run("report").exit_code == status
    result = json.loads(Path("playprobe-out/result.json").read_text())
    assert (result["ended"], result["target"]) == ("interrupted", "python:game.py:Game")
    assert "The run was killed" in Path("playprobe-out/report.html").read_text()
    for finding in result["findings"]:
        assert run("replay", Path("playprobe-out", finding["replay"])).exit_code == 1
        Path("rules.toml").write_text('[[rules]]\nname = "Few"\nrequire = "red.uses < 9"')
        checked = run("check", "rules.toml", "playprobe-out/trace.mcap", "--out", "checked")
        assert checked.exit_code == 3 and "breaks off" in checked.output


def test_a_trace_that_is_cut_anywhere_gives_no_answer(tmp_path):
    playprobe.play(VAULT, out=tmp_path, steps=50)
    whole = (tmp_path / "trace.mcap").read_bytes()
    for size in range(0, len(whole), len(whole) // 12):
        (tmp_path / "result.json").unlink(missing_ok=True)
        (tmp_path / "trace.mcap").write_bytes(whole[:size])
        assert run("report", tmp_path).exit_code == (3 if size else 2)


@pytest.mark.parametrize("command", ["test", "generate"])
def test_the_reports_of_a_finished_run_come_back_the_same(tmp_path, command):
    run(command, VAULT, "--out", tmp_path)
    before = {name: (tmp_path / name).read_bytes() for name in ("report.html", "junit.xml")}
    for name in before:
        (tmp_path / name).unlink()
    assert run("report", tmp_path).exit_code == 0
    assert before == {name: (tmp_path / name).read_bytes() for name in before}


def test_a_disk_without_room_gives_no_answer(tmp_path):
    done = subprocess.run(
        [sys.executable, "-B", "-m", "playprobe", "test", VAULT, "--out", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3
    assert done.stderr.endswith("Make room, or choose another --out.\n")
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("name", ["report.html", "junit.xml", "result.json", "trace.mcap"])
def test_a_file_of_another_tool_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("<testsuites/>")
    done = run("test", VAULT, "--out", tmp_path)
    assert done.exit_code == 2 and name in done.output
    assert (tmp_path / name).read_text() == "<testsuites/>"


def test_a_model_that_somebody_wrote_is_kept(tmp_path):
    (tmp_path / "model.json").write_text(text := '{"format": 1, "states": [{"id": "idle"}]}')
    assert playprobe.play(VAULT, out=tmp_path, steps=50).exit == playprobe.Exit.PASSED
    assert (tmp_path / "model.json").read_text() == text
