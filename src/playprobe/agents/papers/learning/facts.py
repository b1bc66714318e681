"""The abstraction: which of all that is perceived tells one state from another."""

import json
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple, Self

from playprobe.agents.papers.learning.choices import Choice, verb_for
from playprobe.core.entity import Affordance, Entity, Value
from playprobe.core.errors import InputError
from playprobe.core.observation import Observation
from playprobe.core.options import Options, Texts
from playprobe.core.text import printable

Facts = frozenset[str]
"""Each reads `door1.open = true`, or is an entity's bare id if no property of it counts."""

AGENT = "agent"
_IS = " = "
_DECIMALS = 1
_LONGEST_TEXT = 200


class Percept(NamedTuple):
    facts: Facts
    choices: dict[str, Choice]
    places: int = 0
    """How many could be walked to."""


def has_ended(now: Observation) -> bool:
    return now.over or not now.alive


class Abstraction(Options):
    """By default the Boolean properties of what stays in place count, as in the papers."""

    state: Texts = ()
    """Patterns such as `*.open` or `agent.health` for the properties that count instead."""
    ignore: Texts = ()
    """Patterns for those that do not count."""

    @classmethod
    def chosen(cls, options: Options, stored: Self | None) -> Self:
        """What was learned under one abstraction means nothing under another."""
        for name in sorted(options.model_fields_set & cls.model_fields.keys()) if stored else ():
            if getattr(options, name) != (then := getattr(stored, name)):
                raise InputError(
                    f"Option {name}: the file was learned with {json.dumps(then)}. Leave the "
                    "option out, or start without the file."
                )
        return stored or cls(**{name: getattr(options, name) for name in cls.model_fields})

    def facts(self, entities: Iterable[Entity], now: Observation) -> Facts:
        own = self._of_properties(AGENT, now.properties, by_default=False)
        return frozenset(own).union(*map(self.facts_of, entities))

    def facts_of(self, entity: Entity) -> list[str]:
        stays = Affordance.MOVES not in entity.affordances
        facts = list(self._of_properties(entity.id, entity.properties, by_default=stays))
        return facts or ([printable(entity.id)] if verb_for(entity) else [])

    def watches(self, entity: Entity) -> bool:
        """Whether more of it counts than that it is there."""
        return any(_IS in fact for fact in self.facts_of(entity))

    def left_out(self, entity: Entity) -> dict[str, Value]:
        """The properties of something that stays in place which do not count."""
        stays = Affordance.MOVES not in entity.affordances
        named = ((f"{entity.id}.{own}", value) for own, value in entity.properties.items() if stays)
        return {name: value for name, value in named if not self._counts(name, value, stays)}

    def _of_properties(
        self, owner: str, properties: Mapping[str, Value], *, by_default: bool
    ) -> Iterator[str]:
        for own, value in properties.items():
            if self._counts(name := f"{owner}.{own}", value, by_default):
                yield printable(f"{name}{_IS}{_written(value)}")

    def _counts(self, name: str, value: Value, by_default: bool) -> bool:
        usual = by_default and isinstance(value, bool)
        is_wanted = _matches(name, self.state) if self.state else usual
        return is_wanted and not _matches(name, self.ignore)


def _matches(name: str, patterns: Texts) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def _written(value: Value) -> str:
    if isinstance(value, float):
        return f"{round(value, _DECIMALS):zg}"
    return json.dumps(value, ensure_ascii=False)[:_LONGEST_TEXT]
