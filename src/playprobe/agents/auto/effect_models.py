"""The simplest law that fits every sighting of a variable."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from playprobe.skills.causality import Causality
from playprobe.skills.variables import Reading, Subject, Variable


class Law(NamedTuple):
    """What makes a variable differ from its start. With no causes, it never does."""

    flipped_by: frozenset[str] = frozenset()
    changed_by: frozenset[str] = frozenset()
    restored_by: frozenset[str] = frozenset()
    lasting: bool = True
    """If false, it holds only up to the first change."""
    fits: bool = True
    """If false, it only names the causes that were seen to act."""

    def foretell(self, history: Sequence[str | None]) -> Iterator[bool | None]:
        """Whether it differs from its start at each moment, or None where the law is silent."""
        differs: bool | None = False
        for cause in (None, *history):
            if cause is None:
                differs = False
            elif differs is None or (differs and not self.lasting):
                differs = None
            elif cause in self.flipped_by:
                differs = not differs
            elif cause in self.changed_by or cause in self.restored_by:
                differs = cause in self.changed_by
            yield differs


def law_of(
    causality: Causality, subject: Subject, variable: Variable, *, trusted: bool
) -> tuple[Reading, Law] | None:
    """With its likeliest value at the start. `trusted` says that its like are known to flip."""
    if variable.spontaneous or variable.first is None:
        return None
    if variable.flips and not variable.outcomes:
        return variable.first, Law()
    forecast = causality.forecast(subject, variable)
    flips = Law(flipped_by=frozenset(causality.named(forecast.flipped_by)))
    if variable.flips and trusted:
        return forecast.initial, flips
    record = _Record(causality.history, variable, forecast.initial)
    changers, restorers = record.turns(to=True), record.turns(to=False)
    repeated = {cause for cause, count in (changers + restorers).items() if count > 1}
    if not (changers and repeated):
        return None
    sets = Law(changed_by=frozenset(changers), restored_by=frozenset(restorers.keys() - changers))
    laws = [flips, sets] if variable.flips and flips.flipped_by <= repeated else [sets]
    fitting = list(filter(record.fits, laws))
    # If both fit, a second use was never watched, and so nothing is said of it.
    if len(fitting) == 1:
        return forecast.initial, fitting[0]
    first_change = sets._replace(lasting=False)
    return forecast.initial, first_change._replace(fits=record.fits(first_change))


def untested(causality: Causality, variable: Variable, start: Reading, law: Law) -> list[str]:
    """The causes that may change it too, since it was never seen unchanged after them."""
    unchanged, known = variable.moments.get(start, 0), {*law.changed_by, *law.restored_by}
    pending: set[str] = set()
    for moment, cause in enumerate(causality.history, 1):
        pending = set() if cause is None or cause in law.restored_by else pending | {cause}
        if unchanged >> moment & 1:
            known |= pending
    return sorted(causality.bits.keys() - known)


class _Record:
    def __init__(self, history: Sequence[str | None], variable: Variable, start: Reading) -> None:
        same = variable.moments.get(start, 0)
        other = reduce(or_, (at for value, at in variable.moments.items() if value != start), 0)
        self._history = history
        # Where it was both, an effect was still on its way.
        self._differed = {
            moment: bool(other >> moment & 1)
            for moment in range(len(history) + 1)
            if (same ^ other) >> moment & 1
        }

    def turns(self, *, to: bool) -> Counter[str]:
        """How often each use was seen to make it differ from its start, or cease to."""
        # Each episode starts alike, seen or not.
        starts = {at: False for at, cause in enumerate([None, *self._history]) if cause is None}
        differed = starts | self._differed
        return Counter(
            cause
            for at, cause in enumerate(self._history, 1)
            if cause is not None and (differed.get(at - 1), differed.get(at)) == (not to, to)
        )

    def fits(self, law: Law) -> bool:
        foretold = list(law.foretell(self._history))
        return all(foretold[at] in (None, differed) for at, differed in self._differed.items())
