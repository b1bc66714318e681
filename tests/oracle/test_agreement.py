"""The monitors against each other, against the naive reference and against RTAMT."""

import math
import sys
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe.oracle import Monitor, episode, judge, judge_columns, parse_rules
from playprobe.oracle.logic import bulk
from tests.oracle import reference
from tests.oracle.helpers import judged, rows, rules_for
from tests.oracle.reference import (
    FALSE,
    HEAD,
    OPEN,
    TRUE,
    UNKNOWN,
    Margin,
    Truth,
    evaluate,
    formulas,
    random_run,
    runs,
    text,
)

seeds = st.integers(0, 10**6).map(Random)


def whole(formula, head=HEAD):
    """The `or` keeps the formula in one piece: no outer `always` is dropped, nothing is split."""
    return rules_for(f"({text(formula)}) or false", head)


def found(result):
    return [(each.start_ns, each.end_ns) for each in result.violations]


def expected(levels):
    """A violation that lasts to the end of the run is reported to end at its last instant."""
    last = len(levels) - 1
    return [(start, min(end, last)) for start, end in runs([level == FALSE for level in levels])]


@settings(max_examples=100)
@given(formulas(), seeds, st.sampled_from([0, 1]), st.sampled_from([1, 2, 4096]))
def test_verdicts_match_the_reference_whatever_the_block_size(formula, random, unknown, block):
    rules = whole(formula)
    for many in (bulk.MANY, 1):
        events, trace = random_run(random, unknown)
        levels = evaluate(formula, trace, Truth())
        with patch.object(episode, "BLOCK", block), patch.object(bulk, "MANY", many):
            (result,) = judged(rules, events).rules
        assert found(result) == expected(levels)
        if FALSE not in levels and all(any(i[name] is not None for i in trace) for name in "xyz"):
            undecided = UNKNOWN in levels or OPEN in levels
            assert result.verdict == ("inconclusive" if undecided else "passed")


@settings(max_examples=150)
@given(formulas(), seeds, st.sampled_from([1, 2, 4096]))
def test_margins_match_the_reference(formula, random, block):
    events, trace = random_run(random, unknown=0)
    levels, margins = (evaluate(formula, trace, meaning) for meaning in (Truth(), Margin()))
    with patch.object(episode, "BLOCK", block):
        (result,) = judged(whole(formula), events).rules

    def least(values):
        margin = min(values, default=math.inf)
        return margin if math.isfinite(margin) else None

    decided = [m for m, level in zip(margins, levels, strict=True) if level in (TRUE, FALSE)]
    assert result.margin == least(decided)
    stretches = runs([level == FALSE for level in levels])
    assert [v.margin for v in result.violations] == [least(margins[a:b]) for a, b in stretches]


@settings(max_examples=40)
@given(st.lists(formulas(), min_size=3, max_size=3), seeds, st.sampled_from([1, 3]))
def test_rules_that_are_accounted_for_in_turn_are_judged_as_each_is_alone(several, random, block):
    events, _ = random_run(random, unknown=0)
    tables = [f'[[rules]]\nname = "{i}"\nrequire = "{text(f)}"' for i, f in enumerate(several)]
    alone = [judge(parse_rules(f"{HEAD}\n{table}"), events).rules[0] for table in tables]
    with patch.object(episode, "BLOCK", block):
        assert judged(parse_rules("\n".join([HEAD, *tables])), events).rules == alone


@settings(max_examples=150)
@given(formulas(), seeds, st.sampled_from([1, 4096]))
def test_skipping_calm_instants_delays_no_alarm(formula, random, block):
    """One monitor runs its rule only when woken; the other is made to at every instant."""
    events, trace = random_run(random, unknown=1)
    rules = whole(formula)

    def alarms(forced):
        monitor, raised = Monitor(rules, margins=False), []
        for time in range(len(trace)):
            for event in (event for event in events if event.time_ns == time):
                raised += monitor.feed(event)
            if forced:
                running = monitor._lanes[0].episode
                running._woken.update(dict.fromkeys(running.checks))
                running._due = time
            raised += monitor.advance(time)
        return raised, monitor.finish().rules[0]

    with patch.object(episode, "BLOCK", block):
        (lazy, result), (eager, _) = alarms(False), alarms(True)
    assert lazy == eager
    starts = [violation.start_ns for violation in result.violations]
    assert [alarm.start_ns for alarm in lazy] == starts[: len(lazy)]


@pytest.mark.parametrize("op", [*reference.UNARY, "until", "since"])
@pytest.mark.parametrize("window", [(0, 4), (2, 5), (0, None)])
def test_an_alarm_comes_at_the_first_instant_at_which_the_violation_is_certain(op, window):
    operands = [("y", ">", 0), ("z", ">", 1)][op in reference.UNARY :]
    formula = ("->", ("x", ">", 2), (op, *window, *operands))
    rules = rules_for(text(formula), HEAD)
    for seed in range(15):
        events, trace = random_run(Random(seed), unknown=0)
        monitor, starts = Monitor(rules, margins=False), []
        for time in range(len(trace)):
            for event in (event for event in events if event.time_ns == time):
                starts += [alarm.start_ns for alarm in monitor.feed(event)]
            starts += [alarm.start_ns for alarm in monitor.advance(time)]
            certain = expected(evaluate(formula, trace[: time + 1], Truth()))
            assert starts == [start for start, _ in certain]


@settings(max_examples=100)
@given(formulas(), seeds)
def test_splitting_a_rule_into_clauses_changes_no_violation(formula, random):
    formula = ("and", ("->", ("x", ">", 1), ("and", formula, ("y", "<", 4))), ("z", ">", 0))
    events, trace = random_run(random, unknown=1)
    result = judge(rules_for(text(formula), HEAD), events).rules[0]
    assert found(result) == expected(evaluate(formula, trace, Truth()))


@settings(max_examples=50)
@given(formulas(), seeds)
def test_columns_are_judged_as_their_rows_are(formula, random):
    columns = {name: random.choices([0.0, 1.0, 2.5, 4.0, math.nan], k=30) for name in "xyz"}
    rules = whole(formula, head="")
    assert judge_columns(rules, range(30), columns) == judge(rules, rows(1e-9, **columns))


def for_rtamt(formula):
    match formula:
        case ("not", operand):
            return f"not({for_rtamt(operand)})"
        case ("<->", left, right):  # RTAMT's own has another margin.
            return for_rtamt(("and", ("->", left, right), ("->", right, left)))
        case ("and" | "or" | "->" as op, left, right):
            return f"({for_rtamt(left)}) {op} ({for_rtamt(right)})"
        case (op, low, high, *left, right):
            before = "".join(f"({for_rtamt(each)}) " for each in left)
            return f"{before}{op}[{low},{high}]({for_rtamt(right)})"
    return " ".join(map(str, formula))


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="RTAMT needs Python 3.12 or older")
@pytest.mark.filterwarnings("ignore:typing.io is deprecated")
@settings(max_examples=60)
@given(formulas(bounded=True), seeds)
def test_margins_and_violations_match_rtamt_away_from_the_end(formula, random):
    import rtamt

    size, compared = 90, 40
    columns = {name: [random.uniform(-1, 4) for _ in range(size)] for name in "xyz"}
    spec = rtamt.StlDiscreteTimeSpecification()
    for name in columns:
        spec.declare_var(name, "float")
    spec.spec = for_rtamt(formula)
    spec.parse()
    margins = [value for _, value in spec.evaluate({"time": list(range(size)), **columns})]
    margins = margins[:compared]

    head = f'[situations.Early]\nwhile = "t < {compared}"'
    rules = rules_for(f"({text(formula)}) or false", head, situation="Early")
    (result,) = judge(rules, rows(1e-9, t=range(size), **columns)).rules
    stretches = runs([margin < 0 for margin in margins])
    assert found(result) == stretches
    theirs = [min(margins), *(min(margins[start:end]) for start, end in stretches)]
    ours = [result.margin, *(violation.margin for violation in result.violations)]
    assert ours == [pytest.approx(each) if math.isfinite(each) else None for each in theirs]
