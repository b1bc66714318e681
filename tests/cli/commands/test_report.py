"""Runs that end badly, and folders that are not ours alone."""

import errno
import itertools
import json
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import playprobe
from playprobe.api import verifying
from playprobe.cli.main import cli
from playprobe.findings.triage import Triage
from playprobe.formats.mcap_writer import McapWriter
from playprobe.report import html
from playprobe.run import testing
from playprobe.run.suites.mutation import Scoring

ROOT = Path(__file__).parents[3]
VAULT = ROOT / "examples" / "levels" / "vault.csv"
TOY = f"python:{ROOT / 'tests/toy.py'}:Corridor"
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


def interrupt_in(monkeypatch, owner, name, at_call=1):
    real, calls = getattr(owner, name), itertools.count(1)

    def interrupted(*arguments, **keywords):
        if next(calls) == at_call:
            signal.raise_signal(signal.SIGINT)
        return real(*arguments, **keywords)

    monkeypatch.setattr(owner, name, interrupted)


@pytest.mark.parametrize(
    ("owner", "name", "at_call"),
    [
        pytest.param(McapWriter, "_write_places", 1, id="in a record of the trace"),
        pytest.param(testing, "learned_model", 1, id="after exploring"),
        pytest.param(Triage, "settle", 1, id="while shrinking"),
        pytest.param(html, "read_atlas", 1, id="while the report is written"),
    ],
)
def test_ctrl_c_leaves_a_report_whenever_it_comes(tmp_path, monkeypatch, owner, name, at_call):
    # The first records are then written when the fault is met.
    monkeypatch.setattr("playprobe.formats.trace._CHUNK_BYTES", 10**9)
    monkeypatch.setattr("playprobe.formats.trace._SECONDS_BETWEEN_FLUSHES", 600)
    interrupt_in(monkeypatch, owner, name, at_call)
    done = run("test", TOY, "--set", "bug=order", "--out", tmp_path)
    assert done.exit_code in (1, 3) and "nterrupted" in done.output
    assert "Boom" in (tmp_path / "report.html").read_text()


def test_ctrl_c_keeps_the_mutants_so_far(tmp_path, monkeypatch):
    run("generate", VAULT, "--criterion", "effect", "--out", tmp_path)
    interrupt_in(monkeypatch, Scoring, "_try", 3)
    assert run("mutate", tmp_path, VAULT, "--out", tmp_path).exit_code == 3
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["ended"], len(result["mutants"])) == ("interrupted", 2)


@pytest.mark.parametrize(
    ("command", "owner", "name"),
    [(["verify", VAULT, "G true"], verifying, "find_run"), (["demo"], Triage, "settle")],
)
def test_ctrl_c_gives_no_answer_and_a_report(tmp_path, monkeypatch, command, owner, name):
    interrupt_in(monkeypatch, owner, name)
    assert run(*command, "--out", tmp_path).exit_code == 3
    assert "interrupted" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("text", ['{"format": 1, "id": "exce', None], ids=["cut", "stale"])
def test_the_trace_stands_in_for_a_spoilt_finding(tmp_path, text):
    (finding,) = playprobe.play(TOY, options={"bug": "order"}, out=tmp_path).findings
    file = tmp_path / finding.replay
    file.write_text(text or file.read_text().replace("Corridor", "Earlier"))
    (tmp_path / "result.json").unlink()
    assert run("report", tmp_path).exit_code == 1
    assert json.loads(file.read_text())["target"] == TOY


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


def test_nor_does_one_without_room_for_the_folder(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "mkdir", refuse)
    assert run("test", VAULT, "--out", tmp_path / "out").exit_code == 3


@pytest.mark.parametrize("name", ["report.html", "junit.xml", "result.json", "trace.mcap"])
def test_a_file_of_another_tool_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("<testsuites/>")
    done = run("test", VAULT, "--out", tmp_path)
    assert done.exit_code == 2 and name in done.output
    assert (tmp_path / name).read_text() == "<testsuites/>"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("model.json", '{"format": 1, "states": [{"id": "evidence"}]}'),
        ("model.json", '{"prior": 0.5, "evidence": {"rain": true}}'),
        ("findings/advisory-0badf00d.json", "{}"),
    ],
)
def test_a_file_that_somebody_wrote_is_kept(tmp_path, name, text):
    (tmp_path / "findings").mkdir()
    (tmp_path / name).write_text(text)
    assert (
        playprobe.play(VAULT, out=tmp_path, steps=50, min_coverage=0).exit == playprobe.Exit.PASSED
    )
    assert (tmp_path / name).read_text() == text
