"""How monsters and harmless walkers behave. They know the floor plan and ignore doors."""

import math
from collections.abc import Iterable

from playprobe.core.geometry import Point, flat_distance
from playprobe.worlds.lab.floorplan import Floorplan
from playprobe.worlds.lab.state import STEP_SECONDS, Monster, Player, Walker

_MONSTER_SPEED = 1.5
_WALKER_SPEED = 3.5
_NOTICES_WITHIN = 4.0
_STRIKES_WITHIN = 1.0
_DAMAGE = 10


def patrol(walker: Walker, plan: Floorplan) -> None:
    if walker.route:
        if math.dist(walker.feet, walker.route[walker.leg]) < 0.5:
            walker.leg = (walker.leg + 1) % len(walker.route)
        walker.feet = _advance(walker.feet, walker.route[walker.leg], _WALKER_SPEED, plan)


def hunt(monster: Monster, players: Iterable[Player], step: int, plan: Floorplan) -> None:
    living = [player for player in players if player.alive]
    if not (living and monster.awake and step >= monster.rests_until):
        return
    prey = min(living, key=lambda player: flat_distance(player.feet, monster.feet))
    distance = flat_distance(prey.feet, monster.feet)
    if distance < _STRIKES_WITHIN:
        prey.hurt(_DAMAGE)
        monster.hits += 1
        monster.rests_until = step + round((2 if monster.hits % 3 else 10) / STEP_SECONDS)
    elif distance <= _NOTICES_WITHIN:
        monster.feet = _advance(monster.feet, prey.feet, _MONSTER_SPEED, plan)


def _advance(feet: Point, goal: Point, speed: float, plan: Floorplan) -> Point:
    hop = plan.next_hop(feet, goal)
    distance = math.dist(feet, hop)
    if distance <= speed * STEP_SECONDS:
        return hop
    share = speed * STEP_SECONDS / distance
    x, y, z = (a + (b - a) * share for a, b in zip(feet, hop, strict=True))
    return x, y, z
