"""Judging a recording."""

from collections.abc import Iterator
from typing import Any

from playprobe.core.errors import InputError
from playprobe.core.event import Event, Topic
from playprobe.formats.recordings import Recording
from playprobe.formats.recordings.base import LATEST_NS
from playprobe.formats.recordings.blocks import Tabular, as_events
from playprobe.oracle import Judgement, Rules, Verdict, judge, judge_blocks
from playprobe.run.judging.intake import Intake
from playprobe.run.result import Result

_PLAYED = frozenset([Topic.ENTITY.value, Topic.AGENT.value])


def judge_recording(rules: Rules, recording: Recording, fail_fast: bool) -> Result:
    intake = Intake(rules)
    if isinstance(recording, Tabular):
        judgement, whole = _judge_table(rules, recording, fail_fast), False
    else:
        judgement = judge(rules, _events(recording, intake), fail_fast=fail_fast)
        whole = not (fail_fast and _failed(judgement))
    result = intake.result(str(recording.path), judgement, whole=whole)
    result.notes[:0] = recording.notes.values()
    return result


def _judge_table(rules: Rules, table: Tabular, fail_fast: bool) -> Judgement:
    if not (columns := table.columns()):
        raise InputError(f"{table.path}: it holds no rows.")
    rules.check_signals({"": columns})
    names = rules.columns(columns)
    judgement = judge_blocks(rules, table.blocks(names), fail_fast)
    if fail_fast and _failed(judgement):
        # Only the rows themselves show at which of them it became certain.
        return judge(rules, as_events(table.blocks(names)), fail_fast)
    return judgement


def _failed(judgement: Judgement) -> bool:
    return any(rule.verdict is Verdict.FAILED for rule in judgement.rules)


def _events(recording: Recording, intake: Intake) -> Iterator[Event]:
    """One pass, which also finds out whether the recording has what the rules name."""
    for event in recording.events(intake.topics):
        if abs(event.time_ns) > LATEST_NS:
            raise InputError(
                f"{recording.path}: the time {event.time_ns} ns is after the year 2116. The file "
                "is damaged, or its recorder did not write nanoseconds."
            )
        if event.topic in _PLAYED and not _is_entity(event.data):
            raise InputError(
                f"{recording.path}: the message on {event.topic} at {event.time_ns} ns is no "
                "entity. Its id and kind must be text, and `used` a list of ids."
            )
        if intake.admit(event):
            yield event
    _refuse_misspelt(recording, intake)


def _is_entity(data: Any) -> bool:
    data = data or {}
    used = data.get("used") or []
    names = [data.get("id", ""), data.get("kind") or "", *used] if isinstance(used, list) else [0]
    return all(isinstance(name, str) for name in names)


def _refuse_misspelt(recording: Recording, intake: Intake) -> None:
    if not recording.topics:
        raise InputError(f"{recording.path}: it holds no messages.")
    if missing := intake.missing({*recording.topics, *intake.announced}):
        raise missing
