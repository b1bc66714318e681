"""Turns candidates into findings: replays each, shrinks it, and measures how often it fails."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from playprobe.core.geometry import Point
from playprobe.core.incident import Fault, Kind, finding_id
from playprobe.core.paths import path_from
from playprobe.findings.anchoring import anchored
from playprobe.findings.case import Case, OutOfTimeError, failing_replay
from playprobe.findings.checks import ABSENCES, Answer, checker_for
from playprobe.findings.expectations import was_reached
from playprobe.findings.finding import Check, Finding, Screenshot, Severity, file_in, severity
from playprobe.findings.raw_shrink import shrink_raw
from playprobe.findings.replay import Outcome, Replays, last_to_act
from playprobe.session.exploration import Candidate, Exploration
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.skills.plan import Call, Interaction, Pause, Use, as_calls, by, is_raw, rounded

_REPLAYS = 3
_REPLAYS_IF_FLAKY = 10
_ROUTE_POINTS = 500
_BUDGETS_IN_ALL: dict[Severity, int] = {"error": 5, "warning": 1}
"""Past so many times the budget for one finding, the rest are confirmed but not cut."""
_OF_THE_APP = Kind.EXCEPTION, Kind.CONSOLE_ERROR
_UNCONFIRMED = "The --shrink-time ran out before a replay could confirm this:"


@dataclass(frozen=True, kw_only=True)
class Claim(Candidate):
    """From an earlier run, with a plan that is short already. All its replays must fail."""

    check: Check
    seed: int
    """The earlier run's, so that what the seed decides is no difference."""
    certain: bool = False
    """Whether the run is in doubt unless a replay gives an answer."""
    minimal: bool = True


@dataclass(frozen=True, kw_only=True)
class Mismatch(Candidate):
    """A candidate whose check depends on its plan, so that only its model can cut it."""

    check: Check
    cut: Callable[[Callable[["Mismatch"], bool]], bool] | None
    """Offers ever shorter ones to a test of whether they fail. False if none did."""


class Triage:
    def __init__(self, run: Exploration, setup: Setup, folder: Path, seconds_each: float) -> None:
        self.world, self.replays = run.world, Replays(run.world, setup)
        self.doubts: list[str] = []
        self.undecided: list[str] = []
        """On the absences that there was no time to confirm."""
        self._run = run
        self._first = run.session.traits.agents[0]
        self._setup = setup
        self._folder = folder
        self._seconds_each = seconds_each
        self._seconds_left = {each: seconds_each * times for each, times in _BUDGETS_IN_ALL.items()}
        self._pursuits: dict[int, Outcome] = {}
        """By seed."""

    def draft(self, candidate: Candidate) -> Finding:
        """The finding as it stands with no replay."""
        fault, setup = candidate.fault, self._setup
        path = file_in(setup.target)
        is_path = os.path.exists(path)  # noqa: PTH110 - Path.exists raises on a long URL
        claim = candidate if isinstance(candidate, Claim) else None
        return Finding(
            id=finding_id(fault),
            severity=severity(fault.kind),
            message=fault.message,
            entities=list(candidate.used if _is_anonymous(fault) else fault.entities),
            detail=fault.detail,
            target=setup.target,
            target_from_here=path_from(self._folder, path) if is_path else None,
            options=dict(setup.chosen_options),
            seed=claim.seed if claim else setup.seed,
            rules=setup.rules.text if setup.rules and fault.kind is Kind.RULE else None,
            start=candidate.start,
            plan={self._first: []},
            check=(
                candidate.check
                if isinstance(candidate, Claim | Mismatch)
                else Check(kind=fault.kind, key=fault.key)
            ),
            found_at=candidate.found_at,
        ).with_calls(_as_played(candidate), self._first)

    def settle(self, candidate: Candidate) -> Finding | None:
        """None if it says that something is absent and a replay does not bear that out."""
        finding, started = self.draft(candidate), time.monotonic()
        self.replays.seed, self.replays.start = finding.seed, finding.start
        self.replays.deadline = started + self._seconds_each
        if isinstance(candidate, Claim):
            return self._bear_out(candidate, finding)
        cut_until = started + min(self._seconds_each, self._seconds_left[finding.severity])
        try:
            if isinstance(candidate, Mismatch):
                return self._settle_mismatch(candidate, cut_until)
            return self._settle_fault(candidate, finding, cut_until)
        finally:
            self._seconds_left[finding.severity] -= time.monotonic() - started

    def _settle_fault(
        self, candidate: Candidate, finding: Finding, cut_until: float
    ) -> Finding | None:
        case, is_absence = Case(self.replays, finding.check), finding.check.kind in ABSENCES
        whole = finding.calls
        try:
            # First the plan as it was played, so that the finding holds if the time runs out.
            if case.reproduce(
                list(self._plans(candidate)) if is_absence else [whole, candidate.plan]
            ):
                self.replays.deadline = cut_until
                self._cut(case, candidate)
                finding.minimal = True
        except OutOfTimeError:
            if case.plan is None and is_absence:
                self.undecided.append(f"{_UNCONFIRMED} {finding.message}")
        if case.plan is None:
            finding.replays = case.refusals_of(whole)
            return None if is_absence else finding
        self._measure_plan(finding, case, case.plan)
        if is_absence:
            return finding if self._stays_absent(finding) else None
        if not finding.reproduced and case.fresh_plan not in (None, case.plan):
            # What was cut may be needless only after a snapshot.
            finding.replays, finding.also, finding.minimal = 0, [], False
            self._measure_plan(finding, case, case.fresh_plan or [])
        if not finding.reproduced and case.fresh_plan is None:
            finding.only_from_snapshot = True
        elif not finding.reproduced:
            # The replay that confirmed it counts too.
            finding.reproduced = 1
            finding.replays += 1 + case.refusals_of(case.fresh_plan or [])
        return finding

    def _measure_plan(self, finding: Finding, case: Case, plan: list[Call]) -> None:
        finding.with_calls(plan, self._first)
        self.replays.deadline = time.monotonic() + self._seconds_each
        self._measure(finding, flaky=case.tries > 1)

    def _cut(self, case: Case, candidate: Candidate) -> None:
        assert case.plan is not None
        if is_raw(case.plan):
            session = Session(
                self._run.world, replace(self._setup, seed=self.replays.seed, rules=None)
            )
            steering, deadline = self._run.steering(), self.replays.deadline
            anchor = partial(anchored, session=session, steering=steering, deadline=deadline)
            shrink_raw(case.plan, case.attempt, candidate.shortcut, anchor)
            return
        if candidate.fault.kind not in ABSENCES:
            any(map(case.fails, self._plans(candidate)))
        case.cut(self._whole_episode(candidate))
        if case.leave_to_one(self._first):
            case.cut(self._whole_episode(candidate))

    def _settle_mismatch(self, mismatch: Mismatch, cut_until: float) -> Finding:
        failing, minimal = [mismatch], False

        def fails(shorter: Mismatch) -> bool:
            if failed := bool(failing_replay(self.replays, shorter.plan, shorter.check)):
                failing.append(shorter)
            return failed

        self.replays.deadline = cut_until
        with suppress(OutOfTimeError):
            minimal = bool(mismatch.cut and mismatch.cut(fails))
        finding = self.draft(failing[-1])
        finding.minimal = minimal
        self.replays.deadline = time.monotonic() + self._seconds_each
        self._measure(finding, flaky=False)
        return finding

    def _bear_out(self, claim: Claim, finding: Finding) -> Finding | None:
        finding.minimal = claim.minimal
        if (fact := claim.check.expect) and claim.check.kind is Kind.UNREACHABLE:
            outcome = self._pursuit(finding)
            finished = outcome.answer not in (Answer.STUCK, Answer.OUT_OF_TIME)
            finding.reproduced = finding.replays = int(finished)
            # With the same seed, the run itself was as good as a pursuit.
            unmet = Answer.FAILS if finished or claim.seed == self._setup.seed else outcome.answer
            answer = Answer.PASSES if was_reached(fact, outcome.facts) else unmet
        else:
            answer = self._measure(finding, flaky=False, strict=True)
        if claim.certain and answer in (Answer.STUCK, Answer.OUT_OF_TIME):
            why = "got stuck" if answer is Answer.STUCK else "ran out of --shrink-time"
            self.doubts.append(f"The replay that should confirm this {why}: {finding.message}")
        if answer is not Answer.FAILS:
            return None
        return finding if claim.check.kind not in ABSENCES or self._stays_absent(finding) else None

    def _plans(self, candidate: Candidate) -> Iterator[list[Call]]:
        """Plans that may show the fault, the shortest first."""
        # A thing may have been caught by luck, before the agent knew that it comes and goes.
        patient = self._run.patient_uses
        calls = [
            by(c.agent, patient[c.entity]) if isinstance(c, Use) and c.entity in patient else c
            for c in candidate.plan
        ]
        *earlier, last = calls or [Pause(seconds=0)]
        uses: list[Call] = [call for call in earlier if isinstance(call, Interaction)]
        absent = candidate.fault.kind in ABSENCES
        if not absent:
            yield []
        for end in dict.fromkeys([by("", last), last]):
            yield [end]
            if way := self._run.agent.way_to(end):
                yield [*way, end]
        if not absent:
            yield from self._short_histories(uses, last)
            yield [*uses, last]
            yield [
                *uses,
                *([last] if isinstance(last, Interaction) else []),
                self._whole_episode(candidate),
            ]
        else:
            yield [*uses, last]
        yield candidate.plan

    def _short_histories(self, uses: list[Call], last: Call) -> Iterator[list[Call]]:
        """Many faults need only the use just before, or a repeat. That saves much cutting."""
        if isinstance(last, Use) and uses:
            way = self._run.agent.way_to(last) or []
            yield [*way, uses[-1], last]
            yield [*way, *(c for c in uses if isinstance(c, Use) and c.entity == last.entity), last]

    def _whole_episode(self, candidate: Candidate) -> Pause:
        return Pause(
            seconds=round(len(candidate.actions) * self._run.session.traits.step_seconds, 6)
        )

    def _measure(self, finding: Finding, *, flaky: bool, strict: bool = False) -> Answer:
        """Returns the last answer. With `strict`, a replay that does not fail is the last."""
        pictured, own = False, (finding.check.kind, finding.check.key)
        enough = _REPLAYS if strict or self._seconds_left[finding.severity] > 0 else 1
        while finding.replays < (_REPLAYS_IF_FLAKY if flaky else enough):
            outcome = self.replays.run(
                finding.calls, finding.check, pursues=False, shoots=not pictured
            )
            fails = outcome.answer is Answer.FAILS
            if outcome.answer is Answer.OUT_OF_TIME or (strict and not fails):
                break
            finding.replays += 1
            finding.reproduced += fails
            flaky |= not fails
            met = {*finding.also, *map(finding_id, outcome.faults.values())}
            finding.also = sorted(met - {finding.id})
            if fails and not pictured:
                pictured = True
                self._illustrate(finding, outcome)
                if finding.minimal and _is_anonymous(outcome.faults.get(own)):
                    finding.entities = list(outcome.used_last)
        return outcome.answer

    def _illustrate(self, finding: Finding, outcome: Outcome) -> None:
        routes = {agent: _thinned(route) for agent, route in outcome.routes.items()}
        finding.route = routes.pop(last_to_act(finding.calls, self._first), [])
        finding.mates_routes = [route for agent, route in routes.items() if agent in finding.plan]
        self._folder.mkdir(exist_ok=True)
        for after_calls, picture in sorted(outcome.screenshots.items()):
            name = f"{finding.id}-{after_calls}.jpg"
            (self._folder / name).write_bytes(picture)
            finding.screenshots.append(Screenshot(after_calls=after_calls, file=name))

    def _stays_absent(self, finding: Finding) -> bool:
        if not finding.replays:
            self.undecided.append(f"{_UNCONFIRMED} {finding.message}")
        if finding.reproduced < finding.replays or not finding.replays:
            return False
        if finding.check.kind is Kind.NO_EFFECT:
            return True
        return not checker_for(finding.check).is_refuted(self._pursuit(finding).facts)

    def _pursuit(self, finding: Finding) -> Outcome:
        """A pursuit explores the whole world whatever it is after, so one serves all findings."""
        seed, check = self.replays.seed, finding.check
        outcome = self._pursuits.get(seed) or self.replays.run(finding.calls, check)
        if not checker_for(check).is_refuted(outcome.facts):
            self._pursuits[seed] = outcome
        return outcome


def _as_played(candidate: Candidate) -> list[Call]:
    """A raw plan is exact already."""
    is_exact = is_raw(candidate.plan) or not candidate.actions
    return candidate.plan if is_exact else as_calls(candidate.actions)


def _is_anonymous(fault: Fault | None) -> bool:
    """An app's own errors name no entity, so what was used last is taken for theirs."""
    return fault is not None and fault.kind in _OF_THE_APP and not fault.entities


def _thinned(route: list[Point]) -> list[Point]:
    stride = 1 + len(route) // _ROUTE_POINTS
    return list(filter(None, map(rounded, route[::-stride][::-1])))
