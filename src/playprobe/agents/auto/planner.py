"""Finds the uses that open a way, by searching the learned model."""

import heapq
import math
from collections.abc import Iterable, Sequence, Set
from itertools import count
from typing import NamedTuple

from playprobe.agents.auto.regions import Regions
from playprobe.core.geometry import Point
from playprobe.skills.causality import START
from playprobe.skills.memory import Memory
from playprobe.skills.parity import bits
from playprobe.skills.variables import Subject

_METRES_PER_USE = 5.0
# States that bring nothing new wait for all others, and only so many uses are tried in them.
_STALE_USES = 30_000


class Aim(NamedTuple):
    spots: Set[Point]
    subject: Subject | None = None
    """If given, the aim is met only where seeing this subject would teach something."""


class Route(NamedTuple):
    uses: list[str]
    aim: int


class _Lever(NamedTuple):
    name: str
    regions: int
    position: Point
    flips: int
    opens: int
    closes: int
    doubt: int


class _State(NamedTuple):
    reach: int
    open_gates: int
    doubt: int
    """For each watched subject, side by side: what its sightings so far cannot foretell."""
    position: Point
    uses: tuple[str, ...] = ()


class Planner:
    def __init__(self, memory: Memory) -> None:
        self.complete = True
        """Whether the last search that failed had tried every state."""
        self._memory = memory
        self._regions: Regions | None = None
        self._lever_regions: dict[str, int] = {}

    @property
    def regions(self) -> Regions:
        if self._regions is None or self._regions.growth != self._memory.terrain.growth:
            self._regions = Regions(self._memory)
            self._lever_regions.clear()
        return self._regions

    def model(self) -> object:
        """Compares equal for as long as searches from the start give the same answers."""
        memory = self._memory
        forecasts = map(memory.forecast, memory.gates)
        return memory.terrain.growth, [forecast._replace(now=None) for forecast in forecasts]

    def is_walled_off(self, spots: Set[Point], start: Point) -> bool:
        """Whether the spots are out of reach even with every gate open."""
        regions = self.regions
        return not regions.holding(spots) & regions.reach(regions.holding([start]), open_gates=-1)

    def may_reach(self, spots: Set[Point]) -> bool:
        """False if the regions show at a glance that none of the spots can be walked to."""
        memory, regions = self._memory, self._regions
        if regions is None or regions.growth != memory.terrain.growth or not memory.now.place:
            return True
        open_gates = sum(
            bit
            for gate, bit in regions.gates.items()
            if not memory.terrain.bars(gate, memory.gates[gate])
        )
        reach = regions.reach(regions.holding([memory.now.place]), open_gates)
        return any(regions.of.get(spot, 0) & reach for spot in spots)

    def route(
        self, aims: Sequence[Aim], levers: Iterable[str], start: Point | None = None
    ) -> Route | None:
        """The uses after which an aim can be walked to: from now or, given a start, a reset."""
        memory, regions = self._memory, self.regions
        forecasts = {bit: memory.forecast(gate) for gate, bit in regions.gates.items()}
        width = len(memory.causality.bits) + 1
        watched = [(index * width, aim.subject) for index, aim in enumerate(aims) if aim.subject]

        def doubt(vector: int) -> int:
            return sum(subject.span.reduce(vector)[0] << shift for shift, subject in watched)

        def lever(name: str) -> _Lever:
            bit = memory.causality.bits[name]
            settings = {gate: f.set_by[name] for gate, f in forecasts.items() if name in f.set_by}
            if name not in self._lever_regions:
                self._lever_regions[name] = regions.holding(memory.spots_to_use(name))
            return _Lever(
                name,
                self._lever_regions[name],
                memory.entities[name].box.centre,
                flips=sum(gate for gate, f in forecasts.items() if f.flipped_by & bit),
                opens=sum(gate for gate, blocks in settings.items() if not blocks),
                closes=sum(gate for gate, blocks in settings.items() if blocks),
                doubt=doubt(bit),
            )

        open_gates = sum(bit for bit, f in forecasts.items() if not (f.initial if start else f.now))
        here = start or memory.now.place or memory.now.position
        reach = regions.reach(regions.holding([here]), open_gates)
        first = _State(reach, open_gates, doubt(START if start else memory.causality.vector), here)
        goals = [
            (regions.holding(aim.spots), ((1 << width) - 1) << index * width if aim.subject else 0)
            for index, aim in enumerate(aims)
        ]
        return self._search(first, [lever(name) for name in levers], goals)

    def _search(
        self, first: _State, levers: list[_Lever], goals: list[tuple[int, int]]
    ) -> Route | None:
        regions, self.complete = self.regions, True
        open_at_best, doubt_at_best = first.open_gates, first.doubt
        for lever in levers:
            open_at_best |= lever.flips | lever.opens
            doubt_at_best |= lever.doubt
        hopeful = _met(goals, regions.reach(first.reach, open_at_best), doubt_at_best)
        goals = [goal if index in hopeful else (0, 0) for index, goal in enumerate(goals)]
        # Doubt about what cannot be seen anyway would only multiply the states.
        relevant = sum(doubt for _, doubt in goals)
        novelty = _Novelty(len(regions.gates))
        order, seen, stale = count(), set(), 0
        queue = [(False, 0.0, next(order), first)] if hopeful else []
        while queue:
            is_stale, cost, _, state = heapq.heappop(queue)
            if met := _met(goals, state.reach, state.doubt):
                return Route(list(state.uses), met[0])
            if not is_stale and not novelty.admits(state):
                heapq.heappush(queue, (True, cost, next(order), state))
                continue
            if (stale := stale + is_stale * len(levers)) > _STALE_USES:
                self.complete = False
                break
            for lever in levers:
                if here := lever.regions & state.reach:
                    gates = (state.open_gates ^ lever.flips | lever.opens) & ~lever.closes
                    here, doubt = here & -here, (state.doubt ^ lever.doubt) & relevant
                    if (here, gates, doubt) not in seen:
                        seen.add((here, gates, doubt))
                        uses = (*state.uses, lever.name)
                        after = _State(
                            regions.reach(here, gates), gates, doubt, lever.position, uses
                        )
                        walk = math.dist(state.position, lever.position) + _METRES_PER_USE
                        heapq.heappush(queue, (False, cost + walk, next(order), after))
        return None


def _met(goals: list[tuple[int, int]], reach: int, doubt: int) -> list[int]:
    return [
        index
        for index, (regions, needed) in enumerate(goals)
        if regions & reach and (not needed or needed & doubt)
    ]


class _Novelty:
    """A state is novel if it is the first to reach some region with some fact true."""

    def __init__(self, gates: int) -> None:
        self._gates = gates
        self._facts: dict[int, int] = {}

    def admits(self, state: _State) -> bool:
        closed = ~state.open_gates & ((1 << self._gates) - 1)
        facts = ((state.doubt << self._gates | closed) << self._gates | state.open_gates) << 1 | 1
        novel = False
        for region in bits(state.reach):
            known = self._facts.get(region, 0)
            if facts & ~known:
                novel, self._facts[region] = True, known | facts
        return novel
