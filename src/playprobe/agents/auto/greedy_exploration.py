"""Covers a world whose ground shifts, where no model of gates and levers would hold."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from playprobe.agents.agent import Request, Script
from playprobe.agents.auto.tasks import Source, Task, TaskRunner, nearest, taking_time
from playprobe.agents.auto.tracks import FOOTPRINT, Tracks
from playprobe.core.action import Action
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Point, flat_distance
from playprobe.navigation.paths import Graph, cheapest_path, reachable
from playprobe.skills.plan import GoTo, StepOff, rounded
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, land, walk

_TRIES = 4
_DEATHS = 2
_FRUITLESS_MISHAPS = 5
_LARGEST_TRAP = 0.1
"""As a share of the known places."""
_BESIDE = 1.0
_RUN_UP = 1.5
_BARRIERS = frozenset({Affordance.OPENS, Affordance.YIELDS})
_OF_USE = frozenset({Affordance.SELECTABLE, Affordance.TRIGGER, Affordance.PORTAL})


class GreedyExploration:
    """Goes to the nearest thing that is new. When none is left, it looks for what has changed.

    A round of that lasts an episode, and rounds go on for as long as they find something.
    """

    def __init__(self, player: Player, runner: TaskRunner) -> None:
        self._player = player
        self._memory = player.memory
        self._runner = runner
        self._tracks = Tracks(player.memory)
        self._deaths: Counter[Hashable] = Counter()
        self._deadly: set[Point] = set()
        self._leaps: dict[Point, tuple[StepOff, Point]] = {}
        """By the place before a portal: the way in, and where it comes out."""
        self._failures: Counter[Hashable] = Counter()
        self._given_up: dict[Hashable, set[Point]] = defaultdict(set)
        self._out_of_reach: dict[Source, object] = {}

    def play(self) -> Script:
        memory, tracks, fruitless = self._memory, self._tracks, 0
        memory.hope()
        quick = self._news, partial(self._repeats, 1), self._barriers, partial(self._repeats, 2)
        stages: Sequence[Source] = self._survey, self._risks, self._ends
        while True:
            finds = tracks.finds
            for decision in self._round(quick, stages):
                yield decision
                tracks.update()
            fruitless = fruitless + 1 if finds == tracks.finds else 0
            enough = 1 if memory.now.alive and not self._is_trapped() else _FRUITLESS_MISHAPS
            if fruitless >= enough or not self._runner.may_reset:
                return
            yield from self._runner.restart()
            self.restart()
            # Going everywhere may end in a pit, and so keep it from the end for ever.
            stages = self._ends, self._survey, self._risks

    def restart(self) -> None:
        self._tracks.restart()
        for record in (self._failures, self._given_up, self._out_of_reach):
            record.clear()

    def go_on(self, *, to_the_end: bool) -> Iterator[Action]:
        """From a state that others have played up to, so what was once used may well be so now."""
        self._memory.hope()
        sources: list[Source] = [self._news, self._barriers, partial(self._repeats, 1), self._risks]
        sources.insert(1 if to_the_end else len(sources), self._ends)
        for action in self._exhaust(sources):
            assert not isinstance(action, Request)
            yield action
            self._tracks.update()

    def _round(self, quick: Sequence[Source], stages: Sequence[Source]) -> Script:
        """A step may have set something off unseen, so each find calls for another look round."""
        tracks = self._tracks
        for count in range(1, len(stages) + 1):
            while True:
                finds = tracks.finds
                yield from self._exhaust([*quick, *stages[:count]])
                if finds == tracks.finds:
                    break
                tracks.checked.clear()

    def _exhaust(self, sources: Sequence[Source]) -> Script:
        memory = self._memory
        while memory.now.alive and (yield from land(memory)) and (job := self._choose(sources)):
            yield from taking_time(memory, self._carry_out(*job))

    def _graph(self) -> Graph:
        costs = self._memory.terrain.costs
        leaps = {at: {**costs[at], to: _RUN_UP} for at, (_, to) in self._leaps.items()}
        return ChainMap[Point, dict[Point, float]](leaps, costs) if leaps else costs

    def _choose(self, sources: Sequence[Source]) -> tuple[Task, list[Point]] | None:
        terrain, start = self._memory.terrain, self._memory.now.place
        if start is None or start not in terrain.costs:
            return None
        for source in sources:
            tasks = [
                replace(task, spots=task.spots - self._given_up[task.name])
                for task in source()
                if self._failures[task.name] < _TRIES
            ]
            if found := nearest(tasks, partial(self._path_from, start, source)):
                return found
        return None

    def _path_from(self, start: Point, source: Source, spots: set[Point]) -> list[Point] | None:
        """A search that fails goes over the whole map, so it is not made twice."""
        question = self._memory.terrain.growth, (spots := spots - self._deadly)
        if spots and self._out_of_reach.get(source) != question:
            if path := cheapest_path(self._graph(), start, spots):
                return path
            self._out_of_reach[source] = question
        return None

    def _carry_out(self, task: Task, path: list[Point]) -> Script:
        memory, terrain, goal = self._memory, self._memory.terrain, path[-1]
        closures = terrain.closures
        done = yield from self._leap_along(path) or task.run(path)
        if not memory.now.alive:
            # Harm adds up, so a thing may be worth another try.
            self._deaths[task.name] += 1
            if task.each_spot or self._deaths[task.name] >= _DEATHS:
                self._deadly.update(terrain.near(goal, FOOTPRINT))
        elif not done:
            # A way that turned out to be shut is hardly the spot's fault.
            is_there = flat_distance(memory.now.position, goal) <= _RUN_UP
            self._failures[goal] += _TRIES if is_there or closures == terrain.closures else 1
            if self._failures[goal] >= _TRIES:
                self._given_up[task.name].update(terrain.near(goal, _BESIDE))
                self._failures[task.name] += not task.each_spot

    def _is_trapped(self) -> bool:
        """In a pit, say. It is no place to go to again."""
        terrain, here = self._memory.terrain, self._memory.now.place
        within_reach = reachable(self._graph(), here)
        is_trapped = len(within_reach) < _LARGEST_TRAP * len(terrain.places)
        self._deadly.update(within_reach if is_trapped else ())
        return is_trapped

    def _news(self) -> Iterator[Task]:
        terrain, tracks, harmful = self._memory.terrain, self._tracks, self._tracks.harmful()
        for task in self._things(lambda entity: entity.id not in tracks.handled):
            yield replace(task, spots=task.spots - harmful)
        yield Task("explore", terrain.frontier, self._player.explore, each_spot=True)
        untrodden = terrain.places.keys() - tracks.trodden - harmful
        yield Task("tread", untrodden, self._go, each_spot=True)

    def _repeats(self, times: int) -> Iterator[Task]:
        """A reset undoes them, and some open a way only for a while."""
        tracks = self._tracks

        def is_due(entity: Entity) -> bool:
            # What yields is worked on the way, whenever a walk needs it.
            offers = entity.affordances
            is_remote = Affordance.CONTROL in offers and Affordance.YIELDS not in offers
            return tracks.lately[entity.id] < (times if is_remote else entity.id in tracks.keys)

        return self._things(is_due)

    def _barriers(self) -> Iterator[Task]:
        """Those that it has never been through may have opened."""
        memory, tracks = self._memory, self._tracks
        needless = tracks.checked | tracks.harmful()
        for entity in memory.entities.values():
            if entity.affordances & _BARRIERS and memory.visited.isdisjoint(
                tracks.spots(entity, 0)
            ):
                spots = tracks.spots(entity, 2 * _BESIDE) - needless
                yield Task("check", spots, self._go, each_spot=True)

    def _survey(self) -> Iterator[Task]:
        spots = self._memory.terrain.places.keys() - self._tracks.checked - self._tracks.harmful()
        yield Task("survey", spots, self._go, each_spot=True)

    def _risks(self) -> Iterator[Task]:
        tracks = self._tracks
        yield from self._things(lambda entity: entity.id not in tracks.handled)
        yield Task("wade", tracks.harmful() - tracks.trodden, self._go, each_spot=True)

    def _ends(self) -> Iterator[Task]:
        return self._things(lambda entity: entity.id not in self._tracks.handled, ending=True)

    def _things(self, is_due: Callable[[Entity], bool], *, ending: bool = False) -> Iterator[Task]:
        for entity in self._memory.entities.values():
            offers = entity.affordances
            if offers & _OF_USE and (Affordance.ENDS in offers) == ending and is_due(entity):
                spots = self._tracks.spots(
                    entity, _RUN_UP if Affordance.PORTAL in offers else _BESIDE
                )
                run = self._use if Affordance.SELECTABLE in offers else self._walk_into
                yield Task(entity.id, spots, partial(run, entity))

    def _use(self, entity: Entity, path: list[Point]) -> Skill:
        memory, name = self._memory, entity.id
        uses = memory.uses[name]
        arrived = yield from self._go_until(path, lambda: name in memory.now.ready)
        if arrived and memory.uses[name] == uses:
            yield from self._player.use_from_here(name)
        return memory.uses[name] > uses

    def _walk_into(self, entity: Entity, path: list[Point]) -> Skill:
        tracks, name = self._tracks, entity.id
        times = tracks.lately[name]
        if not (yield from self._go_until(path, lambda: tracks.lately[name] > times)):
            return False
        if tracks.lately[name] == times:
            call = StepOff(position=path[-1], towards=rounded(entity.box.centre) or path[-1])
            has_leapt = yield from self._enter(call)
            if Affordance.PORTAL in entity.affordances and not has_leapt:
                return False
            tracks.note(name)
        return True

    def _leap_along(self, path: list[Point]) -> Skill | None:
        """As far as the first portal takes it, if the path leads through one."""
        for index, place in enumerate(path[:-1]):
            if place in self._leaps and self._leaps[place][1] == path[index + 1]:
                return self._leap(path[: index + 1])
        return None

    def _leap(self, path: list[Point]) -> Skill:
        if not (yield from self._player.follow(path)):
            return False
        return (yield from self._enter(self._leaps.pop(path[-1])[0]))

    def _enter(self, call: StepOff) -> Skill:
        """Succeeds if the player is gone from there."""
        memory = self._memory
        yield from self._player.perform(call)
        there = memory.now.place
        if there and memory.now.alive and flat_distance(there, call.towards) > 2 * _RUN_UP:
            self._leaps[call.position] = call, there
            self._out_of_reach.clear()
            return True
        return not memory.now.alive

    def _go(self, path: list[Point]) -> Skill:
        if arrived := (yield from self._player.follow(path)):
            self._tracks.trodden.add(path[-1])
            self._tracks.checked.add(path[-1])
        return arrived

    def _go_until(self, path: list[Point], until: Callable[[], bool]) -> Skill:
        return self._player.perform(GoTo(position=path[-1]), walk(self._memory, path, until))
