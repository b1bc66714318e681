"""The screens of a game, such as a menu or a level: how they connect, and what each still holds."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from playprobe.core.screen import Screen, Widget, type_of

_DISCOUNT = 0.8
_SWEEPS = 4
_TICKS_TO_TIRE = 2500
_TICKS_OF_GRACE = 900
_WORTH_OF_A_WIDGET = 4
_WORTH_OF_AN_AIM = 60
_MOST_CONTEXTS = 500


class Press(NamedTuple):
    control: str
    widget: str = ""


class Key(NamedTuple):
    scene: str
    is_paused: bool
    has_body: bool
    panels: frozenset[str]


@dataclass(eq=False)
class Context:
    key: Key
    scripts: set[str] = field(default_factory=set)
    widgets: set[str] = field(default_factory=set)
    """Their types."""
    exits: dict[Press, "Context"] = field(default_factory=dict)
    tries: Counter[str] = field(default_factory=Counter)
    """By widget."""
    barren_ticks: float = 0
    """Played here since new code last ran, roughly."""
    value: float = 0.0
    """Its promise or, discounted, that of where it leads."""


class Contexts:
    def __init__(self) -> None:
        self.unreached: dict[str, int] = {}
        self.aims: Collection[str] = ()
        """The scripts that play is meant to get into."""
        self.tries: Counter[str] = Counter()
        """By type of widget, in any context."""
        self._best = 0.0
        self._known: dict[Key, Context] = {}

    def enter(self, screen: Screen) -> Context:
        panels = frozenset(_panel(widget) for widget in screen.widgets if widget.kind != "area")
        key = Key(screen.scene, screen.is_paused, screen.pose is not None, panels)
        if key not in self._known and len(self._known) >= _MOST_CONTEXTS:
            key = key._replace(panels=frozenset())
        context = self._known.get(key) or self._known.setdefault(key, Context(key))
        context.scripts.update(screen.unreached)
        context.widgets.update(type_of(widget.id) for widget in screen.widgets)
        for script, left in screen.unreached.items():
            # A snapshot has the count of its own time.
            self.unreached[script] = min(left, self.unreached.get(script, left))
        return context

    def interest(self, scripts: Iterable[str]) -> float:
        """How much more a thing with these scripts is worth trying than one with nothing left."""
        left = (min(self.unreached.get(s, 0), 12) / 3 + 20 * (s in self.aims) for s in scripts)
        return 1 + sum(left)

    def promise(self, context: Context) -> float:
        left = sum(self.unreached[s] + _WORTH_OF_AN_AIM * (s in self.aims) for s in context.scripts)
        untried = sum(name not in self.tries for name in context.widgets)
        # What a level spawns later is not live yet.
        is_level = context.key.has_body and not context.key.is_paused
        potential = 1 + left + _WORTH_OF_A_WIDGET * untried + 15 * is_level
        return potential / math.pow(1 + context.barren_ticks / _TICKS_TO_TIRE, 0.7)

    def appraise(self) -> None:
        """Bring each context's `value` up to date."""
        for context in self._known.values():
            context.value = self.promise(context)
        linked = [context for context in self._known.values() if context.exits]
        for _ in range(_SWEEPS):
            for context in linked:
                onward = max(other.value for other in context.exits.values())
                context.value = max(context.value, _DISCOUNT * onward)
        self._best = max(context.value for context in self._known.values())

    def dullness(self, context: Context) -> float:
        """From 0 up: how much better a return elsewhere would be than more of this."""
        if context.barren_ticks < _TICKS_OF_GRACE:
            return 0
        return min(8, max(0, self._best / context.value / 3 - 1)) if context.value else 0

    def best_exit(self, context: Context, shown: Collection[str]) -> Press | None:
        """One that is at hand and leads to more than is left here."""
        exits = (press for press in context.exits if not press.widget or press.widget in shown)
        best = max(exits, key=lambda press: context.exits[press].value, default=None)
        is_better = best and _DISCOUNT * context.exits[best].value > 1.2 * self.promise(context)
        return best if is_better else None


def _panel(widget: Widget) -> str:
    return widget.id.partition("/")[0] if "/" in widget.id else ""
