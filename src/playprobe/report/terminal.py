"""The summary in the terminal. The verdict comes last, where the eye falls."""

from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from playprobe.core.text import printable
from playprobe.oracle.verdicts import RuleResult
from playprobe.report import diagram, wording
from playprobe.report.bugs import Bug
from playprobe.run.result import Result
from playprobe.skills.plan import describe

_FINDINGS = 10
_STEPS = 10
_PLAN_STEPS = 50
_RULES = 20
_VIOLATIONS = 3
_REMARKS = 10
_MISSED = 5
_CHARACTERS = 400
_STYLES = {"good": "bold green", "bad": "bold red", "unsure": "bold yellow", "plain": "dim"}


def summary(result: Result, bugs: list[Bug], report: Path) -> Text:
    paragraphs = [
        *map(_finding, bugs[:_FINDINGS]),
        _more(len(bugs) - _FINDINGS, "finding"),
        _trials(result),
        _rules(result),
        _formula(result),
        _goal(result) if result.goal else _coverage(result),
        _remarks("Note", "dim", result.notes),
        _verdict(result, report),
    ]
    blocks = (Text("\n").join(lines) for lines in paragraphs)
    return Text("\n\n").join(block for block in blocks if block)


def _safe(text: str) -> str:
    return wording.one_line(text, _CHARACTERS)


def _more(number: int, noun: str, margin: str = "") -> Iterator[Text]:
    if number > 0:
        yield Text(f"{margin}... and {wording.count(number, f'more {noun}')}", "dim")


def _finding(bug: Bug) -> Iterator[Text]:
    finding, steps = bug.finding, bug.last_steps(_STEPS)
    yield Text.assemble((f"{bug.label}: ", _STYLES[bug.tone]), (_safe(finding.message), "bold"))
    if bug.accepted:
        yield Text(f"  {_safe(finding.id)}", "dim")
        return
    if earlier := len(finding.calls) - len(steps):
        yield Text(f"  ... {wording.count(earlier, 'earlier step')}", "dim")
    for number, step in steps:
        yield Text(f"  {number}. {_safe(step)}")
    if not bug.is_solid:
        yield Text(f"  {bug.reproduction}", "yellow")
    yield Text(f"  {printable(bug.command)}", "cyan")


def _rules(result: Result) -> Iterator[Text]:
    rules = wording.worst_first(result.rules or [])
    for rule in rules[:_RULES]:
        yield from _rule(rule)
    yield from _more(len(rules) - _RULES, "rule")
    if result.score is not None:
        yield Text(f"Score: {wording.value(result.score)}")


def _rule(rule: RuleResult) -> Iterator[Text]:
    tone, words = wording.rule_status(rule)
    margin = "" if rule.margin is None else f" (margin {wording.value(rule.margin)})"
    yield Text.assemble((f"{words}: ", _STYLES[tone]), _safe(rule.name), (margin, "dim"))
    if rule.reason:
        yield Text(f"  - {_safe(rule.reason)}")
    for line in wording.violation_lines(rule, _VIOLATIONS):
        yield Text(f"  - {_safe(line)}")
    yield from _more(len(rule.violations) - _VIOLATIONS, "violation", "  ")


def _goal(result: Result) -> Iterator[Text]:
    tone, words = wording.goal_status(result)
    yield Text.assemble((f"{words}: ", _STYLES[tone]), (_safe(result.goal or ""), "bold"))
    if result.reason:
        yield Text(f"  {_safe(result.reason)}")
    plan = result.plan or []
    for number, call in enumerate(plan[:_PLAN_STEPS], 1):
        yield Text(f"  {number}. {_safe(describe(call))}")
    yield from _more(len(plan) - _PLAN_STEPS, "step", "  ")


def _formula(result: Result) -> Iterator[Text]:
    if not result.formula:
        return
    tone, words = wording.formula_status(result)
    yield Text.assemble((f"{words}: ", _STYLES[tone]), (_safe(result.formula), "bold"))
    if result.reason:
        yield Text(f"  {_safe(result.reason)}")
    witness, states = result.witness or [], result.witness_states or []
    if states:
        yield Text(f"  From {_safe(states[0])}", "dim")
    for number, step in enumerate(witness[:_PLAN_STEPS], 1):
        after = "".join(f"  to {_safe(state)}" for state in states[number : number + 1])
        yield Text.assemble(f"  {number}. {_safe(step)}", (after, "dim"))
    yield from _more(len(witness) - _PLAN_STEPS, "step", "  ")
    if loop := diagram.loop_words(result):
        yield Text(f"  {loop}")


def _trials(result: Result) -> Iterator[Text]:
    """Only those that need a look."""
    tones = [(wording.trial_status(trial).tone, trial) for trial in result.trials]
    worst = [(tone, trial) for tone in ("bad", "unsure") for own, trial in tones if own == tone]
    for tone, trial in worst[:_FINDINGS]:
        yield Text.assemble((f"{trial.verdict}: ", _STYLES[tone]), _safe(trial.name))
        if trial.message:
            yield Text(f"  - {_safe(trial.message)}")
    yield from _more(len(worst) - _FINDINGS, "mutant" if result.mutants else "test")


def _coverage(result: Result) -> Iterator[Text]:
    for name, coverage in wording.measured(result).items():
        missed = wording.missed(result, coverage)
        rest = "".join(f", {len(items):,} {why}" for why, items in missed.items())
        yield Text.assemble(f"{name:<20}{wording.share(coverage)}", (rest, "dim"))
        for why, items in missed.items() if result.algorithm else ():
            yield Text(
                f"  {why}: {_safe(', '.join(items[:_MISSED]))}{', ...' * (len(items) > _MISSED)}"
            )
    yield from (Text(line, "dim") for line in wording.idle_handlers(result))
    if result.gestures:
        yield Text(f"Gestures: {_safe(', '.join(result.gestures))}")


def _remarks(label: str, style: str, remarks: list[str]) -> Iterator[Text]:
    for remark in remarks[:_REMARKS]:
        yield Text.assemble((f"{label}: ", style), _safe(remark))
    yield from _more(len(remarks) - _REMARKS, label.lower())


def _verdict(result: Result, report: Path) -> Iterator[Text]:
    tone, words = wording.run_status(result)
    if ending := wording.ending(result):
        yield Text(ending)
    yield from _remarks("Doubt", _STYLES["unsure"], wording.doubts(result))
    yield Text(" ").join([Text(f"{words}.", _STYLES[tone]), Text(wording.tally(result))])
    yield Text(f"Report: {printable(str(report))}")
