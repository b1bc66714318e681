"""How a replay tells whether each kind of finding is still there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from playprobe.core.action import Wait
from playprobe.core.incident import Kind
from playprobe.findings.expectations import TOUCHED, Expectations, was_reached
from playprobe.findings.finding import Check
from playprobe.session.coverage_facts import CoverageFacts, is_control
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.session.text_monitor import TextOptions
from playprobe.skills.plan import Call, Use

ABSENCES = (Kind.NEVER_USABLE, Kind.NEVER_OPENS, Kind.NO_EFFECT)
DIFFERENCES = (Kind.LOST_LINK, Kind.NEW_LINK, Kind.CHANGED, Kind.UNREACHABLE, Kind.MISMATCH)
"""From a baseline or a model."""
_LATENCIES_TO_WATCH = 5


class Answer(Enum):
    FAILS = auto()
    PASSES = auto()
    STUCK = auto()
    OUT_OF_TIME = auto()


@dataclass(frozen=True)
class Ending:
    """Of a replay that met no fault with the check's key."""

    session: Session
    facts: CoverageFacts
    left: Sequence[Call]
    """The calls that were not carried out."""
    another_session: Callable[[], Session]


class Checker:
    """For one replay. This base class is for a fault that simply occurs, such as an exception."""

    def __init__(self, check: Check) -> None:
        self.check = check

    def set_up(self, setup: Setup, *, narrowly: bool) -> Setup:
        return replace(setup, rules=None)

    def watch(self, session: Session) -> None:
        """Called after the reset and after each step."""

    def is_refuted(self, facts: CoverageFacts) -> bool:
        """Whether what the check says never happens has happened."""
        return False

    def conclude(self, ending: Ending) -> Answer:
        return Answer.STUCK if ending.left or ending.session.broken else Answer.PASSES


class _Rule(Checker):
    def set_up(self, setup: Setup, *, narrowly: bool) -> Setup:
        if not (narrowly and (rules := setup.rules)):
            return setup
        own = [r for r in rules.rules if f"{self.check.key}\n".startswith(f"{r.table.name}\n")]
        return replace(setup, rules=replace(rules, rules=tuple(own) or rules.rules))

    def conclude(self, ending: Ending) -> Answer:
        monitor, answer = ending.session.rule_monitor, super().conclude(ending)
        lacks_data = answer is Answer.PASSES and monitor and not monitor.clears(self.check.key)
        return Answer.STUCK if lacks_data else answer


class _Text(Checker):
    def set_up(self, setup: Setup, *, narrowly: bool) -> Setup:
        return replace(setup, rules=None, texts=TextOptions.of_key(self.check.key))

    def conclude(self, ending: Ending) -> Answer:
        return Answer.STUCK if ending.session.text_monitor.doubts() else super().conclude(ending)


class _Intrusion(Checker):
    def conclude(self, ending: Ending) -> Answer:
        """If the intruder was caught, the bug is fixed."""
        was_caught = ending.session.now.over and not ending.session.broken
        return Answer.PASSES if was_caught else super().conclude(ending)


class _Never(Checker):
    def is_refuted(self, facts: CoverageFacts) -> bool:
        return self.check.key in (
            facts.used if self.check.kind is Kind.NEVER_USABLE else facts.opened
        )

    def conclude(self, ending: Ending) -> Answer:
        return Answer.STUCK if ending.left else Answer.FAILS


class _NoEffect(Checker):
    _used_at = 0

    def watch(self, session: Session) -> None:
        self._used_at = len(session.actions) if self.check.key in session.used else self._used_at

    def conclude(self, ending: Ending) -> Answer:
        is_cut_off = ending.session.broken and self.check.kind is Kind.LOST_LINK
        if ending.left or is_cut_off or not self._used_at:
            return Answer.STUCK
        return Answer.PASSES if self._has_effect(ending) else Answer.FAILS

    def _has_effect(self, ending: Ending) -> bool:
        """Whether the world goes on differently with and without the use, all else being equal."""
        *before, use = ending.session.actions[: self._used_at]
        traits, name = ending.session.traits, self.check.key
        waits = [Wait()] * round((1 + traits.latency * _LATENCIES_TO_WATCH) / traits.step_seconds)
        histories = []
        for choice in (use, Wait()):
            session, history = ending.another_session(), []
            session.reset()
            for action in before:
                session.take(action)
            interactions = session.interactions
            for action in (choice, *waits):
                session.take(action)
                others = [e for e in session.entities.values() if e.id != name or not is_control(e)]
                positions = [view.position for view in session.views.values()]
                history.append((others, session.effects, session.faults, positions))
            if (session.interactions > interactions) != (choice is use):
                return True  # The comparison is void, and in doubt there is no alarm.
            histories.append(history)
        return histories[0] != histories[1]


class _Expected(Checker):
    """A difference from what a baseline or a model has."""

    _expectations: Expectations | None = None

    def watch(self, session: Session) -> None:
        self._expectations = self._expectations or Expectations(session)
        self._expectations.update()

    def is_refuted(self, facts: CoverageFacts) -> bool:
        fact = self.check.expect
        # A touch is too slow to check at every step, so it waits for the end.
        is_quick = self.check.kind is Kind.UNREACHABLE and fact and fact.property != TOUCHED
        return bool(fact and is_quick and was_reached(fact, facts))

    def conclude(self, ending: Ending) -> Answer:
        check, facts = self.check, ending.facts
        assert check.expect and self._expectations
        if ending.session.broken:
            return Answer.STUCK
        if check.kind is Kind.UNREACHABLE:
            return Answer.PASSES if was_reached(check.expect, facts) else Answer.FAILS
        if ending.left:
            # A link is gone if its cause is.
            cause, call = check.key.partition("\n")[0], ending.left[0]
            gone = isinstance(call, Use) and call.entity == cause and cause not in facts.entities
            return Answer.PASSES if gone and check.kind is Kind.NEW_LINK else Answer.STUCK
        answers = {True: Answer.PASSES, False: Answer.FAILS, None: Answer.STUCK}
        return answers[self._expectations.holds(check.expect)]


_BY_KIND: dict[Kind, type[Checker]] = {
    Kind.RULE: _Rule,
    Kind.SUSPICIOUS_TEXT: _Text,
    Kind.INTRUSION: _Intrusion,
    Kind.NEVER_USABLE: _Never,
    Kind.NEVER_OPENS: _Never,
    Kind.NO_EFFECT: _NoEffect,
    Kind.LOST_LINK: _NoEffect,
}


def checker_for(check: Check) -> Checker:
    return (_Expected if check.expect else _BY_KIND.get(check.kind, Checker))(check)
