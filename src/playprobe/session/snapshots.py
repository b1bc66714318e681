"""Saves the search from playing a way again, in a world that can be put back into a state."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from playprobe.agents.search.features import digest_of
from playprobe.core.action import Action, Detail, Step
from playprobe.core.entity import Entity
from playprobe.core.event import Event, Topic
from playprobe.core.observation import Observation
from playprobe.core.world import HasSnapshots
from playprobe.session.session import Session

_MOST = 40
_UNFAITHFUL = "restore() led to another state than snapshot() had saved, so neither was used again."


class Snapshot(NamedTuple):
    state: object
    actions: list[Step]
    events: list[Event]
    now: Observation
    entities: dict[str, Entity]
    label: object


class Snapshots:
    """Where there is something for rules to judge, the events of the steps that are skipped are
    emitted again, so that rules and the trace have whole episodes."""

    def __init__(self, session: Session, world: HasSnapshots, kept: list[Snapshot]) -> None:
        """`kept` is for one world and seed. The last is the one that was last of use."""
        self._session, self._world, self._kept = session, world, kept
        self._start: Snapshot | None = None
        self._events: list[Event] = []
        """Of this episode, timed from its start."""
        self._start_ns = 0
        self._is_trusted = True
        session.listeners.append(self._record)
        session.resume = self._resume

    def keep(self, label: object = None) -> bool:
        session = self._session
        if not (self._is_trusted and session.now.alive):
            return False
        if (state := self._world.snapshot()) is None:
            return False
        now, entities = replace(session.now, used=(), novelty=0), dict(session.entities)
        self._kept.append(
            Snapshot(state, session.actions[:], self._events[:], now, entities, label)
        )
        self._latest_on(session.actions)
        del self._kept[:-_MOST]
        return True

    def head_for(self, way: Sequence[Action]) -> None:
        self._start = self._latest_on(way)

    def resumed(self) -> object:
        start, self._start = self._start, None
        return start and start.label

    def _latest_on(self, way: Sequence[Step]) -> Snapshot | None:
        """The earlier ones serve more ways, so they are kept longer."""
        others, on_it = list[Snapshot](), list[Snapshot]()
        for each in self._kept:
            (on_it if way[: len(each.actions)] == each.actions else others).append(each)
        on_it.sort(key=lambda each: -len(each.actions))
        self._kept[:] = others + on_it
        return on_it[0] if on_it else None

    def _resume(self) -> bool:
        session, kept = self._session, self._start
        if kept is None:
            return False
        self._world.restore(kept.state)
        if digest_of(session.world.observe(session.agent)) != digest_of(kept.now):
            self._kept.clear()
            self._start, self._is_trusted, session.notes[_UNFAITHFUL] = None, False, None
            return False
        session.begin(looks=not kept.actions)
        if kept.actions:
            for time_ns, topic, data in kept.events:
                session.time_ns = self._start_ns + time_ns
                session.emit(Topic(topic), data)
            session.actions, session.entities = kept.actions[:], dict(kept.entities)
            session.now = session.views[session.agent] = kept.now
        return True

    def _record(self, event: Event) -> None:
        (time_ns, topic, data), session = event, self._session
        if topic == Topic.RESET:
            self._start_ns, self._events = time_ns, []
        elif topic != Topic.FAULT and not (
            session.views[session.agent].screen and session.least_detail < Detail.ENTITIES
        ):
            self._events.append(Event(time_ns - self._start_ns, topic, data))
