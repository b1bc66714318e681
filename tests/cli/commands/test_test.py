import json

import pytest

from tests.levels import drawn

LEVEL = drawn("#########\n#@.1.A.2#\n#########", "b1,dA")


@pytest.fixture(autouse=True)
def level(tmp_path):
    (tmp_path / "level.csv").write_text(LEVEL)


def result_in(folder):
    return json.loads((folder / "result.json").read_text())


def test_a_run_leaves_the_files_and_keys_that_scripts_rely_on(playprobe, tmp_path):
    done = playprobe("test", "level.csv", "--out", "out", "--seed", 3, "--set", "view_distance=4")
    assert (done.returncode, "b2 has no visible effect" in done.stdout) == (0, True)
    names = {file.name for file in (tmp_path / "out").iterdir()}
    assert names == {
        "result.json",
        "report.html",
        "junit.xml",
        "trace.mcap",
        "model.json",
        "findings",
    }
    result = result_in(tmp_path / "out")
    expected = {"format": 1, "target": "level.csv", "agent": "auto", "seed": 3}
    assert expected.items() <= result.items()
    assert (result["ended"], result["links"]) == ("saturated", [["b1", "dA"]])
    assert [used for _, used in result["progress"]] == [0, 1, 2]
    assert result["cost"].keys() == {"steps", "interactions", "world_seconds", "wall_seconds"}
    finding = json.loads((tmp_path / "out" / result["findings"][0]["replay"]).read_text())
    assert (finding["options"], finding["seed"]) == ({"view_distance": 4}, 3)


def test_a_replay_fails_until_the_level_is_fixed_even_if_walls_move(playprobe, tmp_path):
    assert playprobe("test", "level.csv", "--fail-on", "warning").returncode == 1
    (file,) = (tmp_path / "playprobe-out" / "findings").iterdir()
    moved = "###########\n#@#1..A..2#\n#...#######\n###########"
    (tmp_path / "moved.csv").write_text(drawn(moved, "b1,dA"))
    (tmp_path / "fixed.csv").write_text(drawn(moved, "b1,dA", "b2,dA"))
    (tmp_path / "cut.csv").write_text(drawn(moved))
    assert playprobe("replay", file).returncode == 1
    assert playprobe("replay", file, "--target", "moved.csv").returncode == 1
    assert playprobe("replay", file, "--target", "fixed.csv").returncode == 0
    done = playprobe("replay", file, "--target", "cut.csv")
    assert (done.returncode, "Step 2, use(b2), failed" in done.stdout) == (3, True)


def test_flags_overrule_the_settings_file(playprobe, tmp_path):
    settings = 'target = "level.csv"\nseed = 7\nFail-On = "warning"\n[set]\nview_distance = 4\n'
    (tmp_path / "playprobe.toml").write_bytes(settings.replace("\n", "\r\n").encode("utf-8-sig"))
    assert playprobe("test", "--seed", 8).returncode == 1
    assert result_in(tmp_path / "playprobe-out")["seed"] == 8


@pytest.mark.parametrize(
    ("arguments", "files", "message"),
    [
        ("test", {}, "Give a TARGET"),
        ("test levle.csv", {}, "levle.csv: No such file"),
        ("test a.txt", {"a.txt": ""}, "not a target that Playprobe knows"),
        ("test level.csv --agent outo", {}, "Did you mean 'auto'?"),
        ("test level.csv --set veiw_distance=4", {}, "Did you mean 'view_distance'?"),
        ("test level.csv --set view_distance=far", {}, "view_distance: Input should be"),
        ("test level.csv --time nan", {}, "not a number of seconds"),
        ("test level.csv --out level.csv/x", {}, "Choose another --out"),
        ("test level.csv --out .", {"findings": ""}, "Choose another --out"),
        ("test level.csv --rules r.toml", {"r.toml": "[[rules]"}, "r.toml"),
        ("test level.csv", {"playprobe.toml": "sede = 1"}, "Did you mean 'seed'?"),
        ("test", {"playprobe.toml": 'target = "a\\u0000.csv"'}, "'target' has a NUL"),
        (f"test {'a' * 300}.csv", {}, "name too long"),
        ("test python:game.py:mak", {"game.py": "make = dict"}, "Did you mean 'make'?"),
        ("test python:g.py:f --set sise=2", {"g.py": "def f(size=1): ..."}, "mean 'size'?"),
        ("test python:g.py:f --set size=x", {"g.py": "def f(size=1): ..."}, "valid integer"),
        ("test python:g.py:f", {"g.py": "def f(): ..."}, "without traits, reset"),
        ("replay f.json", {"f.json": "{"}, "f.json, line 1"),
        ("replay f.json", {"f.json": "[]"}, "Give a file from the findings folder"),
        ("replay f.json", {"f.json": '{"format": 99}'}, "newer than this Playprobe"),
    ],
)
def test_bad_input_is_named(arguments, files, message, playprobe, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = playprobe(*arguments.split())
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_a_target_that_will_not_start_is_no_answer(playprobe, tmp_path):
    (tmp_path / "game.py").write_text("def make():\n    raise OSError('no licence')")
    done = playprobe("test", "python:game:make")
    assert (done.returncode, "no licence" in done.stderr) == (3, True)
