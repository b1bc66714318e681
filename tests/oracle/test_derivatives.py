"""Speeds of values with several sources, against NumPy's and SciPy's interpolation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from playprobe.oracle import Monitor
from tests.oracle.helpers import (
    header,
    in_order,
    jittered,
    message,
    ns,
    outcome,
    plotted,
    rngs,
    rows,
    rules_for,
    stamped,
)

TWO = '[signals]\na = "a:x"\nb = "b:x"'
SECONDS = 5


def delivered(rng, stamps):
    """Late by a varying time, and so in bursts."""
    times = np.maximum.accumulate(stamps + rng.uniform(0.001, 0.06, len(stamps)))
    return (times + np.arange(len(stamps)) * 2e-6).round(6)


def topic(name, received, stamps, values):
    return [stamped(r, s, name, x=v) for r, s, v in zip(received, stamps, values, strict=True)]


def unstamped(name, times, values):
    return [message(time, name, x=value) for time, value in zip(times, values, strict=True)]


def assert_matches(found, received, expected, **tolerance):
    """Away from the ends, where a source has no sample on one side."""
    times, values = found
    inner = (received > received[0] + 1.2) & (received < received[-1] - 1.2)
    assert values[times.searchsorted(received[inner] + 1e-8) - 1] == pytest.approx(
        expected[inner], **tolerance
    )


@settings(max_examples=12)
@given(rngs, st.sampled_from([2, 5, 10]), st.sampled_from([1, 0.25]))
def test_two_topics_are_read_at_the_same_stamps(rng, hertz, pace):
    """`pace` is that of a simulator's clock."""
    fast, slow = jittered(rng, 50, 100, 100 + SECONDS), jittered(rng, hertz, 100, 100 + SECONDS)
    a, b, received = np.sin(fast), 3 + np.cos(2 * slow), delivered(rng, fast)
    events = in_order(
        topic("a", received, fast * pace, a), topic("b", delivered(rng, slow), slow * pace, b)
    )
    expected = np.diff(a * np.interp(fast, slow, b)) / np.diff(fast * pace)
    assert_matches(plotted("derivative(a * b)", events, TWO), received[1:], expected, abs=1e-5)


@settings(max_examples=8)
@given(rngs, st.sampled_from(["none", "own", "slow"]))
def test_one_topics_clock_is_not_borrowed_for_another(rng, clock):
    """Both move at 1 m/s by the recorder's clock, whatever the stamps of `b` say."""
    one, other = jittered(rng, 40, 100, 100 + SECONDS), jittered(rng, 7, 100, 100 + SECONDS)
    stamps = {"none": None, "own": other + 5000, "slow": 7 + other / 3}[clock]
    b = unstamped("b", other, other) if stamps is None else topic("b", other, stamps, other)
    for events in (in_order(topic("a", one, one, one), b), in_order(unstamped("a", one, one), b)):
        assert np.abs(plotted("derivative(a - b)", events, TWO)[1]).max() < 1e-4


@settings(max_examples=8)
@given(rngs)
def test_one_topic_goes_by_its_stamps_however_it_is_delivered(rng):
    stamps = jittered(rng, 50, 100, 102)
    events = topic("a", delivered(rng, stamps), stamps, stamps**2 / 2)
    middles = (stamps[1:] + stamps[:-1]) / 2
    assert plotted("derivative(a)", events, TWO)[1] == pytest.approx(middles)
    assert plotted("derivative(derivative(a))", events, TWO)[1] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("stamp", [lambda t: 0, lambda t: 7, lambda t: 7 + t // 0.5 / 2])
def test_stamps_that_are_unset_stuck_or_coarse_give_no_spike(stamp):
    times = np.arange(40) / 8
    values = plotted("derivative(a)", topic("a", times, map(stamp, times), 2 * times), TWO)[1]
    assert (np.median(values), values.max()) == (2, 2)


def link(parent, child, stamp, shift, turn):
    transform = {
        "translation": dict(zip("xyz", shift.tolist(), strict=True)),
        "rotation": dict(zip("xyzw", turn.as_quat().tolist(), strict=True)),
    }
    return {
        "header": header(stamp, frame_id=parent),
        "child_frame_id": child,
        "transform": transform,
    }


@settings(max_examples=6)
@given(rngs, st.sampled_from([(30, 4), (4, 30)]), st.sampled_from([0, 0.5]))
def test_a_chain_of_frames_is_interpolated_as_tf2_does(rng, rates, postdated):
    """Localisation stamps its link ahead of time."""
    events, chain = [], []
    for parent, child, hertz in zip(("map", "base"), ("base", "tool"), rates, strict=True):
        stamps = jittered(rng, hertz, 100, 100 + SECONDS)
        shifts = np.sin(np.outer(stamps, rng.uniform(0, 2, 3)))
        turns = Rotation.from_rotvec(np.outer(stamps - 100, rng.uniform(-1, 1, 3)))
        received = delivered(rng, stamps) - postdated * (hertz == min(rates))
        events += [
            message(time, "/tf", transforms=[link(parent, child, *each)])
            for time, *each in zip(received, stamps, shifts, turns, strict=True)
        ]
        chain.append((stamps, shifts, turns, received))
    at, *_, received = max(chain, key=lambda each: len(each[0]))
    position = np.zeros(3)
    for stamps, shifts, turns, _ in reversed(chain):
        shift = np.column_stack([np.interp(at, stamps, column) for column in shifts.T])
        position = Slerp(stamps, turns)(at.clip(stamps[0], stamps[-1])).apply(position) + shift
    expected = np.linalg.norm(np.diff(position, axis=0), axis=1) / np.diff(at)
    head = '[signals]\ntool = { frame = "tool", relative_to = "map" }'
    assert_matches(plotted("speed(tool)", in_order(events), head), received[1:], expected, abs=1e-5)


@pytest.mark.parametrize("last", [3, 2.5])
def test_things_that_set_off_together_keep_their_gap_to_the_end(last):
    one, other = np.arange(0, 3, 0.02), np.arange(0, last, 0.02)
    events = in_order(
        unstamped("a", one, np.maximum(one, 1)), unstamped("b", other + 1e-4, np.maximum(other, 1))
    )
    assert outcome("abs(derivative(a - b)) < 0.01", events, TWO).verdict == "passed"


def test_a_source_that_dies_is_not_taken_to_stand_still():
    times = np.arange(0, 9, 0.05)
    events = in_order(unstamped("a", times, times), unstamped("b", times[:50], times[:50]))
    assert outcome("abs(derivative(a - b)) < 0.01", events, TWO).verdict == "inconclusive"


def test_a_new_goal_is_no_movement():
    times = np.arange(0, 9, 0.1)
    events = in_order(unstamped("a", times, times), unstamped("b", [0, 4.05], [20, 90]))
    assert plotted("derivative(b - a)", events, TWO)[1] == pytest.approx(-1)


def test_keys_that_take_turns_in_the_rows_of_one_topic():
    times = np.arange(0, 1, 0.02)
    events = in_order(
        [message(t, "", a=t) for t in times], [message(t + 0.001, "", b=t) for t in times]
    )
    assert outcome("abs(derivative(a - b)) < 1e-6", events).verdict == "passed"
    irregular = [message(t, "", a=3 * t, b=t) for t in (0, 1, 5, 90)]
    assert list(plotted("derivative(a - b)", irregular, "")[1]) == [2, 2, 2]
    assert list(plotted("derivative(a - b)", rows(a=[0, 1, None, 5, 7], b=[0] * 5), "")[0]) == [
        1,
        2,
        4,
    ]


def test_two_publishers_on_one_topic():
    arm, gripper = np.arange(1, 3, 0.02), np.arange(1.0199, 3, 0.1)
    events = in_order(
        [stamped(t + 0.001, t, "joints", name=["a"], position=[t]) for t in arm],
        [stamped(t + 0.001, t, "joints", name=["b"], position=[3 * t]) for t in gripper],
    )
    head = '[signals]\na = "joints:position[a]"\nb = "joints:position[b]"'
    assert plotted("derivative(b - a)", events, head)[1] == pytest.approx(2)


def test_a_coarse_clock_does_not_slow_an_unstamped_topic():
    ticks = [message(t / 10, "/clock", clock=50 + t / 10) for t in range(30)]
    events = in_order(ticks, [message(t / 100 + 0.001, "a", x=t / 100) for t in range(300)])
    assert plotted("derivative(a)", events, f'clock = "/clock"\n{TWO}')[1] == pytest.approx(1)


def test_only_the_rules_that_interpolate_wait_for_later_samples():
    other = '[[rules]]\nname = "plain"\nrequire = "a < 1"'
    monitor = Monitor(rules_for("derivative(a - b) < 0.5", f"{TWO}\n{other}"))
    times = np.arange(0, 4, 0.1)
    events = in_order(unstamped("a", times, times), unstamped("b", times + 0.05, 0 * times))
    heard = {alarm.rule: e.time_ns - alarm.start_ns for e in events for alarm in monitor.feed(e)}
    assert heard == {"plain": ns(0.05), "rule": ns(1.55)}
