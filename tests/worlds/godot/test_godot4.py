"""The search on our two Godot 4 games, and what the probe promises of any."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from textwrap import dedent

import pytest

import playprobe
from playprobe import Exit, InputError, TargetError
from playprobe.core.action import Hold
from playprobe.worlds.godot import KIND
from tests.worlds.godot import games
from tests.worlds.godot.studio import EXAMPLES, engines, messages


def game(folder, script, nodes="", settings="", **files):
    """One scene, whose root has the script."""
    scene = '[gd_scene format=3]\n[ext_resource type="Script" path="res://main.gd" id="1"]\n'
    scene += f'[node name="Main" type="Control"]\nscript = ExtResource("1")\n{nodes}'
    main = '[application]\nrun/main_scene="res://main.tscn"\n'
    files |= {"main.tscn": scene, "main.gd": dedent(script).lstrip()}
    folder.mkdir(exist_ok=True)
    for name, text in {"project.godot": f"config_version=5\n{main}{settings}", **files}.items():
        (folder / name).write_text(text)
    return folder


def buttons(*names):
    node = '[node name="{0}" type="Button" parent="."]\noffset_top = {1}\ntext = "{0}"\n'
    wire = '[connection signal="pressed" from="{0}" to="." method="_on_{1}"]\n'
    nodes = (node.format(name, 60 * index) for index, name in enumerate(names))
    return "".join([*nodes, *(wire.format(name, name.lower()) for name in names)])


def opened(folder, **options):
    return closing(KIND.open(str(folder), KIND.options(**options)))


def printed(world, seed, ticks):
    world.reset(seed)
    assert world.step({"player": Hold(ticks=ticks)}) == []
    return [line for line in world.logged() if line.startswith(">")]


def places(result):
    return sorted(re.match(r"res://(\w+)", message)[1] for message in messages(result))


def test_the_bugs_behind_a_maze_a_key_and_a_fight_are_found(tmp_path):
    result = playprobe.play(EXAMPLES / "mine", out=tmp_path, steps=5000, shrink_seconds=0)
    assert places(result) == ["golem", "pause", "trader"]
    assert engines() == []


def test_the_bugs_behind_aimed_shots_are_found(tmp_path):
    result = playprobe.play(EXAMPLES / "outpost", out=tmp_path, steps=4000, shrink_seconds=0)
    assert places(result) == ["drone", "radio"]


def test_a_twin_passes_and_the_next_run_goes_on_from_its_archive(tmp_path):
    twin = EXAMPLES / "mine-fixed"
    first = playprobe.play(twin, out=tmp_path)
    assert (first.exit, first.ended, first.findings) == (Exit.PASSED, "saturated", [])
    assert "SF:golem.gd\nFN:8,_ready:8\nFNDA:1,_ready:8" in (tmp_path / "coverage.lcov").read_text()
    plans = json.loads((tmp_path / "archive.json").read_text())["plans"]
    again = playprobe.play(twin, out=tmp_path, steps=sum(map(len, plans)) + 1)
    assert "The search went on from" in " ".join(again.notes)
    assert again.coverage["lines"].covered > 0.9 * first.coverage["lines"].covered


def test_a_bug_that_takes_a_walk_is_cut_to_a_few_steps_and_exported(tmp_path, playprobe):
    mine = shutil.copytree(EXAMPLES / "mine-fixed", tmp_path / "mine")
    key, upper = mine / "key.gd", mine / "upper.tscn"
    sound, level = key.read_text(), upper.read_text()
    key.write_text(sound.replace("Purse.has_key = true", 'get_node_or_null("Chime").play()'))
    upper.write_text(level.replace("#@.....#.....#....k#", "#@.....#k....#.....#"))
    assert playprobe("test", "mine", "--steps", 900).returncode == Exit.FAILED
    [file] = (tmp_path / "playprobe-out" / "findings").glob("*.json")
    finding = json.loads(file.read_text())
    assert finding["minimal"] and finding["reproduced"] == finding["replays"] == 3
    assert "_on_body_entered (res://key.gd:10)" in finding["detail"]
    assert len(finding["plan"]["player"]) <= 4
    assert playprobe("export", file, "--out", "test_key.py").returncode == Exit.PASSED
    exported = [sys.executable, "-m", "pytest", "test_key.py"]
    assert b"Still there" in subprocess.run(exported, cwd=tmp_path, capture_output=True).stdout
    key.write_text(sound)
    assert playprobe("replay", file).returncode == Exit.PASSED
    upper.write_text(level)
    assert playprobe("replay", file).returncode == Exit.NO_ANSWER, "it no longer gets to the key"


def test_reach_gives_a_plan_and_a_missed_target_is_no_pass(tmp_path):
    script = """
        extends Control
        var points := 0
        func _on_score():
            points += 10
        func _on_idle():
            pass
        func game_won():
            print("never")
    """
    folder = game(tmp_path / "game", script, buttons("Score", "Idle"))
    targets = "_on_idle", "Main.points > 15", "game_wom"
    result = playprobe.play(folder, out=tmp_path / "out", steps=150, reach=targets, min_coverage=0)
    assert [each.reached for each in result.reach] == [True, True, False]
    assert [call.at for call in result.reach[0].plan] == ["Main/Idle"]
    assert result.exit is Exit.NO_ANSWER
    assert "Did you mean 'game_won'?" in result.doubts[0]


def test_counting_changes_neither_behaviour_nor_line_numbers(tmp_path):
    script = """
        extends Control
        var health := 3:
            set(value): health = maxi(value, 0)
        func _ready():
            var said := []
            for n in 4:
                if n == 0: said.append("randomize() # no call")
                elif n == 1:
                    match n:
                        1: said.append([n].map(func(x): return x + 1))
                        _: said.append("never")
                if n > 1: continue
                health -= 2
            said.sort_custom(func(a, b):
                return str(a) < str(b)
            )
            print(">", said, health)
            await get_tree().process_frame
            get_node_or_null("Nothing").fail()
        func unused():
            if health: return
    """
    settings = "[debug]\ngdscript/warnings/untyped_declaration=2\n"
    with opened(game(tmp_path, script, settings=settings)) as world:
        world.reset(0)
        faults = world.step({"player": Hold(ticks=5)})
        assert [fault.message[:17] for fault in faults] == ["res://main.gd:19:"]
        assert '>[[2], "randomize() # no call"]0' in world.logged()
        code = world.code_coverage()
    missed = {
        name: sorted(k for k, ran in items.items() if not ran) for name, items in code.items()
    }
    assert missed["functions"] == ["main.gd:20:1 unused"]
    assert missed["lines"] == ["main.gd:11", "main.gd:21"]
    assert missed["branches"] == [
        "main.gd:11:17 never entered",
        "main.gd:21:5 never entered",
        "main.gd:21:5 never skipped",
    ]


def test_the_seed_decides_chance_clocks_and_the_end_of_a_sound(tmp_path):
    script = """
        extends Control
        func _ready():
            randomize()
            var dice := RandomNumberGenerator.new()
            var start := Time.get_ticks_msec()
            var player := AudioStreamPlayer.new()
            player.stream = AudioStreamWAV.new()
            var silence := PackedByteArray()
            silence.resize(player.stream.mix_rate)
            player.stream.data = silence
            add_child(player)
            player.play()
            await player.finished
            var tenths := (Time.get_ticks_msec() - start) / 100
            print(">", tenths, " ", randi(), " ", dice.randi(), Time.get_unix_time_from_system())
    """
    with opened(game(tmp_path, script)) as world:
        lines = [printed(world, seed, ticks=90) for seed in (1, 1, 2)]
    assert lines[0] == lines[1] != lines[2]
    assert re.match(r">(9|10|11) ", lines[0][0])


def test_a_quit_ends_an_episode_and_neither_a_link_nor_what_is_avoided_is_used(tmp_path):
    script = """
        extends Control
        func _on_quit():
            get_tree().quit()
        func _on_site():
            var error := OS.shell_open("https://example.com")
            print(error, get_viewport().get_texture().get_image().get_size())
        func _on_buy():
            get_node_or_null("Nothing").pay()
    """
    folder = game(tmp_path / "game", script, buttons("Quit", "Site", "Buy"))
    result = playprobe.play(folder, out=tmp_path / "out", options={"avoid": "buy|log out"})
    assert (result.exit, result.findings) == (Exit.PASSED, [])
    assert result.coverage["functions"].undecided == ["main.gd:7:1 _on_buy"]


def test_two_bugs_in_one_helper_differ_and_keep_their_ids_after_an_edit(tmp_path):
    script = """
        extends Control
        func _on_one(): show_price(null)
        func _on_two(): show_price(null)
        func show_price(item):
            print(item.price)
    """
    keys = []
    for text in (script, script.replace("Control", "Control\n        var unrelated := 1")):
        with opened(game(tmp_path, text, buttons("One", "Two"))) as world:
            world.reset(0)
            clicks = (Hold(("mouse:left",), 3, 3, at=f"Main/{name}") for name in ("One", "Two"))
            keys.append([f.key for click in clicks for f in world.step({"player": click})])
    assert keys[0] == keys[1] and len(set(keys[0])) == 2


def test_a_handler_that_cannot_take_its_signal_is_named_with_its_line(tmp_path):
    script = "extends Control\n\nfunc _on_go(surplus):\n\tprint(surplus)\n"
    with opened(game(tmp_path, script, buttons("Go"))) as world:
        world.reset(0)
        (fault,) = world.step({"player": Hold(("mouse:left",), 3, 3, at="Main/Go")})
    assert fault.message.startswith("res://main.gd:3: Error calling from signal 'pressed'")


def test_a_script_that_keeps_others_from_compiling_is_named_with_its_line(tmp_path):
    script = 'extends Control\nconst A = preload("res://helper.gd")\n'
    with opened(game(tmp_path, script, **{"helper.gd": "extends Node\n\nvar = 1\n"})) as world:
        world.reset(0)
        faults = world.step({"player": Hold()})
    assert any(fault.message.startswith("res://helper.gd:3: Parse Error") for fault in faults)


def test_a_path_in_the_wrong_case_says_so(tmp_path):
    script = 'extends Control\nconst A = preload("res://Helper.gd")\n'
    with opened(game(tmp_path, script, **{"helper.gd": "extends Node\n"})) as world:
        world.reset(0)
        faults = world.step({"player": Hold()})
    assert "The file is spelt helper.gd, which matters only on Linux" in faults[0].message


def test_an_import_is_made_once_and_a_blender_file_is_explained(tmp_path, caplog):
    blend = '[ext_resource type="PackedScene" path="res://art/hero.blend" id="2"]\n'
    folder = game(tmp_path / "game", "class_name Main\nextends Control\n", **{"hero.tscn": blend})
    caplog.set_level("INFO", "playprobe")
    for _ in range(2):
        with pytest.raises(TargetError, match=r"hero\.blend, which only an editor with Blender"):
            opened(folder)
    assert len(caplog.records) == 1
    assert not (folder / ".godot").exists()


def test_an_asset_that_git_lfs_has_not_fetched_is_no_bug_of_the_game(tmp_path):
    files = {"hero.png": "version https://git-lfs.github.com/spec/v1\n", "hero.png.import": ""}
    with pytest.raises(InputError, match=r"hero\.png: this is a Git LFS pointer"):
        opened(game(tmp_path, "extends Control\n", **files))


def test_a_game_whose_bindings_are_data_gets_the_usual_keys(tmp_path):
    script = "extends Control\nfunc _input(event):\n\tprint(event is InputEventKey)\n"
    with opened(game(tmp_path, script)) as world:
        world.reset(0)
        assert {"key:W", "key:Space"} < {*world.observe("player").screen.controls}


def test_input_reaches_a_game_in_godot_3_6(tmp_path):
    if not shutil.which("godot3.6"):
        pytest.skip("scripts/godot.sh gets Godot 3.6 only where it gets Godot 4")
    settings = {"steps": 300, "shrink_seconds": 0, "options": {"godot": "godot3.6"}}
    result = playprobe.play(games.room(tmp_path / "game"), out=tmp_path / "out", **settings)
    assert places(result) == ["bug"]


@pytest.mark.parametrize(("version", "printed_line"), [("4.1", ">alone"), ("4.6", ">with Main")])
def test_a_connections_flags_mean_what_they_did_when_it_was_saved(tmp_path, version, printed_line):
    script = """
    extends Control
    func _on_ready(source = null):
        print(">with " + source.name if source else ">alone")
    """
    wire = '[connection signal="ready" from="." to="." method="_on_ready" flags=18]\n'
    features = f'config/features=PackedStringArray("{version}")\n'
    with opened(game(tmp_path, script, wire, features)) as world:
        assert printed(world, 0, 1) == [printed_line]
