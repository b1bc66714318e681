"""`WatchedTest` against a scripted oracle. The numbers are the faults of the original client."""

import json

import pytest

from playprobe.core.errors import TargetError
from playprobe.protocol.ulises import Start, Stop, read_command
from playprobe.protocol.ulises_client import WatchedTest
from tests.mosquitto import PATIENCE

pytest_plugins = ["tests.mosquitto"]

PASS = {"TestId": "1", "EvalResult": True, "Final": True}
ACK = {"TestId": "1", "Message": "ACK"}


@pytest.fixture
def scripted(mosquitto):
    """A test whose oracle answers Start and Stop with the given messages."""

    def make(*, at_start=(ACK,), at_stop=(), timeout=PATIENCE, **options):
        def answer(client, _, message):
            status = json.loads(message.payload).get("Status")
            for reply in {"started": at_start, "Stop": at_stop}.get(status, ()):
                topic = "ULISES_test" if "Message" in reply else "diagnosisResult"
                client.publish(topic, json.dumps(reply))

        mosquitto.client("ULISES_test").paho.on_message = answer
        return WatchedTest("task", mqtt=mosquitto.address, test_id="1", timeout=timeout, **options)

    return make


@pytest.mark.parametrize("result", [False, "False", "false", 0, None, "maybe"])
def test_1_whatever_is_no_clear_pass_fails(scripted, result):
    test = scripted(at_stop=[{"TestId": 1, "EvalResult": result, "CondName": "Door"}])
    with pytest.raises(AssertionError, match="Door"), test:
        pass


def test_2_the_block_runs_only_after_an_acknowledgement_of_its_own(scripted):
    test = scripted(at_start=[{**ACK, "TestId": "2"}], timeout=0.3)
    with pytest.raises(TargetError, match="No oracle"), test:
        pytest.fail("entered")


def test_3_the_verdicts_of_other_tests_are_ignored(scripted):
    others = [{"TestId": "2", "EvalResult": False}, {"EvalResult": False}]
    with scripted(at_stop=[*others, PASS]) as test:
        pass
    assert test.verdicts == [PASS]


@pytest.mark.parametrize("result", [True, "True"])
def test_4_a_pass_that_comes_only_after_stop_is_waited_for(scripted, result):
    with scripted(at_stop=[{"EvalResult": result}], sole_test=True) as test:
        assert test.verdicts == []
    assert test.verdicts == [{"EvalResult": result}]


def test_5_no_final_verdict_is_a_failure_that_says_so(scripted):
    test = scripted(at_start=[ACK, {**PASS, "Final": False}])
    with pytest.raises(AssertionError, match="No final verdict"), test:
        test._timeout = 0.3


def test_6_a_later_pass_hides_no_failure(scripted):
    failure = {"TestId": "1", "EvalResult": False, "Final": False, "Detail": "Too close"}
    test = scripted(at_start=[ACK, failure], at_stop=[PASS])
    with pytest.raises(AssertionError, match="Too close"), test:
        assert test.wait_for_failure(PATIENCE)
    assert test.verdicts == [failure, PASS]


def test_a_retained_pass_from_an_earlier_run_does_not_count(scripted, mosquitto):
    mosquitto.client().send("ULISES_test", ACK, retain=True)
    mosquitto.client().send("diagnosisResult", PASS, retain=True)
    with pytest.raises(TargetError, match="No oracle"), scripted(at_start=[], timeout=0.3):
        pass


def test_an_error_in_the_block_is_kept_and_the_oracle_is_told(scripted, mosquitto):
    listener = mosquitto.client("ULISES_test")
    with pytest.raises(KeyError), scripted():
        raise KeyError
    assert listener.expect("ULISES_test", Status="Stop")["Aborted"]


def test_a_lost_connection_is_no_pass(scripted, mosquitto):
    test = scripted(at_stop=[PASS])
    with pytest.raises(AssertionError, match="connection was lost"), test:
        mosquitto.restart()


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ({"ObsModelName": "m.xml", "TaskId": "t", "TestId": "1"}, Start("1", "t")),
        ({"TaskId": "t", "TestId": 1, "Status": "started"}, Start(1, "t")),
        ({"TestId": "1"}, Stop("1")),
        ({"TestId": "1", "Status": "Stop"}, Stop("1")),
        ({"TestId": "1", "TaskId": "t", "Status": "paused"}, None),
        (ACK, None),
        ({"TestId": None}, None),
        ([1], None),
    ],
)
def test_the_commands_of_both_versions(message, command):
    assert read_command(message) == command
    assert type(read_command(message)) is type(command)
