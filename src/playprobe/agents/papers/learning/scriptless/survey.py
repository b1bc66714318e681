"""Finding out which state the world is in, and what can be done there."""

import math
from collections.abc import Generator, Iterable
from dataclasses import replace

from playprobe.agents.papers.learning.choices import Choice, derive, spots_for, verb_for
from playprobe.agents.papers.learning.facts import Percept, has_ended
from playprobe.agents.papers.learning.scouting import Scout
from playprobe.agents.papers.learning.scriptless.model import ScopedAbstraction
from playprobe.agents.solvers.moves import Moves
from playprobe.core.action import Action
from playprobe.core.entity import Affordance, Entity, Value
from playprobe.core.geometry import Point
from playprobe.navigation import paths
from playprobe.skills.player import Player
from playprobe.skills.walking import land, path_to

THE_END = "the episode is over"
_CELL = 4


class Survey:
    def __init__(self, player: Player, abstraction: ScopedAbstraction) -> None:
        self.scout = Scout(player)
        self.overlooked: dict[str, None] = {}
        """The properties that have changed and do not count."""
        self._left_out: dict[str, Value] = {}
        self._player = player
        self._memory = player.memory
        self._abstraction = abstraction
        self._moves = Moves(player)
        self._controls: set[str] = set()
        """Those that were sighted in this episode, and since they were last used."""
        self._uses = 0

    def restart(self) -> None:
        self._controls, self._uses = set(), 0

    def take(self) -> Generator[Action, None, Percept]:
        memory = self._memory
        self.scout.forget()
        self._controls.difference_update(memory.causality.uses[self._uses :])
        self._uses = len(memory.causality.uses)
        if memory.terrain.places and not has_ended(memory.now):
            yield from land(memory)
        is_view = self._abstraction.scope == "view"
        percept = self._in_view() if is_view else (yield from self._navigable())
        for entity in self.scout.sighted.values():
            for name, value in self._abstraction.left_out(entity).items():
                if self._left_out.setdefault(name, value) != value:
                    self.overlooked[name] = None
        return Percept(frozenset([THE_END]), {}, 0) if has_ended(memory.now) else percept

    def _in_view(self) -> Percept:
        now, reachable = self._memory.now, self._reachable()
        facts = self._abstraction.facts(now.entities, now)
        at_hand = (entity for entity in now.entities if self._is_within(reachable, entity))
        choices = derive(at_hand, now.controls)
        if now.place:
            facts |= {f"the agent is near {_cell(now.place)}"}
            in_sight = reachable.intersection(place.position for place in now.places)
            choices |= _moves(in_sight, now.place)
        return Percept(facts, choices, len(reachable))

    def _navigable(self) -> Generator[Action, None, Percept]:
        """Exploring goes before using: to the frontier, and then to all that may have changed."""
        memory, looked = self._memory, set[str]()
        while not has_ended(memory.now):
            if (yield from self._moves.explore()):
                continue
            if not (name := self._nearest_unchecked(looked)):
                break
            looked.add(name)
            yield from self._player.look_at(name)
        reachable = self._reachable()
        entities = [each for each in self._present() if self._is_within(reachable, each)]
        facts = self._abstraction.facts(entities, memory.now)
        return Percept(facts, derive(entities, memory.now.controls), len(reachable))

    def _nearest_unchecked(self, looked: set[str]) -> str | None:
        memory = self._memory
        sighted = self.scout.sighted.values()
        self._controls.update(e.id for e in sighted if Affordance.CONTROL in e.affordances)
        lookouts = {
            spot: name
            for name, entity in memory.entities.items()
            if not (name in looked or name in self.scout.sighted or name in self._controls)
            and self._needs_a_look(entity)
            for spot in memory.lookouts(name) or self._spots(entity)
        }
        path = path_to(memory, lookouts.keys())
        return lookouts[path[-1]] if path else None

    def _needs_a_look(self, entity: Entity) -> bool:
        memory, watches = self._memory, self._abstraction.watches
        if memory.now.listing is None:
            return bool(verb_for(entity)) or watches(entity)
        seen = memory.seen.get(entity.id)
        return entity.id not in memory.absent and watches(seen) if seen else False

    def _present(self) -> Iterable[Entity]:
        memory = self._memory
        for name, entity in memory.entities.items():
            if name in memory.absent:
                continue
            if name in self.scout.sighted or name in self._controls:
                yield replace(entity, properties=memory.seen[name].properties)
            elif memory.now.listing is not None or name in memory.now.ready:
                yield replace(entity, properties={})

    def _reachable(self) -> set[Point]:
        return set(paths.reachable(self._memory.terrain.costs, self._memory.now.place))

    def _is_within(self, reachable: set[Point], entity: Entity) -> bool:
        """What cannot be acted on need not be walked to."""
        if not verb_for(entity) or entity.id in self._memory.now.ready:
            return True
        return not reachable.isdisjoint(self._spots(entity))

    def _spots(self, entity: Entity) -> set[Point]:
        verb = verb_for(entity)
        return (verb and spots_for(Choice(verb, entity.id), self._player)) or set()


def _cell(place: Point) -> str:
    return ", ".join(str(round(each / _CELL) * _CELL) for each in place)


def _moves(places: Iterable[Point], here: Point) -> dict[str, Choice]:
    """To the farthest place in sight of each other cell."""
    ordered = sorted(places, key=lambda place: (math.dist(place, here), place))
    cells = {_cell(place): place for place in ordered if _cell(place) != _cell(here)}
    choices = (Choice("go_to", cell, place) for cell, place in sorted(cells.items()))
    return {choice.name: choice for choice in choices}
