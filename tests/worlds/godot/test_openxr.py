"""A game for a headset, played with the emulated one."""

import playprobe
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
