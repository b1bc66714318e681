"""The loop: an agent plays until it has nothing left to try, or the budget is spent."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from playprobe.agents.agent import Searches, Team, Tester
from playprobe.agents.artifacts import PlaysEpisodes
from playprobe.avatar.start import Start
from playprobe.core.action import Step
from playprobe.core.errors import TargetError
from playprobe.core.event import Topic
from playprobe.core.incident import Fault, finding_id
from playprobe.core.world import HasCodeCoverage, HasSnapshots, World
from playprobe.session.coverage_facts import CoverageFacts
from playprobe.session.measures import Ended
from playprobe.session.session import Session
from playprobe.session.snapshots import Snapshot, Snapshots
from playprobe.session.targets import Target
from playprobe.session.team_plan import TeamPlan
from playprobe.session.worker_summary import WorkerSummary
from playprobe.skills.plan import Call, Steering, Use, is_raw

MAX_FINDINGS = 200
_FRUITLESS_CRASHES = 3
_SECONDS_BETWEEN_UPDATES = 0.1
_DRIFTS = (
    "The game does not replay exactly: {} of {} returns to an earlier state ended somewhere else. "
    "The search is slower for it, and findings may not fail each time."
)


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
class Candidate:
    """A fault as first met, before any replay."""

    fault: Fault
    plan: list[Call]
    actions: list[Step] = field(default_factory=list)
    found_at: float = 0.0
    """In world seconds since the run began."""
    used: tuple[str, ...] = ()
    """In the step in which it showed."""
    shortcut: Sequence[Call] = ()
    """For a raw plan, a quicker way to the scene in which it ends."""
    start: Start | None = None
    """For the walker's, where the search handed over."""


class Exploration:
    def __init__(self, session: Session, agent: Tester) -> None:
        self.session = session
        self.world = session.world
        """The one that was opened. The session may go on in its walker."""
        self.agent = self._first_agent = agent
        self.start: Start | None = None
        self.facts = CoverageFacts(session)
        self.candidates: dict[str, Candidate] = {}
        self.noticed_after: dict[str, tuple[Call, ...]] = {}
        self.used_by: dict[str, list[Call]] = {}
        self.patient_uses: dict[str, Use] = {}
        """For what the agent has learned to wait for."""
        self.targets: Sequence[Target] = ()
        self.reached: dict[str, tuple[list[Call], list[Call]]] = {}
        """By target: the plan that met it, and a shortcut to its scene."""
        self.ended = Ended.SATURATED
        self.doubts: list[str] = []
        self.is_surveyed = False
        """Whether the walker has been over the whole floor, after a search."""
        self.summaries: list[WorkerSummary] = []
        """Of the other workers."""
        self.code: Mapping[str, Mapping[str, bool]] = {}
        """The code coverage of all workers, once the run is summed up."""
        self.others_are_decisive = True
        self.team_plan = TeamPlan(session, lambda: agent.plans) if isinstance(agent, Team) else None
        self.on_step: Callable[[], None] = lambda: None
        self.draft: Callable[[Candidate], object] = lambda candidate: None
        """A finding as the trace keeps it, in case the run is killed."""
        self._snapshots: list[Snapshot] = []
        self._calls: dict[str, Call] = {}
        self._crashes = 0
        self._note_on_drifts = ""

    @property
    def world_seconds(self) -> float:
        return self.session.seconds

    @property
    def plan(self) -> Sequence[Call]:
        return self.team_plan.plan if self.team_plan else self.agent.plan

    def run(
        self, budget: Budget, watcher: Watcher, until: Callable[[Session], bool] | None = None
    ) -> None:
        try:
            self.ended = self._play(budget, watcher, until)
        except KeyboardInterrupt:
            self.interrupt()
        except TargetError as error:
            if not self.session.steps:
                raise
            self.ended = Ended.CRASHED
            self.doubts.append(f"The target stopped working: {error}")
        drifts, returns = self.agent.drifts() if isinstance(self.agent, Searches) else (0, 0)
        if drifts:
            self.session.notes.pop(self._note_on_drifts, None)
            self._note_on_drifts = _DRIFTS.format(drifts, returns)
            self.session.notes[self._note_on_drifts] = None

    def interrupt(self) -> None:
        self.ended = Ended.INTERRUPTED
        self.doubts.append("The run was interrupted.")

    @property
    def is_responsive(self) -> bool:
        """A call that was cut off may have left the world unable to answer another."""
        return self.ended is not Ended.INTERRUPTED and not self.session.broken

    def _play(
        self, budget: Budget, watcher: Watcher, until: Callable[[Session], bool] | None
    ) -> Ended:
        session, facts = self.session, self.facts
        deadline, next_update = time.monotonic() + budget.seconds, 0.0
        if isinstance(self.agent, Searches) and isinstance(session.world, HasSnapshots):
            self.agent.return_by(Snapshots(session, session.world, self._snapshots))
        for _ in session.drive(self.agent):
            self.take_note()
            if self._crashes >= _FRUITLESS_CRASHES and not session.interactions:
                self.doubts.append("The target broke down before anything could be used.")
                return Ended.CRASHED
            if until and until(session):
                return Ended.GOAL
            now = time.monotonic()
            if session.steps >= budget.steps or now >= deadline:
                for _ in session.let_deadlines_pass():
                    self.take_note()
                return Ended.BUDGET
            if now >= next_update:
                next_update = now + _SECONDS_BETWEEN_UPDATES
                used, known = len(facts.used), len(facts.interactables)
                watcher(
                    Progress(
                        f"Exploring, step {session.steps:,}", used, known, len(self.candidates)
                    )
                )
        is_spent = isinstance(self.agent, PlaysEpisodes) and self.agent.is_spent
        return Ended.BUDGET if is_spent else Ended.SATURATED

    def take_note(self) -> None:
        session = self.session
        self.on_step()
        if self.team_plan:
            self.team_plan.update()
            for agent, plan in self.team_plan.plans().items():
                self._follow(agent, plan)
        else:
            self._follow(session.agent, self.agent.plan)
        if session.rule_monitor or self.targets:
            margins = session.rule_monitor.margins() if session.rule_monitor else {}
            self.agent.hear(session.now, margins | self._watch_the_targets())
        if news := self.facts.update():
            self.noticed_after.update(dict.fromkeys(news, tuple(self.plan)))
        for name in session.used:
            if name not in self.used_by:
                self.used_by[name] = list(self.plan)
        for fault in session.faults:
            self._crashes += fault.fatal
            name = finding_id(fault)
            if known := self.candidates.get(name):
                if is_raw(known.plan) and self._has_a_better_plan_than(known):
                    self._add_candidate(name, fault)
            elif len(self.candidates) < MAX_FINDINGS:
                self._add_candidate(name, fault)

    def steering(self) -> Mapping[str, Steering]:
        return self._first_agent.steering() if isinstance(self._first_agent, Searches) else {}

    def hand_over(self, world: World, agent: Tester, start: Start | None) -> None:
        """The next `run` is another agent's, in another view of the same game."""
        self.session.enter(world)
        self.agent, self.start = agent, start

    def aside(self) -> "Exploration":
        """Another in the same session, of which only the faults and doubts count in this one."""
        other = Exploration(self.session, self.agent)
        other.candidates, other.doubts = self.candidates, self.doubts
        other.on_step, other.draft = self.on_step, self.draft
        return other

    def _watch_the_targets(self) -> dict[str, float]:
        """Notes those that are met, aims the search at the rest, and gives their shortfalls."""
        session, world = self.session, self.world
        met = len(self.reached)
        for target in self.targets:
            if target.text not in self.reached and not session.broken and target.is_met(session):
                self.reached[target.text] = list(self.plan), self._shortcut()
        left = [target for target in self.targets if target.text not in self.reached]
        details = (target.detail for target in left if target.condition)
        session.least_detail = max([session.usual_detail, *details])
        is_due = not session.actions or len(self.reached) > met
        if is_due and isinstance(self.agent, Searches) and isinstance(world, HasCodeCoverage):
            functions = world.code_coverage().get("functions", {})
            self.agent.aim_at({script for each in left for script in each.scripts_among(functions)})
        gaps = {f"reach {target.text}": target.shortfall(session) for target in left}
        return {name: gap for name, gap in gaps.items() if gap is not None}

    def _shortcut(self) -> list[Call]:
        way = self.agent.shortcut() if isinstance(self.agent, Searches) else None
        return way if way and is_raw(self.plan) else []

    def _has_a_better_plan_than(self, raw: Candidate) -> bool:
        """One of skills is easier to read and outlasts more changes. A short one is soon cut."""
        return bool(self.plan) and (2 * len(self.plan) < len(raw.plan) or not is_raw(self.plan))

    def _add_candidate(self, name: str, fault: Fault) -> None:
        session, plan = self.session, list(self.plan)
        found_at = self.candidates[name].found_at if name in self.candidates else self.world_seconds
        candidate = self.candidates[name] = Candidate(
            fault, plan, list(session.actions), found_at, session.used, self._shortcut(), self.start
        )
        data = {"finding": name, "kind": fault.kind, "message": fault.message}
        session.emit(Topic.FAULT, data | {"draft": self.draft(candidate)})

    def _follow(self, agent: str, plan: Sequence[Call]) -> None:
        if plan and (call := plan[-1]) is not self._calls.get(agent):
            self._calls[agent] = call
            self.session.emit(Topic.CALL, {"agent": agent, **call.model_dump()})
            if isinstance(call, Use) and call.patience:
                self.patient_uses[call.entity] = call
