"""Walks up to things and takes hold: to pull, twist, throw or carry them, also with both hands."""

from playprobe.agents.search.strategies.in_headset import InHeadset, other, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.core.headset import GRIP, TRIGGER, Hand, Limb

_BASIC_WAYS = 2
_STAND_OFF = 0.0, 0.2, 0.0


class Grab(InHeadset):
    def offer(self) -> float:
        return 6 if self.has_untried(_BASIC_WAYS) else 3 * bool(self.things)

    def moves(self) -> Moves:
        ways = self._throw, self._carry, self._pull, self._twist, self._share, self._work
        thing, turn = self.next_thing(len(ways) + 1)
        hand, name = self.any_hand(), thing.id
        if turn == len(ways):
            yield from self._bump(hand, name)
            return
        # Of the first two tries, one is with each button.
        is_grip = turn == 0 or (turn > 1 and self.rng.random() < 0.6)
        button = self.button(hand, GRIP if is_grip else TRIGGER)
        yield pose(Limb("head", name), Limb(hand, name, touches=True), holding=[button], ticks=6)
        yield from ways[turn](hand, button, name)
        yield pose(Limb(hand), ticks=1, rest=self.rng.choice((6, 45)))

    def _throw(self, hand: Hand, button: str, _: str) -> Moves:
        x, y, z = self.any_offset(0.3)
        swing = Limb(hand, offset=(x, abs(y), z), glides=True)
        yield pose(swing, holding=[button], ticks=5)
        # The hand is still moving as it opens.
        yield pose(swing, ticks=5)

    def _carry(self, hand: Hand, button: str, name: str) -> Moves:
        others = [thing.id for thing in self.things if thing.id != name]
        goal = Limb(hand, self.rng.choice(others or [""]), touches=True, glides=True)
        yield pose(goal, holding=[button], ticks=15, rest=4)

    def _pull(self, hand: Hand, button: str, _: str) -> Moves:
        x, y, z = self.any_offset(0.5)
        for offset in ((x, y, z), (-2 * x, -2 * y, -2 * z)):
            yield pose(Limb(hand, offset=offset, glides=True), holding=[button], ticks=15)

    def _twist(self, hand: Hand, button: str, _: str) -> Moves:
        angles = [self.rng.choice((-180, -90, 90, 180, 360)), 0, 0]
        left, up, roll = self.rng.sample(angles, 3)
        yield pose(Limb(hand, turn=(left, up, roll), glides=True), holding=[button], ticks=30)

    def _share(self, hand: Hand, button: str, name: str) -> Moves:
        """The second hand joins the first, they stretch the thing, and the first lets go."""
        second = other(hand)
        both = [button, self.button(second, button.partition(":")[2])]
        yield pose(Limb(second, name, touches=True), holding=both, ticks=6)
        yield pose(Limb(second, offset=self.any_offset(0.4), glides=True), holding=both, ticks=15)
        yield pose(holding=both[1:], ticks=6)

    def _work(self, hand: Hand, button: str, _: str) -> Moves:
        """A gun or a tool is aimed, and worked with another button."""
        for thing in self.rng.choices(self.things, k=3) if self.things else ():
            second = self.rng.choice((self.button(hand, TRIGGER), self.any_button(hand)))
            yield pose(Limb(hand, thing.id), holding=list(dict.fromkeys([button, second])), ticks=6)
            yield pose(holding=[button], ticks=10)

    def _bump(self, hand: Hand, name: str) -> Moves:
        """Poke it from above, and walk into it."""
        yield pose(Limb(hand, name, touches=True, offset=_STAND_OFF))
        yield pose(Limb(hand, name, touches=True, glides=True), ticks=self.rng.choice((3, 12)))
        yield pose(Limb(hand), Limb("head", name, touches=True), ticks=10)
