"""Observations and actions as the arrays of fixed size that a learner needs."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from playprobe.core.action import Action, Aim, Input, Move, Press, Wait
from playprobe.core.entity import Affordance, Entity
from playprobe.core.errors import InputError
from playprobe.core.geometry import along, degrees_between, offset
from playprobe.core.observation import Observation
from playprobe.core.world import Traits

Vector = NDArray[np.float32]

_COMPASS = [(math.cos(n * math.tau / 8), 0.0, math.sin(n * math.tau / 8)) for n in range(8)]
_NEAREST = 8
_PROPERTIES = 3
_FLAGS = (
    Affordance.SELECTABLE,
    Affordance.BLOCKS,
    Affordance.TRIGGER,
    Affordance.HURTS,
    Affordance.MOVES,
)
_PER_ENTITY = 5 + len(_FLAGS) + _PROPERTIES
_LARGEST = 1e6
_DEAD_ZONE = 0.1


class Coding:
    """One agent's, with the properties and controls that it has at the start."""

    def __init__(self, first: Observation, traits: Traits, *, continuous: bool) -> None:
        self._traits = traits
        self._own = [name for name, value in first.properties.items() if _is_number(value)]
        self._axes = first.controls.axes
        self.observation_space = spaces.Box(-_LARGEST, _LARGEST, self.encode(first).shape)
        self.action_space: spaces.Space[Any] = spaces.Discrete(1 + len(_COMPASS) + _NEAREST)
        if self._axes:
            lows, highs = np.array([(axis.low, axis.high) for axis in self._axes], np.float32).T
            self.action_space = spaces.Box(lows, highs)
        elif continuous:
            self.action_space = spaces.Box(-1, 1, (3,))

    def encode(self, now: Observation) -> Vector:
        things = np.zeros((_NEAREST, _PER_ENTITY))
        for row, entity in zip(things, _nearest(now), strict=False):
            values = list(_describe(entity, now))[:_PER_ENTITY]
            row[: len(values)] = values
        own = [value if _is_number(value := now.properties.get(n)) else 0 for n in self._own]
        numbers = [*now.position, *(now.facing or (0, 0, 0)), *_exits(now), *things.flat, *own]
        return np.asarray(
            np.nan_to_num(np.array(numbers, float).clip(-_LARGEST, _LARGEST)), np.float32
        )

    def decode(self, action: Any, now: Observation) -> Action:
        values = np.asarray(action, float).ravel().tolist()
        is_discrete = isinstance(self.action_space, spaces.Discrete)
        fits = len(values) == math.prod(self.action_space.shape or ()) and math.isfinite(
            sum(values)
        )
        if not fits or (is_discrete and not self.action_space.contains(int(values[0]))):
            raise InputError(f"The action {action!r:.60} is not in {self.action_space}.")
        if self._axes:
            return Input(tuple(values))
        if is_discrete:
            choice = int(values[0]) - 1
            if choice >= len(_COMPASS):
                return self._use(_nearest(now)[choice - len(_COMPASS) :], now)
            return Move(along(now.position, _COMPASS[choice])) if choice >= 0 else Wait()
        x, z, use = values
        if use > 0 and (
            ready := [entity for entity in _nearest(now) if self._is_near(entity, now)]
        ):
            return self._use(ready, now)
        length = math.hypot(x, z)
        return Move(along(now.position, (x, 0, z), 1 / length)) if length > _DEAD_ZONE else Wait()

    def _use(self, entities: list[Entity], now: Observation) -> Action:
        """The next step towards using the first of them."""
        if not entities:
            return Wait()
        if (entity := entities[0]).id in now.ready:
            return Press(entity.id)
        return Aim(entity.id) if self._is_near(entity, now) else Move(entity.box.centre)

    def _is_near(self, entity: Entity, now: Observation) -> bool:
        is_in_reach = math.dist(now.position, entity.box.centre) <= self._traits.reach
        return entity.id in now.ready or (
            is_in_reach and Affordance.SELECTABLE in entity.affordances
        )


def _is_number(value: object) -> bool:
    return isinstance(value, int | float)


def _nearest(now: Observation) -> list[Entity]:
    """Scenery, which affords nothing, is left out."""
    things = (entity for entity in now.entities if entity.affordances)
    return sorted(things, key=lambda e: (math.dist(now.position, e.box.centre), e.id))[:_NEAREST]


def _describe(entity: Entity, now: Observation) -> Iterator[float]:
    yield from (1, *offset(now.position, entity.box.centre), entity.id in now.ready)
    yield from (flag in entity.affordances for flag in _FLAGS)
    yield from (float(v) for _, v in sorted(entity.properties.items()) if _is_number(v))


def _exits(now: Observation) -> list[bool]:
    here = next((place for place in now.places if place.position == now.place), None)
    ways = [offset(here.position, end) for end in here.exits] if here else []
    return [any(degrees_between((x, 0, z), to) <= 22.5 for x, _, z in ways) for to in _COMPASS]
