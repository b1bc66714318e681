"""Lists that travel as changes: both ends of `messages.Changes`."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import astuple
from operator import attrgetter
from typing import Any, Generic, TypeVar

from playprobe.core.entity import Entity
from playprobe.core.observation import Place
from playprobe.protocol.probe.messages import Changes

Item = TypeVar("Item", Entity, Place)

BY_ID = attrgetter("id")
BY_POSITION = attrgetter("position")


class Sender(Generic[Item]):
    def __init__(self, key: Callable[[Item], Hashable]) -> None:
        self._key: Callable[[Item], Hashable] = key
        self._known: dict[Hashable, Item] = {}
        self._last: Sequence[Item] | None = None
        self._keys: list[Hashable] = []

    def changes(self, items: Sequence[Item] | None) -> dict[str, object] | None:
        """None if there are none."""
        if items is None or items is self._last or items == self._last:
            return None
        keys, known = list(map(self._key, items)), self._known
        fresh = [item for key, item in zip(keys, items, strict=True) if known.get(key) is not item]
        appended = [key for key in map(self._key, fresh) if key not in known]
        known.update(zip(map(self._key, fresh), fresh, strict=True))
        changes: dict[str, object] = {"set": fresh}
        if keys != self._keys + appended:
            changes["only"] = keys
        self._last, self._keys = items, keys
        return changes


class Receiver(Generic[Item]):
    """Hands out the same objects for as long as they are equal, as the world contract asks."""

    def __init__(self, key: Callable[[Item], Hashable]) -> None:
        self.items: tuple[Item, ...] = ()
        self.is_offered = False
        self._key: Callable[[Item], Hashable] = key
        self._known: dict[Hashable, Item] = {}
        self._keys: dict[Hashable, None] = {}

    def apply(self, changes: Changes[Item, Any] | None) -> tuple[Item, ...]:
        """Raises `KeyError` if `only` names what was never set."""
        if changes is None:
            return self.items
        self.is_offered, known = True, self._known
        for key in changes.gone:
            self._keys.pop(key, None)
        for item in changes.set:
            key = self._key(item)
            self._keys[key] = None
            if key not in known or not _is_same(known[key], item):
                known[key] = item
        if changes.only is not None:
            self._keys = dict.fromkeys(changes.only)
        if (items := tuple(map(known.__getitem__, self._keys))) != self.items:
            self.items = items
        return self.items


def _is_same(a: Item, b: Item) -> bool:
    return astuple(a) == astuple(b) if isinstance(a, Place) else a == b
