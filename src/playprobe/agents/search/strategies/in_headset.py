"""What the strategies for a head and two hands have in common."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.strategy import Strategy
from playprobe.core.action import Detail, Hold
from playprobe.core.geometry import Point
from playprobe.core.headset import HANDS, TRIGGER, Hand, Limb, Sense
from playprobe.core.screen import Thing, type_of


def pose(*limbs: Limb, holding: Sequence[str] = (), ticks: int = 3, rest: int = 0) -> Hold:
    return Hold(tuple(holding), ticks, rest, limbs=limbs, detail=Detail.POSE)


def other(hand: Hand) -> Hand:
    return "left" if hand == "right" else "right"


class InHeadset(Strategy):
    def __init__(self, play: Play) -> None:
        super().__init__(play)
        self.tries: Counter[Hashable] = Counter()

    @property
    def is_worn(self) -> bool:
        return bool(self.play.screen.headset and self.play.screen.headset.is_worn)

    @property
    def things(self) -> Sequence[Thing]:
        return self.play.screen.things if self.is_worn else ()

    @property
    def senses(self) -> Mapping[str, tuple[Sense, ...]] | None:
        return self.play.screen.headset.senses if self.play.screen.headset else None

    def sensed_by(self, sense: Sense) -> list[Thing]:
        return [thing for thing in self.things if sense in (self.senses or {}).get(thing.id, ())]

    def button(self, hand: Hand, name: str) -> str:
        """A tracked hand has only its trigger."""
        wanted = f"{hand}:{name}"
        return wanted if wanted in self.play.screen.controls else f"{hand}:{TRIGGER}"

    def any_button(self, hand: Hand) -> str:
        own = [each for each in self.play.screen.controls if each.startswith(f"{hand}:")]
        return self.rng.choice(own or [self.button(hand, TRIGGER)])

    def any_hand(self) -> Hand:
        return self.rng.choice((*HANDS, "right"))

    def any_offset(self, most: float) -> Point:
        x, y, z = (round(self.rng.uniform(-most, most), 2) for _ in range(3))
        return x, y, z

    def any_spot(self) -> Point:
        x, y, z = (round(self.rng.uniform(0.03, 0.97), 2) for _ in range(3))
        return x, y, z

    def next_thing(self, ways: int) -> tuple[Thing, int]:
        """One that seems usable or was seldom tried, and which of so many ways is its turn."""
        interest, tries = self.play.contexts.interest, self.tries
        crowds = Counter(type_of(thing.id) for thing in self.things)
        weights = [
            interest(thing.scripts) ** 2 / crowds[kind] / (1 + tries[kind] / ways) ** 3
            for thing in self.things
            for kind in [type_of(thing.id)]
        ]
        (thing,) = self.rng.choices(self.things, weights)
        turn = tries[type_of(thing.id)]
        tries[type_of(thing.id)] += 1
        return thing, turn % ways

    def has_untried(self, ways: int) -> bool:
        return any(self.tries[type_of(each.id)] < ways for each in self.things if each.scripts)
