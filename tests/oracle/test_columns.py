"""Tables that are judged a block at a time, and the plots of long runs."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from playprobe.core.event import Event
from playprobe.oracle import Monitor, judge, judge_blocks, judge_columns, parse_rules, timeline
from tests.oracle.helpers import outcome, rngs, rows, rules_for

HEAD = """
[signals]
brief = { from = "x", stale = "40ms", scale = 2 }
preset = { column = "y", initial = 0 }
gap = { value = "distance(p, vector(x, 1))" }
calm = { value = "x < 0.5", debounce = "45ms" }
smooth = { column = "y", debounce = "45ms" }
settled = { column = "mode", debounce = "50ms" }
recent = { value = "x + y", stale = "50ms" }
slope = { value = "derivative(x, 500ms)", initial = 9, stale = "50ms" }
held = { column = "p.x", stale = "0s" }
tally = { python = "own.py:tally", of = ["on"] }
[steps.Auto]
start = "on"
while = "mode == 'auto'"
"""
DEMANDS = (
    *("x < y", "brief < 1 or known(brief + y)", "preset > -1", "gap > 0.5", "p.y % 1 < 0.8"),
    *("speed(p) < 200", "speed(p, 50ms) < 50", "derivative(x * y, 30ms) > -40", "rising(on)"),
    *("derivative(derivative(x)) < 5000", "curvature(p) < 3", "derivative(atan2(x, y)) < 99"),
    *("Auto -> eventually[0s, 50ms] x > 1", "mode == 'Auto' -> x > 9", "x + derivative(y) < 90"),
    *("x > 9 -> on", "on -> x / y < 2", "mode > 1", "norm(p * 2 - p) < 2"),
    *("calm", "smooth < 0.1", "settled == 'auto'", "known(recent)", "known(slope) and slope < 1"),
    *("mean(x, 100ms) < 0.1", "mean(held, 2s) < 0", "integral(y, 300ms) < 0", "integral(x) < 0"),
    *("min_over(x, 70ms) < -1", "max_over(held, 1s) < 2", "max_over(y) < 1", "mean(on, 1s) < 0.5"),
    *("rising(mean(held, 90ms))", "derivative(max_over(x, 90ms)) < 1", "tally % 2 < 1"),
    *("rate(x) > 43", "rate(x, 30ms) > 40", "age(x) < 50ms", "2 * age(y) < 0.03", "count(x) < 99"),
    *("count(x, 100ms) > 4", "arrival(x) % 1 < 0.5", "integral(known(held)) < 4.00001"),
)
RULES = HEAD + "".join(f'[[rules]]\nname = "{d}"\nrequire = "{d}"\n' for d in DEMANDS)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    """The function counts its calls, so each judgement loads its own."""
    folder = tmp_path_factory.mktemp("code")
    (folder / "own.py").write_text("calls = iter(range(999))\ntally = lambda on: next(calls)")
    return lambda: parse_rules(RULES, code=folder)


def in_blocks(size, times, **columns):
    parts = (slice(row, row + size) for row in range(0, len(times), size))
    return [(np.array(times[p]), {k: np.array(c[p]) for k, c in columns.items()}) for p in parts]


def approximately(data):
    if isinstance(data, dict):
        return {key: approximately(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return type(data)(map(approximately, data))
    return pytest.approx(data, rel=1e-6, abs=1e-9) if isinstance(data, float) else data


@settings(max_examples=4, phases=[Phase.generate])
@given(rngs, st.sampled_from([17, 60, 500]))
def test_blocks_are_judged_as_their_rows_are(load, rng, size):
    count = 150
    pauses = rng.integers(15, 30, count) * 10**6
    pauses[rng.integers(0, count, 4)] = 60 * 10**6
    pauses[rng.integers(100, count)] = 5 * 10**9
    columns = {name: rng.normal(size=count) for name in ("x", "y", "p.x", "p.y")}
    for column in columns.values():
        column[rng.integers(0, count, 2)] = np.nan
    columns["mode"] = rng.choice(np.array(["auto", "off", None], object), count // 10).repeat(10)
    columns["on"] = rng.choice(np.array([True] * 9 + [False] * 9 + [None], object), count)
    times = pauses.cumsum()
    events = [
        Event(time, "", dict(zip(columns, row, strict=True)))
        for time, *row in zip(times.tolist(), *(c.tolist() for c in columns.values()), strict=True)
    ]
    expected = judge(load(), events).model_dump()
    with patch.object(Monitor, "feed", side_effect=AssertionError("It went row by row.")):
        found = judge_blocks(load(), in_blocks(size, times, **columns)).model_dump()
    for ours, theirs in zip(found["rules"], expected["rules"], strict=True):
        assert ours == approximately(theirs), ours["name"]
    assert found["notes"] == expected["notes"]
    assert found["timeline"]["steps"] == expected["timeline"]["steps"]


@pytest.mark.parametrize("require", ["x < 1", "derivative(x) < 3", "mean(x, 1s) < 2"])
@pytest.mark.parametrize("seconds", [[0, 1, 1, 1, 2, 2], [0, 2, 1, 3, 4, 5]])
def test_times_that_repeat_or_go_back(require, seconds):
    times, values = [second * 10**9 for second in seconds], [0.0, 5.0, 0.0, 5.0, 0.0, 9.0]
    events = [Event(time, "", {"x": x}) for time, x in zip(times, values, strict=True)]
    rules = rules_for(require)
    assert judge_columns(rules, times, {"x": values}) == judge(rules, events)
    if seconds == sorted(seconds):
        assert judge_blocks(rules, in_blocks(2, times, x=values)) == judge(rules, events)


def test_a_peak_is_that_of_the_demand_whatever_the_conditions_margin():
    events = rows(door=[3.1] * 5, speed=[0, 0.5, 2, 1, 0])
    for require in ("door > 3 -> speed < 0.1", "(door > 3 -> speed < 0.1) and (door > 4 -> false)"):
        (violation,) = outcome(require, events).violations
        assert (violation.peak_ns, violation.peak) == (2 * 10**9, {"door": 3.1, "speed": 2})
        assert (violation.excess, violation.margin) == pytest.approx((1.9, -0.1))


@settings(max_examples=6)
@given(
    rngs,
    st.sampled_from(["rows", "blocks"]),
    st.sampled_from(["x < 2", "eventually[0s, 2ns] x < 1"]),
)
def test_a_plot_has_the_true_samples_at_violations_and_true_ranges_between(rng, way, require):
    values = rng.normal(size=12_000 if way == "rows" else 60_000)
    times, rules = np.arange(len(values)), rules_for(require)
    if way == "rows":
        judgement = judge(rules, rows(1e-9, x=values.tolist()))
    else:
        judgement = judge_blocks(rules, in_blocks(25_000, times, x=values))
    points, violations = dict(judgement.timeline.signals["x"]), judgement.rules[0].violations
    assert len(points) <= 4 * timeline.BUCKETS + 3 * timeline.MOST_MARKS
    assert list(points.values()) == values[list(points)].tolist()
    kept, ranges = np.array(list(points)), {t: r for t, *r in judgement.timeline.ranges["x"]}
    expected = zip(
        np.minimum.reduceat(values, kept), np.maximum.reduceat(values, kept), strict=True
    )
    assert [tuple(ranges.get(t, (v, v))) for t, v in points.items()] == list(expected)
    worst = sorted(violations, key=lambda each: -each.excess)[:100]
    for each in (*violations[:100], *worst):
        around = {each.start_ns - 1, each.start_ns, each.peak_ns, each.end_ns - 1, each.end_ns}
        assert around - {-1} <= points.keys()
    if require == "x < 2":
        assert judgement.timeline.limits == {"x": [2]}
        for each in violations[:-1]:
            stretch = values[each.start_ns : each.end_ns]
            assert (each.peak, each.peak_ns) == (
                {"x": stretch.max()},
                each.start_ns + stretch.argmax(),
            )
