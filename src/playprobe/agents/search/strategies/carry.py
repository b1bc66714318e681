"""Takes each type of thing that a hand can grasp to each type of area, as to a socket or a bin."""

from playprobe.agents.search.strategies.in_headset import InHeadset, pose
from playprobe.agents.search.strategies.strategy import Moves
from playprobe.core.headset import GRIP, Limb
from playprobe.core.screen import Thing, type_of


class Carry(InHeadset):
    def offer(self) -> float:
        least = min((self.tries[_types(pair)] for pair in self._pairs()), default=None)
        return 0 if least is None else 1 if least else 8

    def moves(self) -> Moves:
        pairs, hand, interest = self._pairs(), self.any_hand(), self.play.contexts.interest
        weights = [
            interest(pair[1].scripts) / (1 + self.tries[_types(pair)]) ** 4 for pair in pairs
        ]
        ((load, place),) = self.rng.choices(pairs, weights)
        self.tries[_types((load, place))] += 1
        grip = [self.button(hand, GRIP)]
        yield pose(Limb(hand, load.id, touches=True), holding=grip, ticks=6)
        yield pose(Limb(hand), holding=grip)
        yield pose(Limb(hand, place.id, touches=True), holding=grip, ticks=6, rest=20)
        yield pose(Limb(hand))

    def _pairs(self) -> list[tuple[Thing, Thing]]:
        """With one thing for each type."""
        senses = self.senses or {}
        loads = {type_of(each.id): each for each in self.sensed_by("grasp") if each.is_body}
        areas = (thing for thing in self.things if thing.id in senses and not thing.is_body)
        places = {type_of(each.id): each for each in areas}
        return [(load, place) for load in loads.values() for place in places.values()]


def _types(pair: tuple[Thing, Thing]) -> tuple[str, ...]:
    return tuple(type_of(thing.id) for thing in pair)
