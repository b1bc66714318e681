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
from playprobe.run.expectations import TOUCHED, Expectations, was_reached
from playprobe.run.findings import Check
from playprobe.run.ledger import Ledger, is_control
from playprobe.run.result import Cost
from playprobe.run.setup import Setup
from playprobe.run.stage import Stage
from playprobe.run.texts import TextOptions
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
    ledger: Ledger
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
        stage = self._stage(check=check, narrowly=narrowly)
        if len(team := self._team(plan, check)) > 1 or any(call.agent for call in plan):
            replayer: Replayer = TeamReplayer(stage.traits, plan, self.seed, team, pursues=pursues)
        else:
            replayer = Replayer(stage.traits, plan, self.seed, pursues=pursues)
        outcome, used_at = Outcome(Ledger(stage)), 0
        expectations = Expectations(stage) if check.expect else None
        for _ in stage.drive(replayer):
            outcome.ledger.update()
            if expectations:
                expectations.update()
            outcome.done = replayer.done
            outcome.faults.update({(fault.kind, fault.key): fault for fault in stage.faults})
            used_at = len(stage.actions) if check.key in stage.used else used_at
            outcome.used_last = stage.used or outcome.used_last
            for name, view in () if replayer.is_pursuing else stage.views.items():
                if (route := outcome.routes.setdefault(name, []))[-1:] != [view.position]:
                    route.append(view.position)
            if shoots and stage.actions and outcome.done > len(plan) - _SCREENSHOTS:
                self._shoot(stage, outcome, plan, outcome.done)
            if answer := self._early_answer(check, outcome):
                outcome.answer = answer
                break
        else:
            outcome.done = replayer.done
            left = plan[outcome.done :]
            if expectations and not stage.broken:
                outcome.answer = _compared(check, expectations, outcome.ledger, left)
            else:
                outcome.answer = self._final_answer(check, stage, not left, used_at)
        if shoots and check.kind not in ABSENCES:
            outcome.screenshots.pop(len(plan), None)
            self._shoot(stage, outcome, plan, len(plan))
        self._charge(stage)
        return outcome

    def _team(self, plan: Sequence[Call], check: Check) -> list[str]:
        """Those who act, and those whom a failing rule may be about."""
        first, *others = self._world.traits.agents
        named = {call.agent for call in plan}.union(check.key.split("\n"))
        text = self._setup.rules.text if self._setup.rules and check.kind is Kind.RULE else ""
        return [first, *(name for name in others if name in named or name in text)]

    def _stage(
        self, team: Sequence[str] = (), *, check: Check | None = None, narrowly: bool = False
    ) -> Stage:
        rules = self._setup.rules if check and check.kind is Kind.RULE else None
        if rules and check and narrowly:
            own = [r for r in rules.rules if f"{check.key}\n".startswith(f"{r.table.name}\n")]
            rules = replace(rules, rules=tuple(own) or rules.rules)
        setup = replace(self._setup, seed=self.seed, rules=rules)
        if check and check.kind is Kind.SUSPICIOUS_TEXT:
            setup = replace(setup, texts=TextOptions.of_key(check.key))
        return Stage(self._world, setup, team=team)

    def _early_answer(self, check: Check, outcome: Outcome) -> Answer | None:
        if (check.kind, check.key) in outcome.faults:
            return Answer.FAILS
        if is_refuted(check, outcome.ledger):
            return Answer.PASSES
        return Answer.OUT_OF_TIME if time.monotonic() > self.deadline else None

    def _final_answer(self, check: Check, stage: Stage, completed: bool, used_at: int) -> Answer:
        if check.kind is Kind.SUSPICIOUS_TEXT and stage.proofreader.doubts():
            return Answer.STUCK
        if check.kind is Kind.INTRUSION and stage.now.over and not stage.broken:
            return Answer.PASSES  # The intruder was stopped, which is the mend.
        if not completed or (stage.broken and check.kind not in ABSENCES):
            return Answer.STUCK
        if stage.referee:
            return Answer.PASSES if stage.referee.clears(check.key) else Answer.STUCK
        if check.kind in (Kind.NO_EFFECT, Kind.LOST_LINK):
            if not used_at:
                return Answer.STUCK
            return Answer.PASSES if self._has_effect(check.key, stage, used_at) else Answer.FAILS
        return Answer.FAILS if check.kind in ABSENCES else Answer.PASSES

    def _has_effect(self, name: str, played: Stage, used_at: int) -> bool:
        """Whether the world goes on differently with and without a use, all else being equal."""
        *before, use = played.actions[:used_at]
        traits = played.traits
        waits = [Wait()] * round((1 + traits.latency * _LATENCIES_TO_WATCH) / traits.step_seconds)
        histories = []
        for choice in (use, Wait()):
            stage, history = self._stage(played.team), []
            stage.reset()
            for action in before:
                stage.take(action)
            interactions = stage.interactions
            for action in (choice, *waits):
                stage.take(action)
                others = [e for e in stage.entities.values() if e.id != name or not is_control(e)]
                positions = [view.position for view in stage.views.values()]
                history.append((others, stage.effects, stage.faults, positions))
            self._charge(stage)
            if (stage.interactions > interactions) != (choice is use):
                return True  # The comparison is void, and in doubt there is no alarm.
            histories.append(history)
        return histories[0] != histories[1]

    def _shoot(
        self, stage: Stage, outcome: Outcome, plan: Sequence[Call], after_calls: int
    ) -> None:
        due = after_calls not in outcome.screenshots and not stage.broken
        world, agent = self._world, last_to_act(plan[:after_calls], stage.agent)
        if due and isinstance(world, HasScreenshots) and (image := world.screenshot(agent)):
            outcome.screenshots[after_calls] = image

    def _charge(self, stage: Stage) -> None:
        self.cost.steps += stage.steps
        self.cost.interactions += stage.interactions
        self.cost.world_seconds = round(self.cost.world_seconds + stage.seconds, 6)


def last_to_act(plan: Sequence[Call], first: str) -> str:
    return plan[-1].agent or first if plan else first


def _compared(
    check: Check, expectations: Expectations, ledger: Ledger, left: Sequence[Call]
) -> Answer:
    assert check.expect
    if check.kind is Kind.UNREACHABLE:
        return Answer.PASSES if was_reached(check.expect, ledger) else Answer.FAILS
    if left:
        # A link is gone if its cause is.
        cause = check.key.partition("\n")[0]
        gone = isinstance(left[0], Use) and left[0].entity == cause and cause not in ledger.entities
        return Answer.PASSES if gone and check.kind is Kind.NEW_LINK else Answer.STUCK
    answers = {True: Answer.PASSES, False: Answer.FAILS, None: Answer.STUCK}
    return answers[expectations.holds(check.expect)]


def is_refuted(check: Check, ledger: Ledger) -> bool:
    """Whether what a check says never happens has happened."""
    if check.kind is Kind.NEVER_USABLE:
        return check.key in ledger.used
    if check.kind is Kind.UNREACHABLE and check.expect:
        # A touch is too slow to check at every step, so it waits for the end.
        return check.expect.property != TOUCHED and was_reached(check.expect, ledger)
    return check.kind is Kind.NEVER_OPENS and check.key in ledger.opened
