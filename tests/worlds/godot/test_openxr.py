"""A game for a headset, played with the emulated one."""

import shutil
from contextlib import closing

import pytest

import playprobe
from playprobe.core.action import Hold
from playprobe.core.headset import Limb
from playprobe.worlds.godot import KIND
from tests.worlds.godot.studio import EXAMPLES, messages


def test_the_bugs_behind_a_panel_a_carry_and_the_system_menu_are_found(tmp_path):
    result = playprobe.play(EXAMPLES / "workshop", out=tmp_path, steps=600, shrink_seconds=0)
    places = {message.split()[0] for message in messages(result) if message.startswith("res:")}
    assert places == {"res://board.gd:27:", "res://hand.gd:32:", "res://socket.gd:9:"}
    assert result.coverage["interactables"].covered == 3


def test_a_camera_strategy_uses_all_of_the_twin(tmp_path):
    options = {"turn_speed": 180, "patience": 0}
    result = playprobe.play(
        EXAMPLES / "workshop-fixed", out=tmp_path, agent="tour", options=options
    )
    assert (result.findings, result.coverage["interactables"].covered) == ([], 3)
    assert result.coverage["functions"].covered == 10


@pytest.mark.parametrize("avoid", ["nothing", "bell|board"])
def test_no_hand_touches_or_clicks_what_is_avoided(tmp_path, avoid):
    game = shutil.copytree(EXAMPLES / "workshop-fixed", tmp_path / "game")
    scene = (game / "workshop.tscn").read_text()
    (game / "workshop.tscn").write_text(scene.replace("(0, 1.4, 3)", "(0.2, 1.25, -0.8)"))
    (game / "bell.gd").write_text('extends Area3D\nfunc _on_area_entered(_a): push_error("rung")')
    board = 'func click(_at): push_error("clicked")\nfunc _on_colour_pressed(): pass'
    (game / "board.gd").write_text(f"extends StaticBody3D\n{board}")
    holds = [
        Hold((), 30, 2, limbs=(Limb("right", offset=(0, 0, -0.75), glides=True),)),
        Hold(("left:trigger",), 4, 2, limbs=(Limb("left", offset=(0, 0.35, 0)),)),
    ]
    with closing(KIND.open(str(game), KIND.options(avoid=avoid))) as world:
        world.reset(0)
        said = str([world.step({world.traits.agents[0]: each}) for each in [Hold((), 20), *holds]])
    assert ("rung" in said, "clicked" in said) == (avoid == "nothing",) * 2, said
