import numpy as np
import pytest
from click.testing import CliRunner

from playprobe.cli.main import cli
from playprobe.core.event import Event, Topic
from playprobe.oracle import judge, load_rules, parse_rules
from playprobe.session.rule_monitor import RuleMonitor
from tests.oracle.helpers import outcome, rows, stamped

RULE = '[[rules]]\nname = "Low"\nrequire = "for all box in crate: box.height < 1"\n'


def rule_monitor(text, **heights):
    judge = RuleMonitor(parse_rules(text))
    judge.feed(Event(0, Topic.RESET.value, {}))
    for name, height in heights.items():
        data = {"id": name, "kind": "crate", "properties": {"height": height}}
        judge.feed(Event(0, Topic.ENTITY.value, data))
    return judge


def test_a_printed_pack_is_the_pack_and_a_file_of_its_name_goes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(cli, ["rules"]).output.startswith("ar  Objects")
    assert CliRunner().invoke(cli, ["rules", "ar"]).output == load_rules("AR").text
    assert CliRunner().invoke(cli, ["rules", "vr"]).exit_code == 2

    (tmp_path / "ar").write_text(RULE)
    assert load_rules("ar").text == RULE


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        (RULE, 2),
        (f"{RULE}merge = true", 1),
        (f"merge = true\n{RULE}", 1),
        (f"merge = true\n{RULE}merge = false", 2),
    ],
)
def test_merge_gives_one_finding_for_all_entities(text, findings):
    assert len({fault.key for fault in rule_monitor(text, a=2, b=3).faults(1)}) == findings


def test_a_merged_finding_is_not_fixed_by_a_run_without_its_entities():
    assert rule_monitor(f"{RULE}merge = true", other=0.5).clears("Low")
    assert not rule_monitor(f"{RULE}merge = true").clears("Low")


def failed(rules, events):
    verdicts = {rule.name: rule.verdict for rule in judge(rules, events).rules}
    assert set(verdicts.values()) <= {"passed", "failed"}
    return {name for name, verdict in verdicts.items() if verdict == "failed"}


def test_a_parameter_stands_for_a_value_or_a_window_and_shows_in_the_result():
    head = '[parameters]\nsoon = "2 s"\nlow = 1\nhigh = "low + 1"'
    result = outcome("x > 2 * high -> eventually[0s, soon] m == 'low'", rows(x=[3], m=["a"]), head)
    assert result.require == "x > 2 * (1 + 1) -> eventually[0s, 2 s] m == 'low'"


@pytest.mark.parametrize(
    ("hertz", "delay", "value", "pause", "broken"),
    [
        (10, 0.01, 1.5, 0, set()),
        (20, 0.01, 1.5, 0, {"Keeps its rate"}),
        (10, 0.3, 1.5, 0, {"Arrives in time"}),
        (10, 0.01, None, 0, {"Has valid values"}),
        (10, 0.01, 1.5, 1.5, {"Never falls silent", "Keeps its rate"}),
    ],
)
def test_the_health_pack(hertz, delay, value, pause, broken):
    rules = parse_rules("""
        [signals]
        scan = "/scan:near"
        [[use]]
        pack = "health"
        signal = "scan"
        hertz = 10
        longest_latency = "100ms"
    """)
    times = np.arange(1, 6, 1 / hertz)
    events = [stamped(t + delay, t, "/scan", near=value) for t in times + pause * (times > 4)]
    assert failed(rules, events) == {f"scan: {name}" for name in broken}


STOPS, CLEARS = "Stops within the protective distance", "Moves only outside the clearance"


@pytest.mark.parametrize(("stops_at", "broken"), [(1.2, []), (0.3, [STOPS]), (-1, [STOPS, CLEARS])])
def test_the_separation_pack(stops_at, broken):
    """A person walks up to a robot that moves across, until the person is at some distance."""
    distances = np.arange(3, 0, -0.02)
    across = 0.1 * np.maximum(distances, stops_at)
    events = rows(0.02, human=[[x, 0] for x in distances], robot=[[0, y] for y in across])
    assert failed(load_rules("separation"), events) == set(broken)
    use = '[[use]]\npack = "separation"\nname = "Left hand"\nslow_zone = 2.5\nslow_speed = 0.05'
    expected = {f"Left hand: {name}" for name in (*broken, "Is slow near the person")}
    assert failed(parse_rules(use), events) == expected
