"""The loop: an agent plays until it has nothing left to try, or the budget is spent."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from playprobe.agents.agent import Strategy, Team
from playprobe.agents.learning.keeping import PlaysEpisodes
from playprobe.core.action import Step
from playprobe.core.errors import TargetError
from playprobe.core.event import Topic
from playprobe.core.incident import Fault
from playprobe.run.account import Account
from playprobe.run.findings import finding_id
from playprobe.run.journal import Journal
from playprobe.run.ledger import Ledger
from playprobe.run.result import Ended
from playprobe.run.stage import Stage
from playprobe.skills.plan import Call, Use

MAX_FINDINGS = 200
_FRUITLESS_CRASHES = 3
_SECONDS_BETWEEN_UPDATES = 0.1


class Progress(NamedTuple):
    doing: str
    done: int
    total: int
    findings: int


Watcher = Callable[[Progress], None]


class Budget(NamedTuple):
    steps: float = math.inf
    seconds: float = math.inf


@dataclass(frozen=True)
class Lead:
    """A fault as first met, before any replay."""

    fault: Fault
    plan: list[Call]
    actions: list[Step] = field(default_factory=list)
    found_at: float = 0.0
    """In world seconds since the run began."""
    used: tuple[str, ...] = ()
    """In the step in which it showed."""


class Exploration:
    def __init__(self, stage: Stage, agent: Strategy) -> None:
        self.stage = stage
        self.agent = agent
        self.ledger = Ledger(stage)
        self.leads: dict[str, Lead] = {}
        self.noticed_after: dict[str, tuple[Call, ...]] = {}
        self.used_by: dict[str, list[Call]] = {}
        self.patient_uses: dict[str, Use] = {}
        """For what the agent has learned to wait for."""
        self.ended = Ended.SATURATED
        self.doubts: list[str] = []
        self.accounts: list[Account] = []
        """Of the other workers."""
        self.others_are_decisive = True
        self.journal = Journal(stage, lambda: agent.plans) if isinstance(agent, Team) else None
        self.on_step: Callable[[], None] = lambda: None
        self.draft: Callable[[Lead], object] = lambda lead: None
        """A finding as the trace keeps it, in case the run is killed."""
        self._calls: dict[str, Call] = {}
        self._crashes = 0

    @property
    def world_seconds(self) -> float:
        return self.stage.seconds

    @property
    def plan(self) -> Sequence[Call]:
        return self.journal.plan if self.journal else self.agent.plan

    def run(
        self, budget: Budget, watcher: Watcher, until: Callable[[Stage], bool] | None = None
    ) -> None:
        try:
            self.ended = self._play(budget, watcher, until)
        except KeyboardInterrupt:
            self.interrupt()
        except TargetError as error:
            if not self.stage.steps:
                raise
            self.ended = Ended.CRASHED
            self.doubts.append(f"The target stopped working: {error}")

    def interrupt(self) -> None:
        self.ended = Ended.INTERRUPTED
        self.doubts.append("The run was interrupted.")

    @property
    def is_responsive(self) -> bool:
        """A call that was cut off may have left the world unable to answer another."""
        return self.ended is not Ended.INTERRUPTED and not self.stage.broken

    def _play(
        self, budget: Budget, watcher: Watcher, until: Callable[[Stage], bool] | None
    ) -> Ended:
        stage, ledger = self.stage, self.ledger
        deadline, next_update = time.monotonic() + budget.seconds, 0.0
        for _ in stage.drive(self.agent):
            self.take_note()
            if self._crashes >= _FRUITLESS_CRASHES:
                self.doubts.append("The target broke down before anything could be used.")
                return Ended.CRASHED
            if until and until(stage):
                return Ended.GOAL
            now = time.monotonic()
            if stage.steps >= budget.steps or now >= deadline:
                for _ in stage.let_deadlines_pass():
                    self.take_note()
                return Ended.BUDGET
            if now >= next_update:
                next_update = now + _SECONDS_BETWEEN_UPDATES
                used, known = len(ledger.used), len(ledger.interactables)
                watcher(Progress(f"Exploring, step {stage.steps:,}", used, known, len(self.leads)))
        is_spent = isinstance(self.agent, PlaysEpisodes) and self.agent.is_spent
        return Ended.BUDGET if is_spent else Ended.SATURATED

    def take_note(self) -> None:
        stage = self.stage
        self.on_step()
        if self.journal:
            self.journal.update()
            for agent, plan in self.journal.plans().items():
                self._follow(agent, plan)
        else:
            self._follow(stage.agent, self.agent.plan)
        if stage.referee:
            self.agent.hear(stage.now, stage.referee.margins())
        if news := self.ledger.update():
            self.noticed_after.update(dict.fromkeys(news, tuple(self.plan)))
        for name in stage.used:
            self._crashes = -1
            if name not in self.used_by:
                self.used_by[name] = list(self.plan)
        for fault in stage.faults:
            self._crashes += fault.fatal
            if (name := finding_id(fault)) not in self.leads and len(self.leads) < MAX_FINDINGS:
                plan, actions = list(self.plan), list(stage.actions)
                self.leads[name] = Lead(fault, plan, actions, self.world_seconds, stage.used)
                data = {"finding": name, "kind": fault.kind, "message": fault.message}
                stage.emit(Topic.FAULT, data | {"draft": self.draft(self.leads[name])})

    def _follow(self, agent: str, plan: Sequence[Call]) -> None:
        if plan and (call := plan[-1]) is not self._calls.get(agent):
            self._calls[agent] = call
            self.stage.emit(Topic.CALL, {"agent": agent, **call.model_dump()})
            if isinstance(call, Use) and call.patience:
                self.patient_uses[call.entity] = call
