"""The samples of a term in a block of a table's rows."""

from typing import NamedTuple

import numpy as np

from playprobe.oracle.language import arrays
from playprobe.oracle.language.arrays import Column
from playprobe.oracle.observing.cells import Times


class Series(NamedTuple):
    times: Times
    values: Column

    def then(self, later: "Series") -> "Series":
        if not len(self.times):
            return later
        return Series(np.append(self.times, later.times), arrays.joined(self.values, later.values))

    def since(self, index: int) -> "Series":
        return Series(self.times[index:], self.values[index:])

    def where(self, kept: Column) -> "Series":
        return self if kept.all() else Series(self.times[kept], self.values[kept])

    def at(self, times: Times) -> "Series":
        """At times from its first on."""
        return Series(times, self.values[holding(self.times, times)])


EMPTY = Series(np.empty(0, np.int64), np.empty(0))


def holding(samples: Times, times: Times) -> Times:
    """The index of the sample that holds at each time, or -1."""
    if len(times):
        # At a steady pace, each time falls on the next sample, and nothing need be searched.
        first, last = samples.searchsorted(times[[0, -1]], "right") - 1
        if first >= 0 and np.array_equal(samples[first : last + 1], times):
            return np.arange(first, last + 1)
    return samples.searchsorted(times, "right") - 1
