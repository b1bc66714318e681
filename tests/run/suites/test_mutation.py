import pytest
from click.testing import CliRunner
from hypothesis import given, settings

from playprobe.api.generating import generate
from playprobe.api.suites import mutate
from playprobe.api.verifying import verify
from playprobe.cli.main import cli
from playprobe.formats.level import parse_level
from playprobe.worlds.lab import LabOptions, mutants
from tests.levels import drawn, mazes
from tests.mutants import Original

# Nothing opens B, so b3 is never pressed and C is never seen.
ROOMS = """
    ##############
    #@1.A.2.B.3C.#
    #...#...#..#.#
    ##############
"""


@pytest.fixture
def level(tmp_path):
    (file := tmp_path / "level.csv").write_text(drawn(ROOMS, "b1,dA", "b2,dC", "b3,dB"))
    return file


def verdicts(result):
    return {trial.name: trial.verdict for trial in result.mutants}


def test_a_weak_suite_leaves_survivors_that_a_generated_one_kills(level, tmp_path):
    verify(level, "F dA.open", exists=True, out=tmp_path)
    weak = mutate(tmp_path / "witness.json", level, out=tmp_path)
    assert (weak.exit, verdicts(weak)["b2 -> dB added"]) == (1, "survived")
    assert any("pressing b1, b2 and looking at dB" in trial.message for trial in weak.mutants)
    generate(level, criterion="effect", out=tmp_path)
    removed = mutate(tmp_path, level, out=tmp_path, added=0)
    assert removed.exit == 0 and "6 more" in removed.notes[0]
    assert verdicts(removed) == {
        "b1 -> dA removed": "killed",
        "b2 -> dC removed": "equivalent",
        "b3 -> dB removed": "equivalent",
    }


def test_a_search_that_is_cut_calls_nothing_equivalent(level, tmp_path, monkeypatch):
    generate(level, out=tmp_path)
    monkeypatch.setattr(mutants, "MOST_STATES", 1)
    result = mutate(tmp_path, level, out=tmp_path, added=0)
    assert (result.exit, set(verdicts(result).values())) == (3, {"killed", "undecided"})


def test_a_suite_that_fails_on_the_level_is_not_scored(level, tmp_path):
    generate(level, out=tmp_path)
    level.write_text(drawn(ROOMS, "b2,dC"))
    done = CliRunner().invoke(cli, ["mutate", str(tmp_path), str(level), "--out", str(tmp_path)])
    assert done.exit_code == 3 and "must pass" in done.output


@settings(max_examples=15)
@given(mazes())
def test_equivalence_agrees_with_the_reference(text):
    original, wiring = Original(text), mutants.Wiring(parse_level(text, ""), LabOptions())
    for mutant in original.mutants():
        presses = wiring.presses_that_show((mutant.button, mutant.door), float("inf"))
        assert (presses is not None) == original.shows(mutant)


@pytest.mark.parametrize("name", ["diff1_R3_1_1_H", "diff3_R4_2_2"])
def test_a_generated_suite_kills_each_removed_link_that_differs(name, shared, tmp_path):
    file = shared / "levels" / "gymsolver" / f"BM2021_{name}.csv"
    generate(file, criterion="effect", out=tmp_path)
    original = Original(file.read_text())
    assert verdicts(mutate(tmp_path, file, out=tmp_path, added=0)) == {
        f"{each.button} -> {each.door} removed": "killed" if original.shows(each) else "equivalent"
        for each in original.mutants()
        if not each.added
    }
