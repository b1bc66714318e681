import json
import os
import signal
from contextlib import closing

import pytest

import playprobe
from playprobe import Exit
from playprobe.core.action import Wait
from playprobe.worlds.godot import KIND
from playprobe.worlds.godot.build import Build
from tests.worlds.godot import games
from tests.worlds.godot.studio import WALKER, WASD, engines, messages, play, walking


@pytest.mark.parametrize(("blow", "kind"), [(signal.SIGKILL, "crash"), (signal.SIGSTOP, "hang")])
def test_an_engine_that_is_killed_or_frozen_is_restarted(tmp_path, blow, kind):
    struck = []

    def strike(progress):
        if not struck:
            struck.extend(engines())
            os.kill(struck[0], blow)

    game, out = games.room(tmp_path / "game"), tmp_path / "out"
    result = playprobe.play(
        game, out=out, steps=300, shrink_seconds=0, options={"timeout": 4}, on_progress=strike
    )
    assert sorted(finding.kind for finding in result.findings) == sorted([kind, "exception"])
    assert all((out / name).stat().st_size for name in ("report.html", "junit.xml", "trace.mcap"))
    assert engines() == []


def test_a_pack_gives_a_short_replay_that_a_fix_passes(tmp_path):
    game = games.room(tmp_path / "game", files={"asset.csv": "keys,en\n"})
    with closing(Build(game, KIND.options())) as build:
        (tmp_path / "game.pck").write_bytes(build.exported.read_bytes())
    result = playprobe.play(tmp_path / "game.pck", out=tmp_path / "out", agent="walker", steps=40)
    assert result.exit is Exit.FAILED
    [file] = (tmp_path / "out" / "findings").glob("*.json")
    finding = json.loads(file.read_bytes())
    assert finding["message"].startswith("res://bug.gd")
    assert [call["entity"] for call in finding["plan"]["player"]] == ["Bug"]
    assert finding["reproduced"] == finding["replays"] > 0
    fixed = games.room(tmp_path / "fixed", "pass")
    assert playprobe.replay(file, target=fixed).exit is Exit.PASSED


def test_the_seed_decides_all_chance_and_nothing_saved_outlasts_a_reset(tmp_path):
    starts = """
    func _ready():
        var dice = RandomNumberGenerator.new()
        dice.randomize()
        randomize()
        var save = File.new()
        print("start ", save.file_exists("user://save"), " ", randi(), " ", dice.randi())
        save.open("user://save", File.WRITE)
    """
    game, lines = games.room(tmp_path, player=WALKER + starts), []
    with walking(game) as world:
        for seed in (1, 1, 2):
            world.reset(seed)
            world.step({"player": Wait()})
            lines += [line for line in world.logged() if line.startswith("start False")]
    assert lines[0] == lines[1] != lines[2]


def test_options_overrule_the_guesses(tmp_path):
    game = games.room(tmp_path / "game", inputs=WASD | {"wave": "V", "cheat": "C"})
    options = {"move": ["move_left", "move_right"], "relative_to": "body", "jump": "none"}
    result = play(
        game, tmp_path / "out", 30, player="Player", use="wave", avoid="log out|B-u-g", **options
    )
    guesses = "move_left, move_right, relative to the body; does not jump; uses things with wave"
    assert guesses in " ".join(result.notes)
    assert messages(result) == []
    assert result.coverage["interactables"].total == 0
