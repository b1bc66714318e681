import json
import math
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import playprobe
from playprobe.api.request import RunRequest
from playprobe.campaigns.comparing.comparison import Contrast, rank_sum
from playprobe.campaigns.comparing.sampling import take_sample
from tests.levels import drawn

ROOMS = """
    ###########
    #@1.A.2.B.#
    #...#...#.#
    ###########
"""
scores = st.lists(st.integers(0, 30), min_size=1, max_size=5)


@pytest.fixture(autouse=True)
def level(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("<b>.csv").write_text(drawn(ROOMS, "b1,dA", "b2,dB"))
    return "<b>.csv"


def wins(first, second):
    return sum((a > b) + (a == b) / 2 for a in first for b in second)


@given(scores, scores)
def test_the_effect_size_is_the_share_of_pairs_won(first, second):
    assert rank_sum(first, second)[1] == pytest.approx(
        wins(first, second) / len(first) / len(second)
    )


@settings(max_examples=30)
@given(scores, scores)
def test_p_is_the_share_of_splits_as_lopsided(first, second):
    everything = {*first, *second}
    assume(len(everything) == len(first + second))
    even = len(first) * len(second) / 2
    leads = [abs(wins(a, everything - {*a}) - even) for a in combinations(everything, len(first))]
    as_lopsided = sum(lead >= abs(wins(first, second) - even) for lead in leads)
    assert rank_sum(first, second)[0] == pytest.approx(as_lopsided / len(leads))


@pytest.mark.parametrize(
    ("a12", "word"), [(0.5, "negligible"), (0.44, "small"), (0.7, "medium"), (0.29, "large")]
)
def test_magnitudes(a12, word):
    contrast = Contrast(target="", measure="", agents=("a", "b"), medians=(0, 0), p=1, a12=a12)
    assert contrast.magnitude == word


def test_counting_changes_nothing_in_a_run(level):
    sample, result = take_sample(RunRequest(level, seed=3).job), playprobe.play(level, seed=3)
    assert sample.cost.steps == result.cost.steps
    for name, coverage in result.coverage.items():
        assert (sample.curves[name].final, sample.curves[name].total) == (
            coverage.covered,
            coverage.total,
        )
    first_use = result.progress[1][0] / result.cost.world_seconds * result.cost.steps
    assert sample.curves["interactables"].steps_to(1) == pytest.approx(first_use, abs=2)
    assert sum(steps for *_, steps in sample.visits) >= result.cost.steps


def test_a_comparison_goes_on_until_its_target_changes(level):
    def compare(seeds):
        return playprobe.compare([level], ["auto", "random"], seeds=seeds, steps=60, workers=1)

    first = compare(1)
    next(Path("playprobe-out/runs").iterdir()).write_text('{"cut sh')
    second = compare(4)
    assert (first.reused, second.reused, len(second.runs), second.exit) == (0, 1, 8, 0)
    assert second.runs[0].curves == first.runs[0].curves
    (links,) = (each for each in second.contrasts if each.measure == "links")
    assert (links.a12, links.medians[1], links.p < 0.05) == (1, 0, True)
    page = Path("playprobe-out/report.html").read_text()
    assert (page.count("<img"), "<b>" in page, "auto, large effect" in page) == (3, False, True)
    stored = json.loads(Path("playprobe-out/comparison.json").read_text())
    assert (stored["format"], math.isclose(stored["contrasts"][0]["p"], second.contrasts[0].p)) == (
        1,
        True,
    )
    Path(level).write_text(drawn(ROOMS, "b1,dA"))
    assert compare(1).reused == 0


def test_a_target_that_will_not_run_is_no_answer(playprobe):
    Path("game.py").write_text("def make():\n    raise OSError('No licence')")
    done = playprobe("compare", "python:game.py:make", "--agent=auto", "--seeds=2", "--workers=1")
    assert (done.returncode, "No licence" in done.stdout) == (3, True)
    assert "2 of 2 runs are missing" in done.stdout


@pytest.mark.parametrize(
    ("agent", "advice"),
    [("outo", "Did you mean 'auto'"), ("auto,fast", "KEY=VALUE"), ("auto,agents=two", "agents=2")],
)
def test_a_wrong_agent_is_refused_before_any_run(level, agent, advice):
    with pytest.raises(playprobe.InputError, match=advice):
        playprobe.compare([level], ["random", agent])
    assert not Path("playprobe-out").exists()
