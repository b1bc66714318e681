import pytest
from click.testing import CliRunner

from playprobe.cli.main import cli
from playprobe.core.event import Event, Topic
from playprobe.oracle import load_rules, parse_rules
from playprobe.session.rule_monitor import RuleMonitor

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
