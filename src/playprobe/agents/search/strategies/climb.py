"""Takes hold of a thing and pulls down, and goes on hand over hand while that lifts the body."""

import math

from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.in_headset import InHeadset, other, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.core.action import Hold
from playprobe.core.headset import GRIP, Hand, Limb
from playprobe.core.screen import Thing, type_of

_MOST_PULLS = 40
_DOWN, _IN = (0.0, -0.5, 0.0), (0.0, 0.0, 0.07)
_LEAST_RISE = 0.15
_TRIES_OF_A_TYPE = 3


class Climb(InHeadset):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._climbable: set[str] = set()

    def offer(self) -> float:
        return 2.0 * bool(self._holds())

    def moves(self) -> Moves:
        avatar, hand, held = self.play.avatar, self.any_hand(), list[str]()
        holds = self._holds()
        weights = [1 / (1 + avatar.gap_to(thing.position)) ** 2 for thing in holds]
        name = self.rng.choices(holds, weights)[0].id
        self.tries[type_of(name)] += 1
        for _ in range(_MOST_PULLS):
            grip = self.button(hand, GRIP)
            yield pose(Limb(hand, name, touches=True, offset=(0, 0.2, 0)), holding=[*held, grip])
            if held and name not in self.play.now.used:
                hand = other(hand)
                break
            before, held = avatar.pose, [grip]
            yield pose(Limb(hand, offset=_DOWN, glides=True), holding=held, ticks=12)
            after = avatar.pose
            if not (before and after and after.position[1] > before.position[1] + _LEAST_RISE):
                break
            self._climbable.add(type_of(name))
            # A wall may lean away.
            yield Hold(tuple(held), 3, limbs=(Limb(hand, offset=_IN, glides=True),))
            hand, name = other(hand), self._next_hold(name)
        if type_of(name) in self._climbable:
            yield from self._mantle(hand, held)
        yield pose(Limb("left"), Limb("right"), rest=20)

    def _mantle(self, hand: Hand, held: list[str]) -> Moves:
        for offset in ((0, -1.0, 0), (0, 0, 1.0)):
            yield pose(Limb(hand, offset=offset, glides=True), holding=held, ticks=15)

    def _holds(self) -> list[Thing]:
        body = self.play.avatar.pose
        return [
            thing
            for thing in self.sensed_by("grasp")
            if thing.is_body and body and thing.position[1] > body.position[1] - body.size / 2
            for kind in [type_of(thing.id)]
            if kind in self._climbable or self.tries[kind] < _TRIES_OF_A_TYPE
        ]

    def _next_hold(self, name: str) -> str:
        """A rung near the head, or else the same wall."""
        eye = self.play.avatar.pose and self.play.avatar.pose.eye
        rungs = {
            thing.id: math.dist(thing.position, eye)
            for thing in self.things
            if eye and type_of(thing.id) in self._climbable and thing.position[1] > eye[1] - 0.2
        }
        return min((each for each in rungs if rungs[each] < 1), key=rungs.__getitem__, default=name)
