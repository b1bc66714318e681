"""A world under watch: what each step changed, and what went wrong in it."""

import math
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from playprobe.agents.agent import Agent, Request
from playprobe.core.action import Action, Press, Wait
from playprobe.core.entity import Entity
from playprobe.core.errors import PlayprobeError, TargetError
from playprobe.core.event import NS_PER_SECOND, Event, Topic
from playprobe.core.incident import Effect, Fault, Incident, Kind, Note
from playprobe.core.messages import agent_data, entity_data
from playprobe.core.observation import Observation
from playprobe.core.text import printable
from playprobe.core.world import HasTruth, World
from playprobe.run.referee import Referee
from playprobe.run.setup import Setup

Answer = TypeVar("Answer")
Change = tuple[Entity | None, Entity | None]
"""An entity before and after."""


class Stage:
    now: Observation

    def __init__(
        self, world: World, setup: Setup, listeners: Sequence[Callable[[Event], None]] = ()
    ) -> None:
        self.world = world
        self.traits = world.traits
        self.agent = self.traits.agents[0]
        self.entities: dict[str, Entity] = {}
        """The ground truth or, where the world has none, what was last perceived."""
        self.changes: list[Change] = []
        self.faults: list[Fault] = []
        self.effects: list[Effect] = []
        self.notes: dict[str, None] = {}
        self.actions: list[Action] = []
        """Since the last reset."""
        self.broken = False
        self.steps = self.interactions = self.time_ns = 0
        self._setup = setup
        self.referee = Referee(setup.rules) if setup.rules else None
        self._listeners = [*listeners, *([self.referee.feed] if self.referee else [])]
        self._step_ns = round(self.traits.step_seconds * NS_PER_SECOND)
        self._truth = world.truth if isinstance(world, HasTruth) else None
        self._last_truth: tuple[Entity, ...] | None = None

    def drive(self, agent: Agent) -> Iterator[None]:
        """Let an agent play from a fresh start, and pause after each step or reset."""
        decision: Action | Request = Request.RESET
        while decision is not Request.STOP:
            if decision is Request.RESET:
                self.reset()
            else:
                self.step(decision)
            yield
            if isinstance(decision := agent.act(self.now), Request):
                yield from self._let_deadlines_pass()

    def _let_deadlines_pass(self) -> Iterator[None]:
        end = self.time_ns + (self.referee.grace_ns if self.referee else 0)
        while self.time_ns < end and not self.broken:
            self.step(Wait())
            yield

    def reset(self) -> None:
        self._ask(self.world.reset, self._setup.seed)
        self.entities, self._last_truth, self.broken = {}, None, False
        self.changes, self.faults, self.effects, self.actions = [], [], [], []
        # An episode starts just after the last one, so that no instant belongs to both.
        self.time_ns += bool(self.steps)
        self.emit(Topic.RESET, {"seed": self._setup.seed})
        self._look(None)

    def step(self, action: Action) -> None:
        self.changes, self.faults, self.effects = [], [], []
        self.actions.append(action)
        self.steps += 1
        self.time_ns += self._step_ns
        was_broken = self.broken
        for incident in () if was_broken else self._incidents(action):
            match incident:
                case Fault():
                    self.faults.append(_made_printable(incident))
                    self.broken |= incident.fatal
                case Effect():
                    self.effects.append(incident)
                case Note():
                    self.notes[printable(incident.message)] = None
        if self.broken:
            used = (action.entity,) if isinstance(action, Press) and not was_broken else ()
            seconds = self.now.seconds + self.traits.step_seconds
            self.now = replace(self.now, seconds=seconds, ready=(), used=used, alive=False)
        else:
            self._look(action)
        self.interactions += len(self.now.used)

    def emit(self, topic: Topic, data: object) -> None:
        event = Event(self.time_ns, topic.value, data)
        for listener in self._listeners:
            listener(event)

    def _incidents(self, action: Action) -> Sequence[Incident]:
        try:
            return self.world.step({self.agent: action})
        except Exception as error:
            if isinstance(error, PlayprobeError) or not self._setup.kind.under_test:
                raise
            return [_crash(error)]

    def _ask(self, method: Callable[..., Answer], *arguments: object) -> Answer:
        try:
            return method(*arguments)
        except Exception as error:
            if isinstance(error, PlayprobeError) or not self._setup.kind.under_test:
                raise
            where = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{where.filename}, line {where.lineno}"
            raise TargetError(f"{place}: {type(error).__name__}: {error}") from error

    def _look(self, action: Action | None) -> None:
        self.now = now = self._ask(self.world.observe, self.agent)
        current = self._ask(self._truth) if self._truth else now.entities
        if current is not self._last_truth:
            self._last_truth = current
            self._compare(current)
        if not math.isfinite(sum(now.position)):
            self.faults.append(_nan_position(self.agent))
            self.broken = True
            self.now = replace(now, position=(0, 0, 0), place=None, alive=False)
        if self._listeners:
            for before, after in self.changes:
                self.emit(Topic.ENTITY, entity_data(before, after))
            self.emit(Topic.AGENT, agent_data(self.agent, now, action))
        if self.referee:
            self.faults += self.referee.faults(self.time_ns)

    def _compare(self, current: tuple[Entity, ...]) -> None:
        known = self.entities
        for entity in current:
            if (before := known.get(entity.id)) is not entity:
                known[entity.id] = entity
                self.changes.append((before, entity))
                if math.isnan(sum(entity.box.low) + sum(entity.box.high)):
                    self.faults.append(_nan_position(entity.id))
        if self._truth and len(known) > len(current):
            gone = known.keys() - {entity.id for entity in current}
            self.changes += [(known.pop(name), None) for name in sorted(gone)]


def _made_printable(fault: Fault) -> Fault:
    key, message, detail, *entities = map(
        printable, (fault.key, fault.message, fault.detail, *fault.entities)
    )
    return Fault(fault.kind, key, message, tuple(entities), detail)


def _nan_position(name: str) -> Fault:
    return Fault(Kind.NAN_POSITION, name, f"The position of {name} is not a number.", (name,))


def _crash(error: Exception) -> Fault:
    name, where = type(error).__name__, traceback.extract_tb(error.__traceback__)[-1].name
    detail = "".join(traceback.format_exception(error))
    return Fault(Kind.CRASH, f"{name} in {where}", f"{name}: {error}", detail=detail)
