import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import playprobe
from playprobe import Exit, InputError, TargetError
from playprobe.core.incident import Kind
from playprobe.protocol.probe import lines
from tests.worlds.tcp.probes import ANY_PORT, VAULT, launch, vault

FILES = {"result.json", "report.html", "junit.xml", "trace.mcap", "findings"}
TO_THE_BELL = ["lever", "bell"]
STEP = "before, used, incidents = self.entities(), [], []"


def play(target, tmp_path, **options):
    return playprobe.play(target, out=tmp_path / "out", fail_on="warning", options=options)


def uses(finding, tmp_path):
    (plan,) = json.loads((tmp_path / "out" / finding.replay).read_text())["plan"].values()
    return [call["entity"] for call in plan if call["skill"] == "use"]


def with_helpers(tmp_path, command):
    """An engine that starts a helper process, and lists the ids of both."""
    pids = tmp_path / "pids"
    (tmp_path / "engine.sh").write_text(f'sleep 600 & echo $! $$ >> {pids}; exec "$@"')
    return f"sh {tmp_path / 'engine.sh'} {command}", lambda: pids.read_text().split()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_a_sound_game_is_played_through_from_its_boxes_alone(tmp_path):
    with vault() as target:
        result = play(target, tmp_path)
    assert (result.exit, result.links) == (Exit.PASSED, [("lever", "gate")])
    assert result.coverage["interactables"].covered == 2


@pytest.mark.parametrize(("bug", "kind"), [("exception", Kind.EXCEPTION), ("hole", Kind.FELL_OUT)])
def test_a_bug_behind_the_gate_is_found(bug, kind, tmp_path):
    with vault('BUG = ""', f'BUG = "{bug}"') as target:
        finding = play(target, tmp_path).findings[0]
    assert (finding.kind, uses(finding, tmp_path)[0]) == (kind, "lever")


def test_odd_values_that_the_schema_allows_are_played(tmp_path):
    wide = "pulled=self.is_open", "pulled=self.is_open, hash=10**30"
    slow = '"step_seconds": 0.1', '"step_seconds": 86400'
    with vault(*wide, *slow, 'entity("lever"', 'entity(""') as target:
        assert playprobe.play(target, out=tmp_path, steps=60, min_coverage=0).exit is Exit.PASSED


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"used": used', '"used": used, "seconds": 1.7e12', "'seconds' leaps by 1.7e+12"),
        ('"incidents":', '"Incidents":', "Call it 'incidents'"),
    ],
)
def test_a_slip_that_would_hide_bugs_is_no_answer(old, new, said, tmp_path):
    with vault(old, new) as target:
        assert said in playprobe.play(target, out=tmp_path, steps=100).doubts[0]


def test_moving_a_solid_is_an_effect(tmp_path):
    effect = '{"type": "effect", "what": "a chime"}', '{"type": "note", "message": "rung"}'
    mute = *effect, "rung=self.rings > 0", ""
    with vault(*mute) as target:
        assert [each.kind for each in play(target, tmp_path).findings] == [Kind.NO_EFFECT]
    solids = '"solids": FLOORS + WALLS[self.rings > 0 :], "incidents"'
    with vault(*mute, '"incidents"', solids) as target:
        assert play(target, tmp_path).findings == []


@pytest.mark.parametrize(("bug", "kind"), [("SIGKILL", Kind.CRASH), ("SIGSTOP", Kind.HANG)])
def test_a_killed_or_frozen_engine_is_reported_restarted_and_cleaned_up(bug, kind, tmp_path):
    command, pids = with_helpers(tmp_path, launch(bug))
    result = play(ANY_PORT, tmp_path, launch=command, timeout=1 if bug == "SIGSTOP" else 60)

    (finding,) = result.findings
    assert (finding.kind, uses(finding, tmp_path)) == (kind, TO_THE_BELL)
    assert (result.exit, result.ended, result.doubts) == (Exit.FAILED, "saturated", [])
    assert "the bell cracks" in (tmp_path / "out" / "report.html").read_text()
    assert {each.name for each in (tmp_path / "out").iterdir()} >= FILES
    assert len(pids()) > 2
    wait_until(lambda: all(map(is_gone, pids())))


def test_a_crash_that_never_comes_again_is_still_reported(tmp_path):
    once = f"{STEP}\n        if self.feet[0] > 1 and next(FIRST, 0): raise OSError"
    with vault(STEP, once, 'BUG = ""', 'BUG, FIRST = "", iter([1])') as target:
        result = play(target, tmp_path)
    assert [each.kind for each in result.findings] == [Kind.CRASH]
    assert (result.exit, result.coverage["interactables"].covered) == (Exit.FAILED, 2)


def test_an_engine_that_cannot_be_restarted_still_leaves_a_report(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, VAULT, str(port), "SIGKILL"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as engine:
        try:
            engine.stdout.readline()
            result = play(f"tcp:127.0.0.1:{port}", tmp_path, timeout=2)
        finally:
            engine.kill()
    assert (result.exit, result.ended) == (Exit.FAILED, "crashed")
    assert [each.kind for each in result.findings] == [Kind.CRASH]
    assert "--set launch=" in result.doubts[0]
    assert {each.name for each in (tmp_path / "out").iterdir()} >= FILES


def test_a_port_that_hangs_up_until_its_engine_is_there_is_tried_again(tmp_path):
    late = "reply = WELCOME", "reply = WELCOME\n            if next(EARLY, 0): return"
    with vault(*late, 'BUG = ""', 'BUG, EARLY = "", iter([1, 1])') as target:
        assert play(target, tmp_path).exit is Exit.PASSED


def test_a_port_that_always_hangs_up_gets_the_advice_for_a_closed_one(tmp_path):
    with vault("reply = WELCOME", "return") as target, pytest.raises(TargetError) as refusal:
        play(target, tmp_path, timeout=0.2)
    assert "replied to 'hello'" in str(refusal.value)
    assert "--set launch=" in str(refusal.value)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_engine_outlives_playprobe(how, tmp_path):
    command, pids = with_helpers(tmp_path, "sleep 600")
    arguments = "-m", "playprobe", "test", ANY_PORT, "--set", f"launch={command}"
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, *arguments], cwd=tmp_path, env=environment) as run:
        wait_until(lambda: (tmp_path / "pids").exists() and pids())
        run.send_signal(how)
    wait_until(lambda: all(map(is_gone, pids())))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"protocol": 1', '"protocol": 2', "speaks version 2"),
        ('"step_seconds": 0.1', '"step_seconds": 0', "traits.step_seconds"),
        ("json.dumps(reply).encode()", "b'HTTP/1.1 400'", "Invalid JSON"),
        ("reply = WELCOME", "reply = {'error': 'Not today'}", "refused 'hello': Not today"),
        ("json.dumps(reply)", "json.dumps(reply, indent=1)", "more than one line"),
        ('.encode() + b"\\n"', ".encode() * 10_000", "over the limit"),
        ("+ WALLS,", '+ [{"centre": [999, 0, 999], "size": [1, 1, 1]}],', "own places"),
    ],
)
def test_a_probe_that_cannot_be_played_is_refused_with_the_cause(
    old, new, said, tmp_path, monkeypatch
):
    monkeypatch.setattr(lines, "LONGEST_LINE", 100_000)
    with vault(old, new) as target, pytest.raises(TargetError, match=said):
        play(target, tmp_path)


@pytest.mark.parametrize(
    ("target", "command", "error", "said"),
    [
        ("tcp:7878", "", InputError, "host and port"),
        ("tcp:127.0.0.1:99999", "", InputError, "host and port"),
        (ANY_PORT, "", InputError, "needs --set launch"),
        (ANY_PORT, "'game", InputError, "closing quotation"),
        (ANY_PORT, "./no-such-game", TargetError, "would not start"),
        (ANY_PORT, "sh -c 'echo no licence; exit 4'", TargetError, r"status 4 .*\nno licence"),
    ],
)
def test_a_wrong_address_or_command_is_explained(target, command, error, said, tmp_path):
    with pytest.raises(error, match=said):
        play(target, tmp_path, launch=command)


def test_an_older_engine_on_the_port_is_not_tested_in_place_of_the_launched_one(tmp_path):
    with vault() as target, pytest.raises(InputError, match=r"listens at .* already"):
        play(target, tmp_path, launch=launch())


def test_a_probe_with_raw_controls_alone_gets_the_search(tmp_path):
    safe = Path(__file__).with_name("safe.py")
    result = play(ANY_PORT, tmp_path, launch=f"{sys.executable} {safe} {{port}}")
    (finding,) = result.findings
    (plan,) = json.loads((tmp_path / "out" / finding.replay).read_text())["plan"].values()
    assert finding.message == "The door jams."
    assert len(plan) <= 7
