"""The output folder loses nothing."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

import playprobe
from playprobe.campaigns.routes.search_run import SearchRun
from playprobe.cli.main import cli
from playprobe.run.folder import Folder
from tests.levels import drawn

OUT = Path("playprobe-out")
SOUND = drawn("#########\n#@.1.A.2#\n#########", "b1,dA", "b2,dA")
HOLED = drawn("##########\n#@.1.A.. #\n##########", "b1,dA")
SITE = Path(__file__).parents[2] / "examples/sites/maze.site.toml"


@pytest.fixture
def hole(tmp_path, monkeypatch):
    """The id of a finding that is saved in the folder."""
    monkeypatch.chdir(tmp_path)
    Path("sound.csv").write_text(SOUND)
    Path("hole.csv").write_text(HOLED)
    Path("run.csv").write_text("time,x\n0,1\n1,1\n")
    Path("rules.toml").write_text('[[rules]]\nname = "Low"\nrequire = "x < 2"')
    (finding,) = playprobe.play("hole.csv").findings
    return finding.id


def run(line):
    return CliRunner().invoke(cli, line.split(), catch_exceptions=False)


def contents():
    return {file: file.is_file() and file.read_bytes() for file in OUT.rglob("*")}


@pytest.mark.parametrize(
    "other",
    ["test sound.csv", "check rules.toml run.csv", "solve sound.csv dA.open", "generate sound.csv"],
)
def test_another_run_keeps_the_result_the_finding_and_the_model(hole, other):
    model = (OUT / "model.json").read_bytes()
    assert run(other).exit_code == 0
    (shelf,) = (OUT / "earlier").iterdir()
    assert run(f"report {shelf}").exit_code == 1
    assert run(f"replay {shelf}/findings/{hole}.json").exit_code == 1

    assert [each.id for each in playprobe.play("hole.csv", steps=1).findings] == [hole]
    assert (OUT / "model.json").read_bytes() == model
    assert [shelf.name[:4] for shelf in (OUT / "earlier").iterdir()] == [other[:4]]


def test_each_target_gets_its_own_table_back(hole):
    def table_after(target, agent):
        playprobe.play(target, agent=agent, steps=150, shrink_seconds=0)
        return (OUT / "q-table.json").read_bytes()

    first = table_after("hole.csv", "curiosity")
    assert table_after("sound.csv", "curiosity") != first == table_after("hole.csv", "auto")


def test_a_command_that_plays_nothing_leaves_the_findings_where_they_are(hole):
    run("check rules.toml run.csv")
    assert run(f"replay {OUT}/findings/{hole}.json").exit_code == 1


@pytest.mark.parametrize("line", ["test hoel.csv", "solve hoel.csv x", "check rules.toml rnu.csv"])
def test_a_mistyped_target_changes_nothing(hole, line):
    before = contents()
    assert (run(line).exit_code, contents()) == (2, before)


def test_a_refused_run_of_the_same_target_leaves_no_result_that_passes_for_its_own(hole):
    assert run("test hole.csv --set misspelt=1").exit_code == 2
    assert [file.parents[1].name for file in OUT.rglob("result.json")] == ["earlier"]
    assert run("test hole.csv").exit_code == 1 and not (OUT / "earlier").exists()


def test_a_second_run_at_the_same_time_is_refused(hole):
    with Folder(OUT).locked():
        before = contents()
        for line in ("test sound.csv", "report"):
            assert "Another run is writing" in run(line).output
        assert contents() == before


def test_a_bug_that_cannot_be_replayed_stays_and_is_no_pass(hole):
    Path("hole.csv").write_text(HOLED.replace("b1", "b7"))
    briefly = {"steps": 25, "min_coverage": 0}
    for _ in range(2):
        result = playprobe.play("hole.csv", **briefly)
        assert (result.exit, "is a known bug that stays" in result.doubts[0]) == (3, True)
    assert playprobe.play("hole.csv", accepted=[hole], **briefly).exit == 0
    assert (OUT / "findings" / f"{hole}.json").exists()


def test_a_fixed_bug_goes(hole):
    Path("hole.csv").write_text(drawn("##########\n#@.1.A...#\n##########", "b1,dA"))
    assert playprobe.play("hole.csv").exit == 0
    assert not [*OUT.rglob(f"{hole}*")]


def test_a_bug_that_other_options_hide_comes_back_with_its_own(tmp_path):
    toy = f"python:{Path(__file__).parents[1] / 'toy.py'}:Corridor"
    runs = [("order", None), ("", None), ("order", 1)]
    exits = [playprobe.play(toy, out=tmp_path, options={"bug": b}, steps=n).exit for b, n in runs]
    assert exits == [1, 0, 1]


def test_a_rules_finding_outlasts_a_run_without_the_rule(hole):
    Path("rules.toml").write_text('[[rules]]\nname = "Shut"\nrequire = "not dA.open"')
    runs = [{"rules": "rules.toml"}, {}, {"rules": "rules.toml", "steps": 1}]
    assert [playprobe.play("sound.csv", **each).exit for each in runs] == [1, 0, 1]


class Killed(BaseException):
    pass


def test_a_killed_search_leaves_what_it_found(tmp_path, monkeypatch):
    def kill(*_):
        raise Killed

    monkeypatch.setattr(SearchRun, "_polish", kill)
    with suppress(Killed):
        playprobe.play(SITE, out=tmp_path, options={"routes": 1})
    assert run(f"report {tmp_path}").exit_code == 1
    (finding,) = json.loads((tmp_path / "result.json").read_text())["findings"]
    assert playprobe.replay(tmp_path / finding["replay"]).exit == 1


def test_the_next_run_takes_over_what_a_killed_one_found(hole):
    for file in (OUT / "result.json", *(OUT / "findings").iterdir()):
        file.unlink()
    assert [each.id for each in playprobe.play("hole.csv", steps=1).findings] == [hole]
