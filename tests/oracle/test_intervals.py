"""Steps, Allen's relations and durations."""

from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.oracle import judge, parse_rules
from tests.oracle.helpers import judged, outcome, rows, rules_for, stretches
from tests.oracle.reference import runs

STEPS = '[steps.A]\nwhile = "a"\n[steps.B]\nwhile = "b"'
DEFINITIONS = {
    "before": lambda a, b: a[1] < b[0],
    "meets": lambda a, b: a[1] == b[0],
    "overlaps": lambda a, b: a[0] < b[0] < a[1] < b[1],
    "starts": lambda a, b: a[0] == b[0] and a[1] < b[1],
    "strictly_during": lambda a, b: b[0] < a[0] and a[1] < b[1],
    "finishes": lambda a, b: b[0] < a[0] and a[1] == b[1],
    "equals": lambda a, b: a == b,
    "during": lambda a, b: b[0] <= a[0] and a[1] <= b[1],
}
INVERSES = {
    "after": "before",
    "met_by": "meets",
    "overlapped_by": "overlaps",
    "started_by": "starts",
    "strictly_contains": "strictly_during",
    "finished_by": "finishes",
    "contains": "during",
}


def holds(relation, a, b):
    return (
        DEFINITIONS[INVERSES[relation]](b, a)
        if relation in INVERSES
        else DEFINITIONS[relation](a, b)
    )


def active(size, *intervals):
    return [any(start <= t < end for start, end in intervals) for t in range(size)]


@pytest.mark.parametrize("step", "AB")
@pytest.mark.parametrize("seconds", [1e-9, 1])
def test_every_relation_on_every_pair_of_intervals(step, seconds):
    relations = [*DEFINITIONS, *INVERSES]
    tables = [f'[[rules]]\nname = "{r}"\nstep = "{step}"\nrequire = "A {r} B"' for r in relations]
    rules = parse_rules("\n".join(['unfinished = "fail"', STEPS, *tables]))
    for a, b in product(combinations(range(4), 2), repeat=2):
        results = judge(rules, rows(seconds, a=active(5, a), b=active(5, b))).rules
        expected = {r: "passed" if holds(r, a, b) else "failed" for r in relations}
        assert {result.name: result.verdict for result in results} == expected, (a, b)


def test_each_interval_of_the_subject_is_checked_and_any_other_may_satisfy_it():
    events = rows(a=active(12, (0, 3), (5, 8)), b=active(12, (1, 2), (7, 9), (10, 11)))
    assert stretches(outcome("A contains B", events, STEPS)) == [(8, 9), (10, 11)]
    assert stretches(outcome("A contains B", events, STEPS, step="A")) == [(5, 8)]
    assert stretches(outcome("not (A overlaps B)", events, STEPS)) == [(5, 8)]
    either = "A overlaps B or A strictly_contains B"
    assert outcome(either, events, STEPS, step="A").verdict == "passed"
    assert stretches(outcome("A strictly_contains B", events, STEPS)) == [(7, 9), (10, 11)]


def test_a_relation_whose_subject_never_came_is_not_exercised():
    events = rows(a=[0, 1, 0], b=[0, 0, 0])
    assert outcome("B after A or B met_by A", events, STEPS).verdict == "not_exercised"
    assert outcome("A after B", events, STEPS).verdict == "failed"


@pytest.mark.parametrize(
    "require", ["not (x > 1 or A overlaps B)", "(x < 1 and not A overlaps B) or false"]
)
def test_a_relation_excuses_no_other_condition_outside_its_subject(require):
    events = rows(a=[0, 1, 0, 0, 0], b=[0] * 5, x=[0, 0, 0, 2, 0])
    assert stretches(outcome(require, events, STEPS)) == [(3, 4)]


def test_a_duration_is_exercised_by_an_interval():
    events = rows(a=[0, 1, 0], b=[0, 0, 0])
    assert outcome("duration(B) < 1s", events, STEPS).verdict == "not_exercised"
    assert outcome("duration(A) < 2s", events, STEPS).verdict == "passed"


def timeline(head, **columns):
    return stretches(judged(rules_for("true", head), rows(**columns)).timeline.steps["S"])


def test_start_arms_a_step_and_it_must_be_armed_again():
    head = '[steps.S]\nstart = "armed"\nwhile = "held"'
    assert timeline(head, armed=[0, 1, 0, 0, 0, 0, 0], held=[1, 0, 0, 1, 0, 1, 0]) == [(3, 4)]


def test_end_closes_a_step_that_still_holds():
    head = '[steps.S]\nstart = "go"\nend = "stop"'
    found = timeline(head, go=[0, 1, 0, 0, 0, 1, 0], stop=[0, 0, 0, 1, 0, 0, 0])
    assert found == [(1, 3), (5, 6)]


@given(
    st.lists(st.tuples(*[st.sampled_from([False, True, True, None])] * 3), max_size=12),
    st.randoms(),
)
def test_a_step_matches_a_naive_one_however_its_unknown_constraints_turn_out(table, random):
    table, armed, was_open, opened = [*table, *[(False, False, False)] * 2], False, False, []
    for row in table:
        start, hold, end = (random.random() < 0.5 if each is None else each for each in row)
        is_open = hold and not end and (start or armed or was_open)
        armed, was_open = not hold and (start or armed), is_open
        opened.append(is_open)
    head = '[steps.S]\nstart = "a"\nwhile = "b"\nend = "c"'
    events = rows(**dict(zip("abc", zip(*table, strict=True), strict=True)), opened=opened)
    judgement = judged(rules_for("S <-> opened", head), events)
    assert judgement.rules[0].violations == []
    if not any(None in row for row in table):
        assert stretches(judgement.timeline.steps["S"]) == runs(opened)


def test_a_step_may_refer_to_steps_further_down():
    head = '[steps.S]\nstart = "A.end"\nend = "B.start"\n' + STEPS
    assert timeline(head, a=[1, 0, 0, 0, 0], b=[0, 0, 0, 1, 0]) == [(1, 3)]


def test_a_step_is_unknown_while_its_start_may_have_been_missed():
    head = '[steps.S]\nstart = "go"\nend = "stop"'
    columns = {"go": [0, None, 0, 0, 0], "stop": [0, 0, 0, 1, 0]}
    assert (
        outcome("x", rows(x=[1, 1, 0, 1, 1], **columns), head, step="S").verdict == "inconclusive"
    )
    assert (
        outcome("x", rows(x=[1, 1, 1, 1, 0], **columns), head, step="S").verdict == "inconclusive"
    )


@pytest.mark.parametrize(
    ("require", "violations"),
    [
        ("duration(A) < 2s", [(3, 4)]),
        ("duration(A) <= 2s", [(3.000000001, 4)]),
        ("3s > duration(a > 0)", []),
        ("duration(A) > 1s -> a", []),
        ("duration(A.end, A.start) < 3s", [(1, 1.000000001)]),
        ("duration(A.end, A.start) >= 3s", [(5, 5.000000001)]),
    ],
)
def test_the_duration_of_an_interval(require, violations):
    events = rows(a=active(9, (1, 4), (5, 6)), b=[0] * 9)
    assert stretches(outcome(require, events, STEPS)) == violations


@pytest.mark.parametrize(
    ("require", "step", "failed_at"),
    [
        ("duration(B.start, A.start) < 3s", "A", [1]),
        ("duration(B.start, A.start) <= 3s", "A", []),
        ("duration(B.start, A.end) <= 2s", "A", []),
        ("duration(B.start, A.end) < 2s", "A", [2]),
        ("duration(B.start, A.end) >= 2s", "A", []),
        ("duration(B.start, A.end) > 2s", "A", [2]),
        ("duration(B.start, A.end) <= 2s", "B", [7]),
        ("duration(start(a), end(b)) < 1s", "A", None),
    ],
)
def test_the_duration_between_interval_ends(require, step, failed_at):
    events = rows(a=active(12, (1, 2)), b=active(12, (4, 5), (7, 8)))
    result = outcome(require, events, STEPS, step=step)
    assert [start for start, _ in stretches(result)] == (failed_at or [])
    assert result.verdict == (
        "not_exercised" if failed_at is None else "failed" if failed_at else "passed"
    )
