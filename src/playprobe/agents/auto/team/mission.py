"""Carries out a scheme: each goes where it is needed, and the uses come in their order."""

import math
from collections.abc import Mapping, Set
from functools import partial

from playprobe.agents.auto.regions import Regions
from playprobe.agents.auto.team.claims import Claim
from playprobe.agents.auto.team.collision_avoidance import CollisionAvoidance, is_clear, near_gates
from playprobe.agents.auto.team.planner import Scheme, Turn
from playprobe.core.geometry import Point
from playprobe.navigation.paths import Steps, cheapest_path, reachable
from playprobe.skills.bodies import Bodies, on_cue
from playprobe.skills.memory import Memory
from playprobe.skills.plan import Call, GoTo, by
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, path_to

_TRIES = 4


class Mission:
    def __init__(
        self,
        player: Player,
        bodies: Bodies,
        avoidance: CollisionAvoidance,
        scheme: Scheme,
        claim: Claim,
    ) -> None:
        self.claim = claim
        self.planned_with: set[str] = set()
        """Who was free to take part."""
        self.turns = list(scheme.turns)
        """Those still to come."""
        self.has_failed = False
        self._regions = scheme.regions
        self._player = player
        self._memory = player.memory
        self._bodies = bodies
        self._avoidance = avoidance
        self._under_way: set[str] = set()
        """Who has set out for the next turn."""

    @property
    def members(self) -> Set[str]:
        return self.turns[0].stands.keys() if self.turns else {self.claim.agent}

    def advance(self) -> None:
        """Call it at every step."""
        bodies = self._bodies
        while self.turns and not self.has_failed:
            turn = self.turns[0]
            for name in turn.stands:
                if name not in self._under_way:
                    self._under_way.add(name)
                    part = self._use(turn) if name == turn.agent else self._stand_by(name, turn)
                    bodies.start(name, part)
            idle = [name for name in turn.stands if not bodies.is_busy(name)]
            self.has_failed = not all(bodies.succeeded[name] for name in idle)
            if turn.agent not in idle or self.has_failed:
                return
            self.turns.pop(0)
            self._under_way.clear()

    def _use(self, turn: Turn) -> Skill:
        player, memory, of = self._player, self._memory, self._regions.of
        spots = memory.spots_to_use(turn.lever)
        on_its_side = {spot for spot in spots if of.get(spot, 0) & turn.stands[turn.agent]}
        if on_its_side != spots:
            yield from self._go(on_its_side)
        skill = player.use(turn.lever)
        return (yield from on_cue(skill, partial(self._may_press, turn)))

    def _may_press(self, turn: Turn, entity: str) -> bool:
        others = (name for name in turn.stands if name != turn.agent)
        in_place = all(self._is_in_place(name, turn) for name in others)
        return in_place and self._avoidance.may_press(turn.agent, entity)

    def _is_in_place(self, name: str, turn: Turn) -> bool:
        view = self._bodies.views[name]
        is_there = view.place and self._regions.of.get(view.place, 0) & turn.stands[name]
        has_arrived = not self._bodies.is_busy(name)
        return has_arrived or bool(is_there and is_clear(self._memory, view.position))

    def _stand_by(self, name: str, turn: Turn) -> Skill:
        """As far along the way to its own next task as the turn allows."""
        memory, regions = self._memory, self._regions
        allowed = _places_in(memory, regions, turn.stands[name])
        next_use = next((each for each in self.turns if each.agent == name), None)
        target = memory.spots_to_use(next_use.lever) if next_use else self.claim.task.spots
        ahead = [place for place in way_towards(memory, target) if place in allowed]
        if ahead and (yield from self._go({ahead[-1]})):
            return True
        return (yield from self._go(allowed))

    def _go(self, spots: Set[Point]) -> Skill:
        for _ in range(_TRIES):
            if not (path := path_to(self._memory, spots)):
                break
            if (yield from self._player.follow(path)):
                return True
        return False


def way_towards(memory: Memory, spots: Set[Point]) -> list[Point]:
    """The way to a spot. If a gate bars it, the way to where walking would get nearest."""
    if path := path_to(memory, spots):
        return path
    if not (here := memory.now.place) or here not in memory.terrain.costs:
        return []
    costs = memory.terrain.costs
    within = set(reachable(costs, here))
    path = cheapest_path(Steps(memory.terrain.places), here, spots) or []
    last = [place for place in path if place in within][-1:]
    return path_to(memory, set(last)) or []


def as_plan(player: Player, scheme: Scheme, starts: Mapping[str, Point]) -> list[Call]:
    """The scheme as calls that are made one after the other."""
    memory, regions, places = player.memory, scheme.regions, dict(starts)
    calls: list[Call] = []
    for turn in scheme.turns:
        for name in sorted(turn.stands, key=lambda name: name == turn.agent):
            here = places[name]
            wanted = turn.stands[name] & regions.reach(regions.holding([here]), turn.gates)
            spots = _places_in(memory, regions, wanted)
            if name == turn.agent:
                at_lever = memory.spots_to_use(turn.lever)
                spots = {spot for spot in at_lever if regions.of.get(spot, 0) & wanted}
                here, is_plain = memory.entities[turn.lever].box.centre, spots == at_lever
            else:
                is_plain = bool(regions.holding([here]) & wanted)
            if spots and (name == turn.agent or not is_plain):
                places[name] = min(spots, key=lambda spot: (math.dist(spot, here), spot))
            if not is_plain:
                calls.append(by(name, GoTo(position=places[name])))
        calls.append(by(turn.agent, player.call_to_use(turn.lever)))
    return calls


def _places_in(memory: Memory, regions: Regions, wanted: int) -> Set[Point]:
    """Those to wait at: out of the way of gates, where there are any such."""
    places = {p for p, region in regions.of.items() if region & wanted} - memory.terrain.frontier
    return places - near_gates(memory) or places
