"""What the map shows, gathered from a trace in one pass and in bounded memory.

Times are in milliseconds, and the lengths of tracks and boxes in centimetres.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from playprobe.core.event import Event, Topic
from playprobe.core.text import printable
from playprobe.formats.trace import is_unfinished, read_trace
from playprobe.report import wording
from playprobe.report.floors import Floors
from playprobe.report.thinning import History, Rows, fair_share, simplified
from playprobe.skills.plan import Call, describe

MOST_TRACK_POINTS = 50_000
MOST_STATES = 20_000
MOST_ENTITIES = 2_500
"""Of those with affordances, and again of the scenery."""
MOST_WALLS = 20_000
_BATCH = 50_000
_CHARACTERS = 120
_NS_PER_MS = 1_000_000
_FARTHEST = 1e7
_CALLS: TypeAdapter[Call] = TypeAdapter(Call)

Data = dict[str, Any]


def read_atlas(trace: Path) -> Data | None:
    """None unless the trace is of a played run."""
    if not trace.is_file():
        return None
    plan = next(read_trace(trace, [Topic.MAP]), None)
    if plan is None and not is_unfinished(trace):
        return None
    atlas = _Atlas(plan.data if plan else {"places": [], "visited": [], "walls": []})
    for event in read_trace(trace, {topic.value for topic in Topic if topic is not Topic.MAP}):
        atlas.take(event)
    return atlas.as_json()


class _Actor:
    def __init__(self) -> None:
        self.track: Rows = np.empty((0, 5))
        self.fresh: list[list[float]] = []
        self.properties: History[Data] = History()
        self.calls: History[Data | None] = History()


class _Atlas:
    def __init__(self, plan: Data) -> None:
        self._floors = Floors(plan["places"], plan["visited"])
        self._walls = [wall for wall in map(_centimetres, plan["walls"][:MOST_WALLS]) if wall]
        self._actors: dict[str, _Actor] = defaultdict(_Actor)
        self._entities: dict[str, History[Data | None]] = {}
        self._room = {True: MOST_ENTITIES, False: MOST_ENTITIES}
        self._unconfirmed: set[str] = set()
        """The entities that the new episode has not mentioned yet."""
        self._faults: dict[str, int] = {}
        self._now = self._episode = self._events = 0
        self._incomplete = len(plan["walls"]) > MOST_WALLS
        self._thinned = False

    def take(self, event: Event) -> None:
        time_ns, topic, data = event
        self._now = max(self._now, time_ns // _NS_PER_MS)
        if topic == Topic.AGENT:
            self._step(data)
        elif topic == Topic.RESET:
            # It comes a nanosecond after a step, and the slider must tell the two apart.
            self._now += bool(self._episode)
            self._episode += 1
            self._unconfirmed = set(self._entities)
            for actor in self._actors.values():
                actor.calls.add(self._now, None)
        elif topic == Topic.ENTITY:
            self._change(data)
        elif topic == Topic.CALL:
            self._actors[data["agent"]].calls.add(self._now, data)
        elif topic == Topic.FAULT:
            self._faults[data["finding"]] = self._now
        self._events += 1
        if self._events % _BATCH == 0:
            self._thin()

    def _step(self, data: Data) -> None:
        while self._unconfirmed:
            self._entities[self._unconfirmed.pop()].add(self._now, None)
        actor = self._actors[data["id"]]
        actor.fresh.append([self._now, *data["position"], self._episode])
        actor.properties.add(self._now, data["properties"])

    def _change(self, data: Data) -> None:
        name = data["id"]
        self._unconfirmed.discard(name)
        if name not in self._entities:
            matters = bool(data.get("affordances"))
            if not self._room[matters]:
                self._incomplete = True
                return
            self._room[matters] -= 1
            self._entities[name] = History()
        self._entities[name].add(self._now, None if data.get("gone") else data)

    def _thin(self) -> None:
        actors = self._actors.values()
        for actor in actors:
            fresh, actor.fresh = np.array(actor.fresh, dtype=float).reshape(-1, 5), []
            fresh = fresh[(np.abs(fresh[:, 1:4]) < _FARTHEST).all(axis=1)]
            self._floors.tread(fresh[:, 1:4])
            track = np.concatenate([actor.track, simplified(fresh, len(fresh))])
            if len(track) > (most := MOST_TRACK_POINTS // len(actors)):
                track, self._thinned = simplified(track, most), True
            actor.track = track
        histories: list[History[Any]] = [*self._entities.values()]
        histories += [each for actor in actors for each in (actor.properties, actor.calls)]
        most = fair_share([len(history.samples) for history in histories], MOST_STATES)
        for history in histories:
            history.thin(most)
            self._thinned |= history.grain > 1

    def as_json(self) -> Data:
        self._thin()
        looks: dict[tuple[str, ...], int] = {}
        entities = [
            {
                "id": printable(name),
                "states": [[t, *_state(data, looks)] for t, data in history.samples],
            }
            for name, history in self._entities.items()
        ]
        agents = [
            {
                "id": printable(name),
                "track": np.rint(actor.track * (1, 100, 100, 100, 1)).astype(int).tolist(),
                "properties": [[t, _line(each)] for t, each in actor.properties.samples],
                "calls": [[t, each and _call(each)] for t, each in actor.calls.samples],
            }
            for name, actor in self._actors.items()
        ]
        return {
            **self._floors.as_json(),
            "walls": self._walls,
            "agents": agents,
            "entities": entities,
            "looks": list(looks),
            "traits": sorted({trait for _, traits, _ in looks for trait in traits.split()}),
            "faults": self._faults,
            "end": self._now,
            "episodes": self._episode,
            "thinned": self._thinned,
            "incomplete": self._incomplete,
        }


def _state(data: Data | None, looks: dict[tuple[str, ...], int]) -> list[int]:
    """The index of its look and its box, or nothing while it is gone or nowhere."""
    if data is None or not (box := _centimetres(data["box"])):
        return []
    kind = wording.one_line(data["kind"], _CHARACTERS)
    look = kind, " ".join(data["affordances"]), _line(data["properties"])
    return [looks.setdefault(look, len(looks)), *box]


def _centimetres(box: list[list[float | None]]) -> list[int]:
    known = [each for corner in box for each in corner if each is not None]
    is_sane = len(known) == 6 and max(map(abs, known)) < _FARTHEST
    return [round(each * 100) for each in known] if is_sane else []


def _line(properties: Data) -> str:
    return wording.one_line(wording.values(properties), _CHARACTERS)


def _call(data: Data) -> str:
    call = _CALLS.validate_python({key: each for key, each in data.items() if key != "agent"})
    return wording.one_line(describe(call), _CHARACTERS)
