"""The skills that all agents share, and the plan that using them leaves."""

import math
from collections import Counter
from collections.abc import Callable

from playprobe.core.action import Action, Aim, Grab, Key, Move, Press, Wait
from playprobe.core.entity import Affordance
from playprobe.core.geometry import Point
from playprobe.core.screen import POINTER_BUTTONS
from playprobe.core.world import Traits
from playprobe.skills.handling import bring, let_go
from playprobe.skills.memory import Memory
from playprobe.skills.plan import (
    Call,
    Carry,
    Do,
    Drag,
    GoTo,
    Handling,
    HoldControls,
    Interaction,
    LookAt,
    Pause,
    PressKey,
    PutDown,
    SteerTo,
    StepOff,
    Take,
    TeleportTo,
    Use,
    rounded,
)
from playprobe.skills.riding import steer_to, teleport_to
from playprobe.skills.walking import Skill, explore_along, land, path_to, travel, walk

PATIENCE_SECONDS = 30.0
"""How long to wait for something that comes and goes."""

_SPOTS_TO_TRY = 12
_STEPS_TO_AIM = 8
_SAME_SPOT = 1.0
_AT_HAND = 0.6


class Player:
    def __init__(self, traits: Traits) -> None:
        self.memory = Memory(traits)
        self.plan: list[Call] = []
        """The calls of this episode that succeeded, and the one under way."""
        self.deaths: Counter[str] = Counter()
        """By the entity that had just been used."""
        self.waylaid: set[str] = set()
        """What it set out to use and did not get to."""
        self.searches = False
        """Whether a call explores for what it names, rather than fail."""
        self.distracted: Callable[[], bool] = lambda: False
        """When this holds, walking and waiting are broken off."""

    def restart(self) -> None:
        self.memory.restart()
        self.plan = []

    def call_to_use(self, name: str) -> Use:
        memory = self.memory
        patience = PATIENCE_SECONDS * memory.comes_and_goes(name)
        return Use(entity=name, near=rounded(memory.entities[name].box.centre), patience=patience)

    def use(self, name: str) -> Skill:
        return self.perform(self.call_to_use(name))

    def use_from_here(self, name: str) -> Skill:
        """Without seeking a better spot."""
        return self.perform(self.call_to_use(name), self._press(name, holds=False))

    def look_at(self, name: str) -> Skill:
        near = rounded(self.memory.entities[name].box.centre)
        return self.perform(LookAt(entity=name, near=near))

    def follow(self, path: list[Point]) -> Skill:
        return self.perform(GoTo(position=path[-1]), walk(self.memory, path))

    def explore(self, path: list[Point]) -> Skill:
        """Walk towards a place on the frontier. Succeeds if it is known afterwards."""
        yield from self.perform(GoTo(position=path[-1]), explore_along(self.memory, path))
        return path[-1] not in self.memory.terrain.frontier

    def wait(self, seconds: float) -> Skill:
        return (yield from self.perform(Pause(seconds=round(seconds, 6)))) if seconds else True

    def perform(self, call: Call, skill: Skill | None = None) -> Skill:
        """Carry out a call, in its usual way unless a skill is given, and put it in the plan."""
        skill = skill or self._skill_for(call)
        self.plan.append(call)
        uses = len(self.memory.causality.uses)
        interruptible = not isinstance(call, Interaction | StepOff)
        while self.memory.now.alive:
            try:
                yield next(skill)
            except StopIteration as end:
                if not end.value:
                    self.plan.pop()
                return bool(end.value)
            if interruptible and self.distracted():
                return False
        if isinstance(call, Handling) and len(self.memory.causality.uses) > uses:
            self.deaths[call.entity] += 1
        is_primitive = isinstance(call, Do | HoldControls)
        return isinstance(call, StepOff) or (is_primitive and next(skill, None) is None)

    def _skill_for(self, call: Call) -> Skill:
        if isinstance(call, Interaction):
            return self._interaction(call)
        match call:
            case SteerTo():
                return steer_to(self.memory, call.position)
            case TeleportTo():
                hint = call.position if self.searches else None
                return teleport_to(self.memory, call.position, hint)
            case LookAt():
                return self._look_at(call)
            case GoTo():
                return self._go_to(call.position)
            case StepOff():
                return self._step_off(call)
            case Pause():
                return self._pause(call.seconds)
            case Do():
                return _repeat(call.primitive(), call.steps)
            case HoldControls():
                return self._hold(call)
        raise ValueError(f"{call.skill} needs an agent")

    def _interaction(self, call: Interaction) -> Skill:
        match call:
            case Use() | Take():
                return self._use(call)
            case Drag():
                return self._drag(call)
            case Carry():
                return self._carry(call)
            case PutDown():
                return self._put_down(call)
            case PressKey():
                return self._press_key(call.key)

    def _hint(self, name: str, near: Point | None) -> Point | None:
        if not self.searches:
            return None
        known = self.memory.entities.get(name)
        return known.box.centre if known else near or self.memory.now.position

    def _use(self, call: Handling) -> Skill:
        """For any call but a use, up to where the thing is in the hand."""
        memory, name, holds = self.memory, call.entity, not isinstance(call, Use)
        deadline = memory.now.seconds + call.patience + memory.traits.latency
        memory.misses.pop(name, None)
        # Some things take a press from afar but answer only from close by.
        if memory.causality.uses[-1:] == [name] and memory.is_far(name) and not call.patience:
            yield from travel(memory, lambda: memory.spots_beside(name))
        for _ in range(_SPOTS_TO_TRY):
            if memory.is_missing(name) and call.patience and call.near:
                yield from self._go_near(call.near)
            while memory.is_missing(name):
                if memory.now.seconds >= deadline:
                    return False
                yield Wait()
            if name not in memory.misses:
                self.waylaid.add(name)
            if not (yield from self._approach(name, call.near, closely=holds)):
                return False
            self.waylaid.discard(name)
            if (yield from self._press(name, holds=holds)):
                return True
            if not memory.is_missing(name):
                memory.misses[name].update(memory.terrain.near(memory.now.position, _SAME_SPOT))
        return False

    def _drag(self, call: Drag) -> Skill:
        memory = self.memory
        if not (yield from self._use(call)):
            return False
        (x, y, z), (dx, dy, dz) = memory.entities[call.entity].box.centre, call.by
        yield from bring(memory, call.entity, (x + dx, y + dy, z + dz))
        return (yield from let_go(memory))

    def _carry(self, call: Carry) -> Skill:
        memory = self.memory
        if not (yield from self._use(call)):
            return False
        if arrived := (yield from self._get_to(call.to, call.to_near)):
            yield from bring(memory, call.entity, memory.entities[call.to].box.centre)
        yield from let_go(memory)
        return arrived

    def _put_down(self, call: PutDown) -> Skill:
        memory = self.memory
        if not ((name := memory.now.holding) and (yield from self._go_to(call.position))):
            return False
        yield from bring(memory, name, call.at)
        yield from let_go(memory)
        return memory.now.holding is None

    def _get_to(self, name: str, near: Point | None) -> Skill:
        """Stand beside it, on the side of any wall that it is on."""
        memory = self.memory
        memory.misses.pop(name, None)
        for _ in range(_SPOTS_TO_TRY):
            if not (yield from self._approach(name, near, closely=True)) or memory.is_missing(name):
                break
            if memory.sees(name):
                return True
            memory.misses[name].update(memory.terrain.near(memory.now.position, _SAME_SPOT))
        return False

    def _press_key(self, key: str) -> Skill:
        if key not in self.memory.now.controls.keys:
            return False
        yield Key(key)
        return (yield from land(self.memory))

    def _approach(self, name: str, near: Point | None, *, closely: bool) -> Skill:
        memory = self.memory
        known = memory.entities.get(name)
        closely |= known is not None and Affordance.CLOSE in known.affordances

        def spots() -> set[Point]:
            if closely and name in memory.entities:
                for gap in (_AT_HAND, 2 * _AT_HAND):
                    beside = memory.spots_beside(name, gap) - memory.misses.get(name, set())
                    if path_to(memory, beside):
                        return beside
            return memory.spots_to_use(name)

        def no_need_to_go_on() -> bool:
            if closely or memory.is_missing(name) or name in memory.misses or not memory.sees(name):
                return memory.is_missing(name)
            centre = memory.entities[name].box.centre
            return math.dist(memory.now.position, centre) < memory.traits.reach / 2

        return travel(memory, spots, self._hint(name, near), no_need_to_go_on)

    def _press(self, name: str, *, holds: bool) -> Skill:
        memory = self.memory
        turning = math.ceil(360 / (memory.traits.turn_speed * memory.traits.step_seconds))
        for _ in range(_STEPS_TO_AIM + turning):
            if name in memory.now.ready or memory.is_missing(name):
                break
            centre = memory.entities[name].box.centre
            too_far = math.dist(memory.now.position, centre) > memory.traits.reach - 0.05
            yield Move(centre) if too_far else Aim(name)
            if name in memory.now.used:
                break
        if name in memory.now.ready:
            yield Grab(name) if holds else Press(name)
        if holds:
            return memory.now.holding == name
        if name not in memory.now.used:
            return False
        while not memory.settled:
            yield Wait()
        return True

    def _look_at(self, call: LookAt) -> Skill:
        memory, name = self.memory, call.entity
        for _ in range(_SPOTS_TO_TRY):
            hint = self._hint(name, call.near)
            arrived = yield from travel(
                memory, lambda: memory.lookouts(name), hint, lambda: memory.sees(name)
            )
            if memory.sees(name) or not arrived or memory.is_missing(name):
                break
            memory.lose_sight_of(name, memory.terrain.near(memory.now.position, _SAME_SPOT))
        return memory.sees(name)

    def _go_to(self, position: Point) -> Skill:
        costs = self.memory.terrain.costs
        hint = position if self.searches else None
        arrived = yield from travel(self.memory, lambda: {position} & costs.keys(), hint)
        return arrived or (yield from self._go_near(position))

    def _go_near(self, point: Point) -> Skill:
        terrain = self.memory.terrain
        hint = point if self.searches else None
        return travel(self.memory, lambda: set(terrain.near(point, _SAME_SPOT)), hint)

    def _hold(self, call: HoldControls) -> Skill:
        """It fails in a world without raw controls, or if what it clicks on is not there."""
        yield call.primitive()
        screen, clicks = self.memory.now.screen, set(call.controls).intersection(POINTER_BUTTONS)
        return screen is not None and not (screen.missed and clicks)

    def _pause(self, seconds: float) -> Skill:
        """By the clock, since the steps of a world that runs in real time may take longer."""
        memory, step = self.memory, self.memory.traits.step_seconds
        end = memory.now.seconds + seconds
        for _ in range(round(seconds / step)):
            if memory.now.seconds >= end:
                break
            yield Wait()
        return True

    def _step_off(self, call: StepOff) -> Skill:
        memory = self.memory
        if not (yield from self._go_to(call.position)):
            return False
        stride = memory.traits.speed * memory.traits.step_seconds
        for _ in range(math.ceil(math.dist(call.position, call.towards) / stride) + 1):
            yield Move(call.towards)
        yield from land(memory)
        return True


def _repeat(action: Action, steps: int) -> Skill:
    for _ in range(steps):
        yield action
    return True
