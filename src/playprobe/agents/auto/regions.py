"""The map boiled down to regions that gates and drops separate."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from playprobe.core.geometry import Point
from playprobe.core.graphs import breadth_first
from playprobe.skills.memory import Memory
from playprobe.skills.parity import bits
from playprobe.skills.terrain import Edge


class Regions:
    """Regions and gates are bits, so sets of them are integers."""

    def __init__(self, memory: Memory) -> None:
        terrain = memory.terrain
        self.growth = terrain.growth
        self.gates: dict[str, int] = {}
        gated: dict[Edge, int] = defaultdict(int)
        for gate, home in memory.gates.items():
            for edge in terrain.edges_through(home):
                gated[edge] |= self.gates.setdefault(gate, 1 << len(self.gates))
        walled = terrain.lasting_bars(except_by=memory.gates)
        exits = {
            start: [end for end in place.exits if (start, end) not in walled]
            for start, place in terrain.places.items()
        }
        self.of: dict[Point, int] = {}
        crossings: list[Edge] = []

        def within(start: Point) -> Iterator[Point]:
            for end in exits.get(start, ()):
                if (start, end) in gated or start not in exits.get(end, ()):
                    crossings.append((start, end))
                elif end not in self.of:
                    yield end

        for number, seed in enumerate(place for place in terrain.costs if place not in self.of):
            for place in breadth_first([seed], within):
                self.of[place] = 1 << number
        self.portals: dict[int, set[tuple[int, int]]] = defaultdict(set)
        for start, end in crossings:
            self.portals[self.of[start]].add((self.of[end], gated.get((start, end), 0)))

    def holding(self, places: Iterable[Point]) -> int:
        return sum({self.of.get(place, 0) for place in places})

    def reach(self, regions: int, open_gates: int, avoiding: int = 0) -> int:
        """The regions that can be walked to."""
        known, pending = regions | avoiding, list(bits(regions))
        while pending:
            for region, gates in self.portals.get(pending.pop(), ()):
                if not region & known and gates & open_gates == gates:
                    known |= region
                    pending.append(region)
        return known & ~avoiding | regions

    def beyond(self, regions: int, gates: Iterable[int]) -> dict[int, int]:
        """For each gate, the other regions that it leads to from these, further gates aside."""
        found = dict.fromkeys(gates, 0)
        for region in bits(regions):
            for end, barring in self.portals.get(region, ()):
                for gate in bits(barring if end & ~regions else 0):
                    found[gate] = found.get(gate, 0) | self.reach(end, -1, avoiding=regions)
        return found
