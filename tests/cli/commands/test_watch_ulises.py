import subprocess
import sys
import unittest

import pytest

from playprobe import TargetError, WatchedTest
from tests.cli.commands.watching import write_rules
from tests.mosquitto import PATIENCE
from tests.protocol.rosbridge_stand_in import Rosbridge

pytest_plugins = ["tests.mosquitto", "tests.cli.commands.watching"]

VERDICTS, CONTROL = "diagnosisResult", "ULISES_test"
KEYS_OF_A = {"Timestamp", "PhaseName", "SituationName", "StepName", "Constraints", "EvalResult"}
KEYS_OF_B = {"Timestamp", "SituationName", "StepName", "CondName", "EvalResult"}


@pytest.fixture
def tasks(tmp_path):
    write_rules(tmp_path / "tasks/slow.toml", "speed < 1", speed="arm:speed")
    write_rules(tmp_path / "tasks/far.toml", "gap > 0.25", gap="hand:data")
    return tmp_path / "tasks"


@pytest.fixture
def watched(mosquitto):
    return lambda task, name: WatchedTest(task, mqtt=mosquitto.address, test_id=name)


def test_tests_that_overlap_get_their_own_verdicts(watching, mosquitto, tasks, watched):
    oracle = watching(tasks, "--mqtt", mosquitto.address, "--tests", 4)
    cell = mosquitto.client()
    failing = pytest.raises(AssertionError, match=r"'slow' fails at .*speed = 2")
    with watched("far", "a"), failing, watched("slow", "b") as early:
        cell.send("hand", 0.5)
        cell.send("arm", {"speed": 2})
        assert early.wait_for_failure(PATIENCE)
        with watched("SLOW", "../c"):
            cell.send("arm", {"speed": 0.5})
        with pytest.raises(AssertionError, match="No message came on arm"), watched("slow", "d"):
            pass
    assert [(each["EvalResult"], each["Final"]) for each in early.verdicts] == [
        (False, False),
        (False, True),
    ]
    assert oracle.status() == 1
    assert {rule["name"]: rule["verdict"] for rule in oracle.result()["rules"]} == {
        "001-a: far": "passed",
        "002-b: slow": "failed",
        "003-.._c: slow": "passed",
        "004-d: slow": "inconclusive",
    }
    assert oracle.result("ulises/001-a")["rules"][0]["margin"] == 0.25


def test_unittest_with_a_password_and_tls(watching, start_mosquitto, certificates, tasks):
    server = start_mosquitto(account=("qa", "s3cret"), tls=certificates)
    address = f"mqtts://qa:s3cret@{server.address}"
    oracle = watching(
        tasks / "far.toml", "--mqtt", address, "--tls-ca", certificates.ca, "--ulises"
    )
    cell = server.client()

    class Cell(unittest.TestCase):
        def approach(self, gap):
            with WatchedTest("any task", mqtt=address, tls_ca=certificates.ca):
                cell.send("hand", gap)

        def test_near(self):
            self.approach(0.1)

        def test_far(self):
            self.approach(0.9)

    outcome = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromTestCase(Cell).run(outcome)
    assert (outcome.testsRun, outcome.errors) == (2, [])
    assert [test.id().rpartition(".")[2] for test, _ in outcome.failures] == ["test_near"]
    assert oracle.stop() == 1


def test_the_original_clients_wait_for_nothing(watching, mosquitto, tasks):
    oracle = watching(tasks, "--mqtt", mosquitto.address, "--provisional-pass", "--tests", 3)
    old = mosquitto.client(VERDICTS, CONTROL)
    for test_id, topic, status, speeds in [
        ("1", "testInfo", {}, [0.5]),
        (2, "testinfo", {}, [2, 0.5]),
        ("3", CONTROL, {"Status": "started"}, [0.5]),
    ]:
        old.send("testInfo", b"not JSON")
        old.send(topic, {"ObsModelName": "m.xml", "TaskId": "slow", "TestId": test_id} | status)
        for speed in speeds:
            old.send("arm", {"speed": speed}, confirm=False)
        first = old.expect(VERDICTS, TestId=test_id)
        assert first.keys() >= KEYS_OF_A | KEYS_OF_B
        assert old.expect(CONTROL, TestId=test_id, Message="ACK")
        old.send(CONTROL, {"TestId": str(test_id)} | ({"Status": "Stop"} if status else {}))
        old.expect(VERDICTS, TestId=test_id, Final=True)
    verdicts = [(v["TestId"], v["EvalResult"]) for topic, v in old.heard if topic == VERDICTS]
    assert verdicts == [("1", True)] * 2 + [(2, False)] * 2 + [("3", True)] * 2
    assert oracle.status() == 1


def test_tests_that_do_not_end_well_are_no_pass(watching, mosquitto, tasks, watched):
    oracle = watching(tasks, "--mqtt", mosquitto.address)
    cell = mosquitto.client(VERDICTS)
    with pytest.raises(TargetError, match="Did you mean 'slow'"), watched("slw", "unknown"):
        pass

    killed = f"""
import os
from playprobe import WatchedTest
with WatchedTest("slow", mqtt="{mosquitto.address}", test_id="killed"):
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", killed], check=True)
    assert "aborted" in cell.expect(VERDICTS, TestId="killed", EvalResult=False)["Detail"]

    with pytest.raises(AssertionError, match="same id"), watched("slow", "twin"):
        cell.send("arm", {"speed": 0})
        with watched("slow", "twin"):
            cell.send("arm", {"speed": 0})

    with pytest.raises(AssertionError, match="oracle was stopped"), watched("slow", "open"):
        cell.send("arm", {"speed": 0})
        assert oracle.stop() == 3
    doubted = {doubt.partition(":")[0] for doubt in oracle.result()["doubts"]}
    assert doubted == {"001-unknown", "002-killed", "003-twin", "005-open"}


def test_a_restart_spoils_the_running_test_only(watching, mosquitto, tasks, watched):
    oracle = watching(tasks, "--mqtt", mosquitto.address)
    with pytest.raises(AssertionError, match="connection was lost"), watched("slow", "1"):
        mosquitto.client().send("arm", {"speed": 0})
        mosquitto.restart()
        oracle.says("Subscribed again")
    with watched("slow", "2"):
        mosquitto.client().send("arm", {"speed": 0})
    assert oracle.stop() == 3
    assert oracle.result("ulises/002-2")["doubts"] == []


def test_each_test_starts_from_what_the_broker_retains(watching, mosquitto, tmp_path, watched):
    signals = {"speed": "arm:speed", "limit": "settings:limit"}
    rules = write_rules(tmp_path / "limited.toml", "speed < limit", **signals)
    oracle = watching(rules, "--mqtt", mosquitto.address, "--tests", 1)
    cell = mosquitto.client()
    cell.send("settings", {"limit": 3}, retain=True)
    cell.send("arm", {"speed": 9})
    with watched("", "1"):
        cell.send("arm", {"speed": 2})
    assert oracle.status() == 0


def test_signals_from_rosbridge_and_commands_from_mqtt(watching, mosquitto, tasks, watched):
    with Rosbridge("arm", "hand") as ros:
        oracle = watching(tasks, "--rosbridge", ros.url, "--mqtt", mosquitto.address, "--tests", 1)
        with watched("far", "1"):
            ros.publish("hand", {"data": 0.5})
        assert oracle.status() == 0


LATCHED = """[signals]
estop = { from = "/estop:data", initial = false }
speed = "/speed:data"
[[rules]]
name = "Still"
require = "not estop or speed < 0.01"
"""


def test_a_stop_that_was_latched_before_a_test_holds_in_it(watching, mosquitto, tmp_path, watched):
    (rules := tmp_path / "rules.toml").write_text(LATCHED)
    with Rosbridge("/speed", latched={"/estop": {"data": True}}) as ros:
        oracle = watching(rules, "--rosbridge", ros.url, "--mqtt", mosquitto.address, "--tests", 2)
        with watched("", "standing"):
            ros.publish("/speed", {"data": 0})
        with pytest.raises(AssertionError, match="'Still' fail"), watched("", "driving"):
            ros.publish("/speed", {"data": 0.5})
        assert oracle.status() == 1


def test_an_oracle_without_tests_is_no_pass_and_clears_earlier_ones(watching, mosquitto, tasks):
    earlier = tasks.parent / "out/ulises/001-old/result.json"
    earlier.parent.mkdir(parents=True)
    earlier.write_text('{"format": 1}')
    assert watching(tasks, "--mqtt", mosquitto.address).stop() == 3
    assert not earlier.parent.exists()
