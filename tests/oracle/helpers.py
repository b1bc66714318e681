import json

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
