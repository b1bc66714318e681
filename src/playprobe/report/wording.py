"""What the page, the JUnit file and the terminal say alike."""

import heapq
from collections import Counter
from typing import Literal, NamedTuple

from playprobe.agents.solvers.problem import Outcome
from playprobe.core.entity import Value
from playprobe.core.errors import Exit
from playprobe.core.event import NS_PER_SECOND
from playprobe.core.text import printable
from playprobe.oracle.verdicts import RuleResult, Verdict, Violation
from playprobe.report.code import File, by_file
from playprobe.run.result import Command, Result
from playprobe.run.result_parts import Trial
from playprobe.session.measures import Coverage, Ended

Tone = Literal["good", "bad", "unsure", "plain"]

_WORST_FIRST = ("bad", "unsure", "plain", "good")
_ENDINGS = {
    Ended.SATURATED: "Explored until nothing new turned up",
    Ended.GOAL: "Reached the goal",
    Ended.BUDGET: "The budget ran out",
    Ended.INTERRUPTED: "Interrupted",
    Ended.CRASHED: "The target broke down",
}
_MEASURES = {
    "states": "States visited",
    "transitions": "Transitions taken",
    "k_transitions": "Sequences taken",
    "requirements": "Requirements met",
    "effects": "Effects checked",
    "interactables": "Interactables used",
    "object_types": "Object types used",
    "entity_states": "Entity states seen",
    "links": "Links confirmed",
    "area": "Places inspected",
    "field": "Field crossed",
    "triggers": "Triggers touched",
    "surfaces": "Surfaces seen",
    "handlers": "Handlers run",
    "functions": "Functions run",
    "lines": "Lines run",
    "branches": "Branches taken",
}
_OF_CODE = ("handlers", "functions", "lines", "branches")
_HANDLERS_SHOWN = 5
_IDLE_RULES_SHOWN = 3


class Status(NamedTuple):
    tone: Tone
    words: str


def run_status(result: Result) -> Status:
    if result.exit is Exit.FAILED:
        return Status("bad", "Failed")
    if result.exit is Exit.NO_ANSWER:
        return Status("unsure", "No answer")
    if is_unfinished(result):
        return Status("unsure", "Passed so far, but exploration is unfinished")
    if any(not finding.accepted for finding in result.findings):
        return Status("unsure", "Passed with warnings")
    return Status("good", "Passed")


def rule_status(rule: RuleResult) -> Status:
    if rule.accepted:
        return Status("plain", "failed but accepted")
    if rule.verdict is Verdict.NOT_EXERCISED:
        if rule.required:
            return Status("bad", "required but not exercised")
        return Status("plain", "not exercised")
    if rule.verdict is Verdict.INCONCLUSIVE:
        return Status("unsure", "inconclusive")
    return Status("good" if rule.verdict is Verdict.PASSED else "bad", rule.verdict.value)


def goal_status(result: Result) -> Status:
    if result.outcome is Outcome.MET:
        return Status("good", "Goal met")
    if result.outcome is Outcome.UNREACHABLE:
        return Status("bad", "Goal unreachable")
    if result.outcome is Outcome.FAILS:
        return Status("bad", "Test failed")
    return Status("unsure", "Goal undecided")


def formula_status(result: Result) -> Status:
    if result.outcome == "holds":
        return Status("good", "Holds")
    return (
        Status("bad", "Fails") if result.outcome == "fails" else Status("unsure", "Bound reached")
    )


def trial_status(trial: Trial) -> Status:
    tones: dict[str, Tone] = {"undecided": "unsure", "equivalent": "plain"}
    return Status("bad" if trial.fails else tones.get(trial.verdict, "good"), trial.verdict)


def trials(result: Result) -> dict[str, list[Trial]]:
    """By heading, the worst first."""
    groups = {"Test runs": result.runs, "Mutants": result.mutants}
    return {
        name: sorted(group, key=lambda trial: _WORST_FIRST.index(trial_status(trial).tone))
        for name, group in groups.items()
        if group
    }


def worst_first(rules: list[RuleResult]) -> list[RuleResult]:
    return sorted(rules, key=lambda rule: _WORST_FIRST.index(rule_status(rule).tone))


def is_unfinished(result: Result) -> bool:
    return explores(result) and result.ended not in (Ended.SATURATED, Ended.GOAL)


def explores(result: Result) -> bool:
    return result.command is Command.TEST


def tally(result: Result) -> str:
    """Such as `1 error and 3 warnings. Rules: 1 failed, 4 passed.`"""
    sentences = [f"{goal_status(result).words}."] if result.goal else []
    sentences += _of_models(result)
    if result.routes is not None:
        sentences.append(f"{count(len(result.routes), 'route')}.")
    if result.agent is not None or result.findings:
        severities = Counter(
            "accepted finding" if f.accepted else f.severity for f in result.findings
        )
        *first, last = [count(n, severity) for severity, n in severities.items()] or ["No findings"]
        sentences.append(f"{', '.join(first)} and {last}." if first else f"{last}.")
    if result.baseline:
        sentences.append(f"Baseline: {one_line(result.baseline, 200)}.")
    if result.rules:
        verdicts = Counter(rule_status(rule).words for rule in worst_first(result.rules))
        sentences.append(f"Rules: {', '.join(f'{n} {words}' for words, n in verdicts.items())}.")
        sentences += _never_applied(result.rules)
    if result.scope:
        sentences.append(one_line(result.scope, 1000))
    return " ".join(sentences)


def _never_applied(rules: list[RuleResult]) -> list[str]:
    """Such a rule tested nothing, which a pass must not hide."""
    idle = [rule for rule in rules if rule.verdict is Verdict.NOT_EXERCISED]
    named = [
        f"'{one_line(rule.name, 80)}'"
        + f" ({one_line(rule.near_miss, 160)})" * bool(rule.near_miss)
        for rule in sorted(idle, key=lambda rule: not rule.near_miss)[:_IDLE_RULES_SHOWN]
    ]
    more = f" and {len(idle) - len(named)} more" * (len(idle) > len(named))
    return [f"Never applied: {', '.join(named)}{more}."] if idle else []


def _of_models(result: Result) -> list[str]:
    sentences = [f"Formula: {formula_status(result).words.lower()}."] if result.formula else []
    if result.algorithm and result.tests is not None:
        steps = count(sum(map(len, result.tests)), "step")
        sentences.append(f"{count(len(result.tests), 'test')} of {steps} in all.")
    for name, group in trials(result).items():
        verdicts = Counter(trial.verdict for trial in group)
        sentences.append(f"{name}: {', '.join(f'{n:,} {word}' for word, n in verdicts.items())}.")
    return sentences


def doubts(result: Result) -> list[str]:
    """All that keeps the run from being an answer. Never empty if it is none."""
    reasons = list(result.doubts)
    if unknown := sum(rule.verdict is Verdict.INCONCLUSIVE for rule in result.rules or []):
        reasons.append(f"{count(unknown, 'rule')} could not be decided for lack of data.")
    if result.outcome is Outcome.BUDGET:
        reasons.append("The goal was neither met nor ruled out.")
    if result.outcome == "bound":
        reasons.append("The search reached its bound, so the formula neither holds nor fails yet.")
    for noun, group in (("test", result.runs), ("mutant", result.mutants)):
        if unknown := sum(trial.verdict == "undecided" for trial in group or []):
            reasons.append(f"{count(unknown, noun)} could not be decided.")
    if result.exit is Exit.NO_ANSWER and not reasons:
        why = "No rule applied" if result.tests is None and result.runs is None else "No test ran"
        why = why if result.mutants is None else "No mutant differs"
        reasons.append(f"{why}, so nothing was tested.")
    return reasons


def ending(result: Result) -> str:
    if result.ended is None:
        return ""
    if (cost := result.cost) is None or result.mutants is not None:
        return f"{_ENDINGS[result.ended]}."
    if result.algorithm and result.agent is None:
        how = f"by {one_line(result.algorithm, 200)}, seed {result.seed}"
        return f"Generated for {result.criterion} coverage {how}, in {duration(cost.wall_seconds)}."
    return (
        f"{_ENDINGS[result.ended]}: {count(cost.steps, 'step')}, "
        f"{count(cost.interactions, 'interaction')} and {duration(cost.world_seconds)} of play"
        + (f", in {duration(cost.wall_seconds)}." if cost.wall_seconds else ".")
    )


def measure(key: str) -> str:
    return _MEASURES.get(key) or key.replace("_", " ").capitalize()


def measured(result: Result) -> dict[str, Coverage]:
    """By name, without the measures that have nothing to count."""
    coverage = result.coverage or {}
    return {measure(key): each for key, each in coverage.items() if each.total or each.covered}


def missed(result: Result, coverage: Coverage) -> dict[str, list[str]]:
    """By the reason, where there are any."""
    if _is_of_code(result, coverage):
        return {"missed": coverage.undecided} if coverage.undecided else {}
    never = "unreachable" if result.algorithm is None else "infeasible"
    groups = {never: coverage.unreachable, "undecided": coverage.undecided}
    return {why: items for why, items in groups.items() if items}


def missed_by_file(result: Result, coverage: Coverage) -> list[File]:
    return by_file(coverage.undecided) if _is_of_code(result, coverage) else []


def _is_of_code(result: Result, coverage: Coverage) -> bool:
    return any((result.coverage or {}).get(key) is coverage for key in _OF_CODE)


def idle_handlers(result: Result) -> list[str]:
    """Lines that name the first few handlers that never ran."""
    handlers = (result.coverage or {}).get("handlers")
    names = handlers.undecided if handlers else []
    lines = [f"Never ran: {one_line(name, 200)}" for name in names[:_HANDLERS_SHOWN]]
    more = len(names) - len(lines)
    return [*lines, f"... and {count(more, 'more handler')}"] if more else lines


def share(coverage: Coverage) -> str:
    total = "an unknown total" if coverage.total is None else f"{coverage.total:,}"
    return f"{coverage.covered:,} of {total}"


def scope(rule: RuleResult) -> str:
    parts = {"situation": rule.situation, "step": rule.step}
    return ", ".join(f"{kind} {name}" for kind, name in parts.items() if name)


def violation(stretch: Violation) -> str:
    parts = [f"{instant(stretch.start_ns)} s to {instant(stretch.end_ns)} s"]
    if stretch.values:
        parts.append(values(stretch.values))
    if changed := peak_values(stretch):
        parts.append(f"peak at {instant(stretch.peak_ns or 0)} s: {values(changed)}")
    if stretch.margin is not None:
        parts.append(f"margin {value(stretch.margin)}")
    return "; ".join(parts)


def peak_values(stretch: Violation) -> dict[str, Value | None]:
    """Those that differ from the values at the start."""
    return {name: each for name, each in stretch.peak.items() if each != stretch.values.get(name)}


def worst_violation(rule: RuleResult) -> Violation | None:
    """None if no violation stands out."""
    worst = max(rule.violations, key=lambda each: each.severity, default=None)
    return worst if worst and any(v.severity < worst.severity for v in rule.violations) else None


def listed_violations(rule: RuleResult, most: int) -> list[Violation]:
    """The worst third, and the first ones, in order of time."""
    found = rule.violations
    chosen = set(heapq.nlargest(max(most // 3, 1), range(len(found)), lambda n: found[n].severity))
    first = [n for n in range(min(most, len(found))) if n not in chosen][: most - len(chosen)]
    return [found[n] for n in sorted([*chosen, *first])]


def violation_lines(rule: RuleResult, most: int) -> list[str]:
    worst = worst_violation(rule)
    return ["worst: " * (each is worst) + violation(each) for each in listed_violations(rule, most)]


def values(named: dict[str, Value | None]) -> str:
    return ", ".join(f"{name} = {value(each)}" for name, each in named.items())


def value(each: Value | None) -> str:
    if each is None:
        return "unknown"
    if isinstance(each, bool):
        return str(each).lower()
    return f"{each:.6g}" if isinstance(each, float) else str(each)


def instant(time_ns: int) -> str:
    """In seconds, to the microsecond."""
    return f"{time_ns / NS_PER_SECOND:z.6f}".rstrip("0").rstrip(".")


def duration(seconds: float) -> str:
    if round(seconds, 1) < 60:
        return f"{seconds:.3g} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def one_line(text: str, most: int) -> str:
    """Safe to show, also in the log of a CI runner, which takes some lines for commands."""
    return printable(clipped(" ".join(text.split()), most))
