"""Explores a world with a pocket: fetches keys for locks, and lifts things out of the way."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Set, Sized
from functools import partial
from itertools import pairwise, takewhile

from playprobe.agents.agent import Request, Script
from playprobe.agents.auto.key_planner import KeyPlanner
from playprobe.agents.auto.tasks import Task, TaskRunner, nearest, taking_time
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Point
from playprobe.skills.plan import GoTo, PutDown, Take
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, walk

_TRIES = 2
_MOST_LEGS = 60
"""Of one way, each ended by something in it."""


class Fetching:
    def __init__(self, player: Player, runner: TaskRunner) -> None:
        self._player = player
        self._memory = player.memory
        self._runner = runner
        self._planner = KeyPlanner(player.memory)
        self._failures: Counter[object] = Counter()
        self._put_off: set[object] = set()
        """The tasks that have failed in this episode."""

    def play(self) -> Script:
        self._planner.look()
        for decision in self._work():
            yield decision
            if decision is Request.RESET:
                self._planner.restart()
            self._planner.look()

    def _work(self) -> Script:
        """Only a task that fails from a fresh start, and teaches nothing, is given up."""
        memory, planner, is_fresh = self._memory, self._planner, True
        while True:
            if found := self._nearest_task() if memory.now.alive else None:
                (task, path), known = found, self._knowledge()
                yield from taking_time(memory, task.run(path))
                if self._knowledge() == known:
                    self._put_off.add(task.name)
                    self._failures[task.name] += is_fresh
                is_fresh = False
            elif not is_fresh and self._runner.may_reset and any(self._unfinished()):
                yield from self._runner.restart()
                self._put_off.clear()
                is_fresh = True
            elif memory.now.alive and not planner.is_desperate:
                planner.is_desperate = True
            else:
                return

    def _knowledge(self) -> tuple[int, ...]:
        memory, planner = self._memory, self._planner
        touched = memory.visited & self._triggers()
        facts: list[Sized] = [memory.terrain.places, memory.uses, touched]
        facts += planner.held, planner.locks, planner.keys
        return *map(len, facts), sum(map(len, planner.locks.values()))

    def _nearest_task(self) -> tuple[Task, list[Point]] | None:
        planner, fitting = self._planner, self._planner.fitting()
        tasks = [
            task
            for task in self._unfinished()
            if task.name not in self._put_off
            and (task.name not in planner.locks or task.name in fitting)
        ]
        return nearest(tasks, partial(planner.route, unlocked=fitting.keys()))

    def _unfinished(self) -> Iterator[Task]:
        return (task for task in self._tasks() if self._failures[task.name] < _TRIES)

    def _tasks(self) -> Iterator[Task]:
        memory, planner = self._memory, self._planner
        for name in planner.offers(Affordance.SELECTABLE):
            if name not in memory.uses:
                yield _task(name, planner.spots_by(name), partial(self._use, name))
        for name in planner.offers(Affordance.GRABBABLE):
            if name not in planner.held:
                yield _task(("take", name), planner.spots_by(name), partial(self._take, name))
        for spot in sorted(self._triggers() - memory.visited):
            yield _task(spot, {spot}, partial(self._go, {spot}))
        for spot in sorted(memory.terrain.frontier):
            yield _task(spot, {spot}, partial(self._explore, spot))

    def _triggers(self) -> set[Point]:
        planner = self._planner
        names = (name for name in planner.things if planner.has(name, Affordance.TRIGGER))
        return set().union(*map(planner.spots_in, names))

    def _explore(self, spot: Point) -> Skill:
        return self._go({spot}, until=lambda: spot not in self._memory.terrain.frontier)

    def _use(self, name: str, barred: Set[str] = frozenset()) -> Skill:
        """`barred` are the locks whose keys are being fetched."""
        planner, memory = self._planner, self._memory
        if planner.is_locked(name):
            return (yield from self._unlock(name, barred))
        if not (yield from self._get_ready_for(name, barred)):
            return False
        is_shut = planner.has(name, Affordance.OPENS) and planner.has(name, Affordance.BLOCKS)
        held, done = memory.now.holding, (yield from self._player.use_from_here(name))
        if is_shut and memory.now.alive and planner.has(name, Affordance.BLOCKS):
            planner.locks[name] = {held} if held else set()
        return done

    def _unlock(self, lock: str, barred: Set[str]) -> Skill:
        planner, memory, barred = self._planner, self._memory, barred | {lock}
        for _ in range(_MOST_LEGS):
            if not ((key := planner.fitting().get(lock)) and (yield from self._take(key, barred))):
                return False
            if not (yield from self._go(planner.spots_by(lock), barred)):
                return False
            # Something on the way may have needed the hand.
            if memory.now.holding == key:
                yield from self._player.use_from_here(lock)
                if not planner.is_locked(lock):
                    planner.keys[lock] = key
                elif memory.now.alive:
                    planner.locks[lock].add(key)
                return not planner.is_locked(lock)
        return False

    def _take(self, name: str, barred: Set[str] = frozenset()) -> Skill:
        if self._memory.now.holding == name:
            return True
        if not (yield from self._get_ready_for(name, barred)):
            return False
        call = Take(entity=name, near=self._planner.things[name].box.centre)
        return (yield from self._player.perform(call))

    def _get_ready_for(self, name: str, barred: Set[str]) -> Skill:
        """Bring it out and stand by it, with a free hand if it may need one."""
        planner = self._planner
        if name not in planner.things:
            yield from self._use(planner.sources[name], barred)
        if name not in planner.things or not (yield from self._go(planner.spots_by(name), barred)):
            return False
        if not (self._memory.now.holding and planner.has(name, Affordance.GRABBABLE)):
            return True
        if not (room := planner.room_to_put_down(planner.spots_by(name))):
            return False
        call = PutDown(position=room[0], at=room[1])
        return (
            (yield from self._go({call.position}, barred))
            and (yield from self._player.perform(call))
            and (yield from self._go(planner.spots_by(name), barred))
        )

    def _go(
        self,
        spots: Set[Point],
        barred: Set[str] = frozenset(),
        until: Callable[[], bool] = lambda: False,
    ) -> Skill:
        planner, memory = self._planner, self._memory
        for _ in range(_MOST_LEGS):
            if memory.now.place in spots or until():
                return True
            path = (
                planner.route(spots, planner.fitting().keys() - barred)
                if memory.now.alive
                else None
            )
            if not path:
                return False
            blockers = planner.blockers()
            first = next((blockers[place] for place in path[1:] if place in blockers), "")
            # A key is fetched at once. Anything else is seen to on getting there.
            is_due = planner.is_locked(first) or path[1] in blockers
            if not is_due or planner.has(first, Affordance.MOVES):
                yield from self._follow(path, until)
            elif not (yield from self._clear(first, barred)) and first not in planner.locks:
                return False
        return False

    def _clear(self, name: str, barred: Set[str]) -> Skill:
        is_loose = self._planner.has(name, Affordance.GRABBABLE)
        return self._take(name, barred) if is_loose else self._use(name, barred)

    def _follow(self, path: list[Point], until: Callable[[], bool]) -> Skill:
        """Up to what is in the way, which may come into sight only at the last moment."""
        memory, plan, blockers = self._memory, self._player.plan, self._planner.blockers
        in_the_way = blockers()
        clear = [path[0], *takewhile(lambda place: place not in in_the_way, path[1:])]
        clear = clear if len(clear) > 1 else path[:2]

        def hops() -> Skill:
            for start, end in pairwise(clear):
                yield from walk(memory, [start, end], until, gives_way=False)
                if memory.now.place != end:
                    break
            return True

        if (yield from self._player.perform(GoTo(position=clear[-1]), hops())) and memory.now.place:
            plan[-1] = GoTo(position=memory.now.place)
        return True


def _task(name: Hashable, spots: Set[Point], run: Callable[[], Skill]) -> Task:
    """It finds its own way, which it may have to clear."""
    return Task(name, spots, lambda _: run())
