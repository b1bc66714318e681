"""Tells whether a stored finding is still there."""

import math
import re
import time
from dataclasses import dataclass

from playprobe.avatar.start import HasWalker, NoWalkerError
from playprobe.core.errors import Exit
from playprobe.core.incident import Fault, Kind, finding_id, former_ids
from playprobe.core.world import HasCodeCoverage, World
from playprobe.findings.checks import ABSENCES, DIFFERENCES, Answer
from playprobe.findings.finding import MAX_REPLAYS, Finding
from playprobe.findings.replay import Outcome, Replays
from playprobe.session.setup import Setup
from playprobe.session.walking import faults_in_the_menus
from playprobe.skills.plan import describe, is_raw

_RISK_OF_A_LUCKY_PASS = 0.01
_FRAME = re.compile(r"(\w+) \(res://(.+):\d+\)")


@dataclass(frozen=True)
class Retest:
    exit: Exit
    message: str
    finding: Finding
    target: str
    others: tuple[Fault, ...] = ()
    """The other faults that the replay ran into."""
    met_as: Fault | None = None
    """The finding's own fault, whose key may have changed since the finding was stored."""


def retest(finding: Finding, world: World, setup: Setup, seconds: float) -> Retest:
    if fault := _met_in_the_menus(finding, world, setup):
        return Retest(
            Exit.FAILED, f"Still there: {fault.message}", finding, setup.target, (), fault
        )
    replays = Replays(world, setup)
    replays.deadline, replays.start = time.monotonic() + seconds, finding.start
    for _ in range(_tries(finding)):
        try:
            outcome = replays.run(finding.calls, finding.check)
        except NoWalkerError as error:
            return Retest(Exit.NO_ANSWER, f"No answer: {error}", finding, setup.target)
        own = _own_fault(finding, outcome)
        if own or outcome.answer is not Answer.PASSES:
            break
    others = tuple(fault for fault in outcome.faults.values() if fault is not own)
    strangers = [fault for fault in others if _may_stand_in(fault, finding)]
    alike = any(fault.message == finding.message for fault in strangers)
    if own or alike or outcome.answer is Answer.FAILS:
        status, message = Exit.FAILED, f"Still there: {(own or finding).message}"
    elif doubt := _doubt(finding, outcome, strangers) or _has_strayed(finding, world):
        status, message = Exit.NO_ANSWER, f"No answer: {doubt}"
    else:
        status, message = Exit.PASSED, f"Fixed. It was: {finding.message}"
    return Retest(status, message, finding, setup.target, others, own)


def _met_in_the_menus(finding: Finding, world: World, setup: Setup) -> Fault | None:
    """A stored finding of a game's menus may have neither a plan nor a start."""
    kind, key = finding.check.kind, finding.check.key
    if finding.calls or finding.start or kind in DIFFERENCES or not isinstance(world, HasWalker):
        return None
    faults = (fault for fault in faults_in_the_menus(world, setup) if fault.kind is kind)
    return next((fault for fault in faults if key in (fault.key, *fault.former_keys)), None)


def _own_fault(finding: Finding, outcome: Outcome) -> Fault | None:
    """Of several that once shared its key, the last, since a plan ends with its fault."""
    kind, key = finding.check.kind, finding.check.key
    heirs = (
        fault
        for fault in reversed(outcome.faults.values())
        if fault.kind is kind and key in fault.former_keys and finding_id(fault) not in finding.also
    )
    return outcome.faults.get((kind, key)) or next(heirs, None)


def _may_stand_in(fault: Fault, finding: Finding) -> bool:
    """A renamed function changes a fault's key, and a script that fails to load hides it."""
    kind = finding.check.kind
    was_met = not {finding_id(fault), *former_ids(fault)}.isdisjoint(finding.also)
    if kind in (*ABSENCES, *DIFFERENCES) or was_met:
        return False
    return fault.kind is Kind.EXCEPTION or (fault.kind is kind and kind is not Kind.RULE)


def _has_strayed(finding: Finding, world: World) -> str:
    """Raw controls are replayed blindly, so after a change to a level they may lead elsewhere."""
    frames = _FRAME.findall(finding.detail)
    if not (frames and is_raw(finding.calls) and isinstance(world, HasCodeCoverage)):
        return ""
    name, file = frames[-1]
    functions = world.code_coverage().get("functions", {})
    runs = [
        ran
        for at, ran in functions.items()
        if at.startswith(f"{file}:") and at.endswith(f" {name}")
    ]
    strayed = f"the plan no longer leads to {name} in {file}, from which the error came."
    return strayed if runs and not any(runs) else ""


def _tries(finding: Finding) -> int:
    """Enough that a bug which shows only sometimes is hardly taken for fixed."""
    if finding.reproduced >= finding.replays:
        return 1
    missed = 1 - (finding.reproduced or 1) / (finding.replays + 1)
    return min(MAX_REPLAYS, math.ceil(math.log(_RISK_OF_A_LUCKY_PASS, missed)))


def _doubt(finding: Finding, outcome: Outcome, strangers: list[Fault]) -> str:
    calls, done = finding.calls, outcome.done
    if outcome.answer is Answer.OUT_OF_TIME:
        return "the time ran out. Allow more with --time."
    if outcome.answer is Answer.STUCK and done < len(calls):
        return f"the plan no longer applies. Step {done + 1}, {describe(calls[done])}, failed."
    if outcome.answer is Answer.STUCK:
        return "the plan was carried out, but something else kept its check from being made."
    if strangers:
        return f"it may have changed into, or be hidden by, a new fault: {strangers[0].message}"
    if not finding.reproduced:
        return "the replay passes, but no replay from a fresh start has ever failed."
    return ""
