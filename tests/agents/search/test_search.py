from pathlib import Path

import pytest

import playprobe
from playprobe import Exit

TOYS = Path(__file__).with_name("toys.py")


def play(out, name, steps, **options):
    return playprobe.play(f"python:{TOYS}:{name}", out=out, steps=steps, options=options)


@pytest.mark.parametrize("shown", ["properties", "position", "entity", "code"])
def test_progress_is_followed_wherever_it_shows(tmp_path, shown):
    result = play(tmp_path, "Lock", 6000, shown=shown)
    assert [each.message for each in result.findings] == ["RuntimeError: the last pin jammed"]


def test_a_run_goes_on_after_any_number_of_crashes(tmp_path):
    assert len(play(tmp_path, "Lock", 6000, alarm=True).findings) == 2


def test_a_fight_is_won_one_hit_at_a_time(tmp_path):
    assert [each.message for each in play(tmp_path, "Duel", 6000).findings] == [
        "KeyError: 'trophy'"
    ]


def test_a_rule_sees_what_happens_within_a_long_hold(tmp_path):
    (rules := tmp_path / "rules.toml").write_text(
        '[[rules]]\nname="Dark"\nrequire="not agent.is_lit"'
    )
    result = playprobe.play(f"python:{TOYS}:Beacon", out=tmp_path, steps=60, rules=rules)
    assert [each.message for each in result.findings] == ["'Dark' fails for player."]


def test_controls_without_telling_names_are_learned_and_the_plan_is_a_walk(tmp_path):
    [finding] = play(tmp_path, "Arcade", 3000).findings
    retest = playprobe.replay(tmp_path / finding.replay)
    assert retest.exit is Exit.FAILED
    calls = retest.finding.calls
    assert calls[0].at == "Menu/Go" and len(calls) <= 6
    assert [call.near for call in calls if call.skill == "walk_to"][-1] == "chest"


def test_an_error_after_three_minutes_is_found_and_cut_to_a_wait(tmp_path):
    [finding] = play(tmp_path, "Arcade", 9000, bug="late").findings
    assert finding.interactions == 1


def test_with_no_body_one_way_is_kept_for_long_and_a_link_is_seldom_followed(tmp_path):
    [finding] = play(tmp_path, "Corridor", 1500).findings
    assert "the end of the corridor" in finding.message
