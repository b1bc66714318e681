"""Which inputs throw progress away by pausing, restarting or quitting. Names give a guess."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable

from playprobe.core.screen import Widget, type_of

_RISKY_CONTROL = re.compile(
    r"pause|menu|restart|reset|retry|reload|quit|exit|escape|cancel|screen|key:F\d", re.IGNORECASE
)
_QUITS = re.compile(r"quit|exit", re.IGNORECASE)


class Risks:
    def __init__(self) -> None:
        self.fatal: set[str] = set()
        """The types of widget that have ended the game."""
        self._uses: Counter[tuple[Hashable, str]] = Counter()
        self._setbacks: Counter[tuple[Hashable, str]] = Counter()

    def note(self, place: Hashable, controls: Iterable[str], *, is_setback: bool) -> None:
        for control in controls:
            self._uses[place, control] += 1
            self._setbacks[place, control] += is_setback

    def safety(self, place: Hashable, control: str) -> float:
        """From near 0 to 1."""
        guess = 1.6 * bool(_RISKY_CONTROL.search(control))
        risk = (self._setbacks[place, control] + guess) / (self._uses[place, control] + 2)
        return max(0.003, (1 - risk) ** 4)

    def is_risky(self, place: Hashable, control: str) -> bool:
        return bool(_RISKY_CONTROL.search(control)) or self.safety(place, control) < 0.2

    def may_quit(self, widget: Widget) -> bool:
        name = type_of(widget.id)
        return name in self.fatal or quits(name.rpartition("/")[2] + widget.label)


def quits(name: str) -> bool:
    return bool(_QUITS.search(name))
