"""How mates divide the work: a task is claimed, and free again when the claim ends."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from playprobe.agents.auto.tasks import Task
from playprobe.core.geometry import Point
from playprobe.skills.bodies import Bodies
from playprobe.skills.memory import Memory

_APART = 10.0
"""Nearer than this, two who explore or sweep would see the same."""
_EXCUSES = 6


@dataclass(frozen=True)
class Claim:
    agent: str
    task: Task
    spot: Point
    knowledge: int
    """How much was known when it was made."""
    others_uses: int
    afresh: bool

    def covers(self, task: Task, spot: Point) -> bool:
        near = not task.each_spot or math.dist(spot, self.spot) < _APART
        return task.name == self.task.name and near


class Clerk:
    """Makes out claims, and judges whether one that came to nothing counts against its task."""

    def __init__(self, memory: Memory, bodies: Bodies) -> None:
        self._memory = memory
        self._bodies = bodies
        self._excuses: Counter[Hashable] = Counter()

    def claim(self, agent: str, task: Task, spot: Point) -> Claim:
        afresh = not self._bodies.plans[agent]
        return Claim(agent, task, spot, self._memory.knowledge, self._others_uses(agent), afresh)

    def excuses(self, claim: Claim) -> bool:
        """It taught something. Or, up to a point, a mate's use or earlier harm may be to blame."""
        if self._memory.knowledge > claim.knowledge:
            return True
        worn_out = not (self._bodies.views[claim.agent].alive or claim.afresh)
        if not worn_out and self._others_uses(claim.agent) == claim.others_uses:
            return False
        job = claim.task.name, claim.spot if claim.task.each_spot else None
        self._excuses[job] += 1
        return self._excuses[job] <= _EXCUSES

    def _others_uses(self, agent: str) -> int:
        return self._bodies.uses.total() - self._bodies.uses[agent]


def unclaimed(tasks: Iterable[Task], claims: Iterable[Claim]) -> list[Task]:
    left = list(tasks)
    for claim in claims:
        left = [_without(task, claim) for task in left]
    return [task for task in left if task.spots]


def _without(task: Task, claim: Claim) -> Task:
    if task.name != claim.task.name:
        return task
    return replace(task, spots={spot for spot in task.spots if not claim.covers(task, spot)})
