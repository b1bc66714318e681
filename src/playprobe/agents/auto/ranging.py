"""Covers a world whose ground shifts, where no model of gates and levers would hold."""

import math
from collections import ChainMap, Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial

from playprobe.agents.agent import Script
from playprobe.agents.auto.errands import Errand, Runner, Source
from playprobe.core.action import Wait
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Point, flat_distance
from playprobe.navigation.paths import cheapest_path
from playprobe.skills.plan import GoTo, StepOff, rounded
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, explore_along, land, walk

_TRIES = 2
_FOOTPRINT = 5.0
_GLANCE = 8.0
_SAME_LEVEL = 0.1
_BESIDE = 1.0
_RUN_UP = 1.5
_BARRIERS = frozenset({Affordance.OPENS, Affordance.YIELDS})


class Ranging:
    """Goes to the nearest thing that is new. When none is left, it looks for what has changed.

    A round of that ends when nothing more can be walked to. What ends the game comes last in
    it, and rounds go on for as long as they find something.
    """

    def __init__(self, player: Player, runner: Runner) -> None:
        self._player = player
        self._memory = player.memory
        self._runner = runner
        self._done: set[str] = set()
        self._failures: Counter[Hashable] = Counter()
        self._given_up: set[Point] = set()
        self._trodden: set[Point] = set()
        self._leaps: dict[Point, tuple[StepOff, Point]] = {}
        """By the place before a portal: the way in, and where it comes out."""
        self._keys: set[str] = set()
        """What changed a flag of the player's own, and so is needed again after a reset."""
        self._begin_round()

    def play(self) -> Script:
        memory = self._memory
        memory.hope()
        while True:
            finds = self._finds()
            yield from self._round()
            if memory.now.alive and self._finds() == finds and not self._is_cut_off():
                return
            if not self._runner.may_reset:
                return
            yield from self._runner.restart()
            self._begin_round()

    def _begin_round(self) -> None:
        self._redone: set[str] = set()
        self._checked: set[Point] = set()
        """The places that it has been near since it last set something off."""
        self._out_of_reach: dict[Source, object] = {}

    def _finds(self) -> tuple[int, int]:
        return len(self._done), len(self._trodden)

    def _is_cut_off(self) -> bool:
        return False

    def _round(self) -> Script:
        memory = self._memory
        sources = self._news, self._repeats, self._barriers, self._risks, self._survey, self._ends
        while memory.now.alive:
            if not (yield from land(memory)) or not (job := self._choose(sources)):
                return
            (errand, path), steps = job, memory.steps
            done = False
            for action in self._carry_out(errand, path):
                yield action
                self._take_note()
            if steps == memory.steps:
                yield Wait()

    def _choose(self, sources: Iterable[Source]) -> tuple[Errand, list[Point]] | None:
        terrain, start = self._memory.terrain, self._memory.now.place
        if start is None or start not in terrain.costs:
            return None
        leaps = {at: {**terrain.costs[at], to: _RUN_UP} for at, (_, to) in self._leaps.items()}
        graph = ChainMap(leaps, terrain.costs) if leaps else terrain.costs
        for source in sources:
            errands = [errand for errand in source() if self._failures[errand.name] < _TRIES]
            spots = set().union(*(errand.spots for errand in errands)) - self._given_up
            # A search that fails goes over the whole map, so it is not made twice.
            state = terrain.growth, len(self._leaps), spots
            if spots and self._out_of_reach.get(source) != state:
                if path := cheapest_path(graph, start, spots):
                    return next(errand for errand in errands if path[-1] in errand.spots), path
                self._out_of_reach[source] = state
        return None

    def _carry_out(self, errand: Errand, path: list[Point]) -> Skill:
        memory, closures, goal = self._memory, self._memory.terrain.closures, path[-1]
        self._take_note()
        done = yield from self._leap_along(path) or errand.run(path)
        job = goal if errand.each_spot else errand.name
        # A way that turned out to be shut is no fault of the errand's.
        self._failures[job] += (not done) / (1 if closures == memory.terrain.closures else _TRIES)
        if errand.each_spot and self._failures[job] >= _TRIES:
            self._given_up.update(memory.terrain.near(goal, _BESIDE))
        return done

    def _leap_along(self, path: list[Point]) -> Skill | None:
        for index, place in enumerate(path[:-1]):
            if place in self._leaps and self._leaps[place][1] == path[index + 1]:
                return self._enter(self._leaps[place][0])
        return None

    def _take_note(self) -> None:
        terrain, here = self._memory.terrain, self._memory.now.place
        if here and here != getattr(self, "_last", None):
            self._last = here
            near = terrain.near(here, _FOOTPRINT)
            self._checked.update(near)
            self._trodden.update(p for p in near if abs(p[1] - here[1]) < _SAME_LEVEL)

    def _news(self) -> Iterator[Errand]:
        terrain, harmful = self._memory.terrain, self._harmful()
        for entity in self._things(lambda e: e.id not in self._done):
            errand = self._errand(entity)
            yield Errand(errand.name, errand.spots - harmful, errand.run)
        yield Errand("explore", terrain.frontier, self._explore, each_spot=True)
        untrodden = terrain.places.keys() - self._trodden - harmful
        yield Errand("tread", untrodden, self._go, each_spot=True)

    def _repeats(self) -> Iterator[Errand]:
        def is_due(entity: Entity) -> bool:
            matters = entity.id in self._keys or Affordance.CONTROL in entity.affordances
            return matters and entity.id not in self._redone

        return map(self._errand, self._things(is_due))

    def _barriers(self) -> Iterator[Errand]:
        """Those that it has never been through may have opened."""
        memory = self._memory
        for name, entity in memory.entities.items():
            if entity.affordances & _BARRIERS and not memory.visited & memory.spots_beside(name, 0):
                spots = memory.spots_beside(name, 2 * _BESIDE) - self._checked
                yield Errand(("check", name), spots, self._go, each_spot=True)

    def _risks(self) -> Iterator[Errand]:
        yield from map(self._errand, self._things(lambda entity: entity.id not in self._done))
        yield Errand("wade", self._harmful() - self._trodden, self._go, each_spot=True)

    def _survey(self) -> Iterator[Errand]:
        spots = self._memory.terrain.places.keys() - self._checked - self._harmful()
        yield Errand("survey", spots, self._go, each_spot=True)

    def _ends(self) -> Iterator[Errand]:
        for name, entity in self._memory.entities.items():
            if Affordance.ENDS in entity.affordances and name not in self._done:
                yield self._errand(entity)

    def _things(self, is_due: Callable[[Entity], bool]) -> Iterator[Entity]:
        for name, entity in self._memory.entities.items():
            offers = entity.affordances
            is_of_use = Affordance.SELECTABLE in offers or Affordance.TRIGGER in offers
            if is_of_use and Affordance.ENDS not in offers and is_due(entity):
                yield entity

    def _harmful(self) -> set[Point]:
        memory = self._memory
        return {
            place
            for name, entity in memory.entities.items()
            if Affordance.HURTS in entity.affordances and Affordance.MOVES not in entity.affordances
            for place in memory.terrain.around(entity.box, 0)
            if entity.box.contains(place)
        }

    def _errand(self, entity: Entity) -> Errand:
        memory, box = self._memory, entity.box
        gap = _RUN_UP if Affordance.PORTAL in entity.affordances else _BESIDE
        spots = {
            spot
            for spot in memory.spots_beside(entity.id, gap)
            if box.low[1] - memory.traits.height < spot[1] < box.high[1]
        }
        return Errand(entity.id, spots, partial(self._see_to, entity))

    def _see_to(self, entity: Entity, path: list[Point]) -> Skill:
        player, memory, name = self._player, self._memory, entity.id
        flags = self._flags()
        if Affordance.SELECTABLE in entity.affordances:
            uses = memory.uses[name]
            done = yield from player.perform(player.call_to_use(name), self._use(name, path))
        else:
            if not (yield from player.follow(path)):
                return False
            call = StepOff(position=path[-1], towards=rounded(entity.box.centre) or path[-1])
            done = yield from self._enter(call, Affordance.PORTAL in entity.affordances)
        if done or not memory.now.alive:
            self._done.add(name)
            self._redone.add(name)
            if flags != self._flags():
                self._keys.add(name)
            if name in self._keys or Affordance.CONTROL in entity.affordances:
                self._checked.clear()
        return done

    def _use(self, name: str, path: list[Point]) -> Skill:
        memory, uses = self._memory, self._memory.uses[name]
        arrived = yield from walk(memory, path, lambda: name in memory.now.ready)
        if arrived and memory.uses[name] == uses:
            yield from self._player._use(self._player.call_to_use(name))
        return memory.uses[name] > uses

    def _enter(self, call: StepOff, leads_away: bool = True) -> Skill:
        memory = self._memory
        done = yield from self._player.perform(call)
        if (there := memory.now.place) and flat_distance(there, call.towards) > 2 * _RUN_UP:
            self._leaps[call.position] = call, there
            self._out_of_reach.clear()
            return done
        if leads_away:
            self._leaps.pop(call.position, None)
        return done and not leads_away

    def _flags(self) -> set[str]:
        return {name for name, value in self._memory.now.properties.items() if value is True}

    def _explore(self, path: list[Point]) -> Skill:
        yield from self._player.perform(GoTo(position=path[-1]), explore_along(self._memory, path))
        return path[-1] not in self._memory.terrain.frontier

    def _go(self, path: list[Point]) -> Skill:
        done = yield from self._player.follow(path)
        if done:
            self._trodden.add(path[-1])
            self._checked.add(path[-1])
        return done
