import struct

import pytest

from playprobe import Exit, InputError, TargetError
from tests.worlds.godot import games
from tests.worlds.godot.studio import Scene, engines, messages, play, project

MAIN_SCENE = '[application]\nrun/main_scene="res://level.tscn"\n'


@pytest.mark.parametrize(
    ("file", "text", "error", "message"),
    [
        ("project.godot", "config_version=4\n", InputError, "name no main scene"),
        ("project.godot", MAIN_SCENE + "x={{\n", InputError, "cannot read .*project.godot at line"),
        ("project.godot", MAIN_SCENE + "physical_scancode=1", TargetError, "saved by Godot 3.4"),
        ("game.csproj", "", InputError, "has C# scripts"),
        ("level.tscn", "[gd_scene", TargetError, "(?s)does not start.*res://level.tscn"),
    ],
)
def test_a_project_that_cannot_run(tmp_path, file, text, error, message):
    game = games.room(tmp_path / "game")
    (game / file).write_text(text)
    with pytest.raises(error, match=message):
        play(game, tmp_path / "out")
    assert engines() == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jump": "jmup"}, "no input action 'jmup'. Did you mean 'jump'"),
        ({"menu": "Start"}, "res://level.tscn has no 'Start'"),
        ({"godot": "no-such-godot"}, "no-such-godot is no program"),
    ],
)
def test_a_wrong_option(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        play(games.room(tmp_path / "game"), tmp_path / "out", **options)


def test_the_walker_alone_on_a_game_with_no_player(tmp_path):
    with pytest.raises(TargetError, match="No input was found to move a player in 3D"):
        play(project(tmp_path / "game", Scene("Main", "Node2D")), tmp_path / "out")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "not a pack"),
        (struct.pack("<4s2I72x2I4s2Q16x", b"GDPC", 1, 3, 1, 4, b"name", 128, 9), "cut short"),
    ],
)
def test_a_file_that_is_no_whole_pack(content, said, tmp_path):
    (tmp_path / "game.pck").write_bytes(content)
    with pytest.raises(InputError, match=said):
        play(tmp_path / "game.pck", tmp_path / "out")


def test_a_player_that_does_not_compile_is_a_finding(tmp_path):
    game = games.room(tmp_path / "game", player="extends KinematicBody\nfunc _ready(:\n")
    result = play(game, tmp_path / "out", steps=5, agent="auto")
    assert [message[:30] for message in messages(result)] == ["res://player.gd:2: Parse Error"]
    assert result.exit is Exit.FAILED
