"""Who is on which errand."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from playprobe.agents.auto.errands import Errand
from playprobe.core.geometry import Point

_APART = 10.0
"""Nearer than this, two who explore or sweep would see the same."""


@dataclass(frozen=True)
class Claim:
    errand: Errand
    spot: Point
    knowledge: int
    """How much was known when it was made."""
    presses: int
    """How many uses the others had made by then."""
    afresh: bool

    def covers(self, errand: Errand, spot: Point) -> bool:
        near = not errand.each_spot or math.dist(spot, self.spot) < _APART
        return errand.name == self.errand.name and near


def unclaimed(errands: Iterable[Errand], claims: Iterable[Claim]) -> list[Errand]:
    left = list(errands)
    for claim in claims:
        left = [_without(errand, claim) for errand in left]
    return [errand for errand in left if errand.spots]


def _without(errand: Errand, claim: Claim) -> Errand:
    if errand.name != claim.errand.name:
        return errand
    return replace(errand, spots={spot for spot in errand.spots if not claim.covers(errand, spot)})
