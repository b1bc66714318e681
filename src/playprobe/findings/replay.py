"""Plays a plan from a fresh start and tells whether its check fails."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from playprobe.agents.replayer import Replayer, TeamReplayer
from playprobe.core.action import Wait
from playprobe.core.geometry import Point
from playprobe.core.incident import Fault, Kind
from playprobe.core.world import HasScreenshots, World
from playprobe.findings.expectations import TOUCHED, Expectations, was_reached
from playprobe.findings.finding import Check
from playprobe.session.coverage_facts import CoverageFacts, is_control
from playprobe.session.measures import Cost
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.session.text_monitor import TextOptions
from playprobe.skills.plan import Call, Use

ABSENCES = (Kind.NEVER_USABLE, Kind.NEVER_OPENS, Kind.NO_EFFECT)
DIFFERENCES = (Kind.LOST_LINK, Kind.NEW_LINK, Kind.CHANGED, Kind.UNREACHABLE, Kind.MISMATCH)
"""From a baseline or a model."""
_LATENCIES_TO_WATCH = 5
_SCREENSHOTS = 6


class Answer(Enum):
    FAILS = auto()
    PASSES = auto()
    STUCK = auto()
    OUT_OF_TIME = auto()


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


class Replays:
    def __init__(self, world: World, setup: Setup) -> None:
        self.cost = Cost()
        self.deadline = math.inf
        self._world = world
        self.seed = setup.seed
        self._setup = setup

    def run(
        self,
        plan: Sequence[Call],
        check: Check,
        *,
        pursues: bool = True,
        shoots: bool = False,
        narrowly: bool = False,
    ) -> Outcome:
        """`narrowly`, no other rule is judged, which is quicker."""
        session = self._session(check=check, narrowly=narrowly)
        if len(team := self._team(plan, check)) > 1 or any(call.agent for call in plan):
            replayer: Replayer = TeamReplayer(
                session.traits, plan, self.seed, team, pursues=pursues
            )
        else:
            replayer = Replayer(session.traits, plan, self.seed, pursues=pursues)
        outcome, used_at = Outcome(CoverageFacts(session)), 0
        expectations = Expectations(session) if check.expect else None
        for _ in session.drive(replayer):
            outcome.facts.update()
            if expectations:
                expectations.update()
            outcome.done = replayer.done
            outcome.faults.update({(fault.kind, fault.key): fault for fault in session.faults})
            used_at = len(session.actions) if check.key in session.used else used_at
            outcome.used_last = session.used or outcome.used_last
            for name, view in () if replayer.is_pursuing else session.views.items():
                if (route := outcome.routes.setdefault(name, []))[-1:] != [view.position]:
                    route.append(view.position)
            if shoots and session.actions and outcome.done > len(plan) - _SCREENSHOTS:
                self._shoot(session, outcome, plan, outcome.done)
            if answer := self._early_answer(check, outcome):
                outcome.answer = answer
                break
        else:
            outcome.done = replayer.done
            left = plan[outcome.done :]
            if expectations and not session.broken:
                outcome.answer = _compared(check, expectations, outcome.facts, left)
            else:
                outcome.answer = self._final_answer(check, session, not left, used_at)
        if shoots and check.kind not in ABSENCES:
            outcome.screenshots.pop(len(plan), None)
            self._shoot(session, outcome, plan, len(plan))
        self._charge(session)
        return outcome

    def _team(self, plan: Sequence[Call], check: Check) -> list[str]:
        """Those who act, and those whom a failing rule may be about."""
        first, *others = self._world.traits.agents
        named = {call.agent for call in plan}.union(check.key.split("\n"))
        text = self._setup.rules.text if self._setup.rules and check.kind is Kind.RULE else ""
        return [first, *(name for name in others if name in named or name in text)]

    def _session(
        self, team: Sequence[str] = (), *, check: Check | None = None, narrowly: bool = False
    ) -> Session:
        rules = self._setup.rules if check and check.kind is Kind.RULE else None
        if rules and check and narrowly:
            own = [r for r in rules.rules if f"{check.key}\n".startswith(f"{r.table.name}\n")]
            rules = replace(rules, rules=tuple(own) or rules.rules)
        setup = replace(self._setup, seed=self.seed, rules=rules)
        if check and check.kind is Kind.SUSPICIOUS_TEXT:
            setup = replace(setup, texts=TextOptions.of_key(check.key))
        return Session(self._world, setup, team=team)

    def _early_answer(self, check: Check, outcome: Outcome) -> Answer | None:
        if (check.kind, check.key) in outcome.faults:
            return Answer.FAILS
        if is_refuted(check, outcome.facts):
            return Answer.PASSES
        return Answer.OUT_OF_TIME if time.monotonic() > self.deadline else None

    def _final_answer(
        self, check: Check, session: Session, completed: bool, used_at: int
    ) -> Answer:
        if check.kind is Kind.SUSPICIOUS_TEXT and session.text_monitor.doubts():
            return Answer.STUCK
        if check.kind is Kind.INTRUSION and session.now.over and not session.broken:
            return Answer.PASSES  # The intruder was stopped, which is the mend.
        if not completed or (session.broken and check.kind not in ABSENCES):
            return Answer.STUCK
        if session.rule_monitor:
            return Answer.PASSES if session.rule_monitor.clears(check.key) else Answer.STUCK
        if check.kind in (Kind.NO_EFFECT, Kind.LOST_LINK):
            if not used_at:
                return Answer.STUCK
            return Answer.PASSES if self._has_effect(check.key, session, used_at) else Answer.FAILS
        return Answer.FAILS if check.kind in ABSENCES else Answer.PASSES

    def _has_effect(self, name: str, played: Session, used_at: int) -> bool:
        """Whether the world goes on differently with and without a use, all else being equal."""
        *before, use = played.actions[:used_at]
        traits = played.traits
        waits = [Wait()] * round((1 + traits.latency * _LATENCIES_TO_WATCH) / traits.step_seconds)
        histories = []
        for choice in (use, Wait()):
            session, history = self._session(played.team), []
            session.reset()
            for action in before:
                session.take(action)
            interactions = session.interactions
            for action in (choice, *waits):
                session.take(action)
                others = [e for e in session.entities.values() if e.id != name or not is_control(e)]
                positions = [view.position for view in session.views.values()]
                history.append((others, session.effects, session.faults, positions))
            self._charge(session)
            if (session.interactions > interactions) != (choice is use):
                return True  # The comparison is void, and in doubt there is no alarm.
            histories.append(history)
        return histories[0] != histories[1]

    def _shoot(
        self, session: Session, outcome: Outcome, plan: Sequence[Call], after_calls: int
    ) -> None:
        due = after_calls not in outcome.screenshots and not session.broken
        world, agent = self._world, last_to_act(plan[:after_calls], session.agent)
        if due and isinstance(world, HasScreenshots) and (image := world.screenshot(agent)):
            outcome.screenshots[after_calls] = image

    def _charge(self, session: Session) -> None:
        self.cost.steps += session.steps
        self.cost.interactions += session.interactions
        self.cost.world_seconds = round(self.cost.world_seconds + session.seconds, 6)


def last_to_act(plan: Sequence[Call], first: str) -> str:
    return plan[-1].agent or first if plan else first


def _compared(
    check: Check, expectations: Expectations, facts: CoverageFacts, left: Sequence[Call]
) -> Answer:
    assert check.expect
    if check.kind is Kind.UNREACHABLE:
        return Answer.PASSES if was_reached(check.expect, facts) else Answer.FAILS
    if left:
        # A link is gone if its cause is.
        cause = check.key.partition("\n")[0]
        gone = isinstance(left[0], Use) and left[0].entity == cause and cause not in facts.entities
        return Answer.PASSES if gone and check.kind is Kind.NEW_LINK else Answer.STUCK
    answers = {True: Answer.PASSES, False: Answer.FAILS, None: Answer.STUCK}
    return answers[expectations.holds(check.expect)]


def is_refuted(check: Check, facts: CoverageFacts) -> bool:
    """Whether what a check says never happens has happened."""
    if check.kind is Kind.NEVER_USABLE:
        return check.key in facts.used
    if check.kind is Kind.UNREACHABLE and check.expect:
        # A touch is too slow to check at every step, so it waits for the end.
        return check.expect.property != TOUCHED and was_reached(check.expect, facts)
    return check.kind is Kind.NEVER_OPENS and check.key in facts.opened
