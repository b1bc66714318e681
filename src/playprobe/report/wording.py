"""What the page, the JUnit file and the terminal say alike."""

from collections import Counter
from typing import Literal, NamedTuple

from playprobe.agents.solvers.task import Outcome
from playprobe.core.entity import Value
from playprobe.core.errors import Exit
from playprobe.core.event import NS_PER_SECOND
from playprobe.core.text import printable
from playprobe.oracle.verdicts import RuleResult, Verdict, Violation
from playprobe.run.result import Coverage, Ended, Result

Tone = Literal["good", "bad", "unsure", "plain"]

_ENDINGS = {
    Ended.SATURATED: "Explored until nothing new turned up",
    Ended.GOAL: "Reached the goal",
    Ended.BUDGET: "The budget ran out",
    Ended.INTERRUPTED: "Interrupted",
    Ended.CRASHED: "The target broke down",
}
_MEASURES = {
    "interactables": "Interactables used",
    "entity_states": "Entity states seen",
    "links": "Links confirmed",
    "area": "Places inspected",
    "triggers": "Triggers touched",
    "functions": "Functions run",
}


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


def worst_first(rules: list[RuleResult]) -> list[RuleResult]:
    order = ["bad", "unsure", "plain", "good"]
    return sorted(rules, key=lambda rule: order.index(rule_status(rule).tone))


def is_unfinished(result: Result) -> bool:
    return bool(result.agent and not result.goal) and result.ended not in (
        Ended.SATURATED,
        Ended.GOAL,
    )


def tally(result: Result) -> str:
    """Such as `1 error and 3 warnings. Rules: 1 failed, 4 passed.`"""
    sentences = [f"{goal_status(result).words}."] if result.goal else []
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
    return " ".join(sentences)


def doubts(result: Result) -> list[str]:
    """All that keeps the run from being an answer. Never empty if it is none."""
    reasons = list(result.doubts)
    if unknown := sum(rule.verdict is Verdict.INCONCLUSIVE for rule in result.rules or []):
        reasons.append(f"{count(unknown, 'rule')} could not be decided for lack of data.")
    if result.outcome is Outcome.BUDGET:
        reasons.append("The goal was neither met nor ruled out.")
    if result.exit is Exit.NO_ANSWER and not reasons:
        reasons.append("No rule applied, so nothing was tested.")
    return reasons


def ending(result: Result) -> str:
    if result.ended is None:
        return ""
    if (cost := result.cost) is None:
        return f"{_ENDINGS[result.ended]}."
    return (
        f"{_ENDINGS[result.ended]}: {count(cost.steps, 'step')}, "
        f"{count(cost.interactions, 'interaction')} and {duration(cost.world_seconds)} of play, "
        f"in {duration(cost.wall_seconds)}."
    )


def measure(key: str) -> str:
    return _MEASURES.get(key) or key.replace("_", " ").capitalize()


def measured(result: Result) -> dict[str, Coverage]:
    """By name, without the measures that have nothing to count."""
    coverage = result.coverage or {}
    return {measure(key): each for key, each in coverage.items() if each.total != 0}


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
    if stretch.margin is not None:
        parts.append(f"margin {value(stretch.margin)}")
    return "; ".join(parts)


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
