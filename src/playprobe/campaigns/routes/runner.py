"""Plays a session with no trace and no rules, and returns to where it has been."""

import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playprobe.agents.search.features import digest_of
from playprobe.core.action import Action
from playprobe.core.entity import Affordance, Entity
from playprobe.core.errors import InputError, suggest
from playprobe.core.incident import Fault, Kind
from playprobe.core.observation import Observation
from playprobe.core.world import HasSnapshots, World
from playprobe.session.exploration import MAX_FINDINGS, Budget
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.skills.conditions import Condition

OBSERVED = "obs"
"""What the names of the signals that make up a learner's observation begin with."""
_USUAL_SIGNALS = 4
_SECONDS_BETWEEN_UPDATES = 0.1

Spot = tuple[float, ...]
"""Where an agent is: seen from above or, in a world without walking, in some of its signals."""
Track = NDArray[np.float64]
"""A row for each spot."""


class BudgetSpentError(Exception):
    pass


class Leg(NamedTuple):
    action: Action
    steps: int = 1


class _Trail(NamedTuple):
    """An episode so far, which shares its past with those that it branched from."""

    earlier: "_Trail | None"
    action: Action | None
    spot: Spot
    steps: int


class Bookmark(NamedTuple):
    trail: _Trail
    sighted: dict[str, Entity]
    snapshot: object
    digest: Hashable


@dataclass(frozen=True)
class Episode:
    actions: list[Action]
    track: Track
    """One row longer than `actions`."""
    fault: Fault | None = None
    """The intrusion that it ends in."""

    @property
    def legs(self) -> list[Leg]:
        return [Leg(action, len([*run])) for action, run in groupby(self.actions)]


class Runner:
    """A route ends where the goal holds or, without one, in an intrusion."""

    now: Observation
    trail: _Trail

    def __init__(
        self, world: World, setup: Setup, goal: Condition | None, signals: Sequence[str] = ()
    ) -> None:
        self.session = Session(world, replace(setup, rules=None))
        self.traits = world.traits
        self.walks = self.traits.speed > 0 and not signals
        self.has_snapshots = isinstance(world, HasSnapshots)
        self.mishaps: dict[tuple[Kind, str], tuple[Fault, list[Action]]] = {}
        """The other faults that it met, each with the actions that led to it."""
        self._world, self._goal = world, goal
        self._watched = goal.entities if goal else []
        self._sighted: dict[str, Entity] = {}
        self._intrusion: Fault | None = None
        self.allow(Budget(), lambda: None)
        self.session.reset()
        self.axes = ["x", "z"] if self.walks else _signals(self.session.now, signals)
        self.reset()

    def allow(self, budget: Budget, update: Callable[[], None]) -> None:
        """From now on. A step past the budget raises `BudgetSpentError`."""
        self._last_step = self.steps + budget.steps
        self._deadline, self._next_update = time.monotonic() + budget.seconds, 0.0
        self._update = update

    @property
    def steps(self) -> int:
        return self.session.steps

    @property
    def is_alive(self) -> bool:
        return self.now.alive and not (self.now.over or self._is_broken)

    def reset(self) -> None:
        self.session.reset()
        self._is_broken, self._intrusion, self._sighted = False, None, {}
        self.trail = _Trail(None, None, self._look(), 0)

    def step(self, action: Action) -> None:
        self._spend()
        self.session.step(action)
        trail, spot = self.trail, self._look()
        self._is_broken = self.session.broken or not -np.inf < sum(spot) < np.inf
        self.trail = _Trail(trail, action, trail.spot if self._is_broken else spot, trail.steps + 1)
        for fault in self.session.faults:
            self._note(fault)

    def follow(self, legs: Iterable[Leg]) -> None:
        for action, steps in legs:
            for _ in range(steps):
                if not self.is_alive:
                    return
                self.step(action)

    def has_arrived(self) -> bool:
        """A goal takes much longer to judge than most steps do, so ask after a leg."""
        if self._goal is None or self._is_broken:
            return self._intrusion is not None
        in_sight = {each.id: each for each in self.now.entities if each.id in self._watched}
        return bool(self._goal.would_hold((self._sighted | in_sight).values(), self.now))

    def episode(self) -> Episode:
        actions, spots, trail = [], [], self.trail
        while trail.earlier and trail.action:
            actions.append(trail.action)
            spots.append(trail.spot)
            trail = trail.earlier
        return Episode(actions[::-1], np.array([trail.spot, *spots[::-1]]), self._intrusion)

    def destination(self) -> Spot:
        """The middle of what it has intruded on, which no route changes, or else where it is."""
        named = self._intrusion.entities if self._intrusion and self.walks else ()
        middles = (each.box.centre[::2] for each in self.now.entities if each.id in named)
        return next(middles, self.trail.spot)

    def bookmark(self) -> Bookmark:
        snapshot = self._world.snapshot() if self.has_snapshots else None  # type: ignore[attr-defined]
        return Bookmark(self.trail, self._sighted, snapshot, digest_of(self.now))

    def return_to(self, bookmark: Bookmark) -> bool:
        """Whether it is there. Playing all again may end elsewhere in a world of chance."""
        self.trail = bookmark.trail
        if self.has_snapshots and not self._is_broken:
            self._world.restore(bookmark.snapshot)  # type: ignore[attr-defined]
            self.session.begin()
            self._sighted, self._intrusion = bookmark.sighted, None
            self._look()
            self.has_snapshots = digest_of(self.now) == bookmark.digest
            if self.has_snapshots:
                return True
        legs = self.episode().legs
        self.reset()
        self.follow(legs)
        return digest_of(self.now) == bookmark.digest

    def _spend(self) -> None:
        now = time.monotonic()
        if self.steps >= self._last_step or now >= self._deadline:
            raise BudgetSpentError
        if now >= self._next_update:
            self._next_update = now + _SECONDS_BETWEEN_UPDATES
            self._update()

    def _look(self) -> Spot:
        self.now = now = self.session.now
        if self._watched:
            # What is out of sight counts until a use may have changed it.
            still = (each for each in now.entities if Affordance.MOVES not in each.affordances)
            in_sight = {each.id: each for each in still if each.id in self._watched}
            self._sighted = in_sight if now.used else self._sighted | in_sight
        if self.walks:
            return now.position[::2]
        return tuple([float(now.properties.get(name, 0)) for name in self.axes])

    def _note(self, fault: Fault) -> None:
        if fault.kind is Kind.INTRUSION and self._goal is None:
            self._intrusion = fault
        elif (fault.kind, fault.key) not in self.mishaps and len(self.mishaps) < MAX_FINDINGS:
            self.mishaps[fault.kind, fault.key] = fault, self.episode().actions


def numbers_in(now: Observation) -> list[str]:
    return [name for name, value in now.properties.items() if isinstance(value, int | float)]


def _signals(now: Observation, chosen: Sequence[str]) -> list[str]:
    numbers = numbers_in(now)
    for name in chosen:
        if name not in numbers:
            hint = suggest(name, numbers) or f" It has: {', '.join(numbers[:20]) or 'none'}."
            raise InputError(f"Option signals: the agent has no number '{name}'.{hint}")
    observed = [name for name in numbers if name.startswith(OBSERVED)]
    if not (signals := [*chosen] or (observed or numbers)[:_USUAL_SIGNALS]):
        raise InputError("The agent neither walks nor has any number, so routes cannot differ.")
    return signals
