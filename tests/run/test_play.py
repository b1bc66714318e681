"""From a bug in a world to a short replay."""

import json
from pathlib import Path

import pytest

import playprobe
from playprobe.core.event import Topic
from playprobe.findings.finding import Finding
from playprobe.formats.recordings import open_recording
from playprobe.skills.plan import describe

TOY = f"python:{Path(__file__).parents[1] / 'toy.py'}:Corridor"


@pytest.fixture
def play(tmp_path):
    def run(bug, **arguments):
        return playprobe.play(TOY, out=tmp_path, options={"bug": bug}, seconds=60, **arguments)

    return run


def only_finding(result, folder):
    (summary,) = result.findings
    return folder / summary.replay


def steps(file):
    return [describe(call) for call in Finding.read(file).calls]


def test_a_sound_world_passes(play):
    result = play("")
    assert (result.exit, result.ended, result.findings) == (0, "saturated", [])
    assert result.coverage["interactables"].model_dump() == {
        "covered": 3,
        "total": 3,
        "unreachable": [],
        "undecided": [],
    }


@pytest.mark.parametrize(
    ("bug", "kind", "plan"),
    [
        ("order", "exception", ["use(blue)", "use(red)"]),
        ("repeat", "exception", ["use(green)"] * 3),
        ("unprepared", "exception", ["use(blue)"]),
        ("fleeting", "exception", ["use(spark)"]),
        ("crash", "crash", ["use(green)"]),
        ("hang", "hang", ["use(green)"]),
        ("nan", "nan_position", ["use(blue)"]),
        ("dead", "no_effect", ["use(green)"]),
    ],
)
def test_a_bug_is_one_finding_that_fails_until_it_is_fixed(bug, kind, plan, play, tmp_path):
    result = play(bug, fail_on="warning")
    file = only_finding(result, tmp_path)
    assert (result.exit, result.findings[0].kind, steps(file)) == (1, kind, plan)
    assert (result.ended, result.findings[0].interactions) == ("saturated", len(plan))
    assert playprobe.replay(file).exit == 1
    assert playprobe.replay(file, options={"bug": "fixed"}).exit == 0


def test_a_warning_alone_passes(play):
    result = play("dead")
    assert (result.exit, [finding.severity for finding in result.findings]) == (0, ["warning"])


def test_a_replay_names_the_step_that_no_longer_applies(play, tmp_path):
    retest = playprobe.replay(only_finding(play("order"), tmp_path), options={"without": "red"})
    assert (retest.exit, "Step 2, use(red), failed" in retest.message) == (3, True)


def test_a_bug_that_shows_only_sometimes_says_how_often(play, tmp_path):
    file = only_finding(play("flaky"), tmp_path)
    finding = Finding.read(file)
    assert 0 < finding.reproduced < finding.replays
    assert playprobe.replay(file).exit == 1


def test_an_id_is_the_same_for_any_seed(play):
    assert len({play("order", seed=seed).findings[0].id for seed in range(3)}) == 1


def test_one_seed_gives_one_run(play, tmp_path):
    def calls():
        play("order", seed=5)
        events = open_recording(tmp_path / "trace.mcap").events({Topic.CALL.value})
        return [event for event in events if event.topic == Topic.CALL]

    assert len(first := calls()) > 10 and first == calls()


def test_nothing_absent_is_reported_before_saturation(play):
    result = play("dead", steps=40, min_coverage=0)
    assert (result.exit, result.ended, result.findings) == (0, "budget", [])
    assert result.coverage["interactables"].undecided == ["blue"]
    assert play("dead", steps=40, min_coverage=0, fail_on="warning").exit == 3


def test_a_run_that_used_nothing_is_no_answer(play):
    assert play("", steps=1).exit == 3


def test_an_interrupted_run_keeps_what_it_found(playprobe, tmp_path):
    done = playprobe("test", TOY, "--set", "bug=interrupt")
    result = json.loads((tmp_path / "playprobe-out" / "result.json").read_text())
    assert (done.returncode, result["ended"], len(result["findings"])) == (1, "interrupted", 1)
    assert playprobe("replay", f"playprobe-out/{result['findings'][0]['replay']}").returncode == 1


def test_an_earlier_run_leaves_no_finding_behind(play, tmp_path):
    play("order")
    (tmp_path / "findings" / "notes.json").write_text("{}")
    play("")
    assert [file.name for file in (tmp_path / "findings").iterdir()] == ["notes.json"]


def judged(play, folder, require, bug="", **arguments):
    (folder / "rules.toml").write_text(f'[[rules]]\nname = "It holds"\nrequire = "{require}"\n')
    return play(bug, rules=folder / "rules.toml", **arguments)


@pytest.mark.parametrize(
    ("require", "plan"),
    [
        ("blue.uses > 0 -> red.uses > 0", ["use(blue)"]),
        ("green.used -> eventually[0s, 100s] blue.uses > 50", ["use(green)"]),
        ("green.uses < 40", ["use(green)"] * 40),
        ("abs(agent.position.x - 9) > 0.3", ["go_to(9, 0, 0)"]),
    ],
)
def test_a_violation_is_found_by_steering_and_shrunk(require, plan, play, tmp_path):
    result = judged(play, tmp_path, require)
    file = only_finding(result, tmp_path)
    assert (result.exit, result.rules[0].verdict, steps(file)) == (1, "failed", plan)
    (tmp_path / "rules.toml").unlink()
    assert playprobe.replay(file).exit == 1


def test_a_hazard_that_comes_and_goes_is_waited_for(play, tmp_path):
    file = only_finding(judged(play, tmp_path, "press.gap > 0.3", "press"), tmp_path)
    assert steps(file)[0] == "go_to(9, 0, 0)"
    assert playprobe.replay(file).exit == 1


def test_a_hazard_that_a_use_sets_going_is_met(play, tmp_path):
    file = only_finding(judged(play, tmp_path, "press.gap > 0.3", "stroke"), tmp_path)
    assert steps(file)[:2] == ["use(red)", "go_to(9, 0, 0)"]
    assert playprobe.replay(file).exit == 1


def test_a_replay_without_the_data_for_its_rule_is_no_answer(play, tmp_path):
    file = only_finding(judged(play, tmp_path, "blue.uses > 0 -> red.uses > 0"), tmp_path)
    assert playprobe.replay(file, options={"without": "red"}).exit == 3


def test_a_rule_that_holds_passes_and_a_misspelt_one_does_not(play, tmp_path):
    assert judged(play, tmp_path, "red.used -> eventually[0s, 1s] red.uses > 0").exit == 0
    result = judged(play, tmp_path, "red.usez >= 0")
    assert (result.exit, "Did you mean 'red.use" in result.rules[0].reason) == (3, True)


def test_the_trace_gives_the_verdict_of_the_run(play, tmp_path):
    played = judged(play, tmp_path, "blue.uses > 0 -> red.uses > 0")
    checked = playprobe.check(tmp_path / "rules.toml", tmp_path / "trace.mcap", out=tmp_path / "2")
    assert checked.rules == played.rules


def test_a_deadline_is_judged_even_if_the_budget_ends_first(play, tmp_path):
    result = judged(play, tmp_path, "red.used -> eventually[0s, 9s] red.uses > 50", steps=20)
    assert (result.ended, result.exit) == ("budget", 1)


def test_rules_that_never_applied_are_no_answer(play, tmp_path):
    assert judged(play, tmp_path, "for all m in monster: m.awake").exit == 3


def test_a_replay_is_no_pass_for_an_entity_that_is_gone(play, tmp_path):
    result = judged(play, tmp_path, "for all s in switch: s.uses > 0", steps=5)
    (file,) = (tmp_path / each.replay for each in result.findings if each.entities == ["red"])
    assert playprobe.replay(file, options={"without": "red"}).exit == 3


def test_a_bug_in_another_form_is_not_taken_for_fixed(play, tmp_path):
    file = only_finding(play("order"), tmp_path)
    assert playprobe.replay(file, options={"bug": "renamed"}).exit == 1
    assert playprobe.replay(file, options={"bug": "reworded"}).exit == 3


def test_a_warning_that_there_was_no_time_to_confirm_is_no_pass(play):
    assert play("dead", fail_on="warning", shrink_seconds=1e-9).exit == 3
