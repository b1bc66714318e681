"""Goes round the things that heed the player, the nearest first, and uses each as it is meant."""

from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.in_headset import InHeadset, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.avatar.travel import Travel
from playprobe.core.headset import GRIP, HANDS, TRIGGER, Hand, Limb, Sense
from playprobe.core.screen import Thing

_MOST_TRIES = 3
_THINGS_A_TURN = 8
_TICKS_OF_A_FADE = 200
_LIFT = 0.0, 0.15, 0.1


class Handle(InHeadset):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self._done: set[tuple[str, str]] = set()

    def offer(self) -> float:
        least = min(map(self._tries_of, self._left()), default=None)
        return 0 if least is None or self.play.screen.is_paused else 300 / 5**least

    def moves(self) -> Moves:
        for _ in range(_THINGS_A_TURN):
            if not (left := self._left()):
                return
            thing = min(left, key=self._rank)
            key, senses = (self.play.screen.scene, thing.id), self._senses_of(thing)
            tries = self.tries[key]
            self.tries[key] += 1
            if tries and self.play.avatar.can_walk:
                # The stick takes a body up slopes and stairs that a step in the room does not.
                yield from Travel(self.play.avatar, self.rng, thing.position, thing.id).go(0.8)
            for hold in self._use(thing.id, senses, HANDS[tries % 2]):
                yield hold
                if thing.id in self.play.now.used:
                    self._done.add(key)

    def _use(self, name: str, senses: tuple[Sense, ...], hand: Hand) -> Moves:
        trigger = self.button(hand, TRIGGER)
        if "grasp" in senses:
            grip = self.button(hand, GRIP)
            yield pose(Limb("head", name), Limb(hand, name, touches=True), holding=[grip], ticks=6)
            yield pose(Limb(hand, offset=_LIFT, glides=True), holding=[grip], ticks=8)
            yield pose(holding=list(dict.fromkeys([grip, trigger])), ticks=4, rest=3)
        elif "poke" in senses:
            yield pose(Limb("head", name), Limb(hand, name, touches=True), ticks=6)
        if "ray" in senses:
            for side in HANDS:
                yield pose(Limb(side, name), holding=[self.button(side, TRIGGER)], rest=3)
        yield pose(Limb(hand))
        if "body" in senses:
            yield from self._walk_into(name)

    def _walk_into(self, name: str) -> Moves:
        """A game may take a body over a threshold only by the stick."""
        yield pose(Limb("head", name, touches=True))
        for stick in [f"{side}:stick_up" for side in reversed(HANDS)] * 2:
            if name not in self.play.now.used and stick in self.play.screen.controls:
                yield pose(Limb("head", name), holding=[stick], ticks=15)
                yield pose(Limb("head", name, touches=True))
        yield pose(ticks=_TICKS_OF_A_FADE)

    def _left(self) -> list[Thing]:
        scene = self.play.screen.scene
        return [
            thing
            for thing in self.things
            if self._senses_of(thing) and (scene, thing.id) not in self._done
            if self._tries_of(thing) < _MOST_TRIES
        ]

    def _rank(self, thing: Thing) -> tuple[int, float]:
        """What is walked into may be the way out, so it comes last."""
        is_late = "body" in self._senses_of(thing)
        return self._tries_of(thing) + is_late, self.play.avatar.gap_to(thing.position)

    def _senses_of(self, thing: Thing) -> tuple[Sense, ...]:
        return (self.senses or {}).get(thing.id, ())

    def _tries_of(self, thing: Thing) -> int:
        return self.tries[self.play.screen.scene, thing.id]
