"""Points at things from a distance: with either hand or both, often, for long, or by gaze."""

from playprobe.agents.search.strategies.in_headset import InHeadset, other, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.core.headset import GRIP, HANDS, TRIGGER, Limb

_BASIC_WAYS = 4
_TICKS_TO_DWELL = 190


class Shoot(InHeadset):
    def offer(self) -> float:
        return 16 if self.has_untried(_BASIC_WAYS) else 4 * bool(self.things)

    def moves(self) -> Moves:
        ways = self._often, self._left, self._both, self._other_button
        rarer = self._here_and_there, self._slide, self._for_long, self._gaze
        for _ in range(self.rng.randint(2, 6)):
            if self.things:
                thing, turn = self.next_thing(len(ways + rarer))
                yield from (ways + rarer)[turn](thing.id)

    def _often(self, name: str) -> Moves:
        taps, period = self.rng.choice((6, 6, 12, 30)), self.rng.choice((4, 8))
        limbs = Limb("head", name), Limb("right", name, taps=taps)
        yield pose(*limbs, holding=[self.button("right", TRIGGER)], ticks=taps * period, rest=4)

    def _left(self, name: str) -> Moves:
        yield pose(Limb("left", name), holding=[self.button("left", TRIGGER)], rest=6)

    def _both(self, name: str) -> Moves:
        first = self.any_hand()
        triggers = [self.button(hand, TRIGGER) for hand in (first, other(first))]
        yield pose(*(Limb(hand, name) for hand in HANDS), holding=triggers, ticks=6, rest=6)

    def _other_button(self, name: str) -> Moves:
        hand = self.any_hand()
        for button in dict.fromkeys([self.button(hand, GRIP), self.any_button(hand)]):
            yield pose(Limb(hand, name), holding=[button], ticks=6, rest=6)

    def _here_and_there(self, name: str) -> Moves:
        """One panel may hold many buttons."""
        hand = self.any_hand()
        for _ in range(6):
            aim = Limb(hand, name, self.any_spot())
            yield pose(aim, holding=[self.button(hand, TRIGGER)], rest=3)

    def _slide(self, name: str) -> Moves:
        """A slider on a panel is pulled along its row. What hangs from the ray goes along."""
        hand, (x, y, z) = self.any_hand(), self.any_spot()
        trigger, end = [self.button(hand, TRIGGER)], self.rng.choice((-0.5, 1.5))
        yield pose(Limb(hand, name, self.rng.choice((None, (x, y, z)))), holding=trigger)
        yield pose(Limb(hand, name, (end, y, end), glides=True), holding=trigger, ticks=20, rest=6)

    def _for_long(self, name: str) -> Moves:
        hand = self.any_hand()
        button = self.button(hand, self.rng.choice((TRIGGER, TRIGGER, GRIP)))
        yield pose(Limb(hand, name), holding=[button], ticks=self.rng.choice((70, 200)), rest=30)

    def _gaze(self, name: str) -> Moves:
        yield pose(Limb("head", name), ticks=_TICKS_TO_DWELL)
        yield pose(Limb("head"))
