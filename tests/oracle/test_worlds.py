"""Rules over the entities of a played run."""

import pytest

from playprobe.core.errors import InputError
from playprobe.core.event import Topic
from playprobe.oracle import Monitor, field_paths
from tests.oracle.helpers import (
    agent,
    entity,
    judged,
    message,
    ns,
    outcome,
    reset,
    rules_for,
    stretches,
)

DOORS = [
    reset(),
    entity(0, "door1", "Door", (0, 0, 0), open=False),
    entity(0, "door2", "Door", (9, 0, 0), open=False),
    entity(0, "lever", "button", (5, 0, 0), on=False),
    agent(0, (5, 0, 0), health=100),
    entity(1, "lever", "button", (5, 0, 0), on=True),
    entity(1, "door2", "Door", (9, 0, 0), open=True),
    agent(1, (5, 0, 0), used=["lever"], health=100),
    agent(2, (8, 0, 0), health=90),
    agent(3, (8, 0, 0), health=90),
    agent(9, (8, 0, 0), health=90),
]


@pytest.mark.parametrize(
    ("require", "violations"),
    [
        ("door2.open <-> lever.on", []),
        ("not door2.open", [(1, 9)]),
        ("agent.health > 95 and agent0.health > 0", [(2, 9)]),
        ("distance(agent, door2.position) > 2 or door2.position.x > 9", [(2, 9)]),
        ("not lever.used", [(1, 2)]),
        ("not falling(agent.health) and speed(agent) < 1", [(2, 3)]),
        ("lever.used -> eventually[0s, 2s](exists d in door: d.open)", []),
        ("exists d in door: d.open and distance(d, agent) < 2", [(0, 2)]),
        ("not exists d in door: for all b in button: b.on and d.open", [(1, 9)]),
        ("for all a in door: for all b in door: a != b -> distance(a, b) > 8", []),
        ("for all a in agent: a.health > 95", [(2, 9)]),
    ],
)
def test_names_need_no_signals_section(require, violations):
    result = outcome(require, DOORS)
    assert stretches(result) == violations
    assert result.verdict == ("failed" if violations else "passed")


def test_for_all_follows_each_entity_over_time_and_names_it():
    monitor = Monitor(rules_for("lever.on -> for all d in door: eventually[0s, 2s] d.open"))
    (alarm,) = [alarm for event in DOORS for alarm in monitor.feed(event)]
    assert (alarm.start_ns, alarm.entities) == (ns(1), ["door1", "lever"])
    assert alarm.values == {"door1.open": False, "lever.on": True}
    assert [each.entities for each in monitor.finish().rules[0].violations] == [alarm.entities]


def test_an_entity_counts_while_it_exists_and_the_past_before_it_is_kept():
    events = [
        *DOORS[:-1],
        entity(4, "imp", "monster", angry=True),
        agent(4),
        message(5, Topic.ENTITY, id="imp", gone=True),
        agent(5),
        agent(6),
    ]
    assert stretches(outcome("for all m in monster: not m.angry", events)) == [(4, 5)]
    assert stretches(outcome("not exists m in monster: m.angry", events)) == [(4, 5)]
    for require in ("m.angry -> once lever.used", "m.angry and once[0s, 4s] lever.used"):
        assert outcome(f"for all m in monster: {require}", events).verdict == "passed"


def test_a_margin_never_contradicts_a_pass():
    events = [reset(), agent(0, health=9), agent(1, health=1), entity(2, "imp", "monster")]
    result = outcome("for all m in monster: once agent.health > 5", events)
    assert (result.verdict, result.margin) == ("passed", None)


def test_a_reset_forgets_the_past_and_excuses_an_open_window():
    def episode(start, seconds, asked, replied):
        steps = [agent(start + t, asked=t == asked, replied=t == replied) for t in range(seconds)]
        return [reset(start), *steps]

    events = episode(0, 6, 1, 3) + episode(5, 3, 1, None) + episode(7, 6, None, 4)
    assert outcome("agent.asked -> eventually[0s, 3s] agent.replied", events).verdict == "passed"
    assert stretches(outcome("agent.replied -> once agent.asked", events)) == [(11, 12)]


def test_margins_show_how_near_each_rule_is_to_failing():
    head = """
        [situations.Armed]
        while = "lever.on"
        [[rules]]
        name = "apart"
        require = "for all d in door: distance(agent, d) > 0.5"
        [[rules]]
        name = "none near"
        require = "not exists d in door: distance(agent, d) < 0.25"
        [[rules]]
        name = "plain"
        require = "not door1.open"
    """
    monitor, seen = Monitor(rules_for("agent.health > 80", head, situation="Armed")), {}
    for event in DOORS:
        monitor.feed(event)
        if event.topic == Topic.AGENT:
            monitor.advance(event.time_ns)
            seen[event.time_ns] = monitor.margins()
    assert seen[0] == {"apart": 3.5, "none near": 3.75}
    assert seen[ns(2)] == {"apart": 0.5, "none near": 0.75, "rule": 10}


@pytest.mark.parametrize(
    ("require", "verdict", "advice"),
    [
        ("not dor1.open", "inconclusive", "Did you mean 'door1.open'?"),
        ("door1.opne -> true", "inconclusive", "Did you mean 'door1.open'?"),
        ("for all m in monster: m.awake", "not_exercised", "no entity of the kind"),
        ("for all d in dor: d.open", "inconclusive", "Did you mean 'door'?"),
        ("not exists d in dor: d.open", "inconclusive", "Did you mean 'door'?"),
        ("for all d in door: not d.opne", "inconclusive", "Did you mean 'door1.open'?"),
    ],
)
def test_a_misspelt_name_is_no_pass(require, verdict, advice):
    result = outcome(require, DOORS)
    assert (result.verdict, advice in result.reason) == (verdict, True)


def test_a_misspelt_kind_inside_a_rule_is_noted():
    judgement = judged(rules_for("exists d in dor: d.open"), DOORS)
    assert judgement.notes == ["There was no entity of the kind 'dor'. Did you mean 'door'?"]


def test_names_are_checked_against_a_trace():
    available = {}
    for event in DOORS:
        available.setdefault(event.topic, set()).update(field_paths(event.data))
    rules_for("door1.open or distance(agent, lever) > agent.position.x").check_signals(available)
    with pytest.raises(InputError, match=r"line 4: .* Did you mean 'agent.health'"):
        rules_for("agent.helth > 0").check_signals(available)


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr("playprobe.oracle.observing.observer.MOST_CELLS", 100)
    events = [reset(), *(entity(0, f"box{index}", "box") for index in range(20))]
    with pytest.raises(InputError, match="limit"):
        outcome("for all a in box: for all b in box: distance(a, b) >= 0", events)
