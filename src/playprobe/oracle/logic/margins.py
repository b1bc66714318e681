"""Margins over time (the robustness of signal temporal logic), worked out block by block.

NaN is unknown and is passed over, as is the part of a window outside the run. So a margin
means something only where the formula is true or false, and the caller looks only there.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from playprobe.oracle.language import formulas
from playprobe.oracle.language.formulas import Formula
from playprobe.oracle.logic.bulk import Changes
from playprobe.oracle.logic.network import Network
from playprobe.oracle.logic.nodes import Node
from playprobe.oracle.logic.pieces import Backlog, Pieces, aligned, over_ranges, sliding
from playprobe.oracle.observing.cells import Cell, Numbers, Times, as_number
from playprobe.oracle.observing.observer import Binding

Block = Mapping[Cell, tuple[Times, Numbers]]

_INF, _NAN = math.inf, math.nan
_OF_LEVEL = (-_INF, _NAN, _NAN, _NAN, _INF, _INF, _INF)
_UNLESS_DECIDED = (-_INF, _INF, _INF, _INF, -_INF, -_INF, -_INF)


class _Margin:
    def __init__(self, start: int, inputs: Sequence["_Margin"] = ()) -> None:
        self.frontier = start
        self.inputs = inputs
        self.backlogs = [Backlog(start) for _ in inputs]
        self.new: Pieces | None = None

    def collect(self) -> None:
        for backlog, source in zip(self.backlogs, self.inputs, strict=True):
            backlog.add(source.new)

    def run(self, block: Block, now: int, final: bool) -> None:
        self.collect()
        end = self.reach(now, final)
        self.new = self.pieces(block, end, final) if end > self.frontier else None
        self.frontier = max(self.frontier, end)

    def reach(self, now: int, final: bool) -> int:
        return min((backlog.end for backlog in self.backlogs), default=now)

    def pieces(self, block: Block, end: int, final: bool) -> Pieces:
        raise NotImplementedError

    def operands(self, used: int, end: int) -> tuple[Times, list[Numbers]]:
        """The inputs before `end`. They are kept from `used` on."""
        return aligned([backlog.take(used).before(end) for backlog in self.backlogs])

    def glance(self, time: int | None) -> float:
        """The margin with each window shrunk to one instant. None is the present."""
        return self.inputs[-1].glance(time)


class _Distance(_Margin):
    def __init__(self, start: int, atom: formulas.Atom, cell: Cell) -> None:
        super().__init__(start)
        self._cell, self._threshold, self._above = cell, atom.threshold, atom.op[0] == ">"
        self._ties = atom.ties

    def pieces(self, block: Block, end: int, final: bool) -> Pieces:
        times, values = block[self._cell]
        if not len(times) or times[0] > self.frontier:
            times, values = np.append(self.frontier, times), np.append(_NAN, values)
        times, values, _ = Pieces(times, values, end).since(self.frontier)
        with np.errstate(all="ignore"):
            margins = values - self._threshold if self._above else self._threshold - values
        if self._ties.inexact:
            margins[self._ties.among(values)] = 0
        return Pieces(times, margins, end)

    def glance(self, time: int | None) -> float:
        value = as_number(self._cell.value if time is None else self._cell.at(time))
        if self._ties.among(value):
            return 0.0
        return value - self._threshold if self._above else self._threshold - value


class _Truth(_Margin):
    def __init__(self, start: int, node: Node, changes: Changes, meaning: Sequence[float]) -> None:
        super().__init__(start)
        self._node, self._changes, self._meaning = node, changes, meaning
        self._level = formulas.UNKNOWN

    def reach(self, now: int, final: bool) -> int:
        return self._node.frontier

    def pieces(self, block: Block, end: int, final: bool) -> Pieces:
        self._changes.appendleft((self.frontier, self._level))
        times, levels = self._changes.drained()
        self._level = int(levels[-1])
        times = np.maximum(times, self.frontier)
        return Pieces(times, np.take(self._meaning, levels), end).since(self.frontier)

    def glance(self, time: int | None) -> float:
        return self._meaning[self._node.level] if time is None else _NAN


class _Junction(_Margin):
    def __init__(self, start: int, every: bool, inputs: Sequence[_Margin]) -> None:
        super().__init__(start, inputs)
        self._every = every

    def pieces(self, block: Block, end: int, final: bool) -> Pieces:
        times, columns = self.operands(end, end)
        return Pieces(times, reduce(np.fmin if self._every else np.fmax, columns), end)

    def glance(self, time: int | None) -> float:
        known = [margin for each in self.inputs if (margin := each.glance(time)) == margin]
        return (min if self._every else max)(known, default=_NAN)


class _Window(_Margin):
    def __init__(self, start: int, window: formulas.Window, source: _Margin) -> None:
        super().__init__(start, (source,))
        self._window = window
        self._neutral = np.array([_INF if window.every else -_INF])
        if window.low < 0:
            self.backlogs[0].add(Pieces(np.array([start + window.low]), self._neutral, start))

    def reach(self, now: int, final: bool) -> int:
        low, high = self._window.low, self._window.high
        end = now if final else min(self.backlogs[0].end - high, now)
        # Waiting for a whole window of new samples keeps the work linear.
        return end if final or end - self.frontier > high - low else self.frontier

    def pieces(self, block: Block, end: int, final: bool) -> Pieces:
        low, high, (backlog,) = self._window.low, self._window.high, self.backlogs
        if final:
            backlog.add(Pieces(np.array([end]), self._neutral, end + max(high, 0) + 1))
        times, values, _ = backlog.take(min(end + low, backlog.end - 1))
        edges, first, last = sliding(times, low, high, self.frontier, end)
        best = np.fmin if self._window.every else np.fmax
        return Pieces(edges, over_ranges(best, values, first, last), end).compacted()


class _Chain(_Margin):
    def __init__(self, start: int, chain: formulas.Chain, inputs: Sequence[_Margin]) -> None:
        super().__init__(start, inputs)
        self._ahead, self._horizon = chain.ahead, chain.reach
        self._sign = -1 if chain.every else 1
        self._carried = -_INF

    def reach(self, now: int, final: bool) -> int:
        known = super().reach(now, final)
        if final or not self._ahead:
            return known
        if self._horizon is None or known - self.frontier <= 2 * self._horizon:
            return self.frontier
        return known - self._horizon

    def pieces(self, block: Block, end: int, final: bool) -> Pieces:
        times, columns = self.operands(end, min(backlog.end for backlog in self.backlogs))
        order = slice(None, None, -1 if self._ahead else 1)
        left, right = (self._sign * column[order] for column in columns)
        if (left == _INF).all():
            values = np.fmax(np.fmax.accumulate(right), self._carried)
        else:
            values = np.array(list(map(self._next, left.tolist(), right.tolist())))
        self._carried = -_INF if self._ahead else float(values[-1])
        return Pieces(times, self._sign * values[order], end).before(end).compacted()

    def _next(self, left: float, right: float) -> float:
        kept = left if left < self._carried else self._carried
        self._carried = right if right > kept else kept
        return self._carried


class Measured(NamedTuple):
    """Pieces of a rule's margin, and of that of its demand."""

    times: Times
    margins: Numbers
    demands: Numbers
    end: int


class Margins:
    """The margins of one rule, at the instants at which it is decided."""

    def __init__(self, network: Network, rule: Formula, demand: Formula, binding: Binding) -> None:
        self._network, self._binding = network, binding
        self._start = network.observer.now
        self._built: dict[Formula, _Margin] = {}
        results = self._margin(rule), self._margin(demand)
        self.glance: Callable[[int | None], float] = results[0].glance
        self.decisions: Changes = Changes()
        """For the caller to fill with the changes at which the rule is decided, or no longer."""
        mask = _Truth(self._start, network.node(rule, binding), self.decisions, _UNLESS_DECIDED)
        self._all = [*self._built.values(), mask]
        self._results = _Margin(self._start, (*results, mask))

    @property
    def frontier(self) -> int:
        return self._results.frontier

    def run(self, block: Block, now: int, final: bool) -> Measured | None:
        for margin in self._all:
            margin.run(block, now, final)
        results = self._results
        results.collect()
        if (end := results.reach(now, final)) <= results.frontier:
            return None
        results.frontier = end
        times, (margins, demands, mask) = results.operands(end, end)
        masked = mask.strides != (0,) or mask[0] > 0
        return Measured(times, np.fmax(margins, mask) if masked else margins, demands, end)

    def _margin(self, formula: Formula) -> _Margin:
        if formula not in self._built:
            self._built[formula] = self._build(formula)
        return self._built[formula]

    def _build(self, formula: Formula) -> _Margin:
        start = self._start
        if not formula.numeric:
            node = self._network.node(formula, self._binding)
            return _Truth(start, node, node.subscribe(), _OF_LEVEL)
        parts = [self._margin(part) for part in formula.parts]
        match formula:
            case formulas.Atom(term):
                return _Distance(start, formula, self._network.observer.cell(term, self._binding))
            case formulas.Window():
                return _Window(start, formula, *parts)
            case formulas.Chain():
                return _Chain(start, formula, parts)
        return _Junction(start, isinstance(formula, formulas.Junction) and formula.every, parts)
