"""`diverse`: keep the places and times that were reached, return to one, and go on from there.

Once a route is known, each further one is a detour: a fresh search from the start to a place or two
in the archive, and another from there to where a route ended. All lean on the ways found so far.
"""

import math
import random
from collections.abc import Hashable
from itertools import accumulate
from pathlib import Path
from typing import ClassVar

import numpy as np

from playprobe.campaigns.routes import cells
from playprobe.campaigns.routes.book import Book
from playprobe.campaigns.routes.cells import Cells, Stop, Ways
from playprobe.campaigns.routes.runner import Leg, Runner, Spot, Track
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
from playprobe.session.measures import Ended
from playprobe.skills.plan import rounded

_FRUITLESS_DETOURS_A_ROUTE = 20
"""The more routes there are, the more are likely to be left."""
_VIAS_TO_CHOOSE_FROM = 4
_LEGS_A_TRY = 3
_LONGEST_WAIT = 256
_CELLS_AHEAD = 8
_SHORTEST_DETOUR = 3_000
_SURVEY_STEPS = 1_000
_CELLS_A_SPAN = 10


class Diverse:
    options: ClassVar[type[SearchOptions]] = SearchOptions

    def __init__(
        self, runner: Runner, book: Book, seed: int, options: SearchOptions, out: Path
    ) -> None:
        self._runner, self._book = runner, book
        self._rng = random.Random(seed)
        self._grain: Spot = (1.0,) * len(runner.axes)
        self._archive, self._ways = Cells(runner, self._rng), Ways()
        self._ends: list[cells.Key] = []
        self._is_timed = False
        """Whether anything moves by itself, so that it matters when a place is reached."""
        self._firsts: dict[str, Hashable] = {}
        self._noted: dict[str, Entity] = {}
        self._key: cells.Key = None, frozenset(), None

    def run(self) -> Ended:
        runner, book, archive = self._runner, self._book, self._archive
        if runner.has_arrived():
            book.enter()
            return Ended.GOAL
        if not runner.walks:
            self._survey()
        self._key = self._here()
        archive.file(self._key)
        start = archive.choose()
        while not book.entries:
            if archive.is_exhausted:
                return Ended.BUDGET if archive.is_full else Ended.SATURATED
            self._go_on(archive)
        allowance, fruitless = max(_SHORTEST_DETOUR, runner.steps // 4), 0
        while not book.is_full and fruitless < _FRUITLESS_DETOURS_A_ROUTE * len(book.entries):
            known, until = len(book.entries), runner.steps + allowance // 2
            while runner.steps < until and not (archive.is_exhausted or book.is_full):
                self._go_on(archive)
            self._detour(start, allowance, vias=1 + fruitless % 2)
            fruitless = 0 if len(book.entries) > known else fruitless + 1
        return Ended.GOAL if book.is_full else Ended.SATURATED

    def reached(self) -> Track:
        spots = [
            each.checkpoint.bookmark.trail.spot for each in self._archive.archive.entries.values()
        ]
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
                runner.follow([any_leg(runner, self._rng)])
            tracks.append(runner.episode().track)
            runner.reset()
        if tracks:
            is_whole = (np.vstack(tracks) % 1 == 0).all(axis=0)
            self._grain = tuple(np.where(is_whole, 1, spans(tracks) / _CELLS_A_SPAN).tolist())

    def _detour(self, stop: Stop, allowance: int, vias: int) -> None:
        trodden = np.vstack([entry.episode.track for entry in self._book.entries]) / self._grain

        def remoteness(stop: Stop) -> float:
            gaps = trodden - np.divide(stop.bookmark.trail.spot, self._grain)
            return float(np.linalg.norm(gaps, axis=1).min())

        for _ in range(vias):
            drawn = self._rng.choices(self._archive.keys, k=_VIAS_TO_CHOOSE_FROM)
            via = max(filter(None, map(self._archive.earliest, drawn)), key=remoteness)
            outward = self._head_for(via.key, stop, allowance, stops_there=True)
            stop = outward.earliest(via.key) or via
        self._head_for(self._rng.choice(self._ends), stop, allowance, stops_there=False)

    def _head_for(self, aim: cells.Key, stop: Stop, steps: int, *, stops_there: bool) -> Cells:
        runner, until = self._runner, self._runner.steps + steps
        archive = Cells(runner, self._rng, self._ways.slopes_to(aim))
        self._return_to(stop)
        archive.file(self._key)
        while runner.steps < until and not (self._book.is_full or archive.is_exhausted):
            if (stops_there and archive.earliest(aim)) or self._go_on(archive):
                break
        return archive

    def _return_to(self, stop: Stop) -> None:
        self._noted.clear()
        self._key = stop.key
        if not self._runner.return_to(stop.bookmark):
            self._key = self._here()

    def _go_on(self, archive: Cells) -> bool:
        """Whether it has arrived."""
        runner = self._runner
        self._return_to(stop := archive.choose())
        if runner.has_arrived():
            return False  # Walking on from the goal would pass for another way to it.
        # Where returning means playing all again, going on a while makes it worth the cost.
        legs = _LEGS_A_TRY + (0 if runner.has_snapshots else stop.ticks // LONGEST_LEG)
        for _ in range(legs):
            action, steps = self._leg(archive) if runner.walks else any_leg(runner, self._rng)
            for left in reversed(range(steps if runner.is_alive else 0)):
                before = runner.trail.spot
                runner.step(action)
                if not runner.is_alive:
                    break
                self._file(archive, is_end_of_leg=not left)
                if isinstance(action, Move) and runner.trail.spot == before:
                    break
            if runner.has_arrived():
                self._ends.append(self._key)
                self._book.enter()
                return True
        return False

    def _leg(self, archive: Cells) -> Leg:
        rng, now, traits = self._rng, self._runner.now, self._runner.traits
        if now.ready and rng.random() < 0.5:
            return Leg(Press(rng.choice(now.ready)))
        if now.controls.keys and rng.random() < 0.1:
            return Leg(Key(rng.choice(now.controls.keys)))
        if self._is_timed and rng.random() < 0.1:
            return Leg(Wait(), any_length(rng, _LONGEST_WAIT))
        if rng.random() < 0.6 and (leg := self._downhill(archive.slopes)):
            return leg
        steps, angle = any_length(rng), rng.uniform(0, math.tau)
        length = steps * traits.speed * traits.step_seconds
        goal = along(now.position, (math.cos(angle), 0, math.sin(angle)), length + traits.radius)
        if now.entities and rng.random() < 0.25:
            entity = rng.choice(now.entities)
            goal = entity.box.centre
            is_usable = Affordance.SELECTABLE in entity.affordances and entity.id not in now.ready
            if is_usable and math.dist(now.position, goal) <= traits.reach:
                return Leg(Aim(entity.id), steps)
        return Leg(Move(rounded(goal) or now.position), steps)

    def _downhill(self, slopes: cells.Slopes) -> Leg | None:
        key, now, traits = self._key, self._runner.now, self._runner.traits
        for _ in range(any_length(self._rng, _CELLS_AHEAD) if key in slopes else 0):
            key = slopes[key][1]
        if key[0] == self._key[0] or not isinstance(place := key[0], tuple) or len(place) != 3:
            return None
        steps = math.ceil(math.dist(now.position, place) / (traits.speed * traits.step_seconds))
        return Leg(Move(rounded(place) or place), steps)

    def _file(self, archive: Cells, *, is_end_of_leg: bool) -> None:
        if has_moved_on := (key := self._here()) != self._key:
            self._ways.add(self._key, key)
            self._key = key
        if has_moved_on or is_end_of_leg:
            archive.file(key, even_if_late=is_end_of_leg and self._is_timed)

    def _here(self) -> cells.Key:
        runner, now, state = self._runner, self._runner.now, self._key[1]
        self._is_timed |= now.cycle > 0
        for entity in now.entities:
            if Affordance.MOVES in entity.affordances:
                self._is_timed = True
            elif self._noted.get(entity.id) is not entity:
                state = self._with(entity, state)
        if runner.walks and now.place:
            return now.place, state, now.holding
        cell = [at // grain for at, grain in zip(runner.trail.spot, self._grain, strict=True)]
        return tuple(cell), state, now.holding

    def _with(self, entity: Entity, state: cells.State) -> cells.State:
        """A measure that is no whole number would make each state a new one."""
        self._noted[entity.id] = entity
        look = tuple([each for each in entity.properties.values() if not isinstance(each, float)])
        changed = [(entity.id, look)] * (self._firsts.setdefault(entity.id, look) != look)
        if not (state or changed):
            return state
        return frozenset([*changed, *(pair for pair in state if pair[0] != entity.id)])
