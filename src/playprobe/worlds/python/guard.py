"""Stands between the run and a world whose own code is under test."""

import logging
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from playprobe.core.action import Action
from playprobe.core.entity import Entity, Value
from playprobe.core.errors import InputError, PlayprobeError, TargetError
from playprobe.core.geometry import Box, Point
from playprobe.core.incident import Fault, Incident, Kind
from playprobe.core.observation import Observation
from playprobe.core.world import Traits, World

FAILURES = Exception, SystemExit
"""A game's way to quit is `sys.exit`, which must not end the test with the game's status."""

_JSON_BITS = 63
_OPTIONAL = (
    *("blueprint", "screenshot", "code_coverage", "logged", "doubts", "gestures"),
    *("snapshot", "restore"),
)


class Guarded:
    """Turns exceptions into faults, and NumPy values and shared dicts into plain snapshots."""

    def __init__(self, world: World) -> None:
        self.traits: Traits = world.traits
        self._world = world
        self._copies: dict[tuple[str, str], Entity] = {}
        for name in _OPTIONAL:
            if hasattr(world, name):
                setattr(self, name, partial(ask, getattr(world, name)))
        if truth := getattr(world, "truth", None):
            self.truth = lambda: ask(lambda: self._copied(truth(), "whole"))

    def reset(self, seed: int) -> None:
        ask(self._world.reset, seed)

    def observe(self, agent: str) -> Observation:
        now = ask(self._world.observe, agent)
        if not isinstance(now, Observation):
            raise InputError(f"observe gave {now!r:.60}, not an Observation. See docs/worlds.md.")
        observation: Observation = ask(self._plain, now)
        return observation

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        try:
            return self._world.step(actions) or ()
        except PlayprobeError:
            raise
        except FAILURES as error:
            return [fault_from(error, Kind.CRASH)]

    def close(self) -> None:
        close(self._world)

    def _plain(self, now: Observation) -> Observation:
        return replace(
            now,
            position=_point(now.position),
            entities=self._copied(now.entities, "whole"),
            places=tuple(now.places),
            listing=None if now.listing is None else self._copied(now.listing, "listed"),
            ready=tuple(now.ready),
            used=tuple(now.used),
            properties=_values(now.properties),
        )

    def _copied(self, entities: Iterable[Entity], view: str) -> tuple[Entity, ...]:
        """Each is the same object as before for as long as it is equal."""
        copies = []
        for entity in entities:
            box, affordances = Box(*map(_point, entity.box)), frozenset(entity.affordances)
            values = _values(entity.properties)
            copy = Entity(entity.id, entity.kind, box, affordances, values, entity.breed)
            if copy != self._copies.get((view, entity.id)):
                self._copies[view, entity.id] = copy
            copies.append(self._copies[view, entity.id])
        return tuple(copies)


def fault_from(error: BaseException, kind: Kind) -> Fault:
    name, where = type(error).__name__, traceback.extract_tb(error.__traceback__)[-1].name
    detail = "".join(traceback.format_exception(error))
    return Fault(kind, f"{name} in {where}", f"{name}: {error}", detail=detail)


def close(world: Any) -> None:
    try:
        ask(world.close)
    except TargetError as error:
        logging.getLogger("playprobe").warning("The world did not close: %s", error)


def ask(method: Callable[..., Any], *arguments: object) -> Any:
    try:
        return method(*arguments)
    except PlayprobeError:
        raise
    except FAILURES as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{where.filename}, line {where.lineno}"
        raise TargetError(f"{place}: {type(error).__name__}: {error}") from error


def _point(point: Iterable[float]) -> Point:
    x, y, z = map(float, point)
    return x, y, z


def _values(properties: Mapping[str, Any]) -> dict[str, Value]:
    plain = {
        name: each.item() if hasattr(each, "item") else each for name, each in properties.items()
    }
    for name, each in plain.items():
        if isinstance(each, int) and each.bit_length() > _JSON_BITS:
            plain[name] = float(each)
        if not isinstance(each, Value | None):
            raise InputError(
                f"The property '{name}' is {each!r:.60}. Give a number, text or a Boolean."
            )
    return plain
