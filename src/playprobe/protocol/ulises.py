"""The messages of the ULISES test protocol, in both of its versions."""

import time
from typing import Any, NamedTuple

import orjson

from playprobe.core.event import NS_PER_SECOND

CONTROL = "ULISES_test"
CONTROL_TOPICS = (CONTROL, "testInfo", "testinfo")
VERDICTS = "diagnosisResult"
ACK = "ACK"

Id = str | int
"""An answer repeats the id as it came, but `1` and `"1"` are the same test."""


class Start(NamedTuple):
    test_id: Id
    task_id: str


class Stop(NamedTuple):
    test_id: Id
    aborted: bool = False
    """Our addition: the test raised an error, or its process died."""


def read_command(message: Any) -> Start | Stop | None:
    """Nothing for an acknowledgement, which shares the topic, or for what is no command at all."""
    if not isinstance(message, dict) or "Message" in message:
        return None
    test_id = message.get("TestId")
    if not isinstance(test_id, str | int):
        return None
    status = str(message.get("Status", "")).casefold()
    if status.startswith("stop") or not (status or "TaskId" in message):
        return Stop(test_id, message.get("Aborted") is True)
    if not status or status.startswith("start"):
        return Start(test_id, str(message.get("TaskId", "")))
    return None


def start(test_id: Id, task_id: str, model: str) -> bytes:
    return orjson.dumps(
        {"ObsModelName": model, "TaskId": task_id, "TestId": test_id, "Status": "started"}
    )


def stop(test_id: Id, *, aborted: bool) -> bytes:
    return orjson.dumps({"TestId": test_id, "Status": "Stop", "Aborted": aborted})


def answer(test_id: Id, message: str = ACK) -> bytes:
    return orjson.dumps({"TestId": test_id, "Message": message})


class Subject(NamedTuple):
    """The rule that a verdict is about, and its scope."""

    rule: str = ""
    situation: str | None = None
    step: str | None = None


def verdict(
    test_id: Id,
    detail: str,
    *,
    passed: bool = False,
    final: bool = True,
    subject: Subject | None = None,
    time_ns: int | None = None,
) -> bytes:
    """With every key that either version's client demands."""
    rule, situation, step = subject or Subject()
    return orjson.dumps(
        {
            "TestId": test_id,
            "Timestamp": time.time() if time_ns is None else time_ns / NS_PER_SECOND,
            "PhaseName": "",
            "SituationName": situation or "",
            "StepName": step or "",
            "CondName": rule,
            "Constraints": [rule] if rule else [],
            "EvalResult": passed,
            "Final": final,
            "Detail": detail,
        }
    )
