"""Judges what has been recorded."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.oracle.episode import Manner
from playprobe.oracle.judgement import judgement
from playprobe.oracle.lane import Lane
from playprobe.oracle.language.arrays import Column
from playprobe.oracle.monitor import Monitor
from playprobe.oracle.observing.cells import Times
from playprobe.oracle.observing.sheet import Sheet, is_columnar
from playprobe.oracle.rules import Rules
from playprobe.oracle.verdicts import Judgement

Block = tuple[Times, Mapping[str, Column]]
"""Rows of a table: their times, which do not go back, and the columns by name."""


def judge(
    rules: Rules, events: Iterable[Event], fail_fast: bool = False, *, margins: bool = True
) -> Judgement:
    monitor = Monitor(rules, alarms=fail_fast, margins=margins)
    for event in events:
        if alarms := monitor.feed(event):
            return monitor.finish(doubt=f"Judging stopped when '{alarms[0].rule}' failed.")
    return monitor.finish()


def judge_blocks(
    rules: Rules, blocks: Iterable[Block], fail_fast: bool = False, *, margins: bool = True
) -> Judgement:
    """Judge a table that comes in blocks, as `judge` would judge its rows.

    But `fail_fast` may stop some blocks after the first violation.
    """
    blocks = (block for block in blocks if len(block[0]))
    first = next(blocks, None)
    blocks = chain([first] if first else [], blocks)
    if first is None or not _is_columnar(rules, first[1]):
        return judge(rules, _rows(blocks), fail_fast, margins=margins)
    lane = Lane(rules, Manner(alarms=False, margins=margins, observer=Sheet), None)
    episode = lane.start(int(first[0][0]))
    for times, columns in blocks:
        episode.load(times, columns)
        if fail_fast and any(tally.violations for tally in lane.record.tallies):
            lane.finish(None, "Judging stopped when a rule failed.")
            break
    else:
        lane.finish(None, "")
    return judgement(rules, [lane.record])


def judge_columns(
    rules: Rules, times_ns: ArrayLike, columns: Mapping[str, ArrayLike], *, margins: bool = True
) -> Judgement:
    """Judge a table of numbers that is in memory, as `judge` would judge its rows."""
    if np.size(times_ns) and np.asarray(times_ns).dtype.kind not in "iu":
        raise InputError("Give the times as whole nanoseconds.")
    times = np.asarray(times_ns, np.int64)
    arrays = {name: np.asarray(column, np.float64) for name, column in columns.items()}
    if times.ndim != 1 or any(array.shape != times.shape for array in arrays.values()):
        raise InputError("Each column needs exactly one number for each time.")
    rules.check_signals({"": arrays})
    if (times[1:] < times[:-1]).any():
        return judge(rules, _rows([(times, arrays)]), margins=margins)
    return judge_blocks(rules, [(times, arrays)], margins=margins)


def _is_columnar(rules: Rules, columns: Mapping[str, Column]) -> bool:
    plain_clock = rules.file.clock.lower() == "receive"
    terms = [atom.term for atom in rules.atoms]
    return plain_clock and not rules.kinds and is_columnar(terms, columns)


def _rows(blocks: Iterable[Block]) -> Iterator[Event]:
    for times, columns in blocks:
        values = (column.tolist() for column in columns.values())
        for time, *row in zip(times.tolist(), *values, strict=True):
            yield Event(time, "", dict(zip(columns, row, strict=True)))
