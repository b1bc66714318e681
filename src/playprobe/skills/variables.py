"""The evidence about one changing aspect of an entity."""

from dataclasses import dataclass, field

from playprobe.core.entity import Value
from playprobe.core.geometry import Point
from playprobe.skills.parity import Span, is_odd

Reading = Value | Point | None

_MAX_MYSTERIES = 4


@dataclass(slots=True)
class Hit:
    """Changes that followed a cause with no other use between the two sightings."""

    value: Reading
    rivals: frozenset[str]
    """Causes used shortly before every one of them, whose late effect they may have been."""
    count: int = 1


@dataclass(slots=True)
class Variable:
    first: Reading
    last: Reading
    other: Reading = None
    outcomes: int = 0
    flips: bool = True
    """Whether all sightings fit two values, between which each use of some causes flips it."""
    initial: Reading = None
    spontaneous: set[Reading] = field(default_factory=set)
    """Values that it took with nothing used."""
    hits: dict[str, Hit] = field(default_factory=dict)
    mysteries: dict[frozenset[str], tuple[str, ...]] = field(default_factory=dict)
    """For changes with several suspects: the suspects, and the uses that led up to the change."""
    moments: dict[Reading, int] = field(default_factory=dict)
    """For each value, a bit for each length of `Causality.history` at which it was sighted."""

    @property
    def ambient(self) -> bool:
        """Whether it changes of its own accord, so that no change of it proves anything."""
        return len(self.spontaneous) > 1

    def fit(self, value: Reading, number: int, parts: int) -> None:
        """Hold a sighting against the flip model: a new vector has a number, a known one parts."""
        differs = value != self.first
        if differs and not self.outcomes:
            self.other = value
        if differs and value != self.other:
            self.flips = False
        elif number:
            self.outcomes |= number * differs
        elif is_odd(parts & self.outcomes) != differs:
            self.flips = False

    def hit(self, cause: str, value: Reading, rivals: frozenset[str]) -> None:
        if (hit := self.hits.get(cause)) and hit.value not in self.spontaneous:
            hit.count += 1
            hit.rivals &= rivals
        else:
            self.hits[cause] = Hit(value, rivals)

    def suspect(self, suspects: frozenset[str], history: list[str]) -> None:
        if len(self.mysteries) < _MAX_MYSTERIES and suspects not in self.mysteries:
            self.mysteries[suspects] = tuple(dict.fromkeys(history))

    def reproduced(self) -> set[str]:
        """The causes whose effect was seen directly, more than once, and is no other's."""
        return {
            cause
            for cause, hit in self.hits.items()
            if hit.count > 1 and not hit.rivals and hit.value not in self.spontaneous
        }


@dataclass(slots=True)
class Subject:
    """Variables that are always sighted together."""

    entity: str = ""
    kind: str = ""
    position: Point = (0, 0, 0)
    variables: dict[str, Variable] = field(default_factory=dict)
    span: Span = field(default_factory=Span)
    episode: int = -1
    uses: int = 0
    """How many uses the episode had at the last sighting."""
    predicted: int = 0
    """How many sightings after a use followed from the earlier ones."""
    guesses: dict[int, int] = field(default_factory=dict)
    """Explanations by outcomes, until the span grows."""
