import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import playprobe
from playprobe.protocol.probe import lines
from tests.worlds.tcp.probes import calling, served

LEVEL = Path(__file__).parents[3] / "examples" / "levels" / "vault.csv"
HELLO = '{"type": "hello", "protocol": 1}'
RESET = '{"type": "reset", "seed": 0}'
WAIT = '{"type": "step", "actions": {}}'


def test_a_served_world_gives_the_same_run_as_the_world_itself(tmp_path):
    direct = playprobe.play(LEVEL, out=tmp_path / "direct")
    with served(LEVEL) as target:
        remote = playprobe.play(target, out=tmp_path / "remote")
    facts = {"coverage": True, "links": True, "progress": True, "ended": True, "cost": {"steps"}}
    assert remote.model_dump(include=facts) == direct.model_dump(include=facts)
    assert [each.id for each in remote.findings] == [each.id for each in direct.findings]


@pytest.mark.parametrize(
    ("before", "line", "said"),
    [
        ([], WAIT, "Send 'reset' first"),
        ([], "{", "Invalid JSON"),
        ([], "[" * 10_000, "Invalid JSON"),
        ([], '{"type": "reset"}', "seed"),
        ([RESET], '{"type": "screenshot", "agent": "x"}', "capabilities"),
        ([RESET], '{"type": "step", "actions": {"x": {"type": "wait"}}}', "no agent 'x'"),
        ([RESET], '{"type": "step", "actions": {"x": {"type": "fly"}}}', "'fly'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_request_gets_an_error_and_the_session_goes_on(before, line, said):
    with served(LEVEL) as target, calling(target) as ask:
        *_, reply = map(ask, [HELLO, *before, line])
        assert said in json.loads(reply)["error"]
        assert "agents" in json.loads(ask(RESET))


@pytest.mark.parametrize(
    "opening", [["POST / HTTP/1.1"], [HELLO, "x" * 200_000]], ids=["web", "long"]
)
def test_a_stranger_is_hung_up_on_and_the_next_caller_is_served(opening, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 10_000)
    with served(LEVEL) as target:
        with calling(target) as ask:
            assert list(map(ask, [*opening, HELLO]))[-1] == b""
        with calling(target) as ask:
            assert json.loads(ask(f"\ufeff{HELLO}\r"))["protocol"] == 1


def test_the_command_listens_on_loopback_until_it_is_interrupted(playprobe):
    command = sys.executable, "-m", "playprobe", "serve", LEVEL, "--port", "0"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            target = server.stdout.readline().split()[-1]
            with calling(target) as ask:
                assert json.loads(ask(HELLO))["name"] == str(LEVEL)
            taken = playprobe("serve", LEVEL, "--port", target.rpartition(":")[2])
        finally:
            server.send_signal(signal.SIGINT)
    assert (target.startswith("tcp:127.0.0.1:"), server.returncode) == (True, 0)
    assert (taken.returncode, "Choose another" in taken.stderr) == (3, True)
