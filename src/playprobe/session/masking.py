"""Stands between a run and a world that was given secrets, so that none gets any further."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from functools import lru_cache, partial
from operator import is_
from typing import Any

from playprobe.core.entity import Entity
from playprobe.core.errors import PlayprobeError
from playprobe.core.incident import Fault
from playprobe.core.observation import Place
from playprobe.core.secrets import Secrets
from playprobe.core.world import HasCodeCoverage, HasScreenshots, Traits, World

_REMEMBERED = 50_000
_OPAQUE = "snapshot", "restore"


class Masked:
    """Has the methods of its world. An id that was masked works in actions as the real one does."""

    def __init__(self, world: World, secrets: Secrets, *, shoots: bool) -> None:
        self._world, self._secrets = world, secrets
        self._originals: dict[str, str] = {}
        self._hidden = _Rewriter(lru_cache(_REMEMBERED)(self._hide))
        self._restored = _Rewriter(lambda text: self._originals.get(text, text))
        for name in dir(world):
            is_property = isinstance(getattr(type(world), name, None), property)
            if not (name.startswith("_") or is_property) and callable(each := getattr(world, name)):
                setattr(self, name, each if name in _OPAQUE else partial(self._call, each))
        if isinstance(world, HasCodeCoverage):
            in_code = _Rewriter(secrets.only_long().hide)
            self.code_coverage = partial(self._code_coverage, world, in_code)
        self.withholds_screenshots = isinstance(world, HasScreenshots) and not shoots
        if self.withholds_screenshots:
            delattr(self, "screenshot")

    @property
    def traits(self) -> Traits:
        return self._world.traits

    def _call(self, method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        with masking_errors(self._secrets):
            return self._hidden(method(*self._restored(arguments), **keywords))

    def _code_coverage(self, world: HasCodeCoverage, hidden: "_Rewriter") -> Any:
        with masking_errors(self._secrets):
            return hidden(world.code_coverage())

    def _hide(self, text: str) -> str:
        if (hidden := self._secrets.hide(text)) != text:
            self._originals[hidden] = text
        return hidden


@contextmanager
def masking_errors(secrets: Secrets) -> Iterator[None]:
    try:
        yield
    except PlayprobeError as error:
        if (hidden := secrets.hide(str(error))) == str(error):
            raise
        error.args = (hidden,)
        raise error from None


class _Rewriter:
    """Changes each text in a value, and gives the same object wherever nothing changes."""

    def __init__(self, change: Callable[[str], str]) -> None:
        self._change = change
        self._entities: dict[str, list[tuple[Entity, Entity]]] = {}
        """By id, the last three: as it is, as it was perceived, and as it was listed."""

    def __call__(self, value: Any) -> Any:
        match value:
            case Enum() | float() | int() | Place() | None:
                return value
            case str():
                return value if (changed := self._change(value)) == value else changed
            case Entity():
                return self._entity(value)
            case Fault():
                return value.rewritten(self._change)
            case Mapping():
                items = tuple(value.items())
                return value if (new := self(items)) is items else dict(new)
            case tuple() | list() | set() | frozenset():
                parts = [*map(self, value)]
                make = getattr(value, "_make", type(value))
                return value if all(map(is_, parts, value)) else make(parts)
        return self._fields(value) if is_dataclass(value) else value

    def _entity(self, entity: Entity) -> Entity:
        known = self._entities.get(entity.id, [])
        for given, made in known:
            if given is entity:
                return made
        result: Entity = self._fields(entity)
        self._entities[entity.id] = [*known[-2:], (entity, result)]
        return result

    def _fields(self, value: Any) -> Any:
        old = {field.name: getattr(value, field.name) for field in fields(value)}
        changes = {name: new for name, each in old.items() if (new := self(each)) is not each}
        return replace(value, **changes) if changes else value
