"""The search for the shortest plan that fails one check."""

from collections import Counter

from playprobe.core.incident import Kind
from playprobe.findings.checks import ABSENCES, Answer
from playprobe.findings.finding import Check
from playprobe.findings.holds import simplify_inputs
from playprobe.findings.replay import Outcome, Replays
from playprobe.findings.shrink import shrink
from playprobe.skills.plan import Call, Pause, by, is_raw

_TRIES_IF_FLAKY = 5
_CALLS_BEFORE_A_WAIT = 3


class OutOfTimeError(Exception):
    pass


class Case:
    def __init__(self, replays: Replays, check: Check) -> None:
        self.plan: list[Call] | None = None
        self.fresh_plan: list[Call] | None = None
        """The last that failed from a fresh start, and not from a snapshot of one."""
        self.tries = 1
        self._replays = replays
        self._check = check
        self._passes: Counter[tuple[Call, ...]] = Counter()

    def reproduce(self, plans: list[list[Call]]) -> bool:
        distinct = [list(plan) for plan in dict.fromkeys(map(tuple, plans))]
        if not any(map(self.fails, distinct)) and self._check.kind not in ABSENCES:
            self.tries = _TRIES_IF_FLAKY
            any(map(self.fails, distinct))
        return self.plan is not None

    def cut(self, wait: Pause) -> None:
        assert self.plan is not None
        cut = len(self.plan) - (self._check.kind in ABSENCES)
        attempt = self.plan[cut:]
        shrink(self.plan[:cut], lambda calls: self.fails([*calls, *attempt]))
        simplify_inputs(self.plan, self.fails)
        # The last calls may do no more than let the time pass after which a rule fails.
        if self._check.kind is Kind.RULE:
            heads = [self.plan[:n] for n in range(1, len(self.plan) - 1)][:_CALLS_BEFORE_A_WAIT]
            if any(self.fails([*head, wait]) for head in heads):
                shrink(self.plan, self.fails)

    def leave_to_one(self, first: str) -> bool:
        """Whether a single agent now does all that a team did: the world's first, if it can."""
        assert self.plan is not None
        plan, agents = self.plan, dict.fromkeys(call.agent or first for call in self.plan)
        others = [agent for agent in agents if agent != first]
        tries = ["", *others * (len(agents) > 1)] if others else []
        return any(self.fails([by(agent, call) for call in plan]) for agent in tries)

    def refusals_of(self, plan: list[Call]) -> int:
        return self._passes[tuple(plan)]

    def attempt(self, plan: list[Call]) -> list[Call] | None:
        """As much of a raw plan as it takes to fail."""
        return self.plan if self.fails(plan) else None

    def fails(self, plan: list[Call]) -> bool:
        if plan == self.plan:
            return True
        for _ in range(self.tries - self._passes[tuple(plan)]):
            if outcome := failing_replay(self._replays, plan, self._check):
                needed = plan[: outcome.done + 1]
                self.plan = needed if is_raw(needed) else plan
                self.fresh_plan = self.fresh_plan if outcome.from_snapshot else self.plan
                return True
            self._passes[tuple(plan)] += 1
        return False


def failing_replay(replays: Replays, plan: list[Call], check: Check) -> Outcome | None:
    outcome = replays.run(plan, check, pursues=False, narrowly=True)
    if outcome.answer is Answer.OUT_OF_TIME:
        raise OutOfTimeError
    return outcome if outcome.answer is Answer.FAILS else None
