"""Goes round the things that heed the player, the nearest first, and uses each as it is meant."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace

from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.in_headset import InHeadset, other, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.avatar.travel import Travel
from playprobe.core.action import Hold
from playprobe.core.headset import GRIP, HANDS, TRIGGER, Hand, Limb, Sense
from playprobe.core.screen import Thing

_MOST_TRIES = 3
_THINGS_A_TURN = 8
_TICKS_OF_A_FADE = 200
_LIFT = 0.0, 0.15, 0.1
_STIR = 0.01

Use = Generator[Hold, None, bool]
"""It returns whether the thing was used."""


class Handle(InHeadset):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._reached: set[tuple[str, str]] = set()
        self._done: set[tuple[str, str]] = set()
        """Each by scene and id."""

    def offer(self) -> float:
        thing = min(self._left(), key=self._rank, default=None)
        if thing is None or self.play.screen.is_paused:
            return 0
        return (150 if "body" in self._senses_of(thing) else 400) / (1 + self._tries_of(thing))

    def moves(self) -> Moves:
        for count in range(_THINGS_A_TURN):
            thing = min(self._left(), key=self._rank, default=None)
            if thing is None or (count and "body" in self._senses_of(thing)):
                return
            key = self.play.screen.scene, thing.id
            tries = self.tries[key]
            self.tries[key] += 1
            if tries and key not in self._reached and self.play.avatar.can_walk:
                # The stick takes a body up slopes and stairs that a step in the room does not.
                yield from Travel(self.play.avatar, self.rng, thing.position, thing.id).go(0.8)
            for sense in self._senses_of(thing):
                hand = HANDS[tries % 2]
                use = {"grasp": self._lift, "poke": self._poke, "ray": self._shoot}.get(sense)
                if (yield from use(thing.id, hand) if use else self._walk_into(thing.id, key)):
                    self._done.add(key)

    def _lift(self, name: str, hand: Hand) -> Use:
        """The hand may have closed on a neighbour, so only a body that comes along is done."""
        avatar = self.play.avatar
        grip, trigger = self.button(hand, GRIP), self.button(hand, TRIGGER)
        reach = pose(Limb("head", name), Limb(hand, name, touches=True), holding=[grip], ticks=6)
        yield replace(reach, watching=name)
        before, is_reached = avatar.screen.focus, name in self.play.now.used
        lift = pose(Limb(hand, offset=_LIFT, glides=True), holding=[grip], ticks=8)
        yield replace(lift, watching=name)
        after = avatar.screen.focus
        has_stayed = before and after and math.dist(before, after) < _STIR
        yield pose(holding=list(dict.fromkeys([grip, trigger])), ticks=4, rest=3)
        if not has_stayed:
            yield from self._put_down(name, hand)
        if not is_reached:
            # Many games pull what is pointed at into the hand.
            yield pose(Limb(hand, name), holding=[grip], ticks=20)
        yield pose(Limb(hand))
        self._reached.update([(self.play.screen.scene, name)] * is_reached)
        is_body = any(thing.is_body for thing in self.things if thing.id == name)
        return is_reached and not (is_body and has_stayed)

    def _put_down(self, name: str, hand: Hand) -> Iterator[Hold]:
        """Some things stay in the hand until the grip is pressed again."""
        avatar = self.play.avatar
        yield replace(pose(ticks=1), watching=name)
        before = avatar.screen.focus
        yield replace(pose(Limb(hand, offset=(0, 0.3, 0), glides=True), ticks=4), watching=name)
        if before and (after := avatar.screen.focus) and after[1] - before[1] > 0.1:
            yield pose(holding=[self.button(hand, GRIP)], rest=3)

    def _poke(self, name: str, hand: Hand) -> Use:
        yield pose(Limb("head", name), Limb(hand, name, touches=True), ticks=6)
        is_reached = name in self.play.now.used
        yield pose(Limb(hand))
        return is_reached

    def _shoot(self, name: str, first: Hand) -> Use:
        yield pose(Limb("head", name))
        for hand in (first, other(first)):
            yield pose(Limb(hand, name), holding=[self.button(hand, TRIGGER)], rest=3)
            if name in self.play.now.used:
                return True
        return False

    def _walk_into(self, name: str, key: tuple[str, str]) -> Use:
        """A game may take a body over a threshold only by the stick, and with a run-up."""
        play, step_in = self.play, replace(pose(Limb("head", name, touches=True)), watching=name)
        yield step_in
        for stick in (f"{side}:stick_up" for side in reversed(HANDS)):
            focus = play.avatar.screen.focus
            if name not in play.now.used and focus and play.avatar.gap_to(focus) < 2:
                yield pose(Limb("head", offset=(self.rng.uniform(-0.5, 0.5), 0, 0.4)))
                yield pose(Limb("head", name), holding=[stick], ticks=24)
                yield step_in
        if name in play.now.used:
            # The turn ends with the scene.
            self._done.add(key)
            yield pose(ticks=_TICKS_OF_A_FADE)
        return False

    def _left(self) -> list[Thing]:
        scene = self.play.screen.scene
        return [
            thing
            for thing in self.things
            if self._senses_of(thing) and (scene, thing.id) not in self._done
            if self._tries_of(thing) < _MOST_TRIES
        ]

    def _rank(self, thing: Thing) -> tuple[float, float]:
        """What is walked into may be the way out, so it comes after two tries of the rest."""
        is_late = "body" in self._senses_of(thing)
        return self._tries_of(thing) + 1.5 * is_late, self.play.avatar.gap_to(thing.position)

    def _senses_of(self, thing: Thing) -> tuple[Sense, ...]:
        return (self.senses or {}).get(thing.id, ())

    def _tries_of(self, thing: Thing) -> int:
        return self.tries[self.play.screen.scene, thing.id]
