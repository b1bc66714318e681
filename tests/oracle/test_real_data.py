"""What real robots send: silences, invalid beams, emptied lists and 32-bit numbers."""

import base64
import math
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from playprobe.oracle import field_paths, judge, judge_columns, parse_rules
from playprobe.oracle.language.ambiguity import NOT_FINITE
from playprobe.oracle.monitor import BEGIN, END, START
from playprobe.report.wording import tally
from playprobe.run.result import Result
from tests.oracle.helpers import (
    agent,
    entity,
    in_order,
    jittered,
    judged,
    message,
    outcome,
    reset,
    rngs,
    rows,
    rules_for,
    stamped,
    stretches,
)

X = '[signals]\nx = "x:data"'


def topic(name, times, values):
    return [message(time, name, data=value) for time, value in zip(times, values, strict=True)]


def false_stretches(times, holds, end):
    edges = np.flatnonzero(np.diff(np.concatenate([[0], ~holds, [0]])))
    return np.append(times, end)[edges].reshape(-1, 2)


def assert_violations(result, expected, tolerance=1e-8):
    found = np.array(stretches(result)).reshape(-1, 2)
    assert found == pytest.approx(expected, abs=tolerance)


def as_frames(times):
    transform = {"translation": {"x": 1, "y": 0, "z": 0}, "rotation": [0, 0, 0, 1]}
    link = {"header": {"frame_id": "map"}, "child_frame_id": "x", "transform": transform}
    return [message(time, "/tf", transforms=[link]) for time in times]


@settings(max_examples=20)
@given(rngs, st.sampled_from([1, 4, 20]), st.booleans(), st.booleans())
def test_a_periodic_signal_is_unknown_before_it_starts_and_in_its_silences(rng, hertz, late, frame):
    times = jittered(rng, hertz, 5 * late, 50)
    for start in (rng.uniform(18, 20), rng.uniform(40, 42)):
        times = times[(times < start) | (times > start + rng.choice([0.1, 9]))]
    own = as_frames(times) if frame else topic("x", times, rng.random(len(times)))
    events = in_order(topic("other", [0, 50], [0, 0]), own)
    head = '[signals]\nx = { frame = "x", relative_to = "map" }' if frame else X
    limit, ends = max(3, 5 / hertz), np.append(times[1:], 50)
    silent = ends - times > 1.3 * limit
    expected = [[2, times[0]]] * late + np.column_stack([times + limit, ends])[silent].tolist()
    result = outcome("known(x)", events, head)
    assert_violations(result, np.reshape(expected, (-1, 2)), tolerance=0.16 * limit)


@settings(max_examples=20)
@given(rngs, st.sampled_from(["flag", "mode", "count", "setpoint"]))
def test_a_topic_that_speaks_on_change_keeps_its_value(rng, kind):
    pauses = np.tile(rng.uniform([1, 9], [5, 40]), 10) if kind == "setpoint" else np.full(20, 2.0)
    count = np.arange(20)
    values = {"flag": count % 2 == 0, "mode": count.astype(str), "count": count}
    own = topic("x", np.cumsum(pauses) - pauses[0], values.get(kind, rng.random(20)).tolist())
    assert outcome("known(x)", [*own, message(9000, END)], X).verdict == "passed"


def test_a_burst_in_the_log_of_ros_is_no_pace():
    events = [*topic("/rosout", np.arange(30) / 10, [2] * 30), message(60, END)]
    assert outcome("x < 8", events, '[signals]\nx = "/rosout:data"').verdict == "passed"


def test_silence_and_a_late_start_are_named_with_what_to_do():
    steady = topic("x", np.arange(30) / 10, [0.5] * 30)
    silent = [*steady, message(9, END)]
    assert "At +5.900 s, 'x' had fallen silent" in outcome("x < 1", silent, X).reason
    for key in ('stale = "0s"', "initial = 0"):
        head = f'[signals]\nx = {{ from = "x:data", {key} }}'
        assert outcome("x < 1", silent, head).verdict == "passed"
    late = [message(-5, BEGIN), *steady]
    assert "Its first came at +5.000 s" in outcome("x < 1", late, X).reason
    assert outcome("x < 1", [message(-5, START), *steady], X).verdict == "passed"


@pytest.mark.parametrize(
    ("values", "verdict"),
    [((0, 0), "failed"), ((0.1, 0.2), "failed"), ((0, 1), "passed"), ((False, False), "passed")],
)
def test_a_number_that_dies_before_it_shows_its_pace_does_not_hold_for_ever(values, verdict):
    events = [*topic("x", [0, 0.1], values), message(600, END)]
    assert outcome("known(x)", events, X).verdict == verdict


@pytest.mark.parametrize(("values", "verdict"), [("ab", "passed"), ("aa", "inconclusive")])
def test_a_topic_that_speaks_on_change_may_start_late(values, verdict):
    events = [message(0, BEGIN), *topic("x", [20, 25], values), message(30, END)]
    assert outcome("x != 'error'", events, X).verdict == verdict


DEMANDS = (
    *("a < 0.9", "known(b)", "c > 0.05", "a < 0.5 -> eventually[0s, 1s] b > 0.5", "a == twin"),
    *("derivative(a + b) < 5", "derivative(a - c, 1s) > -1", "historically b < 2", "held < 5"),
)


@settings(max_examples=12)
@given(rngs, st.sampled_from(["receive", "header"]), st.sampled_from([BEGIN, START]))
def test_no_verdict_depends_on_the_other_rules(rng, clock, mark):
    """The topics start and stop at their own times, on their own clocks, and `c` repeats times."""
    events = []
    for name, hertz in (("a", 5), ("b", 2), ("c", 3)):
        times = jittered(rng, hertz, rng.choice([0, 0, 4]), rng.choice([9, 16, 16]))
        offset = rng.choice([100, 100, 5000])
        for time in times:
            value = rng.random()
            names = {"a": ["a", "c", "c", "twin"]}.get(name, [name])
            events += [stamped(time, time + offset, each, x=value) for each in names]
    events = [message(0, mark), *in_order(events), message(16, END)]
    signals = "".join(f'{name} = "{name}:x"\n' for name in ("a", "b", "c", "twin"))
    head = f'clock = "{clock}"\n[signals]\n{signals}held = {{ value = "2 * b", initial = 0 }}\n'
    tables = [f'[[rules]]\nname = "{demand}"\nrequire = "{demand}"\n' for demand in DEMANDS]
    alone = [judge(parse_rules(head + table), events).rules[0] for table in tables]
    together = judge(parse_rules(head + "".join(tables)), events).rules
    assert together == alone


@settings(max_examples=20)
@given(rngs, st.sampled_from([None, math.nan, "array"]))
def test_invalid_beams_are_passed_over(rng, invalid):
    times = jittered(rng, 10, 0, 2)
    scans = np.where(rng.random((len(times), 8)) < 0.3, np.nan, rng.uniform(0, 4, (len(times), 8)))
    scans[:, 0] = rng.choice([np.inf, 3], len(times))
    lists = [[invalid if math.isnan(r) else r for r in scan] for scan in scans.tolist()]
    events = topic("x", times, scans if invalid == "array" else lists)
    head = '[signals]\nx = { from = "x:data", scale = 2 }'
    expected = false_stretches(times, np.nanmin(scans, axis=1) > 0.5, times[-1])
    assert_violations(outcome("min(x) > 1", events, head), expected)


BRIDGED = """[signals]
x = "x:data"
one = "x:data[1]"
people = "x:people"
y = "y:data"
base = { frame = "base", relative_to = "map" }
near = { value = "min(x) < 1.5", debounce = "150ms" }
smooth = { value = "min(x)", debounce = "150ms" }
soon = { value = "known(derivative(one)) -> derivative(one) < 40" }
"""
OVER_TIME = (
    *("derivative(one)", "derivative(min(x), 150ms)", "derivative(derivative(one))", "smooth"),
    *("2 * max_over(one, 150ms)", "mean(min(x), 150ms)", "integral(one)", "speed(base)"),
    *("derivative(one - y)", "derivative(min(r for r in x if r > 0) - y)", "norm(base)"),
    *("sum(x)", "people[1].far", "max(p.far for p in people)"),
)
BRIDGED_DEMANDS = (
    *("min(x) > 1", "max(x) < 3.9", "min(r for r in x if r >= 0.1) > 1", "exists r in x: r > 3.9"),
    *("known(x[1])", "known(x[1]) -> x[1] < 3.9", "for all r in x[2:]: r > 0.2", "len(x) == 4"),
    *("near", "not near", "soon", "smooth < 1.6", "len(r for r in x if r > 9) != 1"),
    "for all p in people: known(p.far) -> p.far < 9",
    *(f"known({each})" for each in OVER_TIME),
    *(f"known({each}) -> {each} < 999" for each in OVER_TIME),
)


def with_odd_numbers(times, scans, slow):
    events = topic("y", slow, np.sin(slow).tolist())
    for time, scan in zip(times, scans, strict=True):
        events += [message(time, "x", data=scan, people=[{"far": r} for r in scan])]
        events += (frames := as_frames([time]))
        frames[0].data["transforms"][0]["child_frame_id"] = "base"
        frames[0].data["transforms"][0]["transform"]["translation"]["x"] = scan[0]
    return in_order(events)


@settings(max_examples=8, phases=[Phase.generate])
@given(rngs, st.sampled_from([0.02, 0.1, 0.4]))
def test_a_bridges_null_gives_the_bags_verdict_or_none(rng, share):
    times, slow = jittered(rng, 10, 0, 1.5), jittered(rng, rng.choice([4, 25]), 0, 1.5)
    scans = rng.uniform(0.8, 4, (len(times), 4))
    odd = rng.random(scans.shape) < share
    scans[odd] = rng.choice([np.nan, np.inf, -np.inf], odd.sum())
    nulled = [[r if math.isfinite(r) else NOT_FINITE for r in scan] for scan in scans.tolist()]
    tables = (f'[[rules]]\nname = "{each}"\nrequire = "{each}"\n' for each in BRIDGED_DEMANDS)
    rules = parse_rules(BRIDGED + "".join(tables))
    bags = judge(rules, with_odd_numbers(times, scans.tolist(), slow)).rules
    bridges = judged(rules, with_odd_numbers(times, nulled, slow)).rules
    for bag, bridged in zip(bags, bridges, strict=True):
        assert bridged.verdict in (bag.verdict, "inconclusive"), bag.name
        for start, end in stretches(bridged):
            assert any(a <= start and end <= b for a, b in stretches(bag)), bag.name


@pytest.mark.parametrize("term", ["derivative(x)", "max_over(x, 150ms)", "smooth"])
def test_what_depends_on_the_past_is_judged_again_once_a_null_is_behind_it(term):
    head = f'{X}\nsmooth = {{ value = "x", debounce = "150ms" }}'
    events = topic("x", np.arange(12) / 10, [0.5, 0.6, NOT_FINITE, *(np.arange(9.0) ** 3).tolist()])
    assert "depended on a null" in outcome(f"known({term})", events, head).reason
    assert outcome(f"{term} < 100", events, head).verdict == "failed"


def test_a_bridges_null_blanks_only_what_depends_on_it():
    times = np.arange(30) / 10
    clear, near = (topic("x", times, [[beam, NOT_FINITE]] * 30) for beam in (2, 0.2))
    valid = "min(r for r in x if r >= 0.1) > 1"
    assert "min(x), x depended on a null" in outcome("min(x) > 1", clear, X).reason
    assert outcome("min(x) > 1", near, X).violations[0].values["min(x)"] == 0.2
    assert [outcome(valid, each, X).verdict for each in (clear, near)] == ["passed", "failed"]
    assert "fallen silent" in outcome(valid, [*clear, message(9, END)], X).reason


def test_a_scan_with_no_valid_beam_is_unknown_and_an_empty_list_has_no_objection():
    assert outcome("min(x) > 1", rows(x=[[2, 3], [None, None]])).verdict == "inconclusive"
    assert outcome("min(x) > 1", rows(x=[[2, 3], []])).verdict == "passed"
    assert outcome("norm(x) < 9", rows(x=[[2, 3], [2, None]])).verdict == "inconclusive"


@settings(max_examples=20)
@given(rngs, st.sampled_from(["0", "1", "-1", "p0"]))
def test_an_item_of_a_list_that_became_too_short_is_gone(rng, item):
    times = jittered(rng, 10, 0, 2)
    sizes = np.append(2, rng.integers(0, 3, len(times) - 1))
    lists = [[{"id": f"p{n}", "far": 1.5} for n in range(size)] for size in sizes]
    result = outcome("known(x)", topic("x", times, lists), f'[signals]\nx = "x:data[{item}].far"')
    assert_violations(result, false_stretches(times, sizes > (item == "1"), times[-1]))


def test_a_command_without_positions_leaves_them():
    events = [
        message(0, "x", name=["up"], position=[1.0]),
        message(1, "x", name=["up"], position=[]),
    ]
    assert outcome("x == 1", events, '[signals]\nx = "x:position[up]"').verdict == "passed"


@settings(max_examples=40)
@given(rngs, st.sampled_from(["<", "<=", ">", ">=", "==", "!="]), st.sampled_from([0.1, 0.7, -2.3]))
def test_a_32_bit_number_is_compared_as_numpy_compares_it(rng, op, limit):
    times, single = jittered(rng, 10, 0, 2), np.float32(limit)
    values = rng.choice([single, *np.nextafter(single, np.float32([-9, 9]))], len(times))
    expected = false_stretches(times, eval(f"values {op} single"), times[-1])
    events = in_order(topic("x", times, values.tolist()), topic("y", [times[0]], [limit]))
    for other in (limit, "y"):
        assert_violations(outcome(f"x {op} {other}", events, f'{X}\ny = "y:data"'), expected)


@settings(max_examples=25)
@given(st.integers(1, 9999), st.integers(1, 99), st.sampled_from(["*", "+", "-"]))
def test_a_32_bit_number_is_computed_with_as_its_decimal(digits, other, op):
    limit = eval(f"a {op} b", {"a": Decimal(digits) / 1000, "b": Decimal(other) / 100})
    single = np.float32(digits / 1000)
    values = [*np.nextafter(single, np.float32([-99, 99])).tolist(), float(single)]
    for test, holds in {"<=": [1, 0, 1], ">=": [0, 1, 1], "==": [0, 0, 1]}.items() if limit else ():
        rules = rules_for(f"x {op} {other / 100} {test} {float(limit)}")
        expected = false_stretches(np.arange(3), np.array(holds, bool), 2)
        assert_violations(judged(rules, rows(x=values)).rules[0], expected)
        by_columns = judge_columns(rules, np.arange(3) * 10**9, {"x": values})
        assert_violations(by_columns.rules[0], expected)


CONVERSIONS = {
    "x {} radians({})": np.radians,
    "degrees(x) {} {}": np.radians,
    "x * 180 / 3.141592653589793 {} {}": np.radians,
    "abs(-degrees(x)) {} {}": np.radians,
    "kmh {} {}": lambda limit: limit / 3.6,
    "32 + 1.8 * x {} {}": lambda limit: (limit - 32) / 1.8,
    "degrees(x) {} limit": np.radians,
    "exists each in vector(x, x): degrees(each) {} {}": np.radians,
}


@pytest.mark.parametrize("form", CONVERSIONS)
@settings(max_examples=6)
@given(rngs, st.sampled_from(["<", "<=", ">", ">="]), st.just(90) | st.integers(33, 359))
def test_a_32_bit_number_meets_its_limit_in_any_unit(form, rng, op, limit):
    times, single = jittered(rng, 10, 0, 2), np.float32(CONVERSIONS[form](limit))
    values = rng.choice([single, *np.nextafter(single, np.float32([-999, 999]))], len(times))
    expected = false_stretches(times, eval(f"values {op} single"), times[-1])
    rules = rules_for(form.format(op, limit), '[signals]\nkmh = { column = "x", scale = 3.6 }')
    events = [message(t, "", x=x, limit=limit) for t, x in zip(times, values, strict=True)]
    assert_violations(judged(rules, events).rules[0], expected)
    columns = {"x": values, "limit": np.full(len(times), limit)}
    by_columns = judge_columns(rules, [event.time_ns for event in events], columns)
    assert_violations(by_columns.rules[0], expected)


@pytest.mark.parametrize("require", ["degrees(x) <= 90", "x <= radians(90)", "x <= y"])
def test_a_32_bit_number_meets_its_limit_as_a_table_prints_it(require):
    values = 1.5707964, 1.5707965, math.pi / 2 + 1e-8
    results = [outcome(require, rows(x=[x], y=[math.pi / 2])) for x in values]
    assert [each.verdict for each in results] == ["passed", "failed", "failed"]
    assert results[0].margin == 0


def test_scales_lists_and_points_of_32_bits_meet_their_limits_and_counts_stay_exact():
    point = np.float32([0.3, 0.4]).tolist()
    head = '[signals]\ncm = { column = "p", scale = 100 }'
    for require in ("norm(p) <= 0.5", "max(cm) <= 40", "sum(p) <= 0.7", "min(p) * 3 <= 0.9"):
        assert outcome(require, rows(p=[point]), head).margin == 0
    assert (
        outcome("x * 4096 % 1 == 0", rows(x=(np.arange(999) / 4096).tolist())).verdict == "passed"
    )


def test_a_64_bit_number_near_its_limit_is_compared_exactly():
    assert outcome("x <= 0.1", rows(x=[float(np.float32(0.1))])).margin == 0
    assert outcome("x <= 0.1", rows(x=[0.1 + 1e-9])).verdict == "failed"
    assert outcome("x < 0.50000001", rows(x=[0.5])).verdict == "passed"
    assert outcome("x < 0.1 + 1e-9", rows(x=[0.1])).verdict == "passed"
    assert outcome("x <= 4500000.3", rows(x=[4500000.5])).verdict == "failed"
    assert outcome("x <= 12345.6785", rows(x=[12345.679])).verdict == "failed"


@pytest.mark.parametrize(
    ("path", "data", "value"),
    [
        ("data[1]", {"data": base64.b64encode(bytes([7, 200])).decode()}, 200),
        ("data[-1]", {"data": bytes([7, 200])}, 200),
        ("at.sec", {"at": {"secs": 5, "nsecs": 1}}, 5),
        ("at.nsecs", {"at": {"seconds": 5, "nanos": 1}}, 1),
        ("at", {"at": {"sec": 5, "nanosec": 500_000_000}}, 5.5),
    ],
)
def test_bytes_and_times_read_alike_however_they_are_sent(path, data, value):
    rules = rules_for(f"x == {value}", f'[signals]\nx = "x:{path}"')
    rules.check_signals({"x": field_paths(data)})
    assert judged(rules, [message(0, "x", **data)]).rules[0].verdict == "passed"


@settings(max_examples=25)
@given(rngs, st.sampled_from(["and", "or", "for all"]))
def test_a_promise_that_was_never_kept_is_no_pass(rng, form):
    asked, done = rng.random((2, 2, 8)) < [[[0.3]], [[0.15]]]
    asked[:, 0] = True
    events = [reset()]
    for step in range(8):
        for n in (0, 1):
            state = {"asked": bool(asked[n, step]), "done": bool(done[n, step])}
            events.append(entity(step, f"d{n}", "door", **state))
        events.append(agent(step))
    promise = (
        "not {0}.asked or eventually {0}.done"
        if form == "or"
        else "{0}.asked -> eventually {0}.done"
    )
    require = " and ".join(f"({promise.format(name)})" for name in ("d0", "d1"))
    require = f"for all d in door: {promise.format('d')}" if form == "for all" else require
    kept = (asked & (np.cumsum(done[:, ::-1], axis=1)[:, ::-1] > 0)).any(axis=1)
    assert outcome(require, events).verdict == ("passed" if kept.all() else "inconclusive")


@settings(max_examples=15)
@given(rngs, st.sampled_from([0.9, 0.99, 1.5]))
def test_a_near_miss_is_the_nearest_sample(rng, limit):
    fast, slow = jittered(rng, 20, 1, 3), jittered(rng, 3, 0, 3)
    values = rng.random(len(fast))
    events = in_order(topic("x", fast, values.tolist()), topic("y", slow, [0] * len(slow)))
    result = outcome(f"x > {limit} -> y < 1", events, f'{X}\ny = "y:data"')
    if values.max() > limit:
        assert (result.verdict, result.near_miss) == ("passed", "")
    else:
        words = f"x came no nearer to {limit} than {values.max():.6g}"
        assert tally(Result(target="run", rules=[result])).endswith(f"'rule' ({words}).")


@settings(max_examples=15)
@given(rngs, st.sampled_from([list, bytes, lambda data: base64.b64encode(bytes(data)).decode()]))
def test_bytes_and_stamps_are_judged_as_their_numbers_however_they_are_sent(rng, sent):
    fast, slow = jittered(rng, 20, 0, 2), np.append(0, jittered(rng, 3, 0, 2))
    pins, stamps = rng.integers(0, 256, (len(fast), 3)), rng.integers(0, 256, len(slow))
    whole, part = rng.choice([["sec", "nanosec"], ["secs", "nsecs"], ["seconds", "nanos"]]).tolist()
    events = in_order(
        topic("x", fast, map(sent, pins.tolist())),
        topic("y", slow, [{whole: each, part: 5 * 10**8} for each in stamps.tolist()]),
    )
    times = np.union1d(fast, slow[slow > fast[0]])
    x, y = (a[at.searchsorted(times, "right") - 1] for a, at in ((pins, fast), (stamps, slow)))
    expected = false_stretches(times, x.max(axis=1) - x[:, 1] < y + 0.5, times[-1])
    assert_violations(outcome("max(x) - x[1] < y", events, f'{X}\ny = "y:data"'), expected)


@pytest.mark.parametrize(
    ("condition", "near_miss"),
    [
        ("mode == 'automatic'", "mode was only 'AUTO', 'OFF', never 'automatic'"),
        ("x > 0 and start(x >= 3)", "x came no nearer to 3 than 2.98"),
        ("x > 2 * x", "x > 2 * x missed by 1"),
        ("on", "on was always false"),
        ("mode == 'OFF' and x > 2", ""),
    ],
)
def test_a_rule_that_never_applied_is_in_the_verdicts_line(condition, near_miss):
    events = rows(mode=["AUTO", "OFF"], x=[2.98, 1], on=[False] * 2)
    result = outcome(f"{condition} -> x < 1", events)
    assert (result.verdict, result.near_miss) == ("not_exercised", near_miss)
    ending = f"Never applied: 'rule' ({near_miss})." if near_miss else "Never applied: 'rule'."
    assert tally(Result(target="run", rules=[result])).endswith(ending)
