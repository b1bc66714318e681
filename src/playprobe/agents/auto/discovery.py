"""The tasks that turn up new things: places, interactables, and what they do."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from playprobe.agents.auto.tasks import Task, TaskRunner
from playprobe.core.action import Wait
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Point
from playprobe.core.observation import Place
from playprobe.skills.plan import StepOff
from playprobe.skills.player import Player
from playprobe.skills.variables import Subject
from playprobe.skills.walking import Skill
from playprobe.skills.witness import BLOCKS

# Odd, so that a switch is left on, and more than two, for what breaks on a later use.
_REPEATS = 3
_MOST_REPEATS = 50
_SAME_GAP = 1.5
_TRIES_AT_A_GAP = 4
_ON_TOP = 0.5
_UNWATCHED = frozenset({Affordance.CONTROL, Affordance.MOVES})


class Discovery:
    def __init__(self, player: Player, runner: TaskRunner) -> None:
        self.tried: set[str] = set()
        self.repeats = 1 if player.memory.traits.inert else _REPEATS
        self._player = player
        self._memory = player.memory
        self._runner = runner
        self._tried_ledges: set[Point] = set()
        self._barred: set[tuple[Point, Point]] = set()
        """Spots, each with a ledge that something such as a closed door kept the player from."""

    def untried(self) -> list[str]:
        return [
            name
            for name in self._memory.interactables
            if name not in self.tried and self._runner.is_safe(name)
        ]

    def fleeting(self) -> list[str]:
        """Untried things that are here now and may soon be gone."""
        memory = self._memory
        return [
            name
            for name in (self.untried() if memory.now.listing else ())
            if name not in memory.absent
            and memory.comes_and_goes(name)
            and not self._runner.has_given_up(self._task_name(name))
            and name not in memory.misses
            and memory.sees(name)
        ]

    def chases(self) -> Iterator[Task]:
        return map(self._first_use, self.fleeting())

    def news(self) -> Iterator[Task]:
        memory = self._memory
        yield Task("explore", memory.terrain.frontier, self._player.explore, each_spot=True)
        yield from (self._first_use(name) for name in self.untried() if name not in memory.absent)

    def first_use_of(self, name: str) -> Iterator[Task]:
        if name in self.untried() and name not in self._memory.absent:
            yield self._first_use(name)

    def ambushes(self) -> Iterator[Task]:
        return map(self._first_use, filter(self._memory.comes_and_goes, self.untried()))

    def looks(self) -> Iterator[Task]:
        """At what may have changed out of sight."""
        for subject in self.watched():
            name = subject.entity
            run = partial(self._look_at, name)
            teaches = None if self._needs_a_second_look(subject) else subject
            yield Task(_look(subject), self._memory.lookouts(name), run, subject=teaches)

    def _needs_a_second_look(self, subject: Subject) -> bool:
        """An explanation counts only once it has foretold a sighting."""
        changed = any(variable.outcomes for variable in subject.variables.values())
        return changed and not (subject.predicted or self._memory.causality.is_current(subject))

    def has_lost_a_gate(self) -> bool:
        """Whether one may have opened unseen, since it could not be looked at."""
        memory, runner = self._memory, self._runner
        return any(
            not memory.lookouts(subject.entity) or runner.has_given_up(_look(subject))
            for subject in self.watched()
            if subject.entity in memory.gates
        )

    def watched(self) -> list[Subject]:
        memory = self._memory
        return [
            subject
            for (name, listed), subject in memory.causality.subjects.items()
            if not listed
            and name in memory.entities
            and name not in memory.absent
            and not memory.entities[name].affordances & _UNWATCHED
            and (name in memory.gates or subject.variables.keys() - {BLOCKS})
        ]

    def corners(self) -> Iterator[Task]:
        """To triggers, and to corners that were only seen from afar."""
        memory, terrain = self._memory, self._memory.terrain
        for name, entity in memory.entities.items():
            if Affordance.TRIGGER in entity.affordances:
                spots = set(terrain.near(entity.box.centre, _ON_TOP))
                if not any(spot in memory.visited for spot in spots):
                    yield Task(("touch", name), spots, self._go)
        yield Task("sweep", terrain.places.keys() - memory.inspected, self._go, each_spot=True)

    def ledges(self) -> Iterator[Task]:
        places = self._memory.terrain.places.values()
        spots = {place.position for place in places if place.ledges and self._ledges_of(place)}
        yield Task("ledge", spots, self._step_off, each_spot=True)

    def _ledges_of(self, place: Place) -> list[Point]:
        return [
            ledge
            for ledge in place.ledges
            if ledge not in self._tried_ledges and (place.position, ledge) not in self._barred
        ]

    def second_chances(self) -> None:
        for name in self.untried():
            self._runner.forgive(self._task_name(name))

    def _task_name(self, name: str) -> tuple[str, str, bool]:
        # What comes into sight deserves new tries, however often it was tried unseen.
        return "use", name, bool(self._memory.vantages[name])

    def _first_use(self, name: str) -> Task:
        self._memory.misses.pop(name, None)
        spots = self._memory.spots_to_use(name)
        return Task(self._task_name(name), spots, lambda _: self._try_out(name, self._player.use))

    def try_from_here(self, name: str) -> Skill:
        return self._try_out(name, self._player.use_from_here)

    def _try_out(self, name: str, use: Callable[[str], Skill]) -> Skill:
        """Use it a few times, and go on for as long as that runs new code."""
        player, memory = self._player, self._memory
        if not (yield from use(name)):
            return False
        self.tried.add(name)
        if not memory.comes_and_goes(name):
            yield from player.wait(memory.traits.latency)
        left = self.repeats - 1
        for _ in range(_MOST_REPEATS):
            novelty = memory.novelty
            if not (left and (yield from use(name))):
                break
            # Two more at a time, so that their number stays odd.
            left += 1 if memory.novelty > novelty and left < self.repeats else -1
        return True

    def _look_at(self, name: str, _: list[Point]) -> Skill:
        memory = self._memory
        if not (yield from self._player.look_at(name)):
            return False
        while not memory.settled:
            yield Wait()
        return memory.causality.is_current(memory.causality.subjects[name, False])

    def _go(self, path: list[Point]) -> Skill:
        yield from self._player.follow(path)
        return path[-1] in self._memory.visited

    def _step_off(self, path: list[Point]) -> Skill:
        memory, places, spot = self._memory, self._memory.terrain.places, path[-1]
        ledge = min(self._ledges_of(places[spot]))
        if not (yield from self._go(path)):
            return False
        # One fall stands for the whole gap.
        untried = {other for place in places.values() for other in place.ledges}
        gap = [ledge]
        for member in gap:
            joined = {other for other in untried if math.dist(member, other) < _SAME_GAP}
            untried -= joined
            gap += joined
        self._tried_ledges.update(gap)
        if not self._runner.colleagues.claim(("ledge", min(gap))):
            return True
        done = yield from self._player.perform(StepOff(position=spot, towards=ledge))
        if memory.now.alive and memory.now.place == spot:
            self._barred.add((spot, ledge))
            if sum(barred in gap for _, barred in self._barred) < _TRIES_AT_A_GAP:
                self._tried_ledges.difference_update(gap)
        return done


def _look(subject: Subject) -> tuple[str, str, int]:
    return "look", subject.entity, subject.span.rank
