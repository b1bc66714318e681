"""Enters a block of samples in the record: what the rules decided, and what the report draws."""

from collections.abc import Iterator, Sequence

from playprobe.oracle.check import Check
from playprobe.oracle.logic.network import Network
from playprobe.oracle.logic.nodes import Comparison
from playprobe.oracle.logic.pieces import Pieces
from playprobe.oracle.observing.cells import Cell, Numbers, Times
from playprobe.oracle.rules import Rules
from playprobe.oracle.tally import Record

SHORTEST_COMPACTED = 1024


class Accountant:
    def __init__(self, rules: Rules, record: Record, network: Network, *, plots: bool) -> None:
        self._sources, self._record, self._network = rules.sources, record, network
        self._plots = plots
        self._phases = {name: network.node(f, {}).subscribe() for name, f in rules.phases.items()}

    def steps(self, checks: Sequence[Check], now: int, *, final: bool) -> Iterator[bool]:
        """A step for each rule, so that the caller can spread them and no alarm waits for all."""
        network, block = self._network, _Block(now)
        for node in network.nodes:
            if not network.online and isinstance(node, Comparison):
                node.absorb(*block[node.cell])
            node.run(now, final)
        for name, changes in self._phases.items():
            self._record.bands[name].add(changes, now - 1 if final else None)
        self._note_heard()
        needed = dict.fromkeys(network.observer.board.cells, now)
        last = {cell: check for check in checks for cell in check.cells}
        settled: dict[str, int] = {}
        for check in checks:
            check.account(block, now, final)
            marks = check.violations.marks()
            for label, cell in check.evidence.cells.items() if self._plots else ():
                if plot := self._record.plot(label):
                    if label not in settled:
                        plot.add(*block[cell])
                    settled[label] = min(settled.get(label, now), check.frontier)
                    plot.settle(settled[label])
                    plot.mark(marks)
                    plot.limits.update(check.evidence.limits[label])
            for cell in check.cells:
                needed[cell] = min(
                    needed[cell], check.frontier if cell in check.explaining else now
                )
                if last[cell] is check:
                    cell.forget(needed.pop(cell))
            yield True
        for cell, time in needed.items():
            cell.forget(time)

    def _note_heard(self) -> None:
        heard = self._record.heard
        for source in self._sources:
            if source not in heard:
                time = self._network.observer.cell(source, {}).first_known()
                if time is not None:
                    heard[source] = time


class _Block(dict[Cell, tuple[Times, Numbers]]):
    """The new samples of each cell as arrays, made when they are first asked for."""

    def __init__(self, end: int) -> None:
        self._end = end

    def __missing__(self, cell: Cell) -> tuple[Times, Numbers]:
        times, values = cell.take(self._end)
        if len(times) >= SHORTEST_COMPACTED:
            times, values, _ = Pieces(times, values, self._end).compacted()
        return self.setdefault(cell, (times, values))
