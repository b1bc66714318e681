"""The facts that coverage and the checks for absent things rest on."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy

from playprobe.core.action import Detail, Hold
from playprobe.core.entity import Affordance, Entity, Value
from playprobe.core.geometry import Box, Point, flat_distance
from playprobe.core.incident import Kind
from playprobe.core.observation import Observation
from playprobe.core.screen import type_of
from playprobe.core.world import HasTruth
from playprobe.session.discoveries import Discoveries
from playprobe.session.session import Change, Session
from playprobe.session.surfaces import Viewpoints
from playprobe.skills.memory import Surroundings

# A counter or a clock would otherwise be a new state at every step.
_VALUES_PER_PROPERTY = 16
_BOX, _PRESENT = "(box)", "(present)"
_CHANGEABLE = frozenset({Affordance.OPENS, Affordance.MOVES})
_GUESSED = frozenset({Affordance.SELECTABLE, Affordance.GUESSED})
_NO_BOX = Box((0, 0, 0), (0, 0, 0))
_BEYOND_DOUBT = "", "(a fault or a leap)", None

Aspect = tuple[str, str, object]
"""An entity, what changed about it, and to what."""


class CoverageFacts:
    def __init__(self, session: Session) -> None:
        self.entities: dict[str, Entity] = {}
        """All that ever existed, as they first were."""
        self.interactables: dict[str, Entity] = {}
        self.noticed: dict[str, str] = {}
        """Seen or listed, with the agent that was the first to."""
        self.used: dict[str, float] = {}
        """With the world time of the first use."""
        self.watched: set[str] = set()
        """What was used in a step that would have shown an effect."""
        self.opened: set[str] = set()
        self.held: set[str] = set()
        self.values: dict[tuple[str, str], set[Value]] = defaultdict(set)
        self.visited: set[Point] = set()
        self.roamed: set[Point] = set()
        """Where raw play has taken a body in three dimensions, roughly."""
        self.inspected: set[Point] = set()
        self.places: set[Point] = set()
        self.viewpoints = Viewpoints(session.traits.eye_height)
        self.stirred: set[str] = set()
        """What has moved or gone."""
        self.discoveries = Discoveries()
        self._session = session
        self._has_answered = False
        self._blocks: set[str] = set()
        self._recent: dict[str, float] = {}
        self._spontaneous: set[Aspect] = set()
        self._sequels: dict[str, set[Aspect]] = defaultdict(set)
        self._in_sight_of: dict[str, set[str]] = {}
        self._listing: object = None
        self._places_in_sight: object = None
        self._surroundings = Surroundings()
        self._positions: dict[str, Point] = {}
        self._states: dict[str, object] = {}

    def update(self) -> list[str]:
        """Take in the last step or reset, and return what was noticed for the first time."""
        session, now = self._session, self._session.now
        last = session.actions[-1] if session.actions else None
        # Such a step tells of no entities, so nothing that follows can be put down to a use.
        is_blind = isinstance(last, Hold) and last.detail < Detail.ENTITIES
        if last is None or is_blind:
            self._recent.clear()
        for name in self._note_widgets() if now.screen else session.used:
            self.used.setdefault(name, session.seconds)
            if not is_blind:
                self._recent[name] = now.seconds
                self.watched.add(name)
            if name not in self._in_sight_of and not isinstance(session.world, HasTruth):
                seen = (entity for view in session.views.values() for entity in view.entities)
                still = (e.id for e in seen if Affordance.MOVES not in e.affordances)
                self._in_sight_of[name] = {name, *still}
        for before, after in session.changes:
            self._note(before, after)
        leap, news = False, []
        for agent, view in session.views.items():
            was_at = self._positions.get(agent, view.position)
            leap |= flat_distance(was_at, view.position) > session.traits.speed
            news += self._follow(agent, view)
        certain = leap or any(fault.kind is not Kind.RULE for fault in session.faults)
        if session.actions and not is_blind and (session.changes or session.effects or certain):
            self._credit(certain=certain)
        self._note_discoveries()
        return news

    @property
    def has_reacted(self) -> bool:
        """Whether anything shows that the app has answered an input."""
        effects = (sequels - self._spontaneous for sequels in self._sequels.values())
        return self._has_answered or any(effects)

    def _note_widgets(self) -> Sequence[str]:
        """Each type of widget is one interactable. Returns those that were just used."""
        session, screen = self._session, self._session.now.screen
        assert screen
        # The page around an app for a headset is no part of what there is to use in it.
        senses = screen.headset.senses if screen.headset else {}
        for name in (type_of(thing) for thing, own in (senses or {}).items() if {*own} - {"body"}):
            self.interactables.setdefault(
                name, Entity(name, "thing", _NO_BOX, _GUESSED, breed=name)
            )
        for widget in () if senses is None else screen.widgets:
            if widget.kind != "area" and (name := type_of(widget.id)) not in self.interactables:
                self.interactables[name] = Entity(name, widget.kind, _NO_BOX, _GUESSED, breed=name)
        if not (session.actions and isinstance(session.actions[-1], Hold)):
            return session.used
        if screen.pose and not screen.pose.is_flat and math.isfinite(sum(screen.pose.position)):
            x, y, z = map(round, screen.pose.position)
            self.roamed.add((x, y, z))
        names = (name if name in self.interactables else type_of(name) for name in session.used)
        return [name for name in names if name in self.interactables]

    def _note_discoveries(self) -> None:
        session, discoveries = self._session, self.discoveries
        discoveries.seconds = session.seconds
        discoveries.count("entities", len(self.noticed))
        discoveries.count("uses", len(self.used))
        discoveries.count("places", len(self.places))
        discoveries.count_states(session.now)
        for agent, view in session.views.items():
            blocks = view.screen.ran.keys() - self._blocks if view.screen else set()
            self._blocks |= blocks
            discoveries.add("novelty", novelty := view.novelty or len(blocks))
            if not self._has_answered:
                # With raw controls, the agent's own state is all that an input can change.
                state = dict(view.properties), view.holding, view.screen and view.screen.pose
                has_changed = self._states.get(agent, state) != state
                self._states[agent] = state
                was_asked = session.interactions and session.actions
                self._has_answered = bool(was_asked and (novelty or has_changed))

    def _follow(self, agent: str, now: Observation) -> list[str]:
        self._positions[agent] = now.position
        if now.holding:
            self.held.add(now.holding)
        self.viewpoints.note(now)
        if now.place and now.place not in self.visited:
            self.visited.add(now.place)
            self.inspected.update(self._surroundings.close_by(now))
            if now.places is not self._places_in_sight:
                self._places_in_sight = now.places
                self.places.update([place.position for place in now.places])
        listed = now.listing if now.listing and now.listing is not self._listing else ()
        self._listing = now.listing
        news = [entity.id for entity in now.entities + listed if entity.id not in self.noticed]
        if news:
            self.noticed.update(dict.fromkeys(news, agent))
        return news

    def detached(self) -> "CoverageFacts":
        """A copy that can travel, and is good for nothing but to be absorbed."""
        facts = copy(self)
        del facts._session, facts._surroundings, facts._listing, facts._places_in_sight
        return facts

    def absorb(self, other: "CoverageFacts", start: float) -> None:
        """The other's time is counted from `start`."""
        self.entities = other.entities | self.entities
        self.interactables = other.interactables | self.interactables
        self.noticed = other.noticed | self.noticed
        self._in_sight_of = other._in_sight_of | self._in_sight_of
        for name, seconds in other.used.items():
            self.used.setdefault(name, start + seconds)
        for key, values in other.values.items():
            self.values[key] |= values
        for name, aspects in other._sequels.items():
            self._sequels[name] |= aspects
        self.opened |= other.opened
        self.held |= other.held
        self.visited |= other.visited
        self.roamed |= other.roamed
        self.inspected |= other.inspected
        self.places |= other.places
        self.stirred |= other.stirred
        self.watched |= other.watched
        self._spontaneous |= other._spontaneous
        self.viewpoints.absorb(other.viewpoints)
        self.discoveries.absorb(other.discoveries)
        self._has_answered |= other._has_answered

    def is_effective(self, name: str) -> bool:
        """Whether a use of it was, or may have been, followed by what never happened by itself."""
        return not self._sequels[name] <= self._spontaneous or self._may_act_unseen(name)

    def _may_act_unseen(self, name: str) -> bool:
        """Without ground truth, what is out of sight, shut away or alive may change unnoticed."""
        if (in_sight := self._in_sight_of.get(name)) is None:
            return False
        shut = (e for e in self.entities.values() if e.id not in self.opened)
        unseen = (e for e in self.entities.values() if e.id not in in_sight and not is_control(e))
        return any(Affordance.OPENS in e.affordances for e in shut) or any(
            e.properties or e.affordances & _CHANGEABLE for e in unseen
        )

    def changes_itself(self, name: str) -> bool:
        return any(entity == name for entity, _, _ in self._sequels[name] - self._spontaneous)

    def _note(self, before: Entity | None, after: Entity | None) -> None:
        if after is None or Affordance.BLOCKS not in after.affordances:
            self.opened.update(entity.id for entity in (before, after) if entity)
        if after is None:
            self.stirred.update([before.id] if before else ())
            return
        first = self.entities.setdefault(after.id, after)
        if not after.box.contains(first.box.centre):
            self.opened.add(after.id)
            self.stirred.add(after.id)
        if Affordance.SELECTABLE in after.affordances:
            self.interactables[after.id] = after
        for name, value in after.properties.items():
            if len(values := self.values[after.id, name]) < _VALUES_PER_PROPERTY:
                values.add(value)

    def _credit(self, *, certain: bool) -> None:
        """In doubt a use gets the credit, since that raises no false alarm."""
        session = self._session
        since = session.now.seconds - session.traits.latency - 1e-6
        # Uses follow each other closely, so an earlier one would get credit for every neighbour.
        latest = max(self._recent.values(), default=since)
        users = [name for name, at in self._recent.items() if at == latest >= since]
        if self._recent and not users:
            return
        aspects = {aspect for change in session.changes for aspect in _aspects(change)}
        aspects.update(("", effect.what, None) for effect in session.effects)
        if not self._recent:
            self._spontaneous |= aspects
        elif certain:
            aspects.add(_BEYOND_DOUBT)
        for name in users:
            own = name if is_control(self.entities.get(name)) else None
            self._sequels[name].update(aspect for aspect in aspects if aspect[0] != own)
            self._has_answered |= any(aspect[0] == own for aspect in aspects - self._spontaneous)


def is_control(entity: Entity | None) -> bool:
    return entity is not None and Affordance.CONTROL in entity.affordances


def _aspects(change: Change) -> Iterator[Aspect]:
    before, after = change
    if before is None or after is None:
        yield from ((entity.id, _PRESENT, entity is after) for entity in change if entity)
        return
    moved = not all(map(math.isclose, sum(before.box, ()), sum(after.box, ())))
    if moved and Affordance.MOVES not in after.affordances:
        yield after.id, _BOX, None
    for name in before.properties.keys() | after.properties.keys():
        if (value := after.properties.get(name)) != before.properties.get(name):
            yield after.id, name, value if isinstance(value, bool | str) else None
