"""Plays a plan from a fresh start and tells whether its check fails."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from playprobe.agents.replayer import Replayer, TeamReplayer
from playprobe.avatar.start import Start
from playprobe.core.geometry import Point
from playprobe.core.incident import Fault, Kind
from playprobe.core.world import HasScreenshots, HasSnapshots, World
from playprobe.findings.checks import ABSENCES, Answer, Ending, checker_for
from playprobe.findings.finding import Check
from playprobe.session.coverage_facts import CoverageFacts
from playprobe.session.measures import Cost
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.session.snapshots import Snapshot, Snapshots
from playprobe.session.walking import walker_of
from playprobe.skills.plan import Call, is_raw

_SCREENSHOTS = 6


@dataclass
class Outcome:
    facts: CoverageFacts
    answer: Answer = Answer.PASSES
    done: int = 0
    """How many calls had succeeded."""
    faults: dict[tuple[Kind, str], Fault] = field(default_factory=dict)
    routes: dict[str, list[Point]] = field(default_factory=dict)
    screenshots: dict[int, bytes] = field(default_factory=dict)
    """By the number of calls before them."""
    used_last: tuple[str, ...] = ()
    from_snapshot: bool = False


class Replays:
    def __init__(self, world: World, setup: Setup) -> None:
        self.cost = Cost()
        self.deadline = math.inf
        self.seed = setup.seed
        self.start: Start | None = None
        """Of the plans that are not raw."""
        self._world = world
        self._setup = setup
        self._starts: dict[int, list[Snapshot]] = defaultdict(list)
        """By seed."""

    def run(
        self,
        plan: Sequence[Call],
        check: Check,
        *,
        pursues: bool = True,
        shoots: bool = False,
        narrowly: bool = False,
    ) -> Outcome:
        """`narrowly`, it is quicker: no other rule is judged, and a snapshot may be the start."""
        checker, sessions = checker_for(check), list[Session]()
        setup = checker.set_up(replace(self._setup, seed=self.seed), narrowly=narrowly)
        world = self._world if is_raw(plan) else walker_of(self._world, setup, self.start)

        def another_session() -> Session:
            sessions.append(Session(world, setup, team=sessions[0].team if sessions else ()))
            return sessions[-1]

        session, replayer = another_session(), self._replayer(world, plan, check, pursues)
        outcome = Outcome(CoverageFacts(session))
        starts, snapshots = self._starts[self.seed], None
        if narrowly and is_raw(plan) and isinstance(world, HasSnapshots):
            (snapshots := Snapshots(session, world, starts)).head_for([])
            outcome.from_snapshot = bool(starts)
        for _ in session.drive(replayer):
            if snapshots and not (starts or session.actions):
                snapshots.keep()
            outcome.facts.update()
            checker.watch(session)
            _note(outcome, session, replayer)
            if shoots and session.actions and outcome.done > len(plan) - _SCREENSHOTS:
                _shoot(session, outcome, plan, outcome.done)
            if (check.kind, check.key) in outcome.faults:
                outcome.answer = Answer.FAILS
            elif time.monotonic() > self.deadline and not checker.is_refuted(outcome.facts):
                outcome.answer = Answer.OUT_OF_TIME
            if outcome.answer is not Answer.PASSES or checker.is_refuted(outcome.facts):
                break
        else:
            outcome.done = replayer.done
            left = plan[outcome.done :]
            outcome.answer = checker.conclude(Ending(session, outcome.facts, left, another_session))
        if shoots and check.kind not in ABSENCES:
            outcome.screenshots.pop(len(plan), None)
            _shoot(session, outcome, plan, len(plan))
        outcome.from_snapshot &= bool(starts)  # They are dropped if they prove unfaithful.
        for each in sessions:
            self._charge(each)
        return outcome

    def _replayer(
        self, world: World, plan: Sequence[Call], check: Check, pursues: bool
    ) -> Replayer:
        """For those who act, and those whom a failing rule may be about."""
        first, *others = world.traits.agents
        named = {call.agent for call in plan}.union(check.key.split("\n"))
        text = self._setup.rules.text if self._setup.rules and check.kind is Kind.RULE else ""
        team = [first, *(name for name in others if name in named or name in text)]
        if len(team) > 1 or any(call.agent for call in plan):
            return TeamReplayer(world.traits, plan, self.seed, team, pursues=pursues)
        return Replayer(world.traits, plan, self.seed, pursues=pursues)

    def _charge(self, session: Session) -> None:
        self.cost.steps += session.steps
        self.cost.interactions += session.interactions
        self.cost.world_seconds = round(self.cost.world_seconds + session.seconds, 6)


def last_to_act(plan: Sequence[Call], first: str) -> str:
    return plan[-1].agent or first if plan else first


def _note(outcome: Outcome, session: Session, replayer: Replayer) -> None:
    outcome.done = replayer.done
    outcome.faults.update({(fault.kind, fault.key): fault for fault in session.faults})
    outcome.used_last = session.used or outcome.used_last
    for name, view in () if replayer.is_pursuing else session.views.items():
        if (route := outcome.routes.setdefault(name, []))[-1:] != [view.position]:
            route.append(view.position)


def _shoot(session: Session, outcome: Outcome, plan: Sequence[Call], after_calls: int) -> None:
    due = after_calls not in outcome.screenshots and not session.broken
    world, agent = session.world, last_to_act(plan[:after_calls], session.agent)
    if due and isinstance(world, HasScreenshots) and (image := world.screenshot(agent)):
        outcome.screenshots[after_calls] = image
