"""A suite as the source of pytest tests. Text from the model appears in string literals only."""

from collections.abc import Iterator, Mapping, Sequence

from playprobe.core.errors import InputError
from playprobe.models.checking.systems import in_words
from playprobe.models.efsm import Fact
from playprobe.models.machine import Step
from playprobe.models.terms import written
from playprobe.report.regression import as_goal, literal
from playprobe.run.suites.forecast import Facts, Forecast, expected
from playprobe.run.suites.script import Scripting

_HEADER = '"""Written by `playprobe run --export`: a test for each path through a model."""'
_METHODS = ("use", "look_at", "go_to", "wait")
_MARGIN = " " * 4


def suite_tests(
    forecast: Forecast,
    tests: Sequence[Sequence[Step]],
    target: str,
    settings: Mapping[str, object],
    *,
    has_truth: bool,
) -> str:
    skills = {c.skill for test in tests for s in test for c in forecast.calls[s.transition.id]}
    goals = ", ".join(sorted(skills.difference(_METHODS)))
    arguments = "".join(f", {name}={literal(value)}" for name, value in settings.items() if value)
    lines = [_HEADER, "", *([f"from playprobe.goals import {goals}", ""] if goals else [])]
    lines.append(f"TARGET = {literal(target)}")
    for number, test in enumerate(tests, 1):
        if not (body := list(_body(forecast, test, has_truth))):
            raise InputError(f"test {number} would neither do nor expect anything in pytest.")
        lines += ["", "", f"def test_{number}(play):"]
        lines.append(f"{_MARGIN}with play(TARGET{arguments}) as player:")
        lines += [_MARGIN * 2 + line for line in body]
    return "\n".join(lines) + "\n"


def _body(forecast: Forecast, test: Sequence[Step], has_truth: bool) -> Iterator[str]:
    """It expects what a state shows and, with ground truth, what changes and all at the end."""
    facts: Facts = {}
    told: Facts = {}

    def expecting(wanted: Facts) -> Iterator[str]:
        for subject, fact in wanted.items():
            if subject not in told and not (fact.changed or fact.property.startswith("(")):
                told[subject] = fact
                yield f"player.expect({literal(_condition(fact))})"

    for leg in Scripting(forecast, latency=0, looks=True).legs(test):
        if leg.shown:
            yield from expecting({s: fact for s, fact in facts.items() if s[0] == leg.shown})
            continue
        for call in leg.calls:
            goal = as_goal(call)
            yield f"player.{goal}" if call.skill in _METHODS else f"player.achieve({goal})"
        if not leg.is_steady:
            told.clear()
            news = {s: fact for s, fact in leg.facts.items() if facts and fact != facts.get(s)}
            facts = leg.facts
            yield from expecting(news if has_truth else {})
    yield from expecting(facts if has_truth else {})


def _condition(fact: Fact) -> str:
    names, value = (fact.entity, fact.property), fact.value
    text = value if isinstance(value, str) else ""
    if set("`\n") & set("".join(names)) or "\n" in text or set("'\"") <= set(text):
        raise InputError(f"No condition can say that the model expects {expected(fact)}.")
    name = ".".join(f"`{each}`" if "." in each else written(each) for each in names)
    if isinstance(value, bool):
        return name if value else f"not {name}"
    quote = '"' if "'" in text else "'"
    return f"{name} == {quote + value + quote if isinstance(value, str) else in_words(value)}"
