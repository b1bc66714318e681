"""A pass is earned."""

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import playprobe
from playprobe import Exit
from playprobe.cli.main import cli
from playprobe.session.discoveries import Discoveries

APP = "python:tests.run.apps:App"
MEASURED = "python:tests.run.apps:Measured"
PAIRED = "python:tests.run.apps:Paired"


@pytest.fixture
def play(tmp_path):
    def run(target=APP, out="out", options=None, **more):
        return playprobe.play(target, out=tmp_path / out, options=options, **more)

    return run


def complaint(result):
    assert result.exit is Exit.NO_ANSWER
    return " ".join(result.doubts)


@settings(max_examples=25)
@given(
    buttons=st.integers(1, 8),
    steps=st.integers(1, 250),
    noisy=st.booleans(),
    agent=st.sampled_from(["auto", "random"]),
    data=st.data(),
)
def test_an_app_with_a_throwing_handler_never_passes(
    tmp_path_factory, buttons, steps, noisy, agent, data
):
    options = {"buttons": buttons, "throws": data.draw(st.integers(0, buttons - 1)), "noisy": noisy}
    out = tmp_path_factory.mktemp("out")
    result = playprobe.play(APP, out=out, agent=agent, steps=steps, options=options)
    assert result.exit in (Exit.FAILED, Exit.NO_ANSWER)


def test_a_sound_app_with_little_to_do_passes_and_the_verdict_says_how_much(tmp_path):
    done = CliRunner().invoke(cli, ["test", APP, "--set=buttons=1", f"--out={tmp_path}"])
    line = "Passed. No findings. Play used 1 of 1 interactables. Not checked: how much of the code"
    assert line in done.output
    assert "Play used 1 of 1" in (tmp_path / "report.html").read_text()


def test_the_budget_must_last_until_all_is_tried_and_discovery_levels_off(play):
    assert "1 of 3 interactables untried: b2" in complaint(play(steps=40))
    assert "levelled off" in complaint(play(steps=80))
    result = play(steps=300)
    assert (result.exit, result.ended) == (Exit.PASSED, "budget")
    assert "whether anything is unusable" in result.scope and "open edges" in result.scope


@pytest.mark.parametrize("noisy", [False, True])
def test_an_app_that_never_reacts_is_no_pass(play, noisy):
    assert "reacted" in complaint(play(steps=300, options={"deaf": True, "noisy": noisy}))


def test_half_of_the_code_must_run(play):
    assert play(MEASURED, options={"dead_lines": 3}).exit is Exit.PASSED
    assert "3 of 7 lines (42%)" in complaint(play(MEASURED, options={"dead_lines": 4}))


def test_one_figure_replaces_the_conditions(play):
    assert [play(steps=40, min_coverage=each).exit for each in (0, 66, 67)] == [0, 0, 3]
    much_dead = {"options": {"dead_lines": 7}, "steps": 80}
    assert [play(MEASURED, min_coverage=each, **much_dead).exit for each in (30, 31)] == [0, 3]
    assert "Nothing was used" in complaint(play(steps=1, min_coverage=0))
    with pytest.raises(playprobe.InputError, match="from 0 to 100"):
        play(min_coverage=float("nan"))


@pytest.mark.parametrize("kept", ["baseline.json", "result.json"])
def test_much_less_code_than_in_the_baseline_is_no_pass(play, tmp_path, kept):
    play(MEASURED, "old", agent="random", steps=3000)
    for file in {*(tmp_path / "old").iterdir()} - {tmp_path / "old" / kept}:
        file.unlink()
    again = {"out": "old", "baseline": tmp_path / "old"}
    for _ in range(2):
        assert "Much less code" in complaint(play(MEASURED, options={"dead_lines": 1}, **again))
    assert play(MEASURED, **again).exit is Exit.PASSED


def test_a_trickle_counts_as_levelled_off_in_a_large_game_only():
    def levelled(early, late):
        discoveries = Discoveries()
        for discoveries.seconds, number in ((0, 5000), (1, early), (90, late), (100, 0)):
            discoveries.add("novelty", number)
        return discoveries.have_levelled_off()

    assert [levelled(10, 0), levelled(10, 1), levelled(500, 5)] == [True, False, True]


def test_what_stays_undecided_is_no_pass_where_warnings_fail(play):
    """A second player might open the way, so the button is not called unusable."""
    assert play(PAIRED).exit is Exit.PASSED
    assert "not shown to be unusable: far" in complaint(play(PAIRED, fail_on="warning"))
