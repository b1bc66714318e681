"""Judges what has been recorded."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playprobe.core.errors import InputError
from playprobe.core.event import Event
from playprobe.oracle.monitor import Monitor
from playprobe.oracle.observing.cells import Derived
from playprobe.oracle.rules import Rules
from playprobe.oracle.verdicts import Judgement


def judge(rules: Rules, events: Iterable[Event], fail_fast: bool = False) -> Judgement:
    monitor = Monitor(rules, alarms=fail_fast)
    for event in events:
        if alarms := monitor.feed(event):
            return monitor.finish(doubt=f"Judging stopped when '{alarms[0].rule}' failed.")
    return monitor.finish()


def judge_blocks(
    rules: Rules,
    blocks: Iterable[tuple[NDArray[np.int64], Mapping[str, NDArray[Any]]]],
    fail_fast: bool = False,
) -> Judgement:
    """Judge a table that comes as blocks of times and columns, as `judge` would judge its rows."""
    events = (
        Event(time, "", dict(zip(columns, row, strict=True)))
        for times, columns in blocks
        for time, *row in zip(times.tolist(), *(a.tolist() for a in columns.values()), strict=True)
    )
    return judge(rules, events, fail_fast)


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
    monitor = Monitor(rules, alarms=False, margins=margins)
    if len(times) and rules.file.clock == "receive" and (times[1:] > times[:-1]).all():
        episode = monitor.start(int(times[0]))
        cells, route = episode.observer.board.cells, episode.observer.routes.get("")
        derived = any(isinstance(cell, Derived) for cell in cells)
        if route and not derived and all(name in arrays for name, _ in route.keys):
            episode.load(times, {cell: arrays[name] for name, cell in route.keys})
            return monitor.finish()
    for time, *row in zip(times.tolist(), *(a.tolist() for a in arrays.values()), strict=True):
        monitor.feed(Event(time, "", dict(zip(arrays, row, strict=True))))
    return monitor.finish()
