"""The order in which the default agent does its work."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from playprobe.agents.agent import Script
from playprobe.agents.auto.app_controls import AppControls
from playprobe.agents.auto.carrying import Carrying
from playprobe.agents.auto.discovery import Discovery
from playprobe.agents.auto.falsification import Falsification
from playprobe.agents.auto.fetching import Fetching
from playprobe.agents.auto.greedy_exploration import GreedyExploration
from playprobe.agents.auto.tasks import Source, Task, TaskRunner
from playprobe.agents.search import Search
from playprobe.core.geometry import Point
from playprobe.skills.causality import Mystery
from playprobe.skills.player import PATIENCE_SECONDS, Player
from playprobe.skills.touring import Touring
from playprobe.skills.walking import Skill, land

_ALL_PAIRS_UP_TO = 16
_PARTNERS = 4
_INVESTIGATIONS = 2
_LEAST_STEPS_FOR_CERTAINTY = 2000


class Explorer:
    def __init__(
        self,
        player: Player,
        seed: int,
        start: Point | None = None,
        runner: TaskRunner | None = None,
    ) -> None:
        self.runner = runner or TaskRunner(player)
        self.discovery = Discovery(player, self.runner)
        self.runner.start = start
        self.has_certain_model = False
        """Whether every cause was ruled in or out for everything that it watches."""
        self.foremost: Source = tuple
        """Tasks that go before all others."""
        self._has_idled = False
        self._player = player
        self._memory = player.memory
        self._random = random.Random(seed)
        self.falsification = Falsification(player, self.runner, self._random)
        self.carrying = Carrying(player, self.runner, partial(self._run, resets=False))
        self._app_controls = AppControls(player, self.runner, partial(self._run, resets=False))
        self._fetching = Fetching(player, self.runner)
        self.search = Search(player, self.falsification.margins, self._random)
        self._paired: set[tuple[str, str]] = set()
        self._left_alone: set[str] = set()
        self._revisited: set[str] = set()
        self._investigated: set[tuple[str, frozenset[str], int]] = set()
        self.runner.levers = self._suspects

    def play(self, *first: Callable[[], Script], thorough: bool) -> Script:
        """Without `thorough`, only what may open a way or bring something into reach."""
        self._player.distracted = lambda: bool(self.discovery.fleeting())
        yield from land(self._memory)
        self.runner.start = self.runner.start or self._memory.now.place
        # What changes with nothing used must be known before anything is blamed.
        traits = self._memory.traits
        yield from self._player.wait(max(traits.latency, traits.step_seconds))
        if traits.shifting:
            yield from GreedyExploration(self._player, self.runner).play()
            return (yield from self.falsification.play(self.runner.usable(self._memory.uses)))
        if traits.turn_speed < math.inf and not first:
            yield from self._tour()
        if traits.pocket:
            yield from self._fetching.play()
        phases = [*first, *self._phases(thorough=thorough)]
        finished: dict[Callable[[], Script], tuple[int, int]] = {}
        # Each phase is due again when something new has turned up since it ended.
        while phase := next((p for p in phases if finished.get(p) != self._finds()), None):
            yield from phase()
            finished[phase] = self._finds()
        yield from self._experiment()
        yield from self._discover()

    def _phases(self, *, thorough: bool) -> Iterator[Callable[[], Script]]:
        if self._memory.traits.inert:
            yield from (self._discover, self._revisit, self._watch)
        else:
            yield from (self._discover, self._revisit, self._experiment)
            if not self._memory.traits.pocket:
                yield self.carrying.play
            yield self._app_controls.play
            if thorough:
                yield from (self._singles, self._pairs, self._reverse, self._watch)
            yield from (self._subsets, self._investigate, self._make_certain, self._sweep)
        yield lambda: self.falsification.play(self._usable())
        if thorough:
            yield self._search_the_axes

    def _search_the_axes(self) -> Script:
        memory, resets = self._memory, self.runner.may_reset
        while memory.now.controls.axes and not self.search.is_saturated:
            if not (resets or memory.now.alive):
                return
            yield from self.search.episode(resets=resets)

    def step_off_ledges(self) -> Script:
        if not self._memory.traits.shifting:
            yield from self._run(self.discovery.ledges)
            yield from self._discover()

    @property
    def exhaustive(self) -> bool:
        """Once done: whether no way is left to anything that it has not reached."""
        return self.has_tried_all_uses and not self.carrying.has_moved_things

    @property
    def has_tried_all_uses(self) -> bool:
        """The same, but for ways that only a drag or a carry opens."""
        runner, start = self.runner, self.runner.start
        waylaid = self._player.waylaid.difference(self._memory.uses)
        if (
            start is None
            or self._memory.traits.shifting
            or waylaid
            or self._memory.traits.pocket
            or self._memory.now.controls.axes
            or runner.has_given_up("explore")
            or self._memory.terrain.has_given_up()
            or (self._memory.now.listing is None and self.discovery.has_lost_a_gate())
        ):
            return False
        if all(runner.planner.is_walled_off(task.spots, start) for task in runner.left):
            return True
        return (
            self.has_certain_model
            and not self.discovery.has_lost_a_gate()
            and runner.has_proved_the_rest_impossible()
        )

    def _finds(self) -> tuple[int, int]:
        return len(self.discovery.tried), len(self._memory.gates)

    def _run(self, *sources: Source, resets: bool = True) -> Script:
        """Whatever is new goes before the tasks asked for."""
        return self.runner.run(
            self.foremost, self.discovery.chases, self.discovery.news, *sources, resets=resets
        )

    def run_with(self, levers: Callable[[], Iterable[str]], *sources: Source) -> Script:
        """Run tasks, with more than the suspects to choose from."""
        self.runner.levers = lambda: [*self._suspects(), *levers()]
        yield from self._run(*sources)
        self.runner.levers = self._suspects

    def _suspects(self) -> list[str]:
        """The causes in the best explanation of anything that is watched or in the way."""
        causality, flipping = self._memory.causality, 0
        for subject in self.discovery.watched():
            for variable in subject.variables.values():
                if variable.outcomes and variable.flips:
                    own = causality.bits.get(subject.entity, 0)
                    flipping |= causality.forecast(subject, variable).flipped_by & ~own
        return [*self.runner.known_levers(), *causality.named(flipping)]

    @contextmanager
    def _undistracted(self) -> Iterator[None]:
        distracted, self._player.distracted = self._player.distracted, lambda: False
        yield
        self._player.distracted = distracted

    def _tour(self) -> Script:
        """Where turning takes time, the nearest thing is seldom the one to use next."""
        with self._undistracted():
            touring = Touring(self._player, self._random)
            yield from touring.visit(self.discovery.untried, self.discovery.try_from_here)

    def _discover(self) -> Script:
        self.discovery.second_chances()
        return self._run(self.discovery.ambushes)

    def _experiment(self) -> Script:
        """Use the suspects and look at what they may have changed, until nothing is in doubt."""
        return self._run(self.discovery.looks)

    def _sweep(self) -> Script:
        return self._run(self.discovery.corners)

    def _watch(self) -> Script:
        """Give things that appear after a while their chance, and once, with nothing used."""
        if self._memory.now.listing is not None:
            patience = max(PATIENCE_SECONDS, self._memory.now.cycle)
            yield from self._player.wait(max(0.0, patience - self._memory.now.seconds))
            if not self._has_idled:
                self._has_idled = True
                yield from self.runner.restart()
                with self._undistracted():
                    yield from self._player.wait(patience)

    def _revisit(self) -> Script:
        """Repeat what once brought out a thing that went away untried."""
        memory = self._memory
        for name in self.discovery.untried():
            if (
                name in memory.absent
                and name not in self._revisited
                and name not in self.discovery.tried
            ):
                self._revisited.add(name)
                yield from self.runner.restart()
                for earlier in memory.interactables[name]:
                    yield from self._use(earlier)
                yield from self._player.wait(memory.traits.latency)
                task = partial(self.discovery.first_use_of, name)
                yield from self.runner.run(task, resets=False)

    def _singles(self) -> Script:
        """Use each thing alone, and leave the world to go through its cycle undisturbed."""
        cycle = min(self._memory.now.cycle, PATIENCE_SECONDS)
        for name in self._usable() if cycle else ():
            if name not in self._left_alone and self.runner.colleagues.claim(("single", name)):
                self._left_alone.add(name)
                yield from self.runner.restart()
                yield from self._use(name)
                with self._undistracted():
                    yield from self._player.wait(cycle + self._memory.traits.latency)

    def _unpaired(self) -> dict[str, list[str]]:
        """For each thing, what is still to be used right after it, the nearest first."""
        memory, names = self._memory, self._usable()
        centres = {name: memory.entities[name].box.centre for name in names}
        partners = {
            name: sorted(names, key=lambda other: math.dist(centres[name], centres[other]))
            for name in names
        }
        most = None if len(names) <= _ALL_PAIRS_UP_TO else _PARTNERS + 1
        return {
            a: [b for b in partners[a][:most] if b != a and (a, b) not in self._paired]
            for a in names
        }

    def _pairs(self) -> Script:
        """Use each thing right after each other one or, among many, after its neighbours."""
        memory, pending, retried = self._memory, self._unpaired(), set[str]()

        def has_claim(first: str) -> bool:
            seconds = pending[first]
            while seconds and not self.runner.colleagues.claim(("pair", first, seconds[0])):
                self._paired.add((first, seconds.pop(0)))
            return bool(seconds)

        def chain(first: str, _: list[Point]) -> Skill:
            if has_claim(first) and not (yield from self._player.use(first)):
                return False
            while memory.now.alive and has_claim(first):
                second = pending[first].pop(0)
                self._paired.add((first, second))
                if self.runner.is_safe(second) and (yield from self._player.use(second)):
                    first = second
                elif memory.misses.get(second) and second not in retried:
                    retried.add(second)
                    pending[first].append(second)
                    self.runner.is_stranded = True
                    break
            return True

        def tasks() -> Iterator[Task]:
            for name in filter(pending.get, pending):
                if self._is_at_hand(name):
                    yield Task(("pair", name), memory.spots_to_use(name), partial(chain, name))

        return self._run(tasks)

    def _reverse(self) -> Script:
        """From a fresh start, use everything in the opposite order to the first time."""
        yield from self.runner.restart()
        for name in reversed(self._usable()):
            yield from self._use(name)
        yield from self._run(self.discovery.looks, resets=False)

    def _subsets(self) -> Script:
        """From fresh starts, use halves of everything, so that any two are once used apart.

        This finds causes whose effects cancel, and what goes wrong only without a preparation.
        """
        names = self._usable()
        self._random.shuffle(names)
        for bit in range(len(names).bit_length()):
            yield from self.runner.restart()
            yield from self._use(*(name for code, name in enumerate(names, 1) if code >> bit & 1))
            self.discovery.second_chances()
            yield from self._run(self.discovery.looks, resets=False)
            yield from self._experiment()

    def _make_certain(self) -> Script:
        """Rule out every other cause too, if that takes no longer than all work so far."""
        memory, deadline = self._memory, self._twice_as_late()
        looks = self.discovery.looks
        yield from self.run_with(self._usable, lambda: looks() if memory.steps < deadline else ())
        self.has_certain_model = (
            memory.steps < deadline and self.runner.has_proved_the_rest_impossible()
        )

    def _twice_as_late(self) -> int:
        return self._memory.steps + max(self._memory.steps, _LEAST_STEPS_FOR_CERTAINTY)

    def _investigate(self) -> Script:
        memory, deadline = self._memory, self._twice_as_late()
        for attempt in range(_INVESTIGATIONS):
            while memory.steps < deadline and (mystery := next(self._mysteries(attempt), None)):
                self._investigated.add((mystery.entity, mystery.suspects, attempt))
                yield from self._reenact(mystery)

    def _mysteries(self, attempt: int) -> Iterator[Mystery]:
        for mystery in self._memory.causality.mysteries():
            done = (mystery.entity, mystery.suspects, attempt) in self._investigated
            if not done and mystery.entity in self._memory.entities:
                yield mystery

    def _reenact(self, mystery: Mystery) -> Script:
        """Repeat what led to a change, slowly, with a look before and after each suspect."""
        yield from self.runner.restart()
        for name in mystery.history:
            if name in mystery.suspects:
                yield from self._take_stock(mystery.entity)
            yield from self._use(name)
            if name in mystery.suspects:
                yield from self._take_stock(mystery.entity)

    def _take_stock(self, name: str) -> Skill:
        yield from self._player.wait(self._memory.traits.latency)
        return (yield from self._player.look_at(name))

    def _usable(self) -> list[str]:
        tried = self.discovery.tried
        return [n for n in self._memory.uses if n in tried and self.runner.is_safe(n)]

    def _is_at_hand(self, name: str) -> bool:
        memory = self._memory
        there = name not in memory.absent or memory.comes_and_goes(name)
        return there and name in memory.entities and self.runner.is_safe(name)

    def _use(self, *names: str) -> Script:
        """Use each once, the nearest first, opening the way if need be."""
        pending, token = list(names), object()

        def use(name: str, _: list[Point]) -> Skill:
            done = yield from self._player.use(name)
            if done:
                pending.remove(name)
            return done

        def tasks() -> Iterator[Task]:
            for name in filter(self._is_at_hand, pending):
                yield Task((token, name), self._memory.spots_to_use(name), partial(use, name))

        return self.runner.run(self.discovery.chases, tasks, resets=False)
