"""Moves head and hands freely with any buttons down, as painting, spells and blind grabs need."""

from playprobe.agents.search.strategies.in_headset import InHeadset, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.core.headset import GRIP, HANDS, TRIGGER, Hand, Limb


class Wave(InHeadset):
    def offer(self) -> float:
        return 4.0 * self.is_worn

    def moves(self) -> Moves:
        rng = self.rng
        hands: tuple[Hand, ...] = HANDS if rng.random() < 0.4 else (self.any_hand(),)
        if rng.random() < 0.3:
            x, y, z = self.any_offset(1)
            turn = rng.randint(-180, 180), rng.randint(-60, 40), 0
            yield pose(Limb("head", offset=(x, min(y, 0), z), turn=turn))
        for _ in range(rng.randint(2, 5)):
            buttons = list(dict.fromkeys(self._buttons(hands)))
            yield pose(*map(self._anywhere, hands), holding=buttons)
            for _ in range(rng.randint(1, 3)):
                strokes = (Limb(hand, offset=self.any_offset(0.5), glides=True) for hand in hands)
                yield pose(*strokes, holding=buttons, ticks=rng.choice((4, 12, 40)))
                buttons = buttons if rng.random() < 0.7 else []
            yield pose(ticks=4)

    def _anywhere(self, hand: Hand) -> Limb:
        rng, (x, y, z) = self.rng, self.any_offset(0.45)
        turn = rng.randint(-70, 70), rng.randint(-70, 50), rng.choice((0, 0, 90, -90, 180))
        return Limb(hand, offset=(x, y, round(z - 0.3, 2)), turn=turn)

    def _buttons(self, hands: tuple[Hand, ...]) -> list[str]:
        names = self.rng.choice(((TRIGGER,), (TRIGGER,), (GRIP,), (TRIGGER, GRIP), ()))
        held = [self.button(hand, name) for hand in hands for name in names]
        return held or [self.any_button(hand) for hand in hands]
