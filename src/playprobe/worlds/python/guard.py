"""Stands between the run and a world whose own code is under test."""

import logging
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ConfigDict, FiniteFloat, TypeAdapter, ValidationError

from playprobe.core.action import Action
from playprobe.core.entity import Entity
from playprobe.core.errors import InputError, PlayprobeError, TargetError
from playprobe.core.incident import Fault, Incident, Kind
from playprobe.core.observation import Observation, Place
from playprobe.core.options import explain
from playprobe.core.world import Blueprint, Traits, World
from playprobe.protocol.probe.messages import FAULTS, AnyEntity, AnyTraits, Properties, read_as
from playprobe.worlds.python import FAILURES
from playprobe.worlds.python.exceptions import fault_from, fault_from_hang
from playprobe.worlds.python.watchdog import Hang, Watchdog

T = TypeVar("T")

_PLACES_KEPT = 100_000
_LEAST_SECONDS_TO_START = 30.0
_KINDS = *FAULTS, Kind.INTRUSION
_OPTIONAL: dict[str, Any] = {
    "blueprint": Blueprint,
    "screenshot": bytes | None,
    "code_coverage": dict[str, dict[str, bool]],
    "logged": list[str] | None,
    "doubts": list[str],
    "gestures": list[str],
    "snapshot": Any,
    "restore": Any,
}
_WITHOUT_A_START = {"blueprint": Blueprint(), "screenshot": b"", "code_coverage": {}}
_ORIGIN = 0.0, 0.0, 0.0
_NOWHERE = Place(_ORIGIN, exits=())
_Truth = Annotated[bool, BeforeValidator(bool)]
_SEEN = read_as(
    Observation,
    seconds=(FiniteFloat, ...),
    alive=(_Truth, True),
    over=(_Truth, False),
    **dict.fromkeys(("entities", "places"), (tuple[Any, ...], ...)),
    listing=(tuple[Any, ...] | None, None),
    properties=(Properties, {}),
)


class _Form:
    """Checks what a member gives, as a probe's replies are checked, and makes a plain copy."""

    def __init__(self, member: str, kind: Any) -> None:
        self._member = member
        anew = ConfigDict(revalidate_instances="always")
        self._adapter = TypeAdapter(list[kind], config=anew)

    def __call__(self, value: object) -> Any:
        try:
            return self._adapter.validate_python([value], from_attributes=True)[0]
        except ValidationError as error:
            raise _misfit(self._member + explain(error).removeprefix("0")) from error


class Guarded:
    """Turns exceptions into faults, and NumPy values and shared dicts into plain snapshots."""

    def __init__(self, world: World, hang_timeout: float) -> None:
        self.traits: Traits = _Form("traits", AnyTraits)(world.traits)
        self._world, self._watchdog = world, Watchdog(hang_timeout)
        self._copies: dict[tuple[str, str], Entity] = {}
        self._seen, self._incidents = _Form("observe()", _SEEN), _Form("step()", list[Incident])
        self._entity = _Form("Entity", AnyEntity)
        self._place = lru_cache(_PLACES_KEPT)(_Form("observe().places", Place))
        self._places: tuple[object, tuple[Place, ...]] = (), ()
        """As the world last gave them, and as they were handed on."""
        self._failed_start: Fault | None = None
        self._start: dict[str, Observation] = {}
        """What each agent saw first, which stands in where a later reset fails."""
        for name, kind in _OPTIONAL.items():
            if method := getattr(world, name, None):
                setattr(self, name, partial(self._optional, name, _Form(f"{name}()", kind), method))
        if truth := getattr(world, "truth", None):
            whole = _Form("truth()", tuple[Any, ...])
            self.truth = lambda: self._known(self._optional("truth", whole, truth), "whole")
            self.blueprint = getattr(self, "blueprint", Blueprint)

    def reset(self, seed: int) -> None:
        self._failed_start = None
        try:
            self._watchdog.call(self._world.reset, seed)
        except Hang as hang:
            self._failed_start = fault_from_hang(hang)
        except PlayprobeError:
            raise
        except FAILURES as error:
            self._failed_start = fault_from(error, Kind.CRASH)

    def observe(self, agent: str) -> Observation:
        if self._failed_start:
            return self._start.get(agent) or Observation(0, _ORIGIN, _ORIGIN, (), (_NOWHERE,))
        given = ask(self._watchdog.call, self._world.observe, agent)
        if not isinstance(given, Observation):
            raise _misfit(f"observe() gave {given!r:.60}, not an Observation.")
        now: Observation = ask(self._seen, given)
        now = replace(
            now,
            entities=self._known(now.entities, "whole"),
            places=ask(self._plain_places, now.places),
            listing=now.listing and self._known(now.listing, "listed"),
        )
        self._start.setdefault(agent, now)
        return now

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        if self._failed_start:
            return [self._failed_start]
        try:
            incidents = self._watchdog.call(self._step, actions)
        except Hang as hang:
            return [fault_from_hang(hang)]
        except PlayprobeError:
            raise
        except FAILURES as error:
            return [fault_from(error, Kind.CRASH)]
        for each in incidents:
            if not isinstance(each, Incident):
                raise _misfit(f"step() gave {each!r:.60}, not a Fault, an Effect or a Note.")
            if isinstance(each, Fault) and each.kind not in _KINDS:
                raise _misfit(f"A fault's kind is one of {', '.join(_KINDS)}, not {each.kind}.")
        checked: list[Incident] = self._incidents(incidents) if incidents else []
        return checked

    def close(self) -> None:
        close(self._world, self._watchdog)

    def _step(self, actions: Mapping[str, Action]) -> list[object]:
        given: object = self._world.step(actions) or ()
        return list(given) if isinstance(given, Iterable) else [given]

    def _optional(
        self, name: str, form: _Form, method: Callable[..., object], *given: object
    ) -> Any:
        if self._failed_start:
            return _WITHOUT_A_START.get(name, ())
        return ask(lambda: form(self._watchdog.call(method, *given)))

    def _plain_places(self, places: Iterable[Place]) -> tuple[Place, ...]:
        if (given := tuple(places)) != self._places[0]:
            self._places = given, tuple(map(self._place, given))
        return self._places[1]

    def _known(self, entities: Iterable[Entity], view: str) -> tuple[Entity, ...]:
        return tuple(self._copy(entity, view) for entity in entities)

    def _copy(self, given: Entity, view: str) -> Entity:
        """The same object as before for as long as it is equal. Most are, and need no check."""
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            if (known := self._copies[view, given.id]) == given:
                return known
        entity: Entity = ask(self._entity, given)
        if entity != self._copies.get((view, entity.id)):
            self._copies[view, entity.id] = entity
        return self._copies[view, entity.id]


def started(hang_timeout: float, make: Callable[..., T], *arguments: object) -> T:
    """Imports are slow, however quick the steps are."""
    with closing(Watchdog(max(hang_timeout, _LEAST_SECONDS_TO_START))) as watchdog:
        try:
            return watchdog.call(make, *arguments)
        except Hang as hang:
            stuck = fault_from_hang(hang)
            raise TimeoutError(f"{stuck.message} Raise hang_timeout.\n{stuck.detail}") from None


def close(world: Any, watchdog: Watchdog) -> None:
    try:
        ask(watchdog.call, world.close)
    except TargetError as error:
        logging.getLogger("playprobe").warning("The world did not close: %s", error)
    finally:
        watchdog.close()


def ask(method: Callable[..., Any], *arguments: object) -> Any:
    try:
        return method(*arguments)
    except Hang as hang:
        raise TargetError(fault_from_hang(hang).message) from None
    except PlayprobeError:
        raise
    except FAILURES as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        is_ours = Path(where.filename).is_relative_to(Path(__file__).parents[1])
        place = "" if is_ours else f"{where.filename}, line {where.lineno}: "
        raise TargetError(f"{place}{type(error).__name__}: {error}") from error


def _misfit(problem: str) -> InputError:
    return InputError(f"The world breaks the contract. {problem} See docs/worlds.md.")
