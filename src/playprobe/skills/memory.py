"""What an agent knows: the map, the entities, and what causes what."""

import math
from collections import Counter, defaultdict

import numpy as np

from playprobe.core.entity import Affordance, Entity
from playprobe.core.geometry import Box, Point, along, flat_distance, offset
from playprobe.core.observation import Observation, Place
from playprobe.core.world import Traits
from playprobe.skills.causality import Causality, Forecast
from playprobe.skills.terrain import Terrain
from playprobe.skills.variables import Subject
from playprobe.skills.witness import BLOCKS, PRESENT, Witness

_HARM_TOLL = 25.0
_CROWD_TOLL = 10.0
_CLOSE = 2.0
# How much nearer a body may get than the middle of its place.
_LEAN = 0.5
_CLOSE_LOOK = 3.0
_FEW_PLACES = 500
_LARGEST_OBSTACLE = 1000.0
_AT_REST: Point = 0.0, 0.0, 0.0


class Surroundings:
    def __init__(self) -> None:
        self._places: tuple[Place, ...] = ()
        self._positions = np.empty((3, 0))

    def close_by(self, now: Observation) -> list[Point]:
        """The places that are in sight and near enough to count as inspected."""
        here, places = now.position, now.places
        if len(places) <= _FEW_PLACES:
            return [p.position for p in places if math.dist(p.position, here) <= _CLOSE_LOOK]
        # Some worlds hand out their whole floor at every step.
        if places is not self._places:
            self._places, self._positions = places, np.array([p.position for p in places]).T.copy()
        strip = np.flatnonzero(np.abs(self._positions[0] - here[0]) <= _CLOSE_LOOK)
        away = np.linalg.norm(self._positions[:, strip].T - here, axis=1)
        return [places[index].position for index in strip[away <= _CLOSE_LOOK].tolist()]


class Memory:
    now: Observation

    def __init__(self, traits: Traits) -> None:
        self.traits = traits
        self.terrain = Terrain(traits)
        self.causality = Causality(traits.latency)
        self.entities: dict[str, Entity] = {}
        """As last seen or listed."""
        self.seen: dict[str, Entity] = {}
        """As last seen, so with their properties."""
        self.seen_at: dict[str, float] = {}
        self.interactables: dict[str, tuple[str, ...]] = {}
        """In the order in which they turned up, each with the uses that came before."""
        self.absent: set[str] = set()
        self.gates: dict[str, Box] = {}
        """What can stop blocking, and where it stands when it blocks."""
        self.vantages: dict[str, set[Point]] = defaultdict(set)
        self.misses: dict[str, set[Point]] = defaultdict(set)
        self.uses: Counter[str] = Counter()
        self.visited: set[Point] = set()
        self.inspected: set[Point] = set()
        self.steps = 0
        self.novelty = 0
        """How many of the app's functions have run."""
        self.way: list[Point] = []
        """The path that it last set out on."""
        self.hopeful = False
        """Whether a gate that may have changed out of sight is taken to be open."""
        self._glimpses: dict[str, set[Point]] = defaultdict(set)
        self._blind_spots: dict[str, set[Point]] = defaultdict(set)
        self._losses = 0
        self._surroundings = Surroundings()
        self._beside: dict[str, tuple[object, set[Point]]] = {}
        self._homes: dict[str, Box] = {}
        self._witness = Witness(self.causality, traits.latency, self._homes)
        self._noticed: dict[str, Entity] = {}
        self._listing: tuple[Entity, ...] | None = None
        self._restarted = False
        self._motions: dict[str, tuple[float, Point]] = {}
        self._latecomers: set[str] = set()

    @property
    def eye(self) -> Point:
        return along(self.now.position, (0, self.traits.eye_height, 0))

    @property
    def knowledge(self) -> int:
        """Grows whenever something is learned."""
        facts = len(self.terrain.places) + len(self.entities)
        return facts + self.causality.equations + self._losses

    @property
    def settled(self) -> bool:
        """Whether the effects of the last use seem to be over."""
        return self._witness.settled

    def restart(self) -> None:
        self.causality.restart()
        self._witness.restart()
        self.terrain.forget_bumps()
        self.misses.clear()
        self._restarted = True

    def update(self, now: Observation) -> None:
        self.now = now
        self.steps += 1
        self.novelty += now.novelty
        self.terrain.learn(now.places)
        if now.used or self._restarted:
            self.uses.update(now.used)
            self._noticed.clear()
        if now.listing is None:
            news = [e for e in now.entities if self._noticed.get(e.id) is not e]
        else:
            news = self._read_listing(now.listing)
        for entity in news:
            self._notice(entity)
        for entity in now.entities:
            self.seen[entity.id], self.seen_at[entity.id] = entity, now.seconds
        self._witness.update(now)
        if (now.used or self._restarted) and now.listing is None:
            self._foresee_gates()
        self._restarted = False
        if now.place:
            if now.place not in self.visited:
                self.visited.add(now.place)
                self.inspected.update([now.place, *self._surroundings.close_by(now)])
            if unnoted := [e for e in now.entities if now.place not in self.vantages[e.id]]:
                self._note_vantages(now.place, unnoted)

    def hope(self) -> None:
        self.hopeful = True
        if self.now.listing is None:
            self._foresee_gates()

    def lookouts(self, name: str) -> set[Point]:
        """Where it was seen from, at best through no gate, and the places right beside it."""
        vantages = self.vantages[name]
        if name not in self.seen or name not in self.entities:
            return vantages
        state = len(self.terrain.places), self.entities[name].box
        if self._beside.get(name, (None,))[0] != state:
            self._beside[name] = state, self.spots_beside(name)
        beside = self._beside[name][1] - self._blind_spots[name]
        return (vantages - self._glimpses[name] or vantages) | beside

    def lose_sight_of(self, name: str, places: list[Point]) -> None:
        self.vantages[name].difference_update(places)
        self._losses += not self._blind_spots[name].issuperset(places)
        self._blind_spots[name].update(places)
        self._glimpses[name].update(places)

    def sees(self, name: str) -> bool:
        return any(entity.id == name for entity in self.now.entities)

    def is_missing(self, name: str) -> bool:
        """Whether the listing shows that it is not there."""
        return self.now.listing is not None and (name in self.absent or name not in self.entities)

    def is_fresh(self, name: str) -> bool:
        """Whether it is in sight, or was seen since the last use and never changes by itself."""
        if self.sees(name):
            return True
        subject = self.causality.subjects.get((name, False))
        return (
            subject is not None
            and self.causality.is_current(subject)
            and name not in self.absent
            and Affordance.MOVES not in self.seen[name].affordances
            and not any(variable.spontaneous for variable in subject.variables.values())
        )

    def comes_and_goes(self, name: str) -> bool:
        """Whether it has appeared of its own accord."""
        subject = self.causality.subjects.get((name, True))
        return subject is not None and True in subject.variables[PRESENT].spontaneous

    def may_vanish(self, name: str) -> bool:
        """Whether it was not there at first, or has been gone before."""
        return name in self._latecomers

    def velocity(self, name: str) -> Point:
        seconds, velocity = self._motions.get(name, (None, _AT_REST))
        return velocity if seconds == self.now.seconds else _AT_REST

    def moves(self, name: str) -> bool:
        known = Affordance.MOVES in self.entities[name].affordances
        return name not in self.absent and (known or self.velocity(name) != _AT_REST)

    def gate_subject(self, gate: str) -> Subject | None:
        subject = self.causality.subjects.get((gate, self.now.listing is not None))
        return subject if subject and BLOCKS in subject.variables else None

    def forecast(self, gate: str) -> Forecast:
        """Whether a gate blocks."""
        if subject := self.gate_subject(gate):
            return self.causality.forecast(subject, subject.variables[BLOCKS])
        return Forecast(initial=True, now=True)

    def is_far(self, name: str) -> bool:
        here, there = self.now.position, name in self.entities and name not in self.absent
        return there and flat_distance(here, self.entities[name].box.nearest(here)) > _CLOSE

    def spots_beside(self, name: str, gap: float = _CLOSE / 2) -> set[Point]:
        box = self.entities[name].box
        near = self.terrain.around(box, gap)
        return {place for place in near if flat_distance(place, box.nearest(place)) <= gap}

    def spots_to_use(self, name: str) -> set[Point]:
        """Places in reach that are close to it or that it was seen from, misses left out."""
        if name not in self.entities:
            return set()
        box, misses = self.entities[name].box, self.misses.get(name, set())
        spots = self.spots_beside(name, _CLOSE)
        # After a miss from afar the app's ray may be short, so close spots get their turn.
        if not misses or spots <= misses:
            spots |= self.vantages[name]
        centre, reach = box.centre, self.traits.reach
        away = {place: math.dist(place, centre) for place in spots - misses}
        if min(away.values(), default=0) > reach:
            reach += _LEAN
        return {place for place, distance in away.items() if distance <= reach}

    def _read_listing(self, listing: tuple[Entity, ...]) -> list[Entity]:
        if listing is self._listing:
            return []
        present = {entity.id for entity in listing}
        absent = self.entities.keys() - present
        if self._listing is not None:
            self._latecomers |= absent | (present - self.entities.keys())
        self._listing = listing
        for name in sorted(absent - self.absent):
            self._noticed.pop(name, None)
            self.terrain.obstruct(name, None)
            self._note_gate(name)
        self.absent = absent
        return [entity for entity in listing if self._noticed.get(entity.id) is not entity]

    def _notice(self, entity: Entity) -> None:
        name, box, affordances = entity.id, entity.box, entity.affordances
        self._noticed[name] = entity
        if not math.dist(*box) < _LARGEST_OBSTACLE:  # also true of NaN
            return
        if (last := self.entities.get(name)) and last.box != box and not self._restarted:
            shift = offset(last.box.centre, box.centre)
            velocity = along(_AT_REST, shift, 1 / self.traits.step_seconds)
            self._motions[name] = self.now.seconds, velocity
        self.entities[name] = entity
        if Affordance.SELECTABLE in affordances and name not in self.interactables:
            self.interactables[name] = tuple(dict.fromkeys([*self.causality.uses, *self.now.used]))
        blocks, moves = Affordance.BLOCKS in affordances, Affordance.MOVES in affordances
        if name not in self._homes and not moves and (blocks or Affordance.OPENS in affordances):
            self._homes[name] = box
            self.terrain.growth += 1
        if (home := self._homes.get(name)) and (
            Affordance.OPENS in affordances or not (blocks and box.contains(home.centre))
        ):
            self._note_gate(name)
        toll = _HARM_TOLL * (Affordance.HURTS in affordances)
        if blocks:
            toll += _CROWD_TOLL if moves else math.inf
        self.terrain.obstruct(name, box if toll else None, toll)

    def _note_vantages(self, place: Point, entities: list[Entity]) -> None:
        eye = place[0], place[1] + self.traits.height, place[2]
        gates = [(e.id, self.gates[e.id]) for e in self.now.entities if e.id in self.gates]
        for entity in entities:
            self.vantages[entity.id].add(place)
            for name, gate in gates:
                if name != entity.id and gate.crosses(eye, entity.box.centre):
                    self._glimpses[entity.id].add(place)

    def _note_gate(self, name: str) -> None:
        if name in self._homes and name not in self.gates:
            self.gates[name] = self._homes[name]
            self.terrain.growth += 1

    def _foresee_gates(self) -> None:
        for gate, home in self.gates.items():
            if gate not in self._noticed:
                blocks = not self.hopeful and self.forecast(gate).now
                self.terrain.obstruct(gate, home if blocks else None)
