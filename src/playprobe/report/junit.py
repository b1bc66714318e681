"""JUnit XML. It holds a failure or an error exactly if the exit status is not 0."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from playprobe.core.incident import Kind
from playprobe.core.text import printable
from playprobe.findings.checks import DIFFERENCES
from playprobe.oracle.verdicts import RuleResult
from playprobe.report import diagram, wording
from playprobe.report.bugs import Bug
from playprobe.run.result import Result
from playprobe.session.measures import Ended
from playprobe.skills.plan import describe

_STEPS = 100
_VIOLATIONS = 100
_NAME_CHARACTERS = 200
_TEXT_CHARACTERS = 20_000

Outcome = Literal["failure", "error", "skipped"] | None
_OUTCOMES: dict[wording.Tone, Outcome] = {"bad": "failure", "unsure": "error", "plain": "skipped"}


class _Case(NamedTuple):
    group: str
    name: str
    outcome: Outcome = None
    message: str = ""
    text: str = ""


def junit_report(result: Result, bugs: list[Bug]) -> bytes:
    cases = [
        *_goal(result),
        *_formula(result),
        *_trials(result),
        *_generated(result),
        *map(_finding, bugs),
        *map(_rule, result.rules or []),
        *_built_in_checks(result),
        _answer(result),
    ]
    outcomes = Counter(case.outcome for case in cases)
    totals = {
        "tests": len(cases),
        "failures": outcomes["failure"],
        "errors": outcomes["error"],
        "skipped": outcomes["skipped"],
        "time": round(sum(c.wall_seconds for c in (result.cost, result.shrink_cost) if c), 3),
    }
    root = Element("testsuites", name="playprobe")
    suite = _add(root, "testsuite", name=result.target, **totals)
    names: Counter[str] = Counter()
    for case in cases:
        # CI tools merge cases of one name, and a pass could then hide a failure.
        names[name := wording.one_line(case.name, _NAME_CHARACTERS)] += 1
        name += f" ({names[name]})" * (names[name] > 1)
        element = _add(suite, "testcase", classname=f"playprobe.{case.group}", name=name, time=0)
        if case.outcome:
            _add(element, case.outcome, case.text, message=case.message)
        elif case.text:
            _add(element, "system-out", case.text)
    if result.notes:
        _add(suite, "system-out", "\n".join(result.notes))
    indent(root)
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml


def _add(parent: Element, tag: str, text: str = "", /, **attributes: object) -> Element:
    def safe(content: object) -> str:
        return printable(wording.clipped(str(content), _TEXT_CHARACTERS))

    element = SubElement(parent, tag, {name: safe(each) for name, each in attributes.items()})
    element.text = safe(text)
    return element


def _goal(result: Result) -> Iterator[_Case]:
    if result.goal:
        tone, words = wording.goal_status(result)
        text = result.reason or "\n".join(map(describe, result.plan or []))
        yield _Case("goal", result.goal, _OUTCOMES.get(tone), words, text)


def _formula(result: Result) -> Iterator[_Case]:
    if result.formula:
        tone, words = wording.formula_status(result)
        steps = (f"{number}. {step}" for number, step in enumerate(result.witness or [], 1))
        text = "\n".join(filter(None, [result.reason, *steps, diagram.loop_words(result)]))
        yield _Case("formula", result.formula, _OUTCOMES.get(tone), words, text)


def _trials(result: Result) -> Iterator[_Case]:
    for group, trials in (("tests", result.runs), ("mutants", result.mutants)):
        for trial in trials or []:
            tone, words = wording.trial_status(trial)
            message = wording.one_line(trial.message, _NAME_CHARACTERS) or words
            yield _Case(group, trial.name, _OUTCOMES.get(tone), message, trial.message)


def _generated(result: Result) -> Iterator[_Case]:
    """The tests themselves are no cases, since they have not run."""
    for name, coverage in wording.measured(result).items() if result.algorithm else ():
        missed = wording.missed(result, coverage).items()
        lines = [f"{why}: {item}" for why, items in missed for item in items]
        outcome: Outcome = "skipped" if coverage.undecided else None
        share = wording.share(coverage)
        yield _Case("coverage", name, outcome, share, "\n".join([share, *lines]))


def _finding(bug: Bug) -> _Case:
    finding = bug.finding
    lines = [
        f"{bug.label}: {wording.one_line(finding.message, _NAME_CHARACTERS)}",
        *(f"{number}. {step}" for number, step in bug.last_steps(_STEPS)),
        bug.reproduction,
        bug.command,
        finding.detail,
    ]
    name, outcome = f"{finding.id}: {finding.message}", _OUTCOMES["bad"] if bug.fails else None
    text = "\n".join(lines).strip()
    if bug.accepted:
        return _Case(f"{finding.severity}s", name, "skipped", f"Accepted: {finding.message}", text)
    return _Case(f"{finding.severity}s", name, outcome, finding.message, text)


def _rule(rule: RuleResult) -> _Case:
    tone, words = wording.rule_status(rule)
    lines = [rule.require, wording.scope(rule)]
    if rule.margin is not None:
        lines.append(f"margin {wording.value(rule.margin)}")
    lines += wording.violation_lines(rule, _VIOLATIONS)
    why = wording.count(len(rule.violations), "violation") if rule.violations else rule.reason
    message = f"{words}: {why}" if why else words
    return _Case("rules", rule.name, _OUTCOMES.get(tone), message, "\n".join(filter(None, lines)))


def _built_in_checks(result: Result) -> Iterator[_Case]:
    """A check that found something has its findings as cases, and none of its own."""
    if result.agent is None:
        return
    coverage = result.coverage or {}
    played = result.cost is not None and result.cost.steps > 0
    idle = "" if played else "No step was played."
    crashed = "The target broke down." if result.ended is Ended.CRASHED else ""
    finished = result.ended is Ended.SATURATED and not (result.doubts or result.goal)
    unfinished = idle or ("" if finished else "The run did not finish exploring and replaying.")
    unused = "" if result.cost and result.cost.interactions else "Nothing was used."
    reachable = (coverage.get(key) for key in ("interactables", "entity_states", "triggers"))
    undecided = "Some are undecided." if any(each and each.undecided for each in reachable) else ""
    checks = [
        ("No exception, crash or hang", {Kind.EXCEPTION, Kind.CRASH, Kind.HANG}, idle or crashed),
        (
            "No fall out of the world, dead end or invalid number",
            {Kind.FELL_OUT, Kind.STUCK, Kind.NAN_POSITION, Kind.BAD_VALUE},
            idle,
        ),
        (
            "No console error or load warning",
            {Kind.CONSOLE_ERROR, Kind.SUSPICIOUS_TEXT, Kind.LOAD_WARNING},
            idle,
        ),
    ]
    if not result.trials and result.routes is None:
        never = {Kind.NEVER_USABLE, Kind.NEVER_OPENS, Kind.OUT_OF_REACH}
        checks.append(
            (
                "Nothing used is without effect",
                {Kind.NO_EFFECT, Kind.DEAD_HANDLER},
                unfinished or unused,
            )
        )
        checks.append(("Nothing seen stays unusable or shut", never, unfinished or undecided))
    if result.baseline:
        checks.append(("Nothing differs from the baseline", {*DIFFERENCES}, unfinished))
    found = {finding.kind for finding in result.findings}
    for name, kinds, excuse in checks:
        if not kinds & found:
            yield _Case("checks", name, "skipped" if excuse else None, excuse)


def _answer(result: Result) -> _Case:
    doubts = wording.doubts(result)
    outcome: Outcome = "error" if doubts else None
    return _Case("run", "The run gave an answer", outcome, " ".join(doubts), wording.ending(result))
