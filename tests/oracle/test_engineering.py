"""Lists, timing, rotations, windows, bits and arcs, against NumPy and SciPy."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from playprobe.oracle import judge
from playprobe.oracle.language import arrays, functions
from playprobe.oracle.monitor import BEGIN, END, GAP
from tests.oracle.helpers import (
    agent,
    header,
    in_order,
    jittered,
    message,
    outcome,
    plotted,
    reset,
    rngs,
    rows,
    rules_for,
    stamped,
    stretches,
)

X = '[signals]\nx = "x:data"\ny = "y:data"'


def topic(name, times, values):
    return [message(time, name, data=value) for time, value in zip(times, values, strict=True)]


def value(expression, **fields):
    head = "[signals]\n" + "".join(f'{name} = "m:{name}"\n' for name in fields)
    rules = rules_for("known(s) and false", f'{head}s = {{ value = "{expression}" }}')
    return judge(rules, [message(0, "m", **fields)]).rules[0].violations[0].values["s"]


@settings(max_examples=15)
@given(rngs)
def test_slices_filters_and_quantifiers_over_a_scan(rng):
    scan = rng.choice([0, np.nan, np.inf, *rng.uniform(0.05, 8, 5)], 200)
    valid = scan[scan >= 0.1]
    for expression, expected in {
        "min(r for r in ranges if r >= low)": valid.min(),
        "len(r for r in ranges if low <= r < 3)": (valid < 3).sum(),
        "mean(2 * r for r in ranges[-90:] if r < 9)": 2 * scan[-90:][scan[-90:] < 9].mean(),
        "sum(r < 1 for r in ranges[:50])": (scan[:50] < 1).sum(),
        "for all r in ranges: r < low or r > 1": (valid > 1).all(),
        "exists r in (r for r in ranges[10:99] if r > 0): r < 1": np.any(
            (scan < 1)[10:99] & (scan > 0)[10:99]
        ),
    }.items():
        assert value(expression, ranges=scan, low=0.1) == pytest.approx(expected), expression


PEOPLE = [
    {"name": "ann", "at": {"x": 3, "y": 4}, "hands": [1, 2]},
    {"name": "bob", "at": {"x": 0, "y": 1}, "hands": [5]},
]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("min(norm(p.at) for p in people)", 1),
        ("len(people) + people[-1].at.y + people[0].hands[1]", 5),
        ("people[2].at.x", None),
        ("exists p in people: p.name == 'bob' and distance(p.at, vector(0, 0)) < 2", True),
        ("for all p in people: exists h in p.hands: h > p.at.x", False),
        ("max(q.at.x for q in (p for p in people if p.name != 'ann'))", 0),
        ("for all p in people: p.age > 3", None),
        ("min(p.age for p in people)", None),
        ("for all p in nobody: false", True),
        ("len(p for p in nobody if p.age > 3) + sum(nobody)", 0),
        ("exists n in names: n == 'b'", True),
        ("max(raw) + raw[0] + len(raw)", 209),
        ("for all n in flags: n", None),
        ("bit(flags, 2) and not bit(flags, 1) and bitand(flags, 0x0C) == 0b100", True),
        ("bit(-1 * flags, 31)", True),
        ("bit(flags / 2, 0)", None),
    ],
)
def test_lists_of_records_and_bits(expression, expected):
    fields = {"people": PEOPLE, "nobody": [], "names": ["a", "b"], "raw": "B8g=", "flags": 5}
    assert value(expression, **fields) == expected


def test_a_quantifier_over_a_list_has_a_margin_and_works_in_a_played_run():
    result = outcome("for all r in x: r > 1", topic("x", [0, 1], [[2, None], [3, 0.25]]), X)
    assert (stretches(result), result.margin) == ([(1, 1)], -0.75)
    events = [reset(), agent(0, bag=["key"]), agent(1, bag=["key", "bomb"]), agent(2, bag=[])]
    assert stretches(outcome("for all i in agent.bag: i != 'bomb'", events)) == [(1, 2)]


ODD = [0.0, -1.0, 0.1, float(np.float32(0.1)), 2.5, 1e200, math.inf, -math.inf, math.nan]


@pytest.mark.parametrize("shapes", ["n", "p", "nn", "pp", "pn", "np", "nc", "cn", "bn", "on"])
def test_functions_over_columns_agree_with_those_over_single_values(shapes):
    """Each letter is an argument: numbers, points, a constant, Booleans or other objects."""
    rng, size = np.random.default_rng(0), 150
    points = lambda: arrays.applied(functions.ARITHMETIC["vector"].call, rng.choice(ODD, (2, size)))  # noqa: E731
    makers = {
        "n": lambda: rng.choice(ODD, size),
        "p": points,
        "c": lambda: 0.1,
        "b": lambda: rng.random(size) < 0.5,
        "o": lambda: rng.choice(np.array(["a", True, 0.1, math.nan], object), size),
    }
    args = [makers[shape]() for shape in shapes]
    each = [arrays.listed(arg) if np.ndim(arg) else [arg] * size for arg in args]
    arithmetic = functions.ARITHMETIC.values()
    chosen = [f.call for f in arithmetic if f.fewest <= len(shapes) <= f.most]
    chosen += (
        functions.COMPARISONS.values() if shapes[1:] else [functions.as_lead, functions.is_known]
    )
    if shapes == "nn":
        chosen += [functions.CONNECTIVES[op] for op in ("and", "or", "implies")]
        args = [np.where(arg == 0, 1, arg) for arg in args]  # A lead is never 0.
        each = [arg.tolist() for arg in args]
    for function in chosen:
        found = arrays.applied(function, args)
        for ours, theirs in zip(found.tolist(), map(function, *each), strict=True):
            both = np.array(np.broadcast_arrays(ours, theirs), float)
            assert np.allclose(*both, rtol=1e-12, atol=0, equal_nan=True)


@settings(max_examples=15)
@given(rngs, st.sampled_from([2, 50]))
def test_count_rate_and_age_follow_the_messages(rng, hertz):
    times = jittered(rng, hertz, 0, 5)
    events = [*topic("x", times, rng.random(len(times))), message(9, END)]

    def heard(by):
        return times.searchsorted(by + 1e-10)

    at, counts = plotted("count(x, 1s)", events, X)
    assert (list(counts), counts[-1]) == (list(heard(at) - heard(at - 1)), 0)
    assert plotted("count(x)", events, X)[1][-1] == len(times)
    at, ages = plotted("age(x)", events, X)
    assert ages == pytest.approx(at - times[heard(at) - 1])
    at, rates = plotted("rate(x, 1s)", events, X)
    base = heard(at - 1) - 1
    assert rates == pytest.approx((heard(at) - 1 - base) / (at - times[base]))
    assert rates[at <= times[-1]] == pytest.approx(hertz, rel=0.18)
    assert rates[-1] == 0
    limit = round(1.05 / hertz, 3)
    ends = np.append(times[1:], 9)
    expected = np.column_stack([times + limit, ends])[ends - times > limit + 1e-9]
    found = stretches(outcome(f"age(x) <= {limit}s", events, X))
    assert np.array(found) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("require", "silent", "lost"),
    [
        ("rate(x) > 5", "failed", "inconclusive"),
        ("age(x) < 1s", "failed", "inconclusive"),
        ("count(x) < 999", "passed", "inconclusive"),
    ],
)
def test_silence_is_a_value_to_a_timing_and_a_lost_connection_is_not(require, silent, lost):
    assert outcome(require, [message(0, BEGIN), message(9, END)], X).verdict == silent
    times = [t / 10 for t in (*range(30), *range(60, 90))]
    events = in_order(topic("x", times, times), [message(2.95, GAP)])
    assert outcome(require, events, X).verdict == lost


def test_an_event_needs_no_field():
    head = f'{X}\npressed = {{ event = "button" }}'
    events = in_order(
        [message(t, "button") for t in (1, 5)], topic("x", [0, 2, 3, 9], [0, 1, 0, 0])
    )
    assert stretches(outcome("pressed -> eventually[0s, 2s] x", events, head)) == [(5, 5.000000001)]
    assert stretches(outcome("count(pressed, 5s) < 2", events, head)) == [(5, 6)]
    assert outcome("not pressed", [message(0, BEGIN), message(9, END)], head).verdict == "passed"


def test_stamps_give_the_latency_of_a_topic_and_between_topics():
    events = in_order(
        [stamped(t + 0.02, t, "x", data=0) for t in (100, 101, 102)],
        [stamped(t + late, t, "y", data=0) for t, late in ((100, 0.1), (101, 0.4), (102, 0.1))],
    )
    assert plotted("latency(y)", events, X)[1] == pytest.approx([0.1, 0.4, 0.1])
    caught_up = "stamp(x) != stamp(y) -> eventually[0s, 200ms] stamp(x) == stamp(y)"
    assert stretches(outcome(caught_up, events, X)) == [(101.02, 101.2)]
    assert plotted("arrival(y) - stamp(x)", events, X)[1].max() == pytest.approx(0.4)


@settings(max_examples=15)
@given(rngs, st.sampled_from([1, 30]), st.sampled_from(["", ", 2s"]))
def test_summaries_count_each_value_for_as_long_as_it_holds(rng, hertz, span):
    times = np.append(0, jittered(rng, hertz, 0, 7).round(3))
    values = rng.normal(size=len(times))
    events = in_order(topic("x", times, values), topic("y", [0, 9], [0, 0]))
    held = values[times.searchsorted(np.arange(9001) / 1000 + 1e-7) - 1]
    area = np.append(0, held.cumsum() / 1000)

    def integral(at):
        ends = np.maximum([at - (2 if span else 9), at], 0)
        return np.diff(np.interp(ends, np.arange(len(area)) / 1000, area), axis=0)[0]

    at, found = plotted(f"integral(x{span})", events, X)
    assert found == pytest.approx(integral(at), abs=1e-9)
    assert np.diff(at).max() < 0.06
    at, found = plotted("mean(x, 2s)", events, X)
    assert at[0] == 2
    assert not span or found == pytest.approx(integral(at) / 2, abs=1e-9)
    for name, best in (("min_over", np.min), ("max_over", np.max)):
        at, found = plotted(f"{name}(x{span})", events, X)
        for ms in range(0, 9000, 197):
            expected = best(held[max(ms - 2000, 0) if span else 0 : ms + 1])
            assert found[at.searchsorted(ms / 1000 + 1e-7) - 1] == expected


def test_a_window_is_unknown_for_as_long_as_it_holds_a_hole_and_rounds_nothing_up():
    events = rows(x=[0.1] * 4 + [None] + [0.1] * 7)
    for function in ("mean", "max_over"):
        assert stretches(outcome(f"known({function}(x, 3s))", events)) == [(4, 8)]
    assert outcome("mean(x, 300ms) == 0.1", rows(0.07, x=[0.1] * 300)).verdict == "passed"


@settings(max_examples=10)
@given(rngs)
def test_rotations(rng):
    first, second = Rotation.from_quat(rng.normal(size=(2, 4)))
    fields = {"a": (2 * first.as_quat()).tolist(), "b": second.as_quat().tolist()}
    expected = dict(zip(("roll(a)", "pitch(a)", "yaw(a)"), first.as_euler("xyz"), strict=True))
    expected["turn(a, b)"] = (first.inv() * second).magnitude()
    expected["tilt(a)"] = math.acos(first.apply([0, 0, 1])[2])
    expected["rotate(a, vector(1, 2, 3))[1]"] = first.apply([1, 2, 3])[1]
    expected["wrap(b.w + 2 * radians(180))"] = fields["b"][3]
    assert {each: value(each, **fields) for each in expected} == pytest.approx(expected)


def test_a_frames_yaw_turns_through_half_a_circle_without_a_spike():
    def link(parent, child, stamp, angle):
        rotation = Rotation.from_euler("z", angle).as_quat().tolist()
        transform = {"translation": [1, 0, 0], "rotation": rotation}
        names = {"header": header(stamp, frame_id=parent), "child_frame_id": child}
        return message(stamp, "/tf", transforms=[names | {"transform": transform}])

    events = in_order(
        [link("map", "base", t, 2 * t) for t in np.arange(1, 6, 0.05)],
        [link("map", "dock", t, t / 2) for t in np.arange(1, 6, 0.2)],
    )
    head = '[signals]\nq = { frame = "base", relative_to = "dock", orientation = true }'
    assert plotted("derivative(degrees(yaw(q)))", events, head)[1] == pytest.approx(
        math.degrees(1.5)
    )


def test_concave_and_convex_movements():
    times = np.arange(0, 2 * math.pi, 0.05)
    events = rows(0.05, h=np.sin(times), line=0.1 * times, p=[[t, 7, math.sin(t)] for t in times])
    for arch in ("concave(h)", "concave(p, 100ms)", "convex(p, 0s, vector(0, 0, -1))"):
        assert stretches(outcome(arch, events)) == [pytest.approx((math.pi, 6.25), abs=0.17)]
    assert stretches(outcome("convex(h)", events)) == [pytest.approx((0, math.pi), abs=0.11)]
    straight = (
        "not (concave(line) or convex(line) or concave(vector(h, h)) or convex(vector(h, h)))"
    )
    assert outcome(straight, events).verdict == "passed"
