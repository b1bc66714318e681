"""Drags what can be held, and carries what follows the hand to where it may belong."""

import math
from collections.abc import Callable, Generator, Iterator
from functools import partial

from playprobe.agents.agent import Request, Script
from playprobe.agents.auto.tasks import Task, TaskRunner
from playprobe.core.action import Action
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Point
from playprobe.skills.plan import Call, Carry, Drag, rounded
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, path_to

_MOST_DRAGGED = 24
_MOST_CARRIES = 48
_MOST_CARRIES_ON_A_HUNCH = 24
_LARGEST_SOCKET = 3.0
# Along no axis and no diagonal, so that whatever slides in some direction gives way.
_PULL: Point = (0.5, 0.2, 0.3)
_PUSH: Point = (-1.0, -0.4, -0.6)
_TO_THE_END = 1.5
_BUDGED = 0.02
_FOLLOWED = 0.15

_Effort = Generator[Action | Request, None, bool]


class Carrying:
    def __init__(self, player: Player, runner: TaskRunner, explore: Callable[[], Script]) -> None:
        """`explore` sees to whatever has turned up, with no reset."""
        self.has_moved_things = False
        """If so, some way of placing them that was not tried might open more."""
        self.openers: list[Drag | Carry] = []
        self._player = player
        self._memory = player.memory
        self._runner = runner
        self._explore = explore
        self._dragged: set[str] = set()
        self._portable: list[str] = []
        self._sockets: set[str] = set()
        self._carried: set[tuple[str, str]] = set()
        self._shift: Point = (0, 0, 0)

    def play(self) -> Script:
        while True:
            if name := next(self._undragged(), None):
                yield from self._try_dragging(name)
            elif pair := self._next_pair():
                yield from self._try_carrying(*pair)
            else:
                return

    def _undragged(self) -> Iterator[str]:
        for name, entity in self._memory.entities.items():
            is_new = name not in self._dragged and len(self._dragged) < _MOST_DRAGGED
            if is_new and name in self._memory.uses and Affordance.GRABBABLE in entity.affordances:
                yield name

    def _try_dragging(self, name: str) -> Script:
        self._dragged.add(name)
        use = self._player.call_to_use(name)
        drag = partial(Drag, entity=name, near=use.near, patience=use.patience)
        if not (yield from self._attempt(drag(by=_PULL))):
            return
        pulled = self._shift
        if math.dist(pulled, _PULL) < _FOLLOWED:
            self._portable.append(name)
        yield from self._attempt(drag(by=_PUSH))
        x, y, z = shift = max(pulled, self._shift, key=lambda each: math.hypot(*each))
        if (length := math.hypot(*shift)) < _BUDGED:
            return
        self.has_moved_things = True
        if name in self._portable:
            return
        # It runs on a rail or a table, which has two ends.
        for way in (_TO_THE_END / length, -_TO_THE_END / length):
            if by := rounded((x * way, y * way, z * way)):
                yield from self._attempt(drag(by=by))
        if math.dist(pulled, (_PULL[0], 0, _PULL[2])) < _FOLLOWED:
            self._portable.append(name)

    def _next_pair(self) -> tuple[str, str] | None:
        """Sockets first, then the rest; all things get their turn, each at its nearest."""
        entities = self._memory.entities
        self._note_sockets()
        places = [name for name in entities if math.dist(*entities[name].box) < _LARGEST_SOCKET]
        pairs = [
            (
                place not in self._sockets,
                place in self._portable,
                sum(thing == carried for carried, _ in self._carried),
                math.dist(entities[thing].box.centre, entities[place].box.centre),
                thing,
                place,
            )
            for thing in self._portable
            for place in self._sockets.union(places)
            if thing != place and (thing, place) not in self._carried
        ]
        if not pairs:
            return None
        is_a_hunch, *_, thing, place = min(pairs)
        most = _MOST_CARRIES_ON_A_HUNCH if is_a_hunch else _MOST_CARRIES
        return (thing, place) if len(self._carried) < most else None

    def _try_carrying(self, thing: str, place: str) -> Script:
        self._carried.add((thing, place))
        use, there = self._player.call_to_use(thing), self._memory.entities[place].box.centre
        yield from self._attempt(
            Carry(
                entity=thing, to=place, near=use.near, to_near=rounded(there), patience=use.patience
            )
        )

    def _attempt(self, call: Drag | Carry) -> _Effort:
        """Where things stand now or, failing that, from a fresh start."""
        if not self._runner.is_safe(call.entity):
            return False
        if (yield from self._make(call)):
            return True
        yield from self._runner.restart()
        for opener in self.openers:
            if opener.entity != call.entity:
                yield from self._make(opener)
        return (yield from self._make(call))

    def _make(self, call: Drag | Carry) -> _Effort:
        memory, finds = self._memory, self._finds()
        self._shift = 0, 0, 0
        names = [call.to, call.entity] if isinstance(call, Carry) else [call.entity]
        for name in names:
            if memory.now.alive and not memory.is_missing(name):
                yield from self._open_the_way_to(name)
        is_gone = any(memory.is_missing(n) and not memory.comes_and_goes(n) for n in names)
        if not memory.now.alive or is_gone or self._is_spent(call.entity):
            return False
        if not (yield from self._watch(call)):
            return False
        if self._finds() != finds:
            self.openers += [call] * (call not in self.openers)
            yield from self._explore()
        return True

    def _is_spent(self, name: str) -> bool:
        """Whether it takes no hand any more, or was left inside another thing."""
        entities = self._memory.entities
        low, high = entities[name].box
        hosts = (entities[place].box for thing, place in self._carried if thing == name)
        is_buried = any(host.contains(low) and host.contains(high) for host in hosts)
        return is_buried or Affordance.GRABBABLE not in entities[name].affordances

    def _open_the_way_to(self, name: str) -> Script:
        spots = self._memory.spots_to_use(name)
        if not path_to(self._memory, spots):
            task = Task(object(), spots, self._player.follow)
            yield from self._runner.run(
                lambda: () if path_to(self._memory, spots) else [task], resets=False
            )

    def _watch(self, call: Call) -> Skill:
        """Make a call, and note how far the thing went while held, since it may snap back."""
        memory, skill, start = self._memory, self._player.perform(call), None
        while True:
            try:
                yield next(skill)
            except StopIteration as end:
                self._note_sockets()
                return bool(end.value)
            if held := memory.now.holding:
                x, y, z = memory.entities[held].box.centre
                start = start or (x, y, z)
                self._shift = x - start[0], y - start[1], z - start[2]

    def _note_sockets(self) -> None:
        entities = self._memory.entities.values()
        self._sockets.update(e.id for e in entities if Affordance.SOCKET in e.affordances)

    def _finds(self) -> tuple[int, int]:
        """Things that were moved stop blocking where they stood, which opens nothing."""
        memory = self._memory
        return len(memory.interactables), len(memory.gates.keys() - self._dragged)
