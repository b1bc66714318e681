"""`diverse`: keep the places and times that were reached, return to one, and go on from there.

Once a route is known, each further one is a detour: a fresh search from some place in the archive
to where the first route ended.
"""

import heapq
import math
import random
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import accumulate, count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from playprobe.campaigns.routes.book import Book
from playprobe.campaigns.routes.runner import Bookmark, Leg, Runner, Spot, Track
from playprobe.campaigns.routes.search import (
    LONGEST_LEG,
    SearchOptions,
    any_leg,
    any_length,
    spans,
)
from playprobe.core.action import Aim, Key, Move, Press, Wait
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import along
from playprobe.run.result import Ended
from playprobe.skills.plan import rounded

MOST_CELLS = 100_000
TRIES_OF_EACH_CELL = 40
FRUITLESS_DETOURS = 30
_LATER_STOPS = 8
_LEGS_A_TRY = 3
_LONGEST_WAIT = 256
_SHORTEST_DETOUR = 5_000
_SURVEY_STEPS = 1_000
_CELLS_A_SPAN = 10

State = frozenset[tuple[str, Hashable]]
"""The entities that were last seen otherwise than at first, and how."""


class _Stop(NamedTuple):
    bookmark: Bookmark
    state: State


@dataclass(slots=True)
class _Cell:
    earliest: _Stop
    later: list[_Stop] = field(default_factory=list)
    tries: int = 0

    @property
    def spot(self) -> Spot:
        return self.earliest.bookmark.trail.spot


class _Archive:
    """The least tried cell is next. With an `aim`, those near it get more tries."""

    def __init__(self, chance: random.Random, grain: Spot, aim: Spot | None = None) -> None:
        self.cells: dict[Hashable, _Cell] = {}
        self._queue: list[tuple[float, int, _Cell]] = []
        self._chance, self._grain, self._aim = chance, grain, aim
        self._serials = count()

    @property
    def is_exhausted(self) -> bool:
        return self._queue[0][-1].tries >= TRIES_OF_EACH_CELL

    def add(self, key: Hashable, stop: _Stop) -> None:
        if len(self.cells) < MOST_CELLS:
            self.cells[key] = cell = _Cell(stop)
            self._enqueue(cell)

    def next_stop(self) -> _Stop:
        cell = heapq.heappop(self._queue)[-1]
        cell.tries += 1
        self._enqueue(cell)
        is_later = cell.later and self._chance.random() < 0.5
        return self._chance.choice(cell.later) if is_later else cell.earliest

    def _enqueue(self, cell: _Cell) -> None:
        rank = cell.tries + self._chance.random()
        if self._aim:
            offsets = zip(cell.spot, self._aim, self._grain, strict=True)
            rank = (rank + 1) ** 2 * (3 + math.hypot(*((a - b) / g for a, b, g in offsets)))
        heapq.heappush(self._queue, (rank, next(self._serials), cell))


class Diverse:
    options = SearchOptions

    def __init__(
        self, runner: Runner, book: Book, seed: int, options: SearchOptions, out: Path
    ) -> None:
        self._runner, self._book = runner, book
        self._chance = random.Random(seed)
        self._grain: Spot = (1.0,) * len(runner.axes)
        self._archive = _Archive(self._chance, self._grain)
        self._is_timed = False
        """Whether anything moves by itself, so that it matters when a place is reached."""
        self._firsts: dict[str, Hashable] = {}
        self._noted: dict[str, Entity] = {}
        self._state: State = frozenset()

    def run(self) -> Ended:
        runner, book, archive = self._runner, self._book, self._archive
        if runner.has_arrived():
            book.enter()
            return Ended.GOAL
        if not runner.walks:
            self._survey()
        self._file(archive, is_end_of_leg=False)
        while not book.entries:
            if archive.is_exhausted:
                return Ended.SATURATED if len(archive.cells) < MOST_CELLS else Ended.BUDGET
            self._go_on(archive)
        allowance, fruitless = max(_SHORTEST_DETOUR, runner.steps), 0
        while not book.is_full and fruitless < FRUITLESS_DETOURS:
            known, until = len(book.entries), runner.steps + allowance // 8
            while runner.steps < until and not (archive.is_exhausted or book.is_full):
                self._go_on(archive)
            self._detour(allowance)
            fruitless = 0 if len(book.entries) > known else fruitless + 1
        return Ended.GOAL if book.is_full else Ended.SATURATED

    def reached(self) -> Track:
        spots = [cell.spot for cell in self._archive.cells.values()]
        return np.array(spots).reshape(-1, len(self._grain))

    def qd_scores(self) -> list[tuple[int, float]]:
        """The quickest route scores 1, and one that takes twice as long a half."""
        entries = self._book.entries
        lengths = [len(entry.episode.actions) or 1 for entry in entries]
        scores = accumulate(min(lengths) / length for length in lengths)
        return [(0, 0.0), *zip((entry.found_after for entry in entries), scores, strict=True)]

    def _survey(self) -> None:
        """Signals come in any unit, so random play shows how wide a cell should be."""
        runner, tracks = self._runner, []
        while runner.steps < _SURVEY_STEPS and runner.is_alive:
            while runner.steps < _SURVEY_STEPS and runner.is_alive:
                runner.follow([any_leg(runner, self._chance)])
            tracks.append(runner.episode().track)
            runner.reset()
        if tracks:
            is_whole = (np.vstack(tracks) % 1 == 0).all(axis=0)
            self._grain = tuple(np.where(is_whole, 1, spans(tracks) / _CELLS_A_SPAN).tolist())

    def _detour(self, allowance: int) -> None:
        runner, until = self._runner, self._runner.steps + allowance
        via = self._chance.choice([*self._archive.cells.values()])
        archive = _Archive(self._chance, self._grain, self._book.destination)
        archive.add(None, via.earliest)
        while runner.steps < until and not (self._book.is_full or archive.is_exhausted):
            if self._go_on(archive):
                return

    def _go_on(self, archive: _Archive) -> bool:
        """Whether it has arrived."""
        runner, (bookmark, self._state) = self._runner, archive.next_stop()
        runner.return_to(bookmark)
        self._noted.clear()
        # Where returning means playing all again, going on a while makes it worth the cost.
        legs = _LEGS_A_TRY + (0 if runner.has_snapshots else bookmark.trail.steps // LONGEST_LEG)
        for _ in range(legs):
            action, steps = self._leg() if runner.walks else any_leg(runner, self._chance)
            for left in reversed(range(steps if runner.is_alive else 0)):
                before = runner.trail.spot
                runner.step(action)
                is_stuck = isinstance(action, Move) and runner.trail.spot == before
                if is_stuck or not runner.is_alive:
                    break
                self._file(archive, is_end_of_leg=not left)
            if runner.has_arrived():
                self._book.enter()
                return True
        return False

    def _leg(self) -> Leg:
        chance, now, traits = self._chance, self._runner.now, self._runner.traits
        if now.ready and chance.random() < 0.5:
            return Leg(Press(chance.choice(now.ready)))
        if now.controls.keys and chance.random() < 0.1:
            return Leg(Key(chance.choice(now.controls.keys)))
        if self._is_timed and chance.random() < 0.1:
            return Leg(Wait(), any_length(chance, _LONGEST_WAIT))
        steps, angle = any_length(chance), chance.uniform(0, math.tau)
        length = steps * traits.speed * traits.step_seconds
        goal = along(now.position, (math.cos(angle), 0, math.sin(angle)), length + traits.radius)
        if now.entities and chance.random() < 0.25:
            entity = chance.choice(now.entities)
            goal = entity.box.centre
            is_usable = Affordance.SELECTABLE in entity.affordances and entity.id not in now.ready
            if is_usable and math.dist(now.position, goal) <= traits.reach:
                return Leg(Aim(entity.id), steps)
        return Leg(Move(rounded(goal) or now.position), steps)

    def _file(self, archive: _Archive, *, is_end_of_leg: bool) -> None:
        runner, now = self._runner, self._runner.now
        for entity in now.entities:
            if self._noted.get(entity.id) is not entity:
                self._note(entity)
        place: Hashable = now.place
        if not (runner.walks and place):
            place = tuple([at // g for at, g in zip(runner.trail.spot, self._grain, strict=True)])
        cell = archive.cells.get(key := (place, self._state, now.holding))
        if cell is None:
            archive.add(key, _Stop(runner.bookmark(), self._state))
        elif runner.trail.steps < cell.earliest.bookmark.trail.steps:
            cell.earliest = _Stop(runner.bookmark(), self._state)
        elif is_end_of_leg and self._is_timed:
            cell.later.append(_Stop(runner.bookmark(), self._state))
            if len(cell.later) > _LATER_STOPS:
                cell.later.pop(self._chance.randrange(_LATER_STOPS))
        self._is_timed |= now.cycle > 0

    def _note(self, entity: Entity) -> None:
        if Affordance.MOVES in entity.affordances:
            self._is_timed = True
            return
        self._noted[entity.id] = entity
        look = tuple([each for each in entity.properties.values() if not isinstance(each, float)])
        is_as_at_first = self._firsts.setdefault(entity.id, look) == look
        if self._state or not is_as_at_first:
            others = [pair for pair in self._state if pair[0] != entity.id]
            self._state = frozenset(others if is_as_at_first else [*others, (entity.id, look)])
