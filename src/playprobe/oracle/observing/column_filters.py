"""The terms that depend on the past, for a block of rows. Each gives the samples that its cell
would, and keeps of one block what the next needs."""

from collections.abc import Callable
from functools import partial

import numpy as np

from playprobe.core.event import NS_PER_SECOND
from playprobe.oracle.language import arrays, terms
from playprobe.oracle.logic.pieces import over_ranges, union
from playprobe.oracle.observing import summaries, timing
from playprobe.oracle.observing.cells import NEVER, Board, Cell, Numbers, Times
from playprobe.oracle.observing.filters import Debouncing
from playprobe.oracle.observing.series import EMPTY, Series, holding
from playprobe.oracle.observing.silence import SHORTEST_SILENCE_NS


class ColumnFilter:
    def __init__(self, span_ns: int) -> None:
        self._span = span_ns
        self._past = EMPTY
        self._from = self._until = -(NEVER // 2)
        """The instants of this block, which ends with its last row."""

    def of(self, series: Series, rows: Times) -> Series:
        self._from, self._until = self._until, int(rows[-1]) + 1
        return self._filtered(series, rows)

    def _filtered(self, series: Series, rows: Times) -> Series:
        raise NotImplementedError

    def _recalled(self, series: Series) -> Series:
        """With the earlier samples that a window may reach."""
        whole = self._past.then(series)
        oldest = int(whole.times.searchsorted(self._until - 1 - self._span, "right")) - 1
        self._past = whole.since(max(oldest, 0))
        return whole

    def _merged(self, times: Times, *others: Times) -> Times:
        """With those of the others that are in this block."""
        more = np.concatenate(others)
        more = more[(self._from <= more) & (more < self._until)]
        return union([times, more]) if len(more) else times

    def _ends(self, times: Times) -> Times:
        return np.append(times[1:], self._until)

    def _in_pauses(self, times: Times, step: Callable[[int], int], last: int = NEVER) -> Times:
        """The steps after each sample, until the next one or until a step has reached `last`."""
        ends, offsets = self._ends(times), [step(0)]
        if (longest := int((ends - times).max())) <= offsets[0]:
            return EMPTY.times
        last = min(last, longest)
        while offsets[-1] < last:
            offsets.append(offsets[-1] + step(offsets[-1]))
        return _after_each(times, ends, np.array(offsets))


def _after_each(starts: Times, ends: Times, offsets: Times) -> Times:
    long = ends - starts > offsets[0]
    counts = offsets.searchsorted(ends[long] - starts[long])
    places = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    found: Times = starts[long].repeat(counts) + offsets[places]
    return found


class _Fresh(ColumnFilter):
    """A value is as old as the last row."""

    _first: int | None = None

    def _filtered(self, series: Series, rows: Times) -> Series:
        heard = self._past.then(Series(rows, rows)).times
        self._past = Series(rows[-1:], rows[-1:])
        fresh = series.where(series.times - heard[holding(heard, series.times)] <= self._span)
        holes = _after_each(heard, self._ends(heard), np.array([self._span + 1]))
        if self._first is None and len(fresh.times):
            self._first = int(fresh.times[0])
        if self._first is None or not len(holes := holes[holes > self._first]):
            return fresh
        places = fresh.times.searchsorted(holes)
        values = arrays.with_unknown(fresh.values, places)
        return Series(np.insert(fresh.times, places, holes), values)


class _Debounced(ColumnFilter):
    """Each value depends on the one before, so its own cell takes the changes one by one."""

    def __init__(self, span_ns: int) -> None:
        super().__init__(span_ns)
        self._board = Board()
        self._input = Cell(self._board)
        self._output = Debouncing(self._board, 1, self._input, span_ns)

    def _filtered(self, series: Series, rows: Times) -> Series:
        changes = series.where(arrays.starts_of_runs([series.values]))
        for time, value in zip(changes.times.tolist(), arrays.listed(changes.values), strict=True):
            self._pass_to(time)
            self._input.set(time, value)
            self._board.close(time)
        self._pass_to(self._until)
        found = Series(np.array(self._output.times, np.int64), arrays.column(self._output.values))
        for cell in (self._input, self._output):
            del cell.times[:-1], cell.values[:-1]
        return found.at(self._merged(series.times, found.times))

    def _pass_to(self, time: int) -> None:
        while (timers := self._board.timers) and timers[0][0] < time:
            self._board.close(timers[0][0])


class _Extreme(ColumnFilter):
    def __init__(self, best: np.ufunc, span_ns: int) -> None:
        super().__init__(span_ns)
        self._best = best
        self._last = EMPTY.values

    def _filtered(self, series: Series, rows: Times) -> Series:
        numbers = arrays.numbers(series.values)
        if self._span:
            times, values = self._recalled(Series(series.times, numbers))
            at = self._merged(series.times, times + self._span)
            first = np.maximum(holding(times, at - self._span), 0)
            last = holding(times, at)
            found = np.append(self._last, over_ranges(self._best, values, first, last))
            sampled = times[last] == at
        else:
            at, found = series.times, self._best.accumulate(np.append(self._last, numbers))
            sampled = np.ones(len(at), bool)
        old, self._last = len(self._last), found[-1:]
        return Series(at, found[old:]).where(sampled | arrays.starts_of_runs([found])[old:])


class _Sum(ColumnFilter):
    def __init__(self, op: str, span_ns: int) -> None:
        super().__init__(span_ns)
        self._op = op
        self._total = 0.0
        """Without a span, the integral up to the first sample that is kept."""

    def _filtered(self, series: Series, rows: Times) -> Series:
        numbers = arrays.numbers(series.values)
        finite = Series(series.times, np.where(np.isinf(numbers), np.nan, numbers))
        if not len((whole := self._recalled(finite)).times):
            return EMPTY
        return (self._in_window if self._span else self._so_far)(whole, series.times)

    def _so_far(self, whole: Series, new: Times) -> Series:
        times, values = whole
        steps = self._in_pauses(times, partial(summaries.step, NEVER))
        at = self._merged(new, steps[values[holding(times, steps)] != 0])
        totals = self._total + _areas(whole)
        self._total = totals[-1]
        return Series(at, _area_until(at, holding(times, at), whole, totals))

    def _in_window(self, whole: Series, new: Times) -> Series:
        (times, values), span = whole, self._span
        lacking = np.isnan(values)
        steps = self._in_pauses(times, partial(summaries.step, span), span)
        at = self._merged(new, steps, times[np.append(True, lacking[:-1])] + span)
        first, last = holding(times, at - span), holding(times, at)
        full, first = first >= 0, np.maximum(first, 0)
        known = Series(times, np.where(lacking, 0.0, values)) if lacking.any() else whole
        totals, starts = _areas(known), np.maximum(at - span, times[0])
        ends = totals[len(times) - len(at) :] if at is new else _area_until(at, last, known, totals)
        areas = ends - _area_until(starts, first, known, totals)
        means = areas / (seconds := span / NS_PER_SECOND)
        # Rounding must not take the mean of 0.1 above 0.1.
        before = last - (1 if at is new else times[last] == at)
        if len(steady := np.flatnonzero(full & (values[first] == values[before]))):
            changes = np.append(0, np.cumsum(values[1:] != values[:-1]))
            steady = steady[changes[first[steady]] == changes[before[steady]]]
            means[steady] = values[first[steady]]
        if lacking.any():
            holes = np.append(0, lacking.cumsum())
            means[holes[first] < holes[last + 1]] = np.nan
        if self._op == "mean":
            return Series(at, means).where(full | np.isnan(means))
        return Series(at, np.where(full | np.isnan(means), means * seconds, areas))


def _areas(series: Series) -> Numbers:
    """The integral up to each sample."""
    times, values = series
    return np.append(0.0, np.cumsum(values[:-1] * np.diff(times) / NS_PER_SECOND))


def _area_until(at: Times, index: Times, series: Series, totals: Numbers) -> Numbers:
    area: Numbers = series.values[index] * (at - series.times[index]) / NS_PER_SECOND
    return totals[index] + area


class _Timing(ColumnFilter):
    """Each row is a message."""

    def __init__(self, op: str, span_ns: int) -> None:
        super().__init__(span_ns)
        self._op = op
        self._count = 0
        self._overdue = EMPTY.times

    def _filtered(self, series: Series, rows: Times) -> Series:
        times = self._recalled(Series(rows, rows)).times
        self._count += len(rows)
        match self._op:
            case "arrival":
                return Series(rows, rows / NS_PER_SECOND)
            case "age":
                recent = times[-len(rows) - 1 :]
                steps = self._in_pauses(recent, partial(timing.age_step, self._span))
                at = self._merged(rows, steps)
                return Series(at, (at - times[holding(times, at)]) / NS_PER_SECOND)
            case "count" if self._span:
                at = self._merged(rows, times + self._span)
                return Series(at, 1.0 * (holding(times, at) - holding(times, at - self._span)))
            case "count":
                return Series(rows, np.arange(1.0 - len(rows), 1) + self._count)
        return self._rate(times, rows)

    def _rate(self, times: Times, rows: Times) -> Series:
        span, step = self._span, self._span // timing.STEPS + 1
        counts, elapsed = self._since_a_span_ago(times, rows)
        patience = (2 * elapsed / np.maximum(counts, 1)).astype(np.int64)
        patience[elapsed < span] = max(span, SHORTEST_SILENCE_NS)
        overdue = np.append(self._overdue, rows + patience)
        recent, self._overdue = times[-len(overdue) :], overdue[-1:]
        late = overdue < (ends := self._ends(recent))
        recent, overdue = recent[late], overdue[late]
        ends = np.minimum(ends[late], np.maximum(recent + span + step, overdue + 1))
        at = self._merged(rows, _after_each(overdue, ends, np.arange(timing.STEPS + 2) * step))
        if at is not rows:
            counts, elapsed = self._since_a_span_ago(times, at)
        return Series(at, counts * NS_PER_SECOND / np.maximum(elapsed, 1)).where(elapsed >= span)

    def _since_a_span_ago(self, times: Times, at: Times) -> tuple[Times, Times]:
        first = np.maximum(holding(times, at - self._span), 0)
        return holding(times, at) - first, at - times[first]


def column_filter(term: terms.Filter) -> ColumnFilter:
    match term:
        case terms.Fresh(limit_ns=limit):
            return _Fresh(limit)
        case terms.Summary(op="min_over" | "max_over"):
            return _Extreme(np.minimum if term.op == "min_over" else np.maximum, term.span_ns)
        case terms.Summary():
            return _Sum(term.op, term.span_ns)
        case terms.Timing():
            return _Timing(term.op, term.span_ns)
    assert isinstance(term, terms.Debounced)
    return _Debounced(term.span_ns)
