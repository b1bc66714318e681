"""How mates divide the work: an errand is claimed, and free again when the claim ends."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from playprobe.agents.auto.errands import Errand
from playprobe.core.geometry import Point
from playprobe.skills.bodies import Bodies
from playprobe.skills.memory import Memory

_APART = 10.0
"""Nearer than this, two who explore or sweep would see the same."""
_EXCUSES = 6


@dataclass(frozen=True)
class Claim:
    agent: str
    errand: Errand
    spot: Point
    knowledge: int
    """How much was known when it was made."""
    others_uses: int
    afresh: bool

    def covers(self, errand: Errand, spot: Point) -> bool:
        near = not errand.each_spot or math.dist(spot, self.spot) < _APART
        return errand.name == self.errand.name and near


class Clerk:
    """Makes out claims, and judges whether one that came to nothing counts against its errand."""

    def __init__(self, memory: Memory, bodies: Bodies) -> None:
        self._memory = memory
        self._bodies = bodies
        self._excuses: Counter[Hashable] = Counter()

    def claim(self, agent: str, errand: Errand, spot: Point) -> Claim:
        afresh = not self._bodies.plans[agent]
        return Claim(agent, errand, spot, self._memory.knowledge, self._others_uses(agent), afresh)

    def excuses(self, claim: Claim) -> bool:
        """It taught something. Or, up to a point, a mate's use or earlier harm may be to blame."""
        if self._memory.knowledge > claim.knowledge:
            return True
        worn_out = not (self._bodies.views[claim.agent].alive or claim.afresh)
        if not worn_out and self._others_uses(claim.agent) == claim.others_uses:
            return False
        job = claim.errand.name, claim.spot if claim.errand.each_spot else None
        self._excuses[job] += 1
        return self._excuses[job] <= _EXCUSES

    def _others_uses(self, agent: str) -> int:
        return self._bodies.uses.total() - self._bodies.uses[agent]


def unclaimed(errands: Iterable[Errand], claims: Iterable[Claim]) -> list[Errand]:
    left = list(errands)
    for claim in claims:
        left = [_without(errand, claim) for errand in left]
    return [errand for errand in left if errand.spots]


def _without(errand: Errand, claim: Claim) -> Errand:
    if errand.name != claim.errand.name:
        return errand
    return replace(errand, spots={spot for spot in errand.spots if not claim.covers(errand, spot)})
