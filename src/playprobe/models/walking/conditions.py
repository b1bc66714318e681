"""Stop conditions. Each remembers what it has seen, and knows what it still wants."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Set
from time import monotonic

from playprobe.models.walking.marks import Mark


class Condition(ABC):
    def __init__(self, text: str, wanted: Set[Mark]) -> None:
        self.text = text
        self._wanted = set(wanted)

    @property
    def wanted(self) -> Set[Mark]:
        """Passing any of these brings it closer."""
        return self._wanted

    def begin(self, so_far: Set[Mark], here: Set[Mark]) -> None:  # noqa: B027 - most need none
        """Its turn has come, with these marks passed in all and these at hand."""

    @abstractmethod
    def observe(self, passed: Set[Mark]) -> bool:
        """Whether the step that passed these brought it closer."""

    @abstractmethod
    def is_met(self) -> bool: ...

    def is_settled(self, hopeless: Set[Mark]) -> bool:
        """Whether walking on is of no use to it."""
        return self.is_met() or self.wanted <= hopeless

    def unmet(self) -> Iterator["Condition"]:
        if not self.is_met():
            yield self


class Coverage(Condition):
    """Counts what earlier generators covered too."""

    def __init__(self, text: str, wanted: Set[Mark], percent: float) -> None:
        super().__init__(text, wanted)
        self._spare = len(wanted) * (100 - percent) / 100

    def begin(self, so_far: Set[Mark], here: Set[Mark]) -> None:
        self._wanted -= so_far

    def observe(self, passed: Set[Mark]) -> bool:
        before = len(self.wanted)
        self._wanted -= passed
        return len(self.wanted) < before

    def is_met(self) -> bool:
        return len(self.wanted) <= self._spare


class Reached(Condition):
    def begin(self, so_far: Set[Mark], here: Set[Mark]) -> None:
        self.observe(here)

    def observe(self, passed: Set[Mark]) -> bool:
        if arrives := not self.wanted.isdisjoint(passed):
            self._wanted.clear()
        return arrives

    def is_met(self) -> bool:
        return not self.wanted


class Length(Condition):
    """Edges and vertices both count."""

    def __init__(self, text: str, edges: Set[Mark], length: float) -> None:
        super().__init__(text, edges)
        self._left = length

    def begin(self, so_far: Set[Mark], here: Set[Mark]) -> None:
        self._left -= bool(here) and not any(mark.kind == "edge" for mark in so_far)

    def observe(self, passed: Set[Mark]) -> bool:
        counts = not self.is_met() and not self.wanted.isdisjoint(passed)
        self._left -= 2 * counts
        return counts

    def is_met(self) -> bool:
        return self._left <= 0


class Duration(Condition):
    """It asks only to walk on, so a walk that ends at its limit has not failed it."""

    def __init__(self, text: str, edges: Set[Mark], seconds: float) -> None:
        super().__init__(text, edges)
        self._end = seconds

    def begin(self, so_far: Set[Mark], here: Set[Mark]) -> None:
        self._end += monotonic()

    def observe(self, passed: Set[Mark]) -> bool:
        return not self.is_met() and not self.wanted.isdisjoint(passed)

    def is_met(self) -> bool:
        return monotonic() >= self._end

    def unmet(self) -> Iterator[Condition]:
        return iter(())


class Route(Condition):
    """The model's predefined path."""

    def __init__(self, text: str, edges: list[str]) -> None:
        super().__init__(text, {Mark("edge", edges[0])})
        self.edges, self.taken = edges, 0

    def observe(self, passed: Set[Mark]) -> bool:
        if self.is_met():
            return False
        self.taken = 0 if self.wanted.isdisjoint(passed) else self.taken + 1
        self._wanted = {Mark("edge", edge) for edge in self.edges[self.taken : self.taken + 1]}
        return self.taken > 0

    def is_met(self) -> bool:
        return self.taken == len(self.edges)


class Joined(Condition):
    def __init__(self, parts: list[Condition], *, needs_all: bool) -> None:
        super().__init__("", set())
        self._parts, self._needs_all = parts, needs_all

    @property
    def wanted(self) -> Set[Mark]:
        return set[Mark]().union(*(part.wanted for part in self._parts if not part.is_met()))

    def begin(self, so_far: Set[Mark], here: Set[Mark]) -> None:
        for part in self._parts:
            part.begin(so_far, here)

    def observe(self, passed: Set[Mark]) -> bool:
        return sum(part.observe(passed) for part in self._parts) > 0

    def is_met(self) -> bool:
        return (all if self._needs_all else any)(part.is_met() for part in self._parts)

    def is_settled(self, hopeless: Set[Mark]) -> bool:
        return self.is_met() or all(part.is_settled(hopeless) for part in self._parts)

    def unmet(self) -> Iterator[Condition]:
        if not self.is_met():
            for part in self._parts:
                yield from part.unmet()
