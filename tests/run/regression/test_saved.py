"""Findings from one run to the next: saved ones, and accepted ones."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

import playprobe
from playprobe.worlds.python import guard
from tests.levels import drawn

TOY = f"python:{Path(__file__).parents[2] / 'toy.py'}:Corridor"
ROOM = "#########\n#@.1.A.2#\n#########"


@pytest.fixture
def play(tmp_path):
    return lambda bug, **more: playprobe.play(TOY, out=tmp_path, options={"bug": bug}, **more)


def ids(result):
    return [finding.id for finding in result.findings]


@pytest.mark.parametrize("bug", ["order", "crash", "dead"])
def test_a_known_bug_is_reported_under_any_budget(bug, play, tmp_path):
    known = ids(play(bug))
    for _ in range(2):
        result = play(bug, steps=1, seed=3, fail_on="warning")
        assert (result.exit, ids(result)) == (1, known)
    assert playprobe.replay(tmp_path / result.findings[0].replay).exit == 1
    assert ids(play(bug)) == known


def test_a_fixed_bug_is_noted_once(play):
    (known,) = ids(play("order"))
    result = play("")
    assert (result.exit, known in result.notes[0], "Fixed" in result.notes[0]) == (0, True, True)
    assert play("").notes == []


def test_the_findings_of_another_target_are_not_tried(tmp_path):
    for name in ("first.csv", "second.csv"):
        (tmp_path / name).write_text(drawn(ROOM, "b1,dA"))
    assert playprobe.play(tmp_path / "first.csv", out=tmp_path).findings
    assert not playprobe.play(tmp_path / "second.csv", out=tmp_path, steps=1).findings


def test_a_refused_run_loses_no_saved_finding(play, tmp_path):
    known = ids(play("order"))
    with pytest.raises(playprobe.InputError):
        playprobe.play("misspelt.csv", out=tmp_path)
    assert ids(play("order", steps=1)) == known


def test_a_rule_whose_findings_are_accepted_does_not_fail_the_run(play, tmp_path):
    (rules := tmp_path / "rules.toml").write_text('[[rules]]\nname="x"\nrequire="blue.uses < 1"')
    known = ids(play("", rules=rules))
    result = play("", rules=rules, accepted=known)
    assert (result.exit, result.rules[0].verdict, ids(result)) == (0, "failed", known)
    assert not ElementTree.parse(tmp_path / "junit.xml").findall(".//failure")


def test_ci_fails_only_on_findings_that_are_not_accepted(playprobe, tmp_path):
    (tmp_path / "old.csv").write_text(drawn(ROOM, "b1,dA"))
    (tmp_path / "new.csv").write_text(drawn(ROOM, "b1,dA", "b2,dA"))
    assert playprobe("test", "old.csv", "--out", "old").returncode == 0
    assert playprobe("test", "new.csv", "--baseline", "old").returncode == 1
    out = tmp_path / "playprobe-out"
    (finding,) = json.loads((out / "result.json").read_text())["findings"]
    settings = f'baseline = "old/model.json"\naccepted = ["{finding["id"]}", "hang-00000000"]'
    (tmp_path / "playprobe.toml").write_text(settings)

    done = playprobe("test", "new.csv")

    assert (done.returncode, "accepted error: b2 now acts on dA" in done.stdout) == (0, True)
    assert "hang-00000000 is accepted but did not occur" in done.stdout
    assert "accepted error" in (out / "report.html").read_text()
    (skipped,) = ElementTree.parse(out / "junit.xml").findall(".//skipped")
    assert skipped.get("message").startswith("Accepted: b2 now acts on dA")


@pytest.mark.parametrize("steps", [1, None])
def test_a_finding_whose_key_has_changed_is_still_there_under_a_new_id(
    steps, play, tmp_path, monkeypatch
):
    (old,) = play("order").findings
    shutil.copy(tmp_path / old.replay, stored := tmp_path / "stored.json")
    monkeypatch.setattr(
        guard.Guarded,
        "step",
        lambda self, actions: [
            replace(fault, key="finer", message="Reworded", former_keys=(fault.key,))
            for fault in self._world.step(actions)
        ],
    )
    assert playprobe.replay(stored).exit == 1
    result = play("order", steps=steps, accepted=[old.id])
    (new,) = ids(result)
    assert (result.exit, new != old.id, f"It is now {new}" in str(result.notes)) == (1, True, True)
