"""Saves the search from playing a way again, in a world that can be put back into a state."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from playprobe.agents.search.features import digest_of
from playprobe.core.action import Action, Step
from playprobe.core.entity import Entity
from playprobe.core.event import Event, Topic
from playprobe.core.observation import Observation
from playprobe.core.world import HasSnapshots
from playprobe.session.session import Session

_MOST = 32
_UNFAITHFUL = "restore() led to another state than snapshot() had saved, so neither was used again."


class _Snapshot(NamedTuple):
    state: object
    actions: list[Step]
    events: list[Event]
    now: Observation
    entities: dict[str, Entity]


class Snapshots:
    """The events of the steps that are skipped are emitted again, so that rules and the trace have
    whole episodes."""

    def __init__(self, session: Session, world: HasSnapshots) -> None:
        self._session, self._world = session, world
        self._kept: deque[_Snapshot] = deque(maxlen=_MOST)
        self._events: list[Event] = []
        """Of this episode's steps, timed from its start."""
        self._start_ns = 0
        self._is_trusted = True
        session.listeners.append(self._record)

    def keep(self) -> None:
        session = self._session
        if self._is_trusted and session.now.alive:
            played = [*session.actions], [*self._events], session.now, dict(session.entities)
            self._kept.append(_Snapshot(self._world.snapshot(), *played))

    def skip_along(self, way: Sequence[Action]) -> tuple[int, Observation]:
        session = self._session
        on_the_way = (each for each in self._kept if way[: len(each.actions)] == each.actions)
        if kept := max(on_the_way, key=lambda each: len(each.actions), default=None):
            self._world.restore(kept.state)
            if digest_of(session.world.observe(session.agent)) == digest_of(kept.now):
                self._resume(kept)
            else:
                self._kept.clear()
                self._is_trusted, session.notes[_UNFAITHFUL] = False, None
                session.reset()
        return len(session.actions), session.now

    def _resume(self, kept: _Snapshot) -> None:
        session = self._session
        for time_ns, topic, data in kept.events:
            session.time_ns = self._start_ns + time_ns
            session.emit(Topic(topic), data)
        session.actions, session.entities = [*kept.actions], dict(kept.entities)
        session.now = session.views[session.agent] = kept.now

    def _record(self, event: Event) -> None:
        time_ns, topic, data = event
        if topic == Topic.RESET:
            self._start_ns, self._events = time_ns, []
        elif time_ns > self._start_ns and topic != Topic.FAULT:
            self._events.append(Event(time_ns - self._start_ns, topic, data))
