"""Proposed rules, and the limits in them: fitted on some runs, and tried on the rest."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from playprobe.mining.samples import Floats

DEVIATIONS = 4
"""A limit lies this many standard deviations of the runs' extremes beyond the worst of them."""
SHARE = 0.1
"""And at least this share of the quantity's own size."""
FALSE_ALARMS = 3e-4
"""And so far that at most this share of further runs would cross it, if they are normal."""
CHANCE_ORDER = 0.01


@dataclass(frozen=True)
class Proposal:
    name: str
    require: str
    evidence: str
    strength: float
    """Of proposals of one kind, the strongest are kept."""
    declared: Mapping[str, str] = field(default_factory=dict)
    steps: Mapping[str, str] = field(default_factory=dict)
    """Names and conditions."""
    unfinished: str = ""


def fitted_count(runs: int) -> int:
    """The first runs are fitted on. The last third is held out."""
    return runs - runs // 3


def reach(seen: Floats, chance: float = FALSE_ALARMS) -> float:
    """How far beyond their mean one more of these may lie, by Student's prediction interval.

    Few runs say little about the spread, so this is 47 standard deviations for three and 5.5 for
    ten.
    """
    count = len(seen)
    return float(stdtrit(count - 1, 1 - chance) * math.sqrt(1 + 1 / count) * seen.std(ddof=1))


def stays_positive(seen: Floats) -> bool:
    """Whether a lead, or a distance from a threshold, is too great to be chance."""
    return bool(seen.mean() > reach(seen, CHANCE_ORDER))


class Limit(NamedTuple):
    value: float
    seen: float
    """The most extreme value of all runs."""

    @property
    def margin(self) -> float:
        return abs(self.value - self.seen)


def upper_limit(highs: Floats, least_margin: float) -> Limit | None:
    """From each run's highest value. None unless the held-out runs keep the others' limit.

    The limit is then widened for them too, which can only keep it true.
    """
    if not np.isfinite(highs).all():
        return None
    fitted = _beyond(highs[: fitted_count(len(highs))], least_margin)
    if (seen := float(highs.max())) > fitted:
        return None
    limit = max(fitted, _beyond(highs, least_margin), float(highs.mean()) + reach(highs))
    if limit > seen:
        step = 10.0 ** math.floor(math.log10((limit - seen) / 3))
        limit = float(math.ceil(limit / step) * Decimal(f"{step:.0e}"))
    return Limit(limit, seen)


def lower_limit(lows: Floats, least_margin: float) -> Limit | None:
    limit = upper_limit(-lows, least_margin)
    return limit and Limit(0.0 - limit.value, -limit.seen)


def _beyond(highs: Floats, least_margin: float) -> float:
    return float(highs.max() + max(least_margin, DEVIATIONS * highs.std(ddof=1)))


def exact(number: float) -> str:
    return f"{number:.15g}"


def rough(number: float) -> str:
    return f"{number + 0.0:.{max(3, len(str(int(abs(number)))))}g}"


def spread(numbers: Floats) -> str:
    return " to ".join(dict.fromkeys((rough(numbers.min()), rough(numbers.max()))))
