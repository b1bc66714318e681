"""Finds who must use what, and where the others must stand meanwhile, to open a way."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from playprobe.agents.auto.planner import Aim, Goal, Lever, Planner, State, Usage
from playprobe.agents.auto.regions import Regions
from playprobe.agents.auto.team.collision_avoidance import near_gates
from playprobe.agents.auto.team.distances import Distances
from playprobe.core.geometry import Point
from playprobe.skills.parity import bits
from playprobe.skills.player import Player


class Turn(NamedTuple):
    agent: str
    lever: str
    gates: int
    """Those that are open before the use."""
    stands: dict[str, int]
    """For each who still has a part to play, the regions that it must be in at the use."""


class Scheme(NamedTuple):
    turns: list[Turn]
    aim: int
    finisher: str
    """Who can walk to the aim at the end."""
    regions: Regions


class _Copies(Regions):
    """One copy of the regions for each agent, side by side in one integer."""

    def __init__(self, regions: Regions, agents: Iterable[str]) -> None:
        self.growth, self.gates, self.of = regions.growth, regions.gates, regions.of
        self.single = regions
        width = max(regions.of.values(), default=1).bit_length()
        self.shifts = {agent: index * width for index, agent in enumerate(agents)}
        self._mask = (1 << width) - 1
        self._reaches: dict[tuple[int, int], int] = {}

    def holding(self, places: Iterable[Point]) -> int:
        regions = self.single.holding(places)
        return sum(regions << shift for shift in self.shifts.values())

    def reach(self, regions: int, open_gates: int, avoiding: int = 0) -> int:
        reached = 0
        for agent, shift in self.shifts.items():
            key = self.share(regions, agent), open_gates
            if key not in self._reaches:
                self._reaches[key] = self.single.reach(*key)
            reached |= self._reaches[key] << shift
        return reached

    def share(self, regions: int, agent: str) -> int:
        return regions >> self.shifts[agent] & self._mask

    def owner(self, region: int) -> str:
        return next(agent for agent in self.shifts if self.share(region, agent))


class TeamPlanner(Planner):
    """A state holds all the regions that each could be in, so that it need not choose among them.

    Where each has to be is then worked out backwards from the aim. It serves one search.
    """

    def __init__(
        self, player: Player, regions: Regions, distances: Distances, places: Mapping[str, Point]
    ) -> None:
        super().__init__(player)
        self._copies = _Copies(regions, places)
        self._distances = distances
        self._places = places
        self._roomy = regions.holding(self._memory.terrain.places.keys() - near_gates(self._memory))
        self._aims: Sequence[Aim] = ()
        self._aims_regions: list[int] = []
        self._finisher = ""
        self._spots: dict[str, Point] = {}
        self._last_walks: dict[tuple[Point, int], float] = {}

    @property
    def regions(self) -> Regions:
        return self._copies

    def scheme(
        self, aims: Sequence[Aim], levers: Iterable[str], *, afresh: bool, finisher: str = ""
    ) -> Scheme | None:
        """Unless a `finisher` is named, any of them may get to the aim."""
        copies, self._aims, self._finisher = self._copies, aims, finisher
        start = sum(copies.of.get(at, 0) << copies.shifts[n] for n, at in self._places.items())
        if not (found := self.find(aims, levers, start, (0, 0, 0), afresh=afresh)):
            return None
        last, aim = found
        walks = self._walks_to(aim, last)
        finisher = min(walks, key=walks.__getitem__)
        needs = {finisher: copies.share(self._aims_regions[aim] & last.reach, finisher)}
        return Scheme(list(self._trace_back(last, needs))[::-1], aim, finisher, copies.single)

    def _trace_back(self, state: State, needs: dict[str, int]) -> Iterator[Turn]:
        copies = self._copies
        while state.uses and (before := (use := state.uses[-1]).before):
            user, gates = copies.owner(use.side), state.open_gates
            choices = {name: bits(self._choices(before, name)) for name in needs}
            needs = {
                name: sum(each for each in choices[name] if copies.single.reach(each, gates) & need)
                for name, need in needs.items()
            } | {user: copies.share(use.side, user)}
            yield Turn(user, use.name, before.open_gates, needs)
            state = before

    def _choices(self, state: State, agent: str) -> int:
        """Where one may wait while another uses something: in no doorway, if it can help it."""
        reach = self._copies.share(state.reach, agent)
        return reach & self._roomy or reach

    def _goal(self, aim: Aim, shift: int, width: int) -> Goal:
        goal, copies = super()._goal(aim, shift, width), self._copies
        if name := self._finisher:
            goal = goal._replace(regions=copies.share(goal.regions, name) << copies.shifts[name])
        self._aims_regions.append(goal.regions)
        return goal

    def _new_states(
        self, state: State, lever: Lever, relevant: int, seen: dict[Hashable, int]
    ) -> Iterator[State]:
        copies = self._copies
        gates = (state.open_gates ^ lever.flips | lever.opens) & ~lever.closes
        doubt = (state.doubt ^ lever.doubt) & relevant
        for side in bits(lever.regions & state.reach):
            user = copies.owner(side)
            others = (self._choices(state, n) << at for n, at in copies.shifts.items() if n != user)
            reach = copies.reach(side | sum(others), gates)
            # Who stands at the lever matters to what the use costs.
            if (key := (reach, gates, doubt, user)) not in seen:
                seen[key] = reach
                use = Usage(lever.name, side, state)
                yield State(reach, gates, doubt, lever.position, (*state.uses, use))

    def _walk(self, before: State, after: State) -> float:
        use = after.uses[-1]
        here = self._position(self._copies.owner(use.side), before)
        return self._distances.between(self._spot(use.name), {here})

    def _last_walk(self, state: State, aim: int) -> float:
        return min(self._walks_to(aim, state).values())

    def _walks_to(self, aim: int, state: State) -> dict[str, float]:
        """For each who can get there."""
        walks = {}
        for agent in self._places:
            if self._copies.share(self._aims_regions[aim] & state.reach, agent):
                key = self._position(agent, state), aim
                if key not in self._last_walks:
                    self._last_walks[key] = self._distances.between(key[0], self._aims[aim].spots)
                walks[agent] = self._last_walks[key]
        return walks

    def _position(self, agent: str, state: State) -> Point:
        """At the last thing that it used, or else where it sets out."""
        own = (use for use in reversed(state.uses) if self._copies.share(use.side, agent))
        return self._spot(use.name) if (use := next(own, None)) else self._places[agent]

    def _spot(self, lever: str) -> Point:
        if lever not in self._spots:
            centre, spots = (
                self._memory.entities[lever].box.centre,
                self._memory.spots_to_use(lever),
            )
            self._spots[lever] = min(spots, key=lambda at: (math.dist(at, centre), at))
        return self._spots[lever]
