"""Takes a camera round its targets: it turns as it walks, and plans anew when things change."""

import math
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from functools import partial
from random import Random

from playprobe.core.action import Action, Aim, Move
from playprobe.core.geometry import Point, along, degrees_between, offset
from playprobe.skills.itinerary import Itinerary, Scope, Visit
from playprobe.skills.plan import GoTo
from playprobe.skills.player import Player
from playprobe.skills.walking import Skill, land, path_to, walk

_TRIES = 6
_SECONDS_BETWEEN_PLANS = 2.0
_SECONDS_TO_CHASE = 120.0
_STEPS_TO_HOME_IN = 30
_SAME_SPOT = 0.5
_FAR = 100.0


class Touring:
    def __init__(self, player: Player, random: Random, scope: Scope | None = None) -> None:
        self._player = player
        self._memory = player.memory
        self._itinerary = Itinerary(player.memory, random, scope)
        self._failures: Counter[str] = Counter()
        self._chased: dict[str, float] = {}

    def visit(
        self, wanted: Callable[[], Iterable[str]], use: Callable[[str], Skill]
    ) -> Generator[Action, None, None]:
        """Use what is wanted and there, until no known place shows any of the rest."""
        memory = self._memory

        def targets() -> list[str]:
            return [n for n in wanted() if n not in memory.absent and self._is_worth_a_try(n)]

        self._itinerary.survey()

        def has_news(known: list[str]) -> bool:
            return targets() != known

        while memory.now.alive and (yield from land(memory)) and (names := targets()):
            if name := next(filter(self._is_at_hand, names), None):
                self._failures[name] += 0 if (yield from use(name)) else _TRIES // 2
            elif visit := self._next(names):
                yield from self._go_for(visit, partial(has_news, names), names)
            else:
                return

    def _is_worth_a_try(self, name: str) -> bool:
        return self._failures[name] < _TRIES and self._chased.get(name, 0) < _SECONDS_TO_CHASE

    def _is_at_hand(self, name: str) -> bool:
        memory = self._memory
        if memory.traits.turn_speed < math.inf or not memory.sees(name):
            return name in memory.now.ready
        return (
            math.dist(memory.now.position, self._itinerary.foresee(name, 0)) < memory.traits.reach
        )

    def _next(self, names: list[str]) -> Visit | None:
        memory = self._memory
        urgent = [name for name in names if memory.may_vanish(name)]
        for group in filter(None, (urgent, names)):
            if visits := self._itinerary.plan(group):
                return visits[0]
        return None

    def _go_for(self, visit: Visit, has_changed: Callable[[], bool], names: list[str]) -> Skill:
        memory, name = self._memory, visit.name
        began = memory.now.seconds
        is_lively = any(map(memory.moves, memory.entities))

        def should_stop() -> bool:
            is_stale = is_lively and memory.now.seconds >= began + _SECONDS_BETWEEN_PLANS
            return is_stale or has_changed() or any(map(self._is_at_hand, names))

        skill = self._travel(visit, should_stop)
        done = yield from self._player.perform(GoTo(position=visit.station), skill)
        self._chased[name] = self._chased.get(name, 0) + (memory.now.seconds - began) * is_lively
        if not done:
            self._failures[name] += 1
        return done

    def _travel(self, visit: Visit, should_stop: Callable[[], bool]) -> Skill:
        memory, name = self._memory, visit.name
        due = memory.now.seconds + visit.seconds
        path = path_to(memory, {visit.station})
        arrived = False
        if path:
            steps = walk(memory, path, should_stop, gives_way=False)
            try:
                while True:
                    action = next(steps)
                    watching = self._ahead(name, visit.station, due - memory.now.seconds)
                    yield replace(action, watching=watching) if isinstance(action, Move) else action
            except StopIteration as end:
                arrived = end.value
        if not arrived:
            self._itinerary.survey()
            return False
        if not (yield from self._home_in(visit, should_stop)):
            self._itinerary.letdowns[name].update(memory.terrain.near(visit.station, _SAME_SPOT))
            return False
        return True

    def _home_in(self, visit: Visit, should_stop: Callable[[], bool]) -> Skill:
        """Turn to where the target will be when the camera gets round to it."""
        memory, name, traits = self._memory, visit.name, self._memory.traits
        if not (memory.sees(name) or memory.moves(name)):
            return should_stop()
        aims = 0
        for _ in range(
            _STEPS_TO_HOME_IN + math.ceil(360 / traits.turn_speed / traits.step_seconds)
        ):
            if should_stop():
                return True
            assert memory.now.facing
            target = offset(memory.eye, self._itinerary.foresee(name, 0))
            seconds = degrees_between(memory.now.facing, target) / traits.turn_speed
            if seconds > 2 * traits.step_seconds and not aims:
                watching = self._ahead(name, memory.now.position, seconds)
                yield Move(visit.station, watching)
            elif (aims := aims + 1) <= _STEPS_TO_HOME_IN:
                yield Aim(name)
            else:
                break
        return should_stop()

    def _ahead(self, name: str, feet: Point, seconds: float) -> Point:
        """A far point in the direction in which the target will lie from a spot, after a time."""
        eye = along(feet, (0, self._memory.traits.eye_height, 0))
        direction = offset(eye, self._itinerary.foresee(name, max(0.0, seconds)))
        return along(self._memory.eye, direction, _FAR)
