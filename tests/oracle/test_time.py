"""Window edges, the ends of a run, unknown data and clocks."""

import math
import tracemalloc
from itertools import pairwise

import pytest

from playprobe.core.event import Event
from playprobe.oracle import Monitor, judge, parse_rules
from playprobe.oracle.monitor import END, GAP, START
from tests.oracle.helpers import judged, message, ns, outcome, rows, rules_for, stretches

TOPICS = '[signals]\np = "/p:data"\nq = "/q:data"'
REPLY = "p -> eventually[0s, 3s] q"


def request_and_reply(reply_ns):
    start = [message(0, "/p", data=False), message(0, "/q", data=False)]
    request = [message(1, "/p", data=True), message(1.5, "/p", data=False)]
    return [*start, *request, Event(reply_ns, "/q", {"data": True}), message(9, END)]


def test_both_edges_of_a_window_belong_to_it():
    assert outcome(REPLY, request_and_reply(ns(4)), TOPICS).verdict == "passed"
    (late,) = outcome(REPLY, request_and_reply(ns(4) + 1), TOPICS).violations
    assert (late.start_ns, late.end_ns) == (ns(1), ns(1) + 1)


def test_all_violations_have_their_time_values_and_margin():
    result = outcome("x < 1", rows(x=[0, 2, 5, 0, 1, 0.5]))
    assert stretches(result) == [(1, 3), (4, 5)]
    assert [(v.values, v.margin) for v in result.violations] == [({"x": 2}, -4), ({"x": 1}, 0)]
    assert result.margin == -4
    assert outcome("x < y", rows(x=[0, 2], y=[3, 2.5])).margin == 0.5


@pytest.mark.parametrize("require", ["always(x < 1)", "not eventually(x >= 1)"])
def test_an_outer_always_keeps_a_violation_at_its_cause(require):
    assert stretches(outcome(require, rows(x=[0, 0, 2, 0]))) == [(2, 3)]


def test_the_last_sample_is_judged():
    assert stretches(outcome("x < 1", rows(x=[0, 0, 2]))) == [(2, 2)]
    assert outcome("x < 1", rows(x=[2])).violations[0].margin == -1


@pytest.mark.parametrize("demand", ["eventually[0s, 3s] q", "eventually q", "always[0s, 3s] p"])
@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        ({}, "inconclusive"),
        ({"unfinished": "fail"}, "failed"),
        ({"unfinished": "ignore"}, "not_exercised"),
    ],
)
def test_a_window_that_the_end_cuts_short(demand, keys, verdict):
    assert outcome(f"p -> {demand}", rows(p=[0, 1, 1], q=[0, 0, 0]), **keys).verdict == verdict


def test_an_unbounded_always_reaches_to_the_end_of_the_run():
    assert outcome("p -> always q", rows(p=[0, 1, 0], q=[0, 1, 1])).verdict == "passed"


def test_scope_selects_instants_and_clips_no_window():
    head = '[situations.S]\nwhile = "s"'
    events = rows(s=[0, 1, 0, 0, 0, 0], q=[0, 0, 0, 1, 0, 0])
    assert outcome("eventually[0s, 2s] q", events, head, situation="S").verdict == "passed"
    assert stretches(outcome("eventually[0s, 1.5s] q", events, head, situation="S")) == [(1, 1.5)]


@pytest.mark.parametrize("bad", [None, math.nan, "n/a", {"a": 1}, [1, 2], 10**400])
@pytest.mark.parametrize("require", ["x < 1", "not x >= 1", "x != 5", "abs(x) < 1", "not x"])
def test_unknown_data_is_never_a_pass(require, bad):
    result = outcome(require, rows(x=[0, bad, 0]))
    assert result.verdict == "inconclusive"
    assert "+1.000 s" in result.reason


def test_unknown_data_matters_only_where_it_could_change_the_answer():
    assert outcome("p -> x < 1", rows(p=[1, 0, 1], x=[0, None, 0])).verdict == "passed"
    assert outcome("x < 1", rows(x=[None, 2, 0])).verdict == "failed"
    assert outcome("p -> x < 1", rows(p=[0, None, 0], x=[0, 0, 0])).verdict == "inconclusive"


def test_a_rule_that_never_applied_is_not_exercised():
    result = outcome("p -> x < 1", rows(p=[0, 0], x=[0, 5]), "required = true")
    assert (result.verdict, result.required, result.margin) == ("not_exercised", True, None)
    result = outcome("x < 1", rows(x=[0, 0]), '[steps.S]\nwhile = "x > 9"', step="S")
    assert result.reason == "The step 'S' never held: x came no nearer to 9 than 0."


def test_no_data_is_inconclusive():
    assert outcome("x < 1", []).verdict == "inconclusive"
    result = outcome("p or q", [message(0, "/p", data=True)], TOPICS)
    assert (result.verdict, result.reason) == ("inconclusive", "'q' (line 3) never had a value.")


@pytest.mark.parametrize(
    "require", ["p and q", "p and historically q", "p -> once[0s, 1s] q", "p since q"]
)
def test_topics_may_start_one_after_another(require):
    def events(delay):
        return [message(0, "/p", data=True), message(delay, "/q", data=True), message(9, END)]

    assert outcome(require, events(0.5), TOPICS).verdict == "passed"
    assert outcome(require, events(5), TOPICS).verdict == "inconclusive"
    assert outcome(require, events(5), f'lead_in = "6s"\n{TOPICS}').verdict == "passed"


def test_in_a_watch_a_rules_run_starts_with_the_first_message_that_it_reads():
    events = [message(0, "/p", data=True), message(5, "/q", data=True), message(9, "/p", data=True)]
    judgement = judged(
        rules_for("historically q", TOPICS), [message(0, START), *events, message(9, END)]
    )
    assert (judgement.rules[0].verdict, stretches([judgement.timeline])) == ("passed", [(5, 9)])


def test_the_lead_in_hides_no_violation_and_no_missed_deadline():
    events = [message(0, "/p", data=False), message(0.1, "/p", data=True), message(1, "/q", data=1)]
    assert stretches(outcome("p and q", events, TOPICS)) == [(0, 0.1)]
    assert outcome("p -> eventually[0s, 0.2s] q", events, TOPICS).verdict == "inconclusive"


def test_known_waits_for_the_lead_in():
    def events(delay):
        return [message(0, "/p", data=True), message(delay, "/q", data=True), message(9, END)]

    assert outcome("p and known(q)", events(1), TOPICS).verdict == "passed"
    assert stretches(outcome("p and known(q)", events(5), TOPICS)) == [(2, 5)]


def test_a_derivative_may_take_longer_than_the_lead_in():
    assert outcome("rising(x)", rows(60, x=[1, 2, 3])).verdict == "passed"
    assert outcome("derivative(x, 5s) < 2", rows(x=range(9))).verdict == "passed"
    assert outcome("derivative(x, 20s) < 2", rows(x=range(9))).verdict == "inconclusive"


def test_a_derived_signal_is_as_stale_as_its_oldest_input():
    head = f'{TOPICS}\nsum = {{ value = "p + q", stale = "2s" }}'
    events = [message(0, "/q", data=1), *(message(tick, "/p", data=1) for tick in range(5))]
    assert stretches(outcome("known(sum)", events, head)) == [(2.000000001, 4)]


def test_a_signal_goes_stale_and_comes_back():
    def events(pause):
        return [message(0, "/p", data=1), Event(pause, "/p", {"data": 1})]

    assert outcome("p", events(ns(1) + 1), f'stale = "1s"\n{TOPICS}').verdict == "passed"
    assert outcome("p", events(ns(1) + 2), f'stale = "1s"\n{TOPICS}').verdict == "inconclusive"
    assert stretches(outcome("known(p)", events(ns(3)), f'stale = "1s"\n{TOPICS}')) == [
        (1.000000001, 3)
    ]


@pytest.mark.parametrize("loss", [message(1, GAP), Event(ns(1), "/p", None)])
def test_a_gap_or_an_unreadable_message_makes_signals_unknown(loss):
    events = [message(0, "/p", data=1), loss, message(2, "/p", data=1)]
    assert outcome("p", events, TOPICS).verdict == "inconclusive"


def test_a_gap_hides_no_message_of_the_same_instant():
    events = [message(0, "/p", data=1), message(1, "/p", data=0), message(1, GAP)]
    assert outcome("p", events, TOPICS).verdict == "failed"


def test_a_silent_signal_does_not_stall_a_deadline():
    monitor = Monitor(rules_for(REPLY, TOPICS))
    for event in request_and_reply(0)[:4]:
        assert not monitor.feed(event)
    assert not monitor.advance(ns(4) - 1)
    (alarm,) = monitor.advance(ns(4))
    assert (alarm.rule, alarm.start_ns, alarm.values) == ("rule", ns(1), {"p": True, "q": False})


def test_no_part_of_a_rule_waits_for_the_window_of_another():
    monitor = Monitor(rules_for("p -> (x < 1 and eventually[0s, 60s] q)"))
    for event in rows(p=[1, 1], x=[0, 3], q=[0, 0]):
        monitor.feed(event)
    assert [(alarm.start_ns, alarm.margin) for alarm in monitor.advance(ns(1))] == [(ns(1), -2)]


def test_rows_with_one_time_are_all_judged():
    events = [Event(ns(t), "", {"x": x}) for t, x in [(0, 0), (1, 5), (1, 0), (2, 0)]]
    assert stretches(outcome("x < 1", events)) == [(1, 1.000000001)]
    assert outcome("abs(derivative(x)) < 6", events).verdict == "passed"


def test_topics_with_one_time_change_together():
    events = [message(t, topic, data=t) for t in range(3) for topic in ("/p", "/q")]
    assert outcome("p == q", events, TOPICS).verdict == "passed"


def test_fail_fast_stops_reading_and_passes_nothing():
    rules = rules_for("x < 1", '[[rules]]\nname = "other"\nrequire = "x < 9"')
    events = iter(rows(x=[0, 2, 0, 2, 0, 20]))
    other, first = judge(rules, events, fail_fast=True).rules
    assert (other.verdict, stretches(first)) == ("inconclusive", [(1, 2)])
    assert len(list(events)) == 3


def stamped(received, stamp, topic, value):
    time = {"sec": ns(stamp) // 10**9, "nanosec": ns(stamp) % 10**9}
    return message(received, topic, header={"stamp": time}, data=value)


def test_a_slow_simulator_fails_no_deadline_on_its_own_clock():
    events = []
    for second in range(10):
        received = 1000 + 10 * second
        events.append(message(received, "/clock", clock={"secs": 50 + second, "nsecs": 0}))
        events.append(stamped(received + 1, 50 + second, "/p", second == 1))
        events.append(stamped(received + 2, 50 + second, "/q", second == 3))
    assert outcome(REPLY, events, TOPICS).verdict == "failed"
    for clock in ("header", "/clock"):
        head = f'clock = "{clock}"\n{TOPICS}'
        assert outcome(REPLY, events, head).verdict == "passed"
        assert stretches(outcome("not q", events, head)) == [(53, 54)]


def test_late_messages_are_sorted_in_then_counted_and_at_last_distrusted():
    def judgement(lag):
        events = []
        for tick in range(100):
            now = 10 + tick / 10
            events += [stamped(now, now, "/p", 1), stamped(now, now - lag, "/q", tick != 50)]
        return [
            judged(rules_for(r, f'clock = "header"\n{TOPICS}'), events)
            for r in ("p and q", "p or q")
        ]

    (sorted_in, _), (counted, held), (_, distrusted) = map(judgement, (0.05, 0.5, 3))
    assert (stretches(sorted_in.rules[0]), sorted_in.notes) == ([(14.95, 15.05)], [])
    assert (counted.rules[0].verdict, held.rules[0].verdict) == ("failed", "passed")
    assert counted.notes[0].startswith("Late messages: 9")
    assert distrusted.rules[0].verdict == "inconclusive"


@pytest.mark.parametrize(("end", "verdict"), [(14, "passed"), (60, "inconclusive")])
def test_a_topic_that_takes_the_header_clock_with_it_does_not_stay_fresh(end, verdict):
    events = [
        *(stamped(tick / 10, 1 + tick / 10, "/p", 1) for tick in range(99)),
        message(end, END),
    ]
    assert outcome("p", events, f'clock = "header"\nstale = "1s"\n{TOPICS}').verdict == verdict


def test_a_clock_that_never_ticks_is_named():
    result = outcome("p", [message(0, "/p", data=1)], f'clock = "/clock"\n{TOPICS}')
    assert (result.verdict, "'/clock'" in result.reason) == ("inconclusive", True)


def test_score():
    rules = parse_rules(
        """rules = [
            { name = "holds", require = "x < 9", weight = 2 },
            { name = "twice", require = "x < 1", weight = 2, penalty = 0.25, principle = "Safety" },
            { name = "fails", require = "x < 1" },
            { name = "idle", require = "x > 9 -> false", weight = 50 },
        ]"""
    )
    judgement = judged(rules, rows(x=[2, 0, 2]))
    assert judgement.score == (2 + 2 * 0.5) / 5
    assert judgement.rules[1].principle == "Safety"


def test_a_long_plot_is_thinned_and_keeps_spikes_and_holes():
    values = [math.sin(index) for index in range(20_000)]
    values[7777], values[12345] = 8.0, None
    points = judged(rules_for("x < 9"), rows(x=values)).timeline.signals["x"]
    assert len(points) <= 2000
    assert {(ns(7777), 8.0), (ns(12345), None)} <= set(points)


def test_online_memory_does_not_grow_with_the_run():
    monitor = Monitor(rules_for("x > 0.5 -> (once[0s, 9s](y < 2) until[0s, 5s] x < 0)"))
    sizes = []
    tracemalloc.start()
    for tick in range(1, 66_000):
        monitor.feed(Event(tick * 10**7, "", {"x": math.sin(tick / 50), "y": math.cos(tick)}))
        if tick % 16_400 == 0:
            sizes.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    assert monitor.finish().rules[0].violations == []
    assert sizes[-1] < 1.1 * sizes[1]


def test_no_burst_of_messages_pays_for_the_accounts_of_all_rules(monkeypatch):
    head = "\n".join(f'[[rules]]\nname = "{index}"\nrequire = "x < 9"' for index in range(15))
    monitor, accounted = Monitor(rules_for("x < 9", head)), []
    monkeypatch.setattr("playprobe.oracle.check.Check.account", lambda *_: accounted.append(tick))
    for tick in range(9000):
        monitor.feed(Event(tick, "", {"x": 0.0}))
    assert len(accounted) >= 16
    assert min(later - earlier for earlier, later in pairwise(accounted)) > 200


def test_a_rule_that_waits_is_not_woken_by_other_events(monkeypatch):
    monitor = Monitor(rules_for("p -> eventually q", TOPICS))
    for event in request_and_reply(0)[:4]:
        monitor.feed(event)
    monitor.advance(ns(3))
    monkeypatch.setattr("playprobe.oracle.check.Check.run", lambda *_: pytest.fail("woken"))
    assert not any(monitor.feed(message(4 + tick, "/q", data=False)) for tick in range(100))
