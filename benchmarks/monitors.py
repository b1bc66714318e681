"""The monitors beside sentil, RTAMT and Reelay, and how their time and memory grow.

The trace has five signals at 100 Hz: three noisy distances with one late dip, and two trains of
sparse pulses. A sample is one instant of all signals that a property reads. Parsing and input
conversion are not timed, for any tool. Times are the best CPU time of a few runs, and every
answer is checked against NumPy's. "Arrays" is `judge_columns`, which takes a whole trace in memory
as sentil and RTAMT do, and as `playprobe check` takes a table. "Events" is `judge`, which it feeds
a bag one message at a time. Our margins include each violation's values and peak, and the plots.
"""

import gc
import time
import tracemalloc

import numpy as np
import reelay
import rtamt
import sentil

from playprobe.core.event import Event
from playprobe.oracle import Monitor, judge, judge_columns, parse_rules

PERIOD_NS = 10_000_000
WINDOW = 300
SAMPLES = 1_000_000
SAFE = "(a > 0.25) and (b > 0.25) and (c > 0.25)"
SIGNALS = {"invariant": "abc", "once": "pq", "eventually": "pq"}
REELAY = {
    "invariant": "historically({a > 0.25} and {b > 0.25} and {c > 0.25})",
    "once": f"{{p > 0.5}} -> once[0:{WINDOW}]{{q > 0.5}}",
}


def formula(name, window):
    if name == "invariant":
        return f"always({SAFE})"
    return f"(p > 0.5) implies ({name}[0,{window}](q > 0.5))"


def trace_for(name, size):
    index, columns = np.arange(size), {}
    for seed, signal in enumerate("abcpq"):
        random = np.random.default_rng(seed)
        if signal in "abc":
            wave = 0.8 + 0.4 * np.sin(index / (170 + 40 * seed))
            columns[signal] = wave + random.uniform(-0.02, 0.02, size)
        else:
            columns[signal] = (random.random(size) < 0.005).astype(float)
    columns["b"][-10] = 0.2
    # The tools differ on windows that the ends of the trace cut.
    columns["p"][: 2 * WINDOW] = columns["p"][-2 * WINDOW :] = 0
    return {signal: columns[signal] for signal in SIGNALS[name]}


def truth(name, trace):
    """The number of violating samples, or for the invariant whether there is any."""
    if name == "invariant":
        return int(any((column <= 0.25).any() for column in trace.values()))
    replies = np.append(0, np.cumsum(trace["q"]))
    starts = np.flatnonzero(trace["p"]) - (WINDOW if name == "once" else 0)
    return int(np.count_nonzero(replies[starts + WINDOW + 1] == replies[starts]))


def size_of(trace):
    return len(next(iter(trace.values())))


def rows_of(trace):
    columns = [column.tolist() for column in trace.values()]
    return [dict(zip(trace, row, strict=True)) for row in zip(*columns, strict=True)]


def events_of(trace):
    return [Event(index * PERIOD_NS, "", row) for index, row in enumerate(rows_of(trace))]


def rules_of(name):
    return parse_rules(f'[[rules]]\nname = "{name}"\nrequire = "{formula(name, "3s")}"')


def violating(judgement):
    return sum((v.end_ns - v.start_ns) // PERIOD_NS for v in judgement.rules[0].violations)


def our_margins(name, trace):
    rules, times = rules_of(name), np.arange(size_of(trace)) * PERIOD_NS
    return lambda: violating(judge_columns(rules, times, trace))


def our_events(name, trace):
    rules, events = rules_of(name), events_of(trace)
    return lambda: violating(judge(rules, events))


def our_online(name, trace, margins=False):
    monitor, events = Monitor(rules_of(name), margins=margins), events_of(trace)

    def run():
        feed = monitor.feed
        alarms = sum(len(feed(event)) for event in events)
        judgement = monitor.finish()
        assert alarms == len(judgement.rules[0].violations)
        return violating(judgement)

    return run


def our_online_margins(name, trace):
    return our_online(name, trace, margins=True)


def with_sentil(name, trace):
    parsed = sentil.Formula.parse(formula(name, WINDOW))
    data = sentil.Trace(np.arange(size_of(trace), dtype=float), trace)
    if name == "invariant":
        return lambda: int(parsed.robustness(data) < 0)
    return lambda: int(np.count_nonzero(parsed.robustness_signal(data) < 0))


def with_rtamt(name, trace):
    spec = rtamt.StlDiscreteTimeSpecification()
    for signal in trace:
        spec.declare_var(signal, "float")
    spec.spec = formula(name, WINDOW)
    spec.parse()
    data = {signal: column.tolist() for signal, column in trace.items()}
    data["time"] = list(range(size_of(trace)))
    return lambda: sum(value < 0 for _, value in spec.evaluate(data))


def with_reelay(name, trace):
    update = reelay.discrete_timed_monitor(REELAY[name], condense=False).update
    rows = rows_of(trace)
    return lambda: sum(not update(row)["value"] for row in rows)


def timed(run):
    gc.collect()
    gc.freeze()  # Keeps the prepared input out of the timed collections.
    start = time.process_time()
    answer = run()
    seconds = time.process_time() - start
    gc.unfreeze()
    return seconds, answer


def rates(name, *entries):
    """Samples a second of each (tool, samples). They take turns, to share the machine's moods."""
    best = [0.0] * len(entries)
    for _ in range(5):
        for index, (prepare, size) in enumerate(entries):
            trace = trace_for(name, size)
            seconds, answer = timed(prepare(name, trace))
            assert (min(answer, 1) if name == "invariant" else answer) == truth(name, trace)
            best[index] = max(best[index], size / seconds)
    return best


def against_peers():
    print(f"{'':30}{'property':12}{'ours, M/s':>10}  {'peer':8}{'M/s':>7}{'ratio':>8}{'target':>8}")
    for label, ours, size, peer, theirs, their_size, target in (
        ("offline margins, arrays", our_margins, SAMPLES, "sentil", with_sentil, SAMPLES, 1.5),
        ("offline margins, arrays", our_margins, SAMPLES, "RTAMT", with_rtamt, 30_000, 50),
        ("offline margins, events", our_events, 200_000, "RTAMT", with_rtamt, 30_000, ""),
        ("online verdicts", our_online, 200_000, "Reelay", with_reelay, 200_000, 1),
        ("online margins", our_online_margins, 200_000, "Reelay", with_reelay, 200_000, ""),
    ):
        for name in REELAY if peer == "Reelay" else SIGNALS:
            we, they = rates(name, (ours, size), (theirs, their_size))
            cells = f"{we / 1e6:10.2f}  {peer:8}{they / 1e6:7.2f}{we / they:8.2f}{target:>8}"
            print(f"{label:30}{name:12}{cells}", flush=True)


def peak_megabytes(seconds):
    """Of a monitor with margins and plots. Its rule holds, as violations are kept."""
    trace = trace_for("eventually", seconds * 100)
    trace["q"][::100] = 1
    events, monitor = events_of(trace), Monitor(rules_of("eventually"))
    tracemalloc.start()
    for event in events:
        monitor.feed(event)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def growth():
    short, long = rates("eventually", (our_events, 100_000), (our_events, 1_000_000))
    print(f"Ten times the events take {10 * short / long:.1f} times the time (target: 12 at most)")
    brief, lasting = peak_megabytes(300), peak_megabytes(3000)
    print(f"Online memory: {brief:.1f} MB in 5 min, {lasting:.1f} MB in 50 (target: no growth)")


if __name__ == "__main__":
    against_peers()
    growth()
