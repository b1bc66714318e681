"""Finds the uses that open a way, by searching the learned model."""

import heapq
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from itertools import count
from typing import NamedTuple

from playprobe.agents.auto.regions import Regions
from playprobe.core.geometry import Point
from playprobe.skills.causality import START
from playprobe.skills.parity import bits, is_odd
from playprobe.skills.plan import Call, GoTo
from playprobe.skills.player import Player
from playprobe.skills.variables import Subject

_METRES_PER_USE = 5.0
# States that bring nothing new wait for all others, and only so many uses are tried in them.
_STALE_USES = 30_000


class Wish(NamedTuple):
    """States that things which flip are to be in, all at once."""

    masks: tuple[int, ...]
    """For each, the causes that flip it."""
    patterns: frozenset[int]
    """The parities that will do, one bit for each mask."""
    lookouts: Sequence[Set[Point]]
    """Each must be within reach."""

    def parities(self, vector: int) -> int:
        return sum(is_odd(vector & mask) << index for index, mask in enumerate(self.masks))


class Aim(NamedTuple):
    spots: Set[Point]
    subject: Subject | None = None
    """If given, the aim is met only where seeing this subject would teach something."""
    wish: Wish | None = None

    def read(self, vector: int) -> int:
        """What matters to it about the uses so far. Reading a sum gives the sum of the readings."""
        if self.wish:
            return self.wish.parities(vector)
        return self.subject.span.reduce(vector)[0] if self.subject else 0


class Goal(NamedTuple):
    regions: int
    doubt: int
    """Its share of a state's doubt."""
    test: Callable[[int, int], bool] | None = None
    """Of the reach and that share. Without one, any doubt will do."""


class Usage(NamedTuple):
    name: str
    side: int
    """The region to stand in, if the use cuts it off from others that the lever is in reach of."""
    before: "State | None" = None


class Route(NamedTuple):
    calls: list[Call]
    aim: int


class Lever(NamedTuple):
    name: str
    regions: int
    position: Point
    flips: int
    opens: int
    closes: int
    doubt: int


class State(NamedTuple):
    reach: int
    open_gates: int
    doubt: int
    """For each watched subject, side by side: what its sightings so far cannot foretell."""
    position: Point
    uses: tuple[Usage, ...] = ()


class Planner:
    def __init__(self, player: Player) -> None:
        self.complete = True
        """Whether the last search that failed had tried every state."""
        self.is_hasty = False
        """Whether to try novel states only."""
        self._player = player
        self._memory = player.memory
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
        here = start or self._memory.now.place or self._memory.now.position
        found = self.find(aims, levers, self.regions.holding([here]), here, afresh=bool(start))
        if not found:
            return None
        return Route([call for use in found[0].uses for call in self._calls(use)], found[1])

    def find(
        self, aims: Sequence[Aim], levers: Iterable[str], start: int, here: Point, *, afresh: bool
    ) -> tuple[State, int] | None:
        """The first state that meets an aim, and which. `start` holds the regions to begin in."""
        memory, regions = self._memory, self.regions
        forecasts = {bit: memory.forecast(gate) for gate, bit in regions.gates.items()}
        width = max([len(memory.causality.bits) + 1, *(len(a.wish.masks) for a in aims if a.wish)])
        watched = [(i * width, aim) for i, aim in enumerate(aims) if aim.subject or aim.wish]

        def doubt(vector: int) -> int:
            return sum(aim.read(vector) << shift for shift, aim in watched)

        def lever(name: str) -> Lever:
            bit = memory.causality.bits[name]
            settings = {gate: f.set_by[name] for gate, f in forecasts.items() if name in f.set_by}
            if name not in self._lever_regions:
                self._lever_regions[name] = regions.holding(memory.spots_to_use(name))
            return Lever(
                name,
                self._lever_regions[name],
                memory.entities[name].box.centre,
                flips=sum(gate for gate, f in forecasts.items() if f.flipped_by & bit),
                opens=sum(gate for gate, blocks in settings.items() if not blocks),
                closes=sum(gate for gate, blocks in settings.items() if blocks),
                doubt=doubt(bit),
            )

        open_gates = sum(
            bit for bit, f in forecasts.items() if not (f.initial if afresh else f.now)
        )
        reach = regions.reach(start, open_gates)
        first = State(reach, open_gates, doubt(START if afresh else memory.causality.vector), here)
        goals = [self._goal(aim, index * width, width) for index, aim in enumerate(aims)]
        return self._search(first, [lever(name) for name in levers], goals)

    def _goal(self, aim: Aim, shift: int, width: int) -> Goal:
        holding, share = self.regions.holding, ((1 << width) - 1) << shift
        if not aim.wish:
            return Goal(holding(aim.spots), share if aim.subject else 0)
        patterns, lookouts = aim.wish.patterns, [holding(spots) for spots in aim.wish.lookouts]

        def test(reach: int, doubt: int) -> bool:
            return doubt >> shift in patterns and all(regions & reach for regions in lookouts)

        return Goal(holding(aim.spots), share, test)

    def _search(
        self, first: State, levers: list[Lever], goals: list[Goal]
    ) -> tuple[State, int] | None:
        regions, self.complete = self.regions, True
        open_at_best, doubt_at_best = first.open_gates, first.doubt
        for lever in levers:
            open_at_best |= lever.flips | lever.opens
            doubt_at_best |= lever.doubt
        untested = [Goal(goal.regions, 0) if goal.test else goal for goal in goals]
        hopeful = _met(untested, regions.reach(first.reach, open_at_best), doubt_at_best)
        goals = [goal if index in hopeful else Goal(0, 0) for index, goal in enumerate(goals)]
        # Doubt about what cannot be seen anyway would only multiply the states.
        relevant = sum(goal.doubt for goal in goals)
        novelty = _Novelty(len(regions.gates))
        order, stale = count(), 0
        seen: dict[Hashable, int] = {}
        queue = [(False, 0.0, next(order), first)] if hopeful else []
        best, least = None, math.inf
        while queue:
            is_stale, cost, _, state = heapq.heappop(queue)
            for aim in _met(goals, state.reach, state.doubt):
                if (total := cost + self._last_walk(state, aim)) < least:
                    best, least = (state, aim), total
            if best and (is_stale or cost >= least):
                break
            if not is_stale and not novelty.admits(state):
                heapq.heappush(queue, (True, cost, next(order), state))
                continue
            if (stale := stale + is_stale * len(levers)) > _STALE_USES * (not self.is_hasty):
                self.complete = False
                break
            for lever in levers:
                if lever.regions & state.reach:
                    for after in self._new_states(state, lever, relevant, seen):
                        walk = self._walk(state, after) + _METRES_PER_USE
                        heapq.heappush(queue, (False, cost + walk, next(order), after))
        return best

    def _walk(self, before: State, after: State) -> float:
        return math.dist(before.position, after.position)

    def _last_walk(self, state: State, aim: int) -> float:
        """What it costs to get from a state to an aim that it meets."""
        return 0.0

    def _new_states(
        self, state: State, lever: Lever, relevant: int, seen: dict[Hashable, int]
    ) -> Iterator[State]:
        """What a use leads to: one state, or one for each side of a gate that it shuts."""
        gates = (state.open_gates ^ lever.flips | lever.opens) & ~lever.closes
        doubt = (state.doubt ^ lever.doubt) & relevant
        left = sides = lever.regions & state.reach
        while side := left & -left:
            if (side, gates, doubt) not in seen:
                reach = seen[side, gates, doubt] = self.regions.reach(side, gates)
                use = Usage(lever.name, side if sides & ~reach else 0)
                yield State(reach, gates, doubt, lever.position, (*state.uses, use))
            left &= ~seen[side, gates, doubt]

    def _calls(self, use: Usage) -> Iterator[Call]:
        if use.side:
            memory, regions = self._memory, self.regions
            spots = [
                spot for spot in memory.spots_to_use(use.name) if regions.of.get(spot) == use.side
            ]
            centre = memory.entities[use.name].box.centre
            if spots:
                yield GoTo(position=min(spots, key=lambda spot: (math.dist(spot, centre), spot)))
        yield self._player.call_to_use(use.name)


def _met(goals: list[Goal], reach: int, doubt: int) -> list[int]:
    return [
        index
        for index, (regions, share, test) in enumerate(goals)
        if regions & reach and (test(reach, doubt & share) if test else not share or doubt & share)
    ]


class _Novelty:
    """A state is novel if it is the first to reach some region with some fact true."""

    def __init__(self, gates: int) -> None:
        self._gates = gates
        self._facts: dict[int, int] = {}

    def admits(self, state: State) -> bool:
        closed = ~state.open_gates & ((1 << self._gates) - 1)
        facts = ((state.doubt << self._gates | closed) << self._gates | state.open_gates) << 1 | 1
        novel = False
        for region in bits(state.reach):
            known = self._facts.get(region, 0)
            if (more := known | facts) != known:
                novel, self._facts[region] = True, more
        return novel
