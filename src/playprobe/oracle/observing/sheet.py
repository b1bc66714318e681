"""Observes a table a block of rows at a time, with the same outcome as row by row."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from playprobe.core.event import NS_PER_SECOND
from playprobe.oracle.language import arrays, terms
from playprobe.oracle.language.arrays import Column
from playprobe.oracle.language.functions import ARITHMETIC, UNKNOWN
from playprobe.oracle.language.terms import Term
from playprobe.oracle.logic.pieces import union
from playprobe.oracle.observing.cells import Board, Cell, Numbers, Times
from playprobe.oracle.observing.column_filters import ColumnFilter, column_filter
from playprobe.oracle.observing.fields import plain
from playprobe.oracle.observing.observer import Binding, Observer
from playprobe.oracle.observing.series import EMPTY, Series
from playprobe.oracle.observing.silence import SAME_TIME_NS, Cadence

_LEARNT_AT_ONCE = 128
_SELF_TIMED = terms.Summary | terms.Timing | terms.Debounced
"""Terms that have samples between the rows."""


def is_columnar(wanted: Iterable[Term], names: Collection[str]) -> bool:
    """Whether a `Sheet` can work out these terms from columns with these names."""
    return all(_is_possible(term, names) for term in _below(wanted))


def _is_possible(term: Term, names: Collection[str]) -> bool:
    match term:
        case terms.Field(topic="") | terms.Undeclared():
            return bool(_columns_of(term, names))
        case terms.Rate(leaves=(_, _, *_)):
            plain = (leaf.of if isinstance(leaf, terms.Preset) else leaf for leaf in term.leaves)
            return all(isinstance(each, terms.Source) for each in plain)
        case terms.Fresh() if any(isinstance(each, _SELF_TIMED) for each in _below([term.of])):
            return False
        case terms.Call() | terms.Filter():
            return bool(term.sources)
    return isinstance(term, terms.Literal)


def _below(wanted: Iterable[Term]) -> set[Term]:
    """With themselves."""
    stack, seen = list(wanted), set()
    while stack:
        if (term := stack.pop()) not in seen:
            seen.add(term)
            stack += term.inputs
    return seen


def _columns_of(source: terms.Source, names: Collection[str]) -> list[str]:
    name = source.path if isinstance(source, terms.Field) else source.label
    axes = [each for axis in "xyzw" if (each := f"{name}.{axis}") in names]
    return [name] if name in names else axes if axes[:2] == [f"{name}.x", f"{name}.y"] else []


class ColumnCell(Cell):
    """Its samples are arrays."""

    __slots__ = ()

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.times, self.values = EMPTY

    def extend(self, series: Series) -> None:
        self.times, self.values = Series(self.times, self.values).then(series)

    def at(self, time: int) -> Any:
        return self.at_each([time])[0]

    def at_each(self, times: list[int]) -> list[Any]:
        places = self.times.searchsorted(times, "right") - 1
        early = int(np.count_nonzero(places < 0))
        return [UNKNOWN] * early + arrays.listed(self.values[places[early:]])

    def first_known(self) -> int | None:
        for size in (1, len(self.times)):
            if len(known := np.flatnonzero(~arrays.unknown(self.values[:size]))):
                return int(self.times[known[0]])
        return None

    def texts(self, since: int) -> list[str]:
        return super().texts(since) if self.values.dtype == object else []

    def take(self, before: int) -> tuple[Times, Numbers]:
        first, self.taken = max(self.taken - 1, 0), len(self.times)
        return self.times[first:], arrays.numbers(self.values[first:])


class Sheet(Observer):
    def __init__(self, *args: Any, **keys: Any) -> None:
        super().__init__(*args, **keys)
        self._filled: dict[Term, ColumnCell] = {}
        self._latest: dict[Term, Series] = {}
        """The last sample of each term before this block."""
        self._slopes: dict[Term, _Slopes] = {}
        self._filters: dict[Term, ColumnFilter] = {}
        self._block: dict[Term, Series] = {}
        self._times, self._columns = EMPTY.times, dict[str, Column]()
        self._longest_pause = 0

    def load(self, times: Times, columns: Mapping[str, Column]) -> int:
        """Returns the time of the last row. Rows with one time are set a nanosecond apart."""
        pauses = times[1:] - times[:-1]
        earliest = self._times[-1] + 1 if len(self._times) else times[0]
        if pauses.min(initial=1) < 1 or times[0] < earliest:
            steps = np.arange(len(times))
            times = np.maximum.accumulate(np.maximum(times, earliest) - steps) + steps
        self._times, self._longest_pause = times, int(pauses.max(initial=0))
        self._columns = {name: _plain(values) for name, values in columns.items()}
        for term, cell in self._filled.items():
            cell.extend(self._series(term))
        self._latest |= {t: each.since(-1) for t, each in self._block.items() if len(each.times)}
        self._block = {}
        return int(times[-1])

    def _build(self, term: Term, binding: Binding) -> Cell:
        if isinstance(term, terms.Named):
            return self.cell(term.of, binding)
        for source in term.sources:
            if source is not term:
                self.cell(source, binding)
        return self._filled.setdefault(term, ColumnCell(self.board))

    def _series(self, term: Term) -> Series:
        """Its samples in this block."""
        if term not in self._block:
            match term:
                case terms.Source():
                    self._block[term] = self._read(term)
                case terms.Call():
                    self._block[term] = self._called(term)
                case terms.Rate():
                    self._block[term] = self._rate(term)
                case terms.Named():
                    self._block[term] = self._series(term.of)
                case terms.Preset():
                    self._block[term] = self._preset(term)
                case terms.Filter():
                    own = self._filters.get(term) or column_filter(term)
                    self._filters[term] = own
                    self._block[term] = own.of(self._series(term.of), self._times)
        return self._block[term]

    def _read(self, source: terms.Source) -> Series:
        times, parts = self._times, [self._columns[n] for n in _columns_of(source, self._columns)]
        values = arrays.applied(ARITHMETIC["vector"].call, parts) if parts[1:] else parts[0]
        cadence = self.cadences.setdefault(source, Cadence(source.stale_ns, table=True))
        learnt = _learn(cadence, times, values)
        if not cadence.expires:
            return Series(times, values)
        before = self._latest[source].times[0] if source in self._latest else times[0]
        limit = cadence.limit_ns + 1
        if max(times[0] - before, self._longest_pause) <= limit:
            return Series(times, values)
        starts = np.append(before, times[:-1])
        places = np.flatnonzero(times - starts > limit)
        if len(places := places[places >= learnt]):
            cadence.lapse()
        holes = starts[places] + limit
        return Series(np.insert(times, places, holes), arrays.with_unknown(values, places))

    def _called(self, call: terms.Call) -> Series:
        given = {a: self._series(a) for a in call.args if not isinstance(a, terms.Literal)}
        times = next(iter(given.values())).times
        if any(each.times is not times for each in given.values()):
            times = union([np.append(each.times, self._times[-1]) for each in given.values()])
            given = {arg: self._latest.get(arg, EMPTY).then(each) for arg, each in given.items()}
            first = max(
                each.times[0] if len(each.times) else times[-1] + 1 for each in given.values()
            )
            times = times[times >= first]
            given = {arg: each.at(times) for arg, each in given.items()}
        if not len(times):
            return EMPTY
        args = [a.value if isinstance(a, terms.Literal) else given[a].values for a in call.args]
        apply = arrays.for_each if call.foreign else arrays.applied
        return Series(times, apply(self._function(call), args))

    def _preset(self, term: terms.Preset) -> Series:
        series, start = self._series(term.of), self._times[:1]
        if term in self._latest or np.array_equal(series.times[:1], start):
            return series
        return Series(start, arrays.column([term.initial])).then(series)

    def _rate(self, rate: terms.Rate) -> Series:
        series, inner = self._series(rate.of), self._slopes.get(rate.leaves[0])
        slopes = self._slopes.setdefault(rate, _Slopes(rate))
        return slopes.of(series, inner.middles if inner else series.times)


class _Slopes:
    """What `Derivative` does, for a block."""

    def __init__(self, rate: terms.Rate) -> None:
        self.middles = EMPTY.times
        """For each sample of the last block, the middle of the time that it covers."""
        self._over, self._full_turn = max(rate.over_ns, SAME_TIME_NS), rate.full_turn
        self._past = EMPTY
        """The samples since the last unknown one that may yet be measured from."""

    def of(self, series: Series, clock: Times) -> Series:
        if not len(clock):
            self.middles = clock
            return EMPTY
        old = len(self._past.times)
        clock, values = self._past.then(Series(clock, series.values))
        lacking = arrays.unknown(values)
        if lacking.any() or (clock[1:] - clock[:-1]).min(initial=self._over) < self._over:
            clock = np.maximum.accumulate(np.where(lacking, clock.min(), clock))
            first = clock.searchsorted(clock - self._over, "right") - 1
        else:
            first = np.arange(-1, len(clock) - 1)
        holes = np.maximum.accumulate(np.where(lacking, np.arange(len(clock)), -1))
        self._past = Series(clock, values).since(max(first[-1], holes[-1] + 1))
        wanted = ((first > holes) | lacking)[old:]
        kept = slice(None) if wanted.all() else wanted
        ends, first = Series(clock[old:][kept], values[old:][kept]), first[old:][kept]
        base = ends.times - clock[first]
        self.middles = ends.times - base // 2
        if not len(base):
            return EMPTY
        change = arrays.applied(ARITHMETIC["-"].call, [ends.values, values[first]])
        if self._full_turn and change.ndim == 1 and change.dtype == float:
            with np.errstate(invalid="ignore"):
                change -= np.round(change / self._full_turn) * self._full_turn
        slopes = arrays.applied(ARITHMETIC["/"].call, [change, base / NS_PER_SECOND])
        return Series(series.times if isinstance(kept, slice) else series.times[kept], slopes)


def _plain(values: Column) -> Column:
    if values.dtype == object:
        return arrays.applied(plain, [values])
    return values if values.dtype == bool else values.astype(float, copy=False)


def _learn(cadence: Cadence, times: Times, values: Column) -> int:
    """Returns the first row whose pause the limit applies to."""
    row = 0
    while row < len(times) and (cadence.learning or cadence.first_ns is None):
        chunk = slice(row, row + _LEARNT_AT_ONCE)
        for time, value in zip(times[chunk].tolist(), arrays.listed(values[chunk]), strict=True):
            cadence.hear(time, value)
            row += 1
            if not cadence.learning:
                break
    return row
