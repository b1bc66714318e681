"""The actions that are derived from a state. Each is carried out by the shared skills."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from playprobe.core.action import Wait
from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Point
from playprobe.core.observation import Axis, Controls
from playprobe.core.text import printable
from playprobe.skills.plan import Do, GoTo, PressKey
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, path_to

Verb = Literal["use", "enter", "approach", "press_key", "input", "go_to"]

_ON_TOP = 0.5
_MOST_VALUES_OF_AN_AXIS = 32


class Choice(NamedTuple):
    verb: Verb
    subject: str
    """An entity, a key, or in words the `values`."""
    values: tuple[float, ...] = ()
    """Of a raw input, or the place to go to."""

    @property
    def name(self) -> str:
        """The same in every run, such as `use(lever2)`."""
        return printable(f"{self.verb}({self.subject})")


def verb_for(entity: Entity) -> Verb | None:
    if Affordance.SELECTABLE in entity.affordances:
        return "use"
    if Affordance.TRIGGER in entity.affordances:
        return "enter"
    return "approach" if Affordance.OPENS in entity.affordances else None


def derive(entities: Iterable[Entity], controls: Controls) -> dict[str, Choice]:
    """One for each entity, key and setting of a raw control, by name and in the order of those."""
    choices = [Choice(verb, entity.id) for entity in entities if (verb := verb_for(entity))]
    choices += [Choice("press_key", key) for key in controls.keys]
    choices += _inputs(controls.axes)
    return dict(sorted((choice.name, choice) for choice in choices))


def spots_for(choice: Choice, player: Player) -> set[Point] | None:
    """Where it can be done. None if anywhere."""
    memory, name = player.memory, choice.subject
    match choice.verb:
        case "use":
            return memory.spots_to_use(name)
        case "enter":
            return memory.spots_beside(name, 0) or memory.spots_beside(name, _ON_TOP)
        case "approach":
            return memory.spots_beside(name)
        case "go_to":
            x, y, z = choice.values
            return {(x, y, z)}
    return None


def carry_out(choice: Choice, player: Player) -> Skill:
    match choice.verb:
        case "use":
            return (yield from player.use(choice.subject))
        case "press_key":
            return (yield from player.perform(PressKey(key=choice.subject)))
        case "input":
            return (yield from player.perform(Do(action="input", values=choice.values)))
    path = path_to(player.memory, spots_for(choice, player) or set())
    return bool(path and (yield from player.follow(path)))


def within(steps: int, skill: Skill, player: Player) -> Skill:
    """Fails once the steps are spent or the episode is over. A press is always seen through."""
    memory, calls = player.memory, len(player.plan)
    uses, taken = len(memory.causality.uses), 0
    while not memory.now.over or not taken:
        try:
            action = next(skill)
        except StopIteration as end:
            # Time must pass, or an agent that can do nothing would never return.
            yield from () if taken else [Wait()]
            return bool(end.value)
        if taken >= steps and len(memory.causality.uses) == uses:
            # A replay must get as far as the call that was cut off did, and no farther.
            if len(player.plan) > calls and memory.now.place:
                player.plan[-1] = GoTo(position=memory.now.place)
            return False
        yield action
        taken += 1
    return True


def _inputs(axes: tuple[Axis, ...]) -> Iterator[Choice]:
    """One axis at a time leaves its rest."""
    rest = [axis.nearest(0) for axis in axes]
    for index, axis in enumerate(axes):
        is_few = axis.whole and axis.high - axis.low < _MOST_VALUES_OF_AN_AXIS
        whole = range(round(axis.low), round(axis.high) + 1)
        for value in whole if is_few else (axis.low, rest[index], axis.high):
            values = tuple(map(float, (*rest[:index], value, *rest[index + 1 :])))
            yield Choice("input", ", ".join(f"{each:zg}" for each in values), values)
