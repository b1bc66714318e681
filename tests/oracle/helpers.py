import json

import numpy as np
from hypothesis import strategies as st

from playprobe.core.event import NS_PER_SECOND, Event, Topic
from playprobe.oracle import Monitor, judge, parse_rules


def ns(seconds):
    return round(seconds * NS_PER_SECOND)


def rules_for(require, head="", **keys):
    keys = {"name": "rule", "require": require, **keys}
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    return parse_rules("\n".join([head, "[[rules]]", *lines]), "rules.toml")


def rows(step=1.0, **columns):
    """A table with a row every `step` seconds."""
    table = zip(*columns.values(), strict=True)
    return [
        Event(ns(index * step), "", dict(zip(columns, row, strict=True)))
        for index, row in enumerate(table)
    ]


def message(seconds, topic, **data):
    return Event(ns(seconds), topic, data)


def reset(seconds=0):
    return message(seconds, Topic.RESET, seed=0)


def entity(seconds, name, kind, position=(0, 0, 0), **properties):
    return message(
        seconds, Topic.ENTITY, id=name, kind=kind, position=position, properties=properties
    )


def agent(seconds, position=(0, 0, 0), used=(), name="agent0", **properties):
    return message(
        seconds, Topic.AGENT, id=name, position=position, used=used, properties=properties
    )


def judged(rules, events):
    """The judgement, which must be the same offline and online."""
    monitor = Monitor(rules)
    for event in events:
        monitor.feed(event)
    judgement = judge(rules, events)
    assert monitor.finish() == judgement
    return judgement


def outcome(require, events, head="", **keys):
    return judged(rules_for(require, head, **keys), events).rules[0]


def stretches(found):
    """In seconds, of a rule's result or of a list from the timeline."""
    found = getattr(found, "violations", found)
    return [(each.start_ns / NS_PER_SECOND, each.end_ns / NS_PER_SECOND) for each in found]


def stamped(received, stamp, topic, **data):
    return message(received, topic, header=header(stamp), **data)


def header(stamp, **more):
    return {"stamp": dict(zip(("sec", "nanosec"), divmod(ns(stamp), 10**9), strict=True)), **more}


def in_order(*topics):
    return sorted((event for events in topics for event in events), key=lambda e: e.time_ns)


def jittered(rng, hertz, start, end):
    """Times in seconds, whose pauses are up to 15% off the period."""
    times = start + np.cumsum(rng.uniform(0.85, 1.15, int((end - start) * hertz * 1.2) + 2) / hertz)
    return times[times < end].round(6)


def plotted(expression, events, head):
    """The times in seconds and the values of an expression's samples. NaN is unknown."""
    points = judge(rules_for(f"{expression} < inf", head), events).timeline.signals[expression]
    times, values = np.array(points, float).T
    return times / NS_PER_SECOND, values


rngs = st.integers(0, 10**6).map(np.random.default_rng)
