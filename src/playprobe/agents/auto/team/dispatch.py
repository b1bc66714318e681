"""Runs tasks with a team: each takes the nearest that is left, and together they open ways."""

from collections.abc import Callable, Iterable, Sequence, Set
from functools import partial
from typing import NamedTuple

from playprobe.agents.agent import Script
from playprobe.agents.auto.planner import Aim
from playprobe.agents.auto.tasks import Source, Task, TaskRunner, nearest
from playprobe.agents.auto.team.claims import Claim, Clerk, unclaimed
from playprobe.agents.auto.team.collision_avoidance import CollisionAvoidance
from playprobe.agents.auto.team.distances import Distances
from playprobe.agents.auto.team.idling import Idling
from playprobe.agents.auto.team.mission import Mission, as_plan
from playprobe.agents.auto.team.planner import Scheme, TeamPlanner
from playprobe.core.action import Wait
from playprobe.core.geometry import Point
from playprobe.navigation.paths import cheapest_path
from playprobe.skills.bodies import Bodies, on_cue
from playprobe.skills.plan import Call
from playprobe.skills.player import Player
from playprobe.skills.walking import land

_STEPS_BETWEEN_OFFERS = 10
_STEPS_BETWEEN_SEARCHES = 40
_LONG_WALK = 50
"""In places."""
_SHORT_WALK = 10


class _Offer(NamedTuple):
    agent: str
    task: Task
    path: list[Point]


class Dispatcher(TaskRunner):
    def __init__(self, player: Player, bodies: Bodies) -> None:
        super().__init__(player)
        self._bodies = bodies
        self._avoidance = CollisionAvoidance(player.memory, bodies)
        self._clerk = Clerk(player.memory, bodies)
        self._distances = Distances(player.memory.terrain)
        self.idling = Idling(player, bodies, self._avoidance, self)
        self._starts: dict[str, Point] = {}
        self._claims: dict[str, Claim] = {}
        self._mission: Mission | None = None
        # What one agent has in its pocket opens no way for another.
        self._is_alone = player.memory.traits.pocket
        self._next_search = 0
        self._searched: object = None

    @property
    def is_at_work(self) -> bool:
        return bool(self._claims or self._mission)

    def can_walk_to(self, spots: Set[Point]) -> bool:
        costs, places = self._memory.terrain.costs, self._places(self._bodies.team).values()
        return any(place in costs and cheapest_path(costs, place, spots) for place in places)

    def alone(self, phase: Callable[[], Script]) -> Script:
        """Leave a phase's tasks to the first agent."""
        was_alone, self._is_alone = self._is_alone, True
        yield from phase()
        self._is_alone = was_alone

    def restart(self) -> Script:
        yield from super().restart()
        yield from self._land()

    def way_to(self, spots: Set[Point], agent: str) -> list[Call] | None:
        """From a fresh start: by that agent alone if it can be done, or else with the others."""
        if agent not in self._starts:
            return None
        levers = self.usable(self.known_levers())
        for starts in ({agent: self._starts[agent]}, self._starts):
            planner = TeamPlanner(self._player, self.planner.regions, self._distances, starts)
            if scheme := planner.scheme([Aim(spots)], levers, afresh=True, finisher=agent):
                return as_plan(self._player, scheme, starts)
        return None

    def run(self, *sources: Source, resets: bool = True) -> Script:
        bodies, memory = self._bodies, self._memory
        if not self._starts:
            yield from self._land()
            first = {bodies.team[0]: self.start} if self.start else {}
            self._starts = self._places(bodies.team) | first
        if self._is_alone:
            return (yield from super().run(*sources, resets=resets))
        next_offer = self._next_search = 0
        while True:
            if self._take_stock(sources) or memory.steps >= next_offer:
                next_offer = memory.steps + _STEPS_BETWEEN_OFFERS
                if not (self._places(bodies.team) or self.is_at_work):
                    yield from self.restart()
                self.left = self._hand_out(sources)
                yield from self._open_ways(self.left, resets)
                if not self.is_at_work:
                    break
            for name in self._free():
                if not bodies.is_busy(name):
                    self.idling.occupy(name)
            yield Wait()
        for name in () if self.idling.upcoming else bodies.team:
            bodies.stop(name)

    def _land(self) -> Script:
        for name in self._bodies.team:
            with self._bodies.acting_as(name):
                yield from land(self._memory) if self._memory.now.alive else ()

    def _places(self, names: Iterable[str]) -> dict[str, Point]:
        """Of those who can play."""
        views = ((name, self._bodies.views[name]) for name in names)
        return {name: view.place for name, view in views if view.alive and view.place}

    def _free(self) -> list[str]:
        members = self._mission.members if self._mission else ()
        places = self._places(self._bodies.team)
        return [name for name in places if name not in self._claims and name not in members]

    def _take_stock(self, sources: Sequence[Source]) -> bool:
        """Close what has ended, and tell whether anything has happened that may bring work."""
        bodies, claims = self._bodies, len(self._claims)
        for name, claim in list(self._claims.items()):
            if not bodies.is_busy(name):
                self._close(self._claims.pop(name), done=bodies.succeeded[name])
            elif claim.task.subject and not self._is_due(claim.task):
                self._withdraw(name)
        has_news = len(self._claims) < claims or any(view.used for view in bodies.views.values())
        if mission := self._mission:
            members = set(mission.members)
            mission.advance()
            if mission.has_failed or not mission.turns:
                self._conclude(mission, sources)
            has_news |= self._mission is None or members != mission.members
        return has_news

    def _close(self, claim: Claim, *, done: bool) -> None:
        self._set_out_afresh = True  # The clerk allows for earlier harm.
        self._account(claim.task, claim.spot, done or self._clerk.excuses(claim))

    def _withdraw(self, name: str) -> None:
        del self._claims[name]
        self._bodies.stop(name)

    def _hand_out(self, sources: Sequence[Source]) -> list[Task]:
        """Give those who are free the tasks that they can walk to. Returns what is left."""
        left: list[Task] = []
        for source in sources:
            while self._free():
                tasks = self._open(source())
                due = list(filter(self._is_due, tasks))
                offers = filter(None, (self._offer(name, due) for name in self._free()))
                if not (offer := min(offers, key=lambda each: len(each.path), default=None)):
                    left += tasks
                    break
                if not self._finds_a_nearer_lesson(offer, tasks):
                    self._assign(offer)
        return unclaimed(left, self._claims.values())

    def _offer(self, name: str, due: list[Task]) -> _Offer | None:
        """The nearest task that no mate has, or that a mate is much farther from."""
        claims: dict[str, Claim] = {}
        with self._bodies.acting_as(name):
            while found := nearest(unclaimed(due, claims.values()), self._path_to):
                task, path = found
                rivals = {n: c for n, c in self._claims.items() if c.covers(task, path[-1])}
                if all(self._is_outrun(rival, path) for rival in rivals):
                    return _Offer(name, task, path)
                claims |= rivals
        return None

    def _is_outrun(self, name: str, path: list[Point]) -> bool:
        way = self._avoidance.way_ahead(name)
        is_setting_out = bool(way) and way[-1] in self._claims[name].task.spots
        return is_setting_out and len(path) + _SHORT_WALK < len(way) / 2

    def _finds_a_nearer_lesson(self, offer: _Offer, tasks: list[Task]) -> bool:
        """Rather than walk far for one look, they may use something and look nearby."""
        if self._mission or not offer.task.subject or len(offer.path) < _LONG_WALK:
            return False
        hands = self._places(self._free())
        found = self._search(unclaimed(tasks, self._claims.values()), hands, afresh=False)
        if found and found[0].turns:
            self._begin(*found, hands)
        return self._mission is not None

    def _assign(self, offer: _Offer) -> None:
        name, task, path = offer
        for rival in [n for n, claim in self._claims.items() if claim.covers(task, path[-1])]:
            self._withdraw(rival)
        if self._mission and self._mission.claim.covers(task, path[-1]):
            self._end_mission()
        self._bodies.stop(name)
        self._claims[name] = self._clerk.claim(name, task, path[-1])
        with self._bodies.acting_as(name):
            skill = task.run(path)
        self._bodies.start(name, on_cue(skill, partial(self._avoidance.may_press, name)))

    def _open_ways(self, tasks: list[Task], resets: bool) -> Script:
        """Those who are free plan together. Only if all are free may they start afresh."""
        memory, mission, free = self._memory, self._mission, self._free()
        if not (free and tasks) or (mission and mission.planned_with.issuperset(free)):
            return
        hands = self._places([*free, *(mission.members if mission else ())])
        if self.is_at_work:
            state = memory.causality.vector, memory.knowledge, len(tasks), [*hands]
            if memory.steps < self._next_search or state == self._searched:
                return
            self._searched, self._next_search = state, memory.steps + _STEPS_BETWEEN_SEARCHES
        found = self._search(tasks, hands, afresh=False)
        if not (found or self.is_at_work) and resets:
            found = self._search(tasks, self._starts, afresh=True)
            yield from self.restart() if found else ()
        if found:
            self._begin(*found, hands)

    def _search(
        self, tasks: list[Task], places: dict[str, Point], *, afresh: bool
    ) -> tuple[Scheme, Task] | None:
        planner = TeamPlanner(self._player, self.planner.regions, self._distances, places)
        planner.is_hasty = self.is_at_work
        levers = self.usable(self.levers())
        fresh = self._not_hopeless(tasks, levers)
        aims = [Aim(task.spots, task.subject) for task in fresh]
        if fresh and (scheme := planner.scheme(aims, levers, afresh=afresh)):
            return scheme, fresh[scheme.aim]
        if afresh:
            self._hopeless |= dict.fromkeys(map(self._state, fresh), planner.complete)
        return None

    def _begin(self, scheme: Scheme, task: Task, hands: Iterable[str]) -> None:
        self._end_mission()
        claim = self._clerk.claim(scheme.finisher, task, min(task.spots))
        self._mission = Mission(self._player, self._bodies, self._avoidance, scheme, claim)
        self._mission.planned_with.update(hands)

    def _conclude(self, mission: Mission, sources: Sequence[Source]) -> None:
        """Its task is looked up again, since a mate may have seen to it meanwhile."""
        self._end_mission()
        claim, name = mission.claim, mission.claim.agent
        tasks = (task for source in sources for task in self._open(source()))
        if not (left := [task for task in tasks if task.name == claim.task.name]):
            return
        goes_on = not mission.has_failed and name in self._free()
        if offer := self._offer(name, list(filter(self._is_due, left))) if goes_on else None:
            self._assign(offer)
        else:
            self._close(claim, done=False)

    def _end_mission(self) -> None:
        for name in self._mission.members if self._mission else ():
            self._bodies.stop(name)
        self._mission = None
