"""Explores a world with a pocket: fetches keys for locks, and lifts things out of the way."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Set, Sized
from functools import partial
from itertools import pairwise, takewhile

from playprobe.agents.agent import Request, Script
from playprobe.agents.auto.errands import Errand, Runner, nearest, taking_time
from playprobe.agents.auto.key_planner import Keyring
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Point
from playprobe.skills.plan import GoTo, PutDown, Take
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, walk

_TRIES = 2
_MOST_LEGS = 60
"""Of one way, each ended by something in it."""


class Fetching:
    def __init__(self, player: Player, runner: Runner) -> None:
        self._player = player
        self._memory = player.memory
        self._runner = runner
        self._ring = Keyring(player.memory)
        self._failures: Counter[object] = Counter()
        self._put_off: set[object] = set()
        """The jobs that have failed in this episode."""

    def play(self) -> Script:
        self._ring.look()
        for decision in self._work():
            yield decision
            if decision is Request.RESET:
                self._ring.restart()
            self._ring.look()

    def _work(self) -> Script:
        """Only a job that fails from a fresh start, and teaches nothing, is given up."""
        memory, ring, is_fresh = self._memory, self._ring, True
        while True:
            if found := self._nearest_job() if memory.now.alive else None:
                (job, path), known = found, self._knowledge()
                yield from taking_time(memory, job.run(path))
                if self._knowledge() == known:
                    self._put_off.add(job.name)
                    self._failures[job.name] += is_fresh
                is_fresh = False
            elif not is_fresh and self._runner.may_reset and any(self._unfinished()):
                yield from self._runner.restart()
                self._put_off.clear()
                is_fresh = True
            elif memory.now.alive and not ring.is_desperate:
                ring.is_desperate = True
            else:
                return

    def _knowledge(self) -> tuple[int, ...]:
        memory, ring = self._memory, self._ring
        touched = memory.visited & self._triggers()
        facts: list[Sized] = [memory.terrain.places, memory.uses, touched]
        facts += ring.held, ring.locks, ring.keys
        return *map(len, facts), sum(map(len, ring.locks.values()))

    def _nearest_job(self) -> tuple[Errand, list[Point]] | None:
        ring, fitting = self._ring, self._ring.fitting()
        jobs = [
            job
            for job in self._unfinished()
            if job.name not in self._put_off and (job.name not in ring.locks or job.name in fitting)
        ]
        return nearest(jobs, partial(ring.route, unlocked=fitting.keys()))

    def _unfinished(self) -> Iterator[Errand]:
        return (job for job in self._jobs() if self._failures[job.name] < _TRIES)

    def _jobs(self) -> Iterator[Errand]:
        memory, ring = self._memory, self._ring
        for name in ring.offers(Affordance.SELECTABLE):
            if name not in memory.uses:
                yield _job(name, ring.spots_by(name), partial(self._use, name))
        for name in ring.offers(Affordance.GRABBABLE):
            if name not in ring.held:
                yield _job(("take", name), ring.spots_by(name), partial(self._take, name))
        for spot in sorted(self._triggers() - memory.visited):
            yield _job(spot, {spot}, partial(self._go, {spot}))
        for spot in sorted(memory.terrain.frontier):
            yield _job(spot, {spot}, partial(self._explore, spot))

    def _triggers(self) -> set[Point]:
        ring = self._ring
        names = (name for name in ring.things if ring.has(name, Affordance.TRIGGER))
        return set().union(*map(ring.spots_in, names))

    def _explore(self, spot: Point) -> Skill:
        return self._go({spot}, until=lambda: spot not in self._memory.terrain.frontier)

    def _use(self, name: str, barred: Set[str] = frozenset()) -> Skill:
        """`barred` are the locks whose keys are being fetched."""
        ring, memory = self._ring, self._memory
        if ring.is_locked(name):
            return (yield from self._unlock(name, barred))
        if not (yield from self._get_ready_for(name, barred)):
            return False
        is_shut = ring.has(name, Affordance.OPENS) and ring.has(name, Affordance.BLOCKS)
        held, done = memory.now.holding, (yield from self._player.use_from_here(name))
        if is_shut and memory.now.alive and ring.has(name, Affordance.BLOCKS):
            ring.locks[name] = {held} if held else set()
        return done

    def _unlock(self, lock: str, barred: Set[str]) -> Skill:
        ring, memory, barred = self._ring, self._memory, barred | {lock}
        for _ in range(_MOST_LEGS):
            if not ((key := ring.fitting().get(lock)) and (yield from self._take(key, barred))):
                return False
            if not (yield from self._go(ring.spots_by(lock), barred)):
                return False
            # Something on the way may have needed the hand.
            if memory.now.holding == key:
                yield from self._player.use_from_here(lock)
                if not ring.is_locked(lock):
                    ring.keys[lock] = key
                elif memory.now.alive:
                    ring.locks[lock].add(key)
                return not ring.is_locked(lock)
        return False

    def _take(self, name: str, barred: Set[str] = frozenset()) -> Skill:
        if self._memory.now.holding == name:
            return True
        if not (yield from self._get_ready_for(name, barred)):
            return False
        call = Take(entity=name, near=self._ring.things[name].box.centre)
        return (yield from self._player.perform(call))

    def _get_ready_for(self, name: str, barred: Set[str]) -> Skill:
        """Bring it out and stand by it, with a free hand if it may need one."""
        ring = self._ring
        if name not in ring.things:
            yield from self._use(ring.sources[name], barred)
        if name not in ring.things or not (yield from self._go(ring.spots_by(name), barred)):
            return False
        if not (self._memory.now.holding and ring.has(name, Affordance.GRABBABLE)):
            return True
        if not (room := ring.room_to_put_down(ring.spots_by(name))):
            return False
        call = PutDown(position=room[0], at=room[1])
        return (
            (yield from self._go({call.position}, barred))
            and (yield from self._player.perform(call))
            and (yield from self._go(ring.spots_by(name), barred))
        )

    def _go(
        self,
        spots: Set[Point],
        barred: Set[str] = frozenset(),
        until: Callable[[], bool] = lambda: False,
    ) -> Skill:
        ring, memory = self._ring, self._memory
        for _ in range(_MOST_LEGS):
            if memory.now.place in spots or until():
                return True
            path = ring.route(spots, ring.fitting().keys() - barred) if memory.now.alive else None
            if not path:
                return False
            blockers = ring.blockers()
            first = next((blockers[place] for place in path[1:] if place in blockers), "")
            # A key is fetched at once. Anything else is seen to on getting there.
            is_due = ring.is_locked(first) or path[1] in blockers
            if not is_due or ring.has(first, Affordance.MOVES):
                yield from self._follow(path, until)
            elif not (yield from self._clear(first, barred)) and first not in ring.locks:
                return False
        return False

    def _clear(self, name: str, barred: Set[str]) -> Skill:
        is_loose = self._ring.has(name, Affordance.GRABBABLE)
        return self._take(name, barred) if is_loose else self._use(name, barred)

    def _follow(self, path: list[Point], until: Callable[[], bool]) -> Skill:
        """Up to what is in the way, which may come into sight only at the last moment."""
        memory, plan, blockers = self._memory, self._player.plan, self._ring.blockers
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


def _job(name: Hashable, spots: Set[Point], run: Callable[[], Skill]) -> Errand:
    """It finds its own way, which it may have to clear."""
    return Errand(name, spots, lambda _: run())
