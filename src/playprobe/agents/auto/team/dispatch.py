"""Runs errands with a team: each takes the nearest that is left, and together they open ways."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from functools import partial

from playprobe.agents.agent import Script
from playprobe.agents.auto.errands import Errand, Runner, Source
from playprobe.agents.auto.planner import Aim
from playprobe.agents.auto.team.claims import Claim, unclaimed
from playprobe.agents.auto.team.manners import Manners, near_gates
from playprobe.agents.auto.team.mission import Mission, as_plan, way_when_open
from playprobe.agents.auto.team.planner import Scheme, TeamPlanner
from playprobe.core.action import Wait
from playprobe.core.geometry import Point
from playprobe.navigation.paths import cheapest_path
from playprobe.skills.bodies import Bodies, on_cue
from playprobe.skills.plan import Call
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, land, path_to

_STEPS_BETWEEN_OFFERS = 10
_STEPS_BETWEEN_SEARCHES = 40
_EXCUSES = 6
_NEARER = 0.5


class Dispatcher(Runner):
    def __init__(self, player: Player, bodies: Bodies) -> None:
        super().__init__(player)
        self.looks: Source = tuple
        self.upcoming: Sequence[str] = ()
        """What will be used after the errands of this run."""
        self._bodies = bodies
        self._manners = Manners(player, bodies)
        self._starts: dict[str, Point] = {}
        self._claims: dict[str, Claim] = {}
        self._mission: Mission | None = None
        self._mission_claim: Claim | None = None
        self._presses: Counter[str] = Counter()
        self._first_users: dict[str, str] = {}
        self._excuses: Counter[Hashable] = Counter()
        self._is_alone = False
        self._next_offer = self._next_search = 0
        self._searched: object = None
        self._strolled: dict[str, object] = {}
        self._planned_with: set[str] = set()

    @property
    def is_at_work(self) -> bool:
        return bool(self._claims or self._mission)

    def can_walk_to(self, spots: Set[Point]) -> bool:
        costs, places = self._memory.terrain.costs, self._places(self._bodies.team).values()
        return any(place in costs and cheapest_path(costs, place, spots) for place in places)

    def alone(self, phase: Callable[[], Script]) -> Script:
        """Leave a phase's errands to the first agent."""
        self._is_alone = True
        yield from phase()
        self._is_alone = False

    def restart(self) -> Script:
        yield from super().restart()
        yield from self._land()

    def way_to(self, spots: Set[Point], agent: str) -> list[Call] | None:
        """From a fresh start: by that agent alone if it can be done, or else with the others."""
        if agent not in self._starts:
            return None
        for starts in ({agent: self._starts[agent]}, self._starts):
            planner = TeamPlanner(self._player, self.planner.regions, starts)
            levers = self.usable(self.known_levers())
            if scheme := planner.scheme([Aim(spots)], levers, afresh=True, finisher=agent):
                return as_plan(self._player, scheme, starts)
        return None

    def run(self, *sources: Source, resets: bool = True) -> Script:
        bodies = self._bodies
        if not self._starts:
            yield from self._land()
            self._starts = self._places(bodies.team)
            self._starts |= {bodies.team[0]: self.start} if self.start else {}
        if self._is_alone:
            return (yield from super().run(*sources, resets=resets))
        self._next_offer = self._next_search = 0
        while True:
            if self._take_stock() or self._memory.steps >= self._next_offer:
                if not self._places(bodies.team):
                    self._end_mission()
                    yield from self.restart()
                pending = self._hand_out(sources)
                yield from self._open_ways(pending, resets)
                if not self.is_at_work:
                    self.left = pending
                    break
            self._occupy_the_rest()
            yield Wait()
        for name in () if self.upcoming else bodies.team:
            bodies.stop(name)

    def _land(self) -> Script:
        first = self._bodies.current
        for name in self._bodies.team:
            self._bodies.become(name)
            if self._memory.now.alive:
                yield from land(self._memory)
        self._bodies.become(first)

    def _places(self, names: Iterable[str]) -> dict[str, Point]:
        """Of those who can play."""
        views = ((name, self._bodies.views[name]) for name in names)
        return {name: view.place for name, view in views if view.alive and view.place}

    def _free(self) -> list[str]:
        members = self._mission.members if self._mission else ()
        places = self._places(self._bodies.team)
        return [name for name in places if name not in self._claims and name not in members]

    def _take_stock(self) -> bool:
        """Close what has ended, and tell whether anything has happened that may bring work."""
        bodies, has_news = self._bodies, False
        for name, view in bodies.views.items():
            for entity in view.used:
                self._presses[name] += 1
                self._first_users.setdefault(entity, name)
                has_news = True
        for name, claim in list(self._claims.items()):
            if not bodies.is_busy(name):
                self._close(name, self._claims.pop(name), done=bodies.succeeded[name])
                has_news = True
            elif claim.errand.subject and not self._is_due(claim.errand):
                self._withdraw(name)
                has_news = True
        return self._advance_mission() or has_news

    def _withdraw(self, name: str) -> None:
        del self._claims[name]
        self._bodies.stop(name)

    def _claim(self, name: str, errand: Errand, spot: Point) -> Claim:
        presses = self._presses.total() - self._presses[name]
        return Claim(errand, spot, self._memory.knowledge, presses, not self._bodies.plans[name])

    def _close(self, name: str, claim: Claim, *, done: bool) -> None:
        """A failure that a mate's use or earlier harm may have caused is excused, up to a point."""
        fruitful = done or self._memory.knowledge > claim.knowledge
        crossed = self._presses.total() - self._presses[name] > claim.presses
        job = claim.errand.name, claim.spot if claim.errand.each_spot else None
        if not fruitful and (crossed or not (self._bodies.views[name].alive or claim.afresh)):
            self._excuses[job] += 1
            fruitful = self._excuses[job] <= _EXCUSES
        self._set_out_afresh = True
        self._account(claim.errand, claim.spot, fruitful)

    def _hand_out(self, sources: Sequence[Source]) -> list[Errand]:
        """Give those who are free the errands that they can walk to. Returns the others."""
        self._next_offer = self._memory.steps + _STEPS_BETWEEN_OFFERS
        if not self._free():
            return []
        pending: list[Errand] = []
        for source in sources:
            errands = self._open(source())
            due = [errand for errand in errands if self._is_due(errand)]
            while offers := [each for name in self._free() if (each := self._offer(name, due))]:
                self._assign(*min(offers, key=lambda offer: len(offer[2])))
                errands = self._open(source()) if self._free() else []
                due = [errand for errand in errands if self._is_due(errand)]
            pending += errands
            if not self._free():
                break
        claims = [*self._claims.values(), *filter(None, [self._mission_claim])]
        return unclaimed(pending, claims)

    def _offer(self, name: str, due: list[Errand]) -> tuple[str, Errand, list[Point]] | None:
        """The nearest errand that no mate has, or one that a mate is much farther from."""
        with self._bodies.acting_as(name):
            claims: dict[str, Claim] = {}
            while path := self._nearest(left := unclaimed(due, claims.values())):
                errand = next(errand for errand in left if path[-1] in errand.spots)
                rivals = {n: c for n, c in self._claims.items() if c.covers(errand, path[-1])}
                if all(self._is_outrun(rival, path) for rival in rivals):
                    return name, errand, path
                claims |= rivals
        return None

    def _is_outrun(self, name: str, path: list[Point]) -> bool:
        way = self._manners.way_ahead(name)
        is_setting_out = bool(way) and way[-1] in self._claims[name].errand.spots
        return is_setting_out and len(path) + _STEPS_BETWEEN_OFFERS < _NEARER * len(way)

    def _assign(self, name: str, errand: Errand, path: list[Point]) -> None:
        for rival in [n for n, claim in self._claims.items() if claim.covers(errand, path[-1])]:
            self._withdraw(rival)
        self._bodies.stop(name)
        self._claims[name] = self._claim(name, errand, path[-1])
        with self._bodies.acting_as(name):
            skill = errand.run(path)
        self._bodies.start(name, on_cue(skill, partial(self._manners.may_press, name)))

    def _open_ways(self, errands: list[Errand], resets: bool) -> Script:
        """Those who are free plan together. Only if all are free may they start afresh."""
        memory, mission = self._memory, self._mission
        free = self._free()
        if not free or (mission and not self._is_outdated(mission, free)):
            return
        hands = self._places([*free, *(mission.members if mission else ())])
        errands = [*errands, *([mission.errand] if mission else [])]
        if not errands:
            return
        if self._claims or mission:
            state = memory.causality.vector, memory.knowledge, len(errands), [*hands]
            if memory.steps < self._next_search or state == self._searched:
                return
            self._searched, self._next_search = state, memory.steps + _STEPS_BETWEEN_SEARCHES
        found = self._search(errands, hands, afresh=False)
        if not (found or self._claims or mission) and resets:
            found = self._search(errands, self._starts, afresh=True)
            if found:
                yield from self.restart()
        if found:
            self._end_mission()
            scheme, errand = found
            self._planned_with = set(hands)
            self._mission = Mission(self._player, self._bodies, self._manners, scheme, errand)
            self._mission_claim = self._claim(scheme.finisher, errand, min(errand.spots))

    def _is_outdated(self, mission: Mission, free: list[str]) -> bool:
        return not self._planned_with.issuperset(free)

    def _search(
        self, errands: list[Errand], places: dict[str, Point], *, afresh: bool
    ) -> tuple[Scheme, Errand] | None:
        planner = TeamPlanner(self._player, self.planner.regions, places)
        planner.is_hasty = self.is_at_work
        levers = self.usable(self.levers())
        if (model := (self.planner.model(), set(levers))) != self._model:
            self._model, self._hopeless = model, {}
        fresh = [errand for errand in errands if self._state(errand) not in self._hopeless]
        aims = [Aim(errand.spots, errand.subject) for errand in fresh]
        if fresh and (scheme := planner.scheme(aims, levers, afresh=afresh)):
            return scheme, fresh[scheme.aim]
        if afresh:
            self._hopeless |= dict.fromkeys(map(self._state, fresh), planner.complete)
        return None

    def _advance_mission(self) -> bool:
        """Whether it has just ended, or let a member go."""
        if not (mission := self._mission) or not (claim := self._mission_claim):
            return False
        members = set(mission.members)
        mission.advance()
        if mission.turns and not mission.has_failed:
            return members != mission.members
        name, errand = mission.scheme.finisher, mission.errand
        self._end_mission()
        with self._bodies.acting_as(name):
            is_on = not mission.has_failed and self._memory.now.alive and self._is_due(errand)
            path = self._nearest([errand]) if is_on else None
        if path:
            self._assign(name, errand, path)
        else:
            self._close(name, claim, done=False)
        return True

    def _end_mission(self) -> None:
        for name in self._mission.members if self._mission else ():
            self._bodies.stop(name)
        self._mission = self._mission_claim = None

    def _occupy_the_rest(self) -> None:
        """Those with nothing to do make room, go to where they will be needed, or keep watch."""
        bodies = self._bodies
        for name in self._free():
            if not bodies.is_busy(name):
                with bodies.acting_as(name):
                    skill = self._manners.make_room(name) or self._stroll(name)
                if skill:
                    bodies.start(name, skill)

    def _stroll(self, name: str) -> Skill | None:
        memory = self._memory
        if self._next_offer != memory.steps + _STEPS_BETWEEN_OFFERS:
            return None
        state = memory.causality.vector, memory.causality.equations, len(self.upcoming)
        if self._strolled.get(name) == state:
            return None
        self._strolled[name] = state
        own = next((n for n in self.upcoming if self._first_users.get(n) == name), None)
        if own in memory.entities:
            path = way_when_open(memory, memory.spots_to_use(own))
        else:
            path = path_to(memory, self._lookouts()) or []
        return self._player.follow(path) if path[1:] else None

    def _lookouts(self) -> Set[Point]:
        """Of what the next use of some lever may teach something about."""
        causality = self._memory.causality
        bits = [causality.bits[name] for name in self.usable(self.levers())]
        spots: set[Point] = set()
        for errand in self.looks():
            if errand.subject and any(errand.subject.span.reduce(bit)[0] for bit in bits):
                spots |= errand.spots
        return spots - near_gates(self._memory)
