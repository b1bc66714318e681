"""Finds who must use what, and where the others must stand meanwhile, to open a way."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from playprobe.agents.auto.planner import Aim, Goal, Lever, Planner, State, Usage
from playprobe.agents.auto.regions import Regions
from playprobe.agents.auto.team.manners import is_clear, near_gates
from playprobe.core.geometry import Point
from playprobe.skills.memory import Memory
from playprobe.skills.parity import bits
from playprobe.skills.player import Player


class Turn(NamedTuple):
    agent: str
    lever: str
    gates: int
    """Those that are open before the use."""
    stands: dict[str, int]
    """For each who has a part to play, the regions that it must be in at the use."""


class Scheme(NamedTuple):
    turns: list[Turn]
    aim: int
    finisher: str
    """Who can walk to the aim at the end."""
    regions: Regions


class _Copies(Regions):
    """One copy of the regions for each agent, side by side in one integer."""

    def __init__(self, regions: Regions, agents: int) -> None:
        self.growth, self.gates, self.of = regions.growth, regions.gates, regions.of
        self.width = max(regions.of.values(), default=1).bit_length()
        self.single, self.ones = regions, sum(1 << n * self.width for n in range(agents))
        self._reaches: dict[tuple[int, int], int] = {}

    def holding(self, places: Iterable[Point]) -> int:
        return self.single.holding(places) * self.ones

    def reach(self, regions: int, open_gates: int, avoiding: int = 0) -> int:
        reached = 0
        for one in bits(self.ones):
            key = self.share(regions, one), open_gates
            if key not in self._reaches:
                self._reaches[key] = self.single.reach(*key)
            reached |= self._reaches[key] * one
        return reached

    def share(self, regions: int, one: int) -> int:
        return regions // one & ((1 << self.width) - 1)


class TeamPlanner(Planner):
    """A state holds all the regions that each could be in, so that it need not choose among them.

    Where each has to be is then worked out backwards from the aim.
    """

    def __init__(self, player: Player, regions: Regions, places: Mapping[str, Point]) -> None:
        super().__init__(player)
        self._copies = _Copies(regions, len(places))
        self._ones = dict(zip(places, bits(self._copies.ones), strict=True))
        self._places = places
        self._arrivers = -1
        self._roomy = _with_room(self._memory, regions) * self._copies.ones

    @property
    def regions(self) -> Regions:
        return self._copies

    def scheme(
        self, aims: Sequence[Aim], levers: Iterable[str], *, afresh: bool, finisher: str = ""
    ) -> Scheme | None:
        copies, ones = self._copies, self._ones
        start = sum(copies.of.get(self._places[name], 0) * one for name, one in ones.items())
        self._arrivers = ((1 << copies.width) - 1) * ones[finisher] if finisher else -1
        if not (found := self.find(aims, levers, start, (0, 0, 0), afresh=afresh)):
            return None
        last, aim = found
        arrivals = copies.holding(aims[aim].spots) & last.reach & self._arrivers
        # Whoever made the last use is near, and that leaves the others free.
        order = [*(self._agent(use.side) for use in last.uses[-1:]), *ones]
        finisher = next(name for name in order if copies.share(arrivals, ones[name]))
        needs = {finisher: copies.share(arrivals, ones[finisher])}
        turns: list[Turn] = []
        gates = last.open_gates
        for use in reversed(last.uses):
            assert use.before
            user = self._agent(use.side)
            choices = {name: self._choices(use.before, ones[name]) for name in needs}
            needs = {
                name: sum(r for r in bits(choices[name]) if copies.single.reach(r, gates) & need)
                for name, need in needs.items()
            } | {user: use.side // ones[user]}
            gates = use.before.open_gates
            turns.append(Turn(user, use.name, gates, needs))
        return Scheme(turns[::-1], aim, finisher, copies.single)

    def _goal(self, aim: Aim, shift: int, width: int) -> Goal:
        goal = super()._goal(aim, shift, width)
        return goal._replace(regions=goal.regions & self._arrivers)

    def _agent(self, region: int) -> str:
        return next(name for name, one in self._ones.items() if self._copies.share(region, one))

    def _choices(self, state: State, one: int) -> int:
        """Where one may wait while another uses something: in no doorway, if it can help it."""
        share = self._copies.share
        return share(state.reach & self._roomy, one) or share(state.reach, one)

    def _new_states(
        self, state: State, lever: Lever, relevant: int, seen: dict[Hashable, int]
    ) -> Iterator[State]:
        gates = (state.open_gates ^ lever.flips | lever.opens) & ~lever.closes
        doubt = (state.doubt ^ lever.doubt) & relevant
        for side in bits(lever.regions & state.reach):
            user = self._agent(side)
            others = (one for name, one in self._ones.items() if name != user)
            before = side | sum(self._choices(state, one) * one for one in others)
            reach = self._copies.reach(before, gates)
            # Who stands at the lever matters to what the use costs.
            if (key := (reach, gates, doubt, user)) not in seen:
                seen[key] = reach
                use = Usage(lever.name, side, state)
                yield State(reach, gates, doubt, lever.position, (*state.uses, use))

    def _walk(self, before: State, after: State) -> float:
        agent = self._agent(after.uses[-1].side)
        position, state = self._places[agent], before
        for use in reversed(before.uses):
            assert use.before
            if self._agent(use.side) == agent:
                position = state.position
                break
            state = use.before
        return math.dist(position, after.position)


def _with_room(memory: Memory, regions: Regions) -> int:
    """The regions that are more than a doorway."""
    roomy = 0
    for place, region in regions.of.items():
        if not region & roomy and place in memory.terrain.places and is_clear(memory, place):
            roomy |= region
    return roomy


def places_in(memory: Memory, regions: Regions, wanted: int) -> Set[Point]:
    """Those to wait at: out of the way of gates, where there are any such."""
    places = {p for p, region in regions.of.items() if region & wanted} - memory.terrain.frontier
    return places - near_gates(memory) or places
