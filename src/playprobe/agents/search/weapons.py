"""Which controls do harm: those that were held when a foe's health changed."""

import re
from collections import Counter
from collections.abc import Iterable

_HEALTH = re.compile(r"health|\bhp|_hp|hit_?points|lives|armou?r|shield", re.IGNORECASE)
_OWN = re.compile(r"player", re.IGNORECASE)
_WEAPON = re.compile(r"attack|fire|shoot|swing|hit|punch|slash|cast|throw|mouse", re.IGNORECASE)


class Weapons:
    def __init__(self) -> None:
        self.hits = 0
        """How often a foe's health has changed."""
        self._held: set[str] = set()
        self._uses: Counter[str] = Counter()
        self._successes: Counter[str] = Counter()

    def hold(self, controls: Iterable[str]) -> None:
        self._held.update(controls)

    def look(self, variables: Iterable[str], *, is_aimed: bool) -> None:
        """Take in what has changed since the last look. A miss counts only if it was aimed."""
        of_others = (name for name in variables if not _OWN.search(name))
        if self._held and any(map(_HEALTH.search, of_others)):
            self.hits += 1
            self._successes.update(self._held)
            self._uses.update(self._held)
        elif is_aimed:
            self._uses.update(self._held)
        self._held.clear()

    def odds(self, control: str) -> float:
        guess = 2 if _WEAPON.search(control) else 0.5
        return (self._successes[control] + guess) / (self._uses[control] + 4)
