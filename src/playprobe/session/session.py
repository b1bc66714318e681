"""A world under watch: what each step changed, and what went wrong in it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from playprobe.agents.agent import Agent, Request, Team
from playprobe.core.action import TICKS_PER_SECOND, Action, Detail, Hold, Input, Press, Step, Wait
from playprobe.core.entity import Entity
from playprobe.core.event import NS_PER_SECOND, Event, Topic
from playprobe.core.incident import Effect, Fault, Kind, Note
from playprobe.core.messages import agent_data, entity_data
from playprobe.core.observation import Observation
from playprobe.core.text import fit_to_show
from playprobe.core.world import HasTruth, World
from playprobe.session.measures import Cost
from playprobe.session.pieces import joined, pieces_of
from playprobe.session.rule_monitor import RuleMonitor
from playprobe.session.setup import Setup
from playprobe.session.text_monitor import TextMonitor

Change = tuple[Entity | None, Entity | None]
"""An entity before and after."""


class Session:
    now: Observation

    def __init__(
        self,
        world: World,
        setup: Setup,
        listeners: Sequence[Callable[[Event], None]] = (),
        team: Sequence[str] = (),
    ) -> None:
        """Without a `team`, the world's first agent plays alone, unless a `Team` is driven."""
        self.world = world
        self.team = team or world.traits.agents[:1]
        self.agent = self.team[0]
        self.views: dict[str, Observation] = {}
        """What each of the team perceives. `now` is the first one's."""
        self.entities: dict[str, Entity] = {}
        """The ground truth or, where the world has none, what was last perceived."""
        self.changes: list[Change] = []
        self.faults: list[Fault] = []
        self.effects: list[Effect] = []
        self.notes: dict[str, None] = {}
        self.actions: list[Step] = []
        """Since the last reset."""
        self.used: tuple[str, ...] = ()
        """By anyone, in the last step."""
        self.broken = False
        self.steps = self.interactions = self.time_ns = 0
        self._setup = setup
        self.rule_monitor = RuleMonitor(setup.rules) if setup.rules else None
        self.usual_detail = (
            Detail.ENTITIES if setup.rules or setup.texts.suspicious else Detail.NONE
        )
        self.least_detail = self.usual_detail
        """What the monitors need to know of each step with raw controls."""
        self.listeners = [*listeners, *([self.rule_monitor.feed] if self.rule_monitor else [])]
        self._played_ns = 0
        self._last_truth: tuple[Entity, ...] | None = None
        self.enter(world)

    def enter(self, world: World) -> None:
        """Go on in another view of the same game, from the next reset."""
        self.world, self.traits = world, world.traits
        self.resume: Callable[[], bool] = lambda: False
        """May begin an episode from a snapshot, in place of a reset."""
        self.text_monitor = TextMonitor(self._setup.texts, world)
        self._step_ns = round(self.traits.step_seconds * NS_PER_SECOND)
        self._truth = world.truth if isinstance(world, HasTruth) else None

    @property
    def seconds(self) -> float:
        """World time, added up over all episodes."""
        return round(self._played_ns / NS_PER_SECOND, 6)

    @property
    def cost(self) -> Cost:
        return Cost(steps=self.steps, interactions=self.interactions, world_seconds=self.seconds)

    def append(self, events: Iterable[Event], cost: Cost) -> None:
        """Pass on what another session emitted, as if it came after all of this one's episodes."""
        start = self.time_ns + 1
        for time_ns, topic, data in events:
            self.time_ns = start + time_ns
            self.emit(Topic(topic), data)
        self.steps += cost.steps
        self.interactions += cost.interactions
        self._played_ns += round(cost.world_seconds * NS_PER_SECOND)

    def drive(self, agent: Agent) -> Iterator[None]:
        """Let an agent play from a fresh start, and pause after each step or reset."""
        team = agent if isinstance(agent, Team) else None
        if team:
            self.team, self.agent = team.team, team.team[0]
        decision: Step | Request = Request.RESET
        while decision is not Request.STOP:
            if decision is Request.RESET:
                self.reset()
            else:
                self.take(decision)
            yield
            decision = team.act_together(self.views) if team else agent.act(self.now)
            if isinstance(decision, Request):
                yield from self.let_deadlines_pass()

    def let_deadlines_pass(self) -> Iterator[None]:
        end = self.time_ns + (self.rule_monitor.grace_ns if self.rule_monitor else 0)
        while self.time_ns < end and not (self.broken or self.now.over):
            self.step(Wait())
            yield

    def reset(self) -> None:
        self.text_monitor.restart()
        if not self.resume():
            self.world.reset(self._setup.seed)
            self.begin()

    def begin(self, *, looks: bool = True) -> None:
        self.entities, self._last_truth, self.broken = {}, None, False
        self.changes, self.faults, self.effects, self.actions = [], [], [], []
        self.used = ()
        # An episode starts just after the last one, so that no instant belongs to both.
        self.time_ns += bool(self.steps)
        self.emit(Topic.RESET, {"seed": self._setup.seed})
        if looks:
            self._look({})

    def take(self, step: Step) -> None:
        if isinstance(step, dict):
            self.step(step.get(self.agent, Wait()), step)
        else:
            self.step(step)

    def step(self, action: Action, of_mates: Mapping[str, Action] | None = None) -> None:
        if isinstance(action, Hold) and action.detail < self.least_detail:
            action = replace(action, detail=self.least_detail)
        actions = {self.agent: action, **of_mates} if of_mates else {self.agent: action}
        self.changes, self.faults, self.effects = [], [], []
        self.actions.append(actions if of_mates else action)
        self.steps += 1
        if isinstance(action, Hold) and self.rule_monitor and self.now.screen and not of_mates:
            self._pass_in_pieces(action)
        else:
            self._pass(actions)
        self.used = ()
        for name, view in self.views.items():
            self.used += view.used
            self.interactions += len(view.used) or _is_raw_input(actions.get(name), view)

    def _pass_in_pieces(self, hold: Hold) -> None:
        first, *rest = pieces_of(hold)
        self._pass({self.agent: first})
        for piece in rest:
            if not (before := self.now).alive:
                break
            self._pass({self.agent: piece})
            self.now = self.views[self.agent] = joined(before, self.now)

    def _pass(self, actions: Mapping[str, Action]) -> None:
        step_ns = self._step_ns
        if isinstance(hold := actions[self.agent], Hold):
            step_ns = (hold.ticks + hold.rest) * NS_PER_SECOND // TICKS_PER_SECOND
        self._played_ns += step_ns
        self.time_ns += 0 if self.now.over else step_ns
        was_broken = self.broken
        for incident in () if was_broken else self.world.step(actions):
            match incident:
                case Fault():
                    self.faults.append(_made_printable(incident))
                    self.broken |= incident.fatal
                case Effect():
                    self.effects.append(incident)
                case Note():
                    self.notes[fit_to_show(incident.message)] = None
        if self.broken:
            self._go_dark({} if was_broken else actions)
        else:
            self._look(actions, step_ns)

    def emit(self, topic: Topic, data: object) -> None:
        event = Event(self.time_ns, topic.value, data)
        for listener in self.listeners:
            listener(event)

    def _go_dark(self, actions: Mapping[str, Action]) -> None:
        for name, view in self.views.items():
            used = (action.entity,) if isinstance(action := actions.get(name), Press) else ()
            seconds = view.seconds + self.traits.step_seconds
            self.views[name] = replace(view, seconds=seconds, ready=(), used=used, alive=False)
        self.now = self.views[self.agent]

    def _look(self, actions: Mapping[str, Action], step_ns: int = 0) -> None:
        views = self.views
        for name in self.team:
            views[name] = self.world.observe(name)
        if actions:
            self._catch_up(views[self.agent].seconds - self.now.seconds - step_ns / NS_PER_SECOND)
        known = len(self.changes)
        current = self._truth() if self._truth else self._perceived()
        if current is not self._last_truth:
            self._last_truth = current
            self._compare(current)
        changes = self.changes[known:]
        if self.listeners:
            for before, after in changes:
                self.emit(Topic.ENTITY, entity_data(before, after))
        for name, view in views.items():
            if self.listeners:
                self.emit(Topic.AGENT, agent_data(name, view, actions.get(name)))
            if not math.isfinite(sum(view.position)):
                self.faults.append(_nan_position(name))
                self.broken = True
                views[name] = replace(view, position=(0, 0, 0), place=None, alive=False)
        self.now = views[self.agent]
        self.faults += map(_made_printable, self.text_monitor.faults(changes))
        if self.rule_monitor:
            self.faults += self.rule_monitor.faults(self.time_ns)

    def _catch_up(self, late: float) -> None:
        """A world that runs in real time does not wait, so its steps may take longer."""
        if late > 1e-6:
            late_ns = round(late * NS_PER_SECOND)
            self._played_ns += late_ns
            self.time_ns += late_ns

    def _perceived(self) -> tuple[Entity, ...]:
        return sum((view.entities for view in self.views.values()), ())

    def _compare(self, current: tuple[Entity, ...]) -> None:
        known = self.entities
        for entity in current:
            if (before := known.get(entity.id)) is not entity:
                known[entity.id] = entity
                self.changes.append((before, entity))
                if not math.isfinite(sum(entity.box.low) + sum(entity.box.high)):
                    self.faults.append(_nan_position(entity.id))
        if self._truth and len(known) > len(current):
            gone = known.keys() - {entity.id for entity in current}
            self.changes += [(known.pop(name), None) for name in sorted(gone)]


def _is_raw_input(action: Action | None, now: Observation) -> bool:
    if isinstance(action, Hold):
        return now.screen is not None and any(action.controls)
    return isinstance(action, Input) and bool(now.controls.axes)


def _made_printable(fault: Fault) -> Fault:
    return fault.rewritten(fit_to_show)


def _nan_position(name: str) -> Fault:
    return Fault(Kind.NAN_POSITION, name, f"The position of {name} is not a number.", (name,))
