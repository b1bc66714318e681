import json

import pytest

import playprobe
from playprobe import Exit
from playprobe.core.action import Move
from playprobe.core.incident import Fault
from tests.worlds.godot import games
from tests.worlds.godot.studio import WALKER, Scene, messages, play, project, walking

IN_THE_SCRIPT = "res://bug.gd:"


@pytest.mark.parametrize(
    ("style", "steps", "bug", "guess"),
    [
        (games.captured_mouse, 400, IN_THE_SCRIPT, "turns with the mouse"),
        (games.third_person, 150, IN_THE_SCRIPT, "relative to the camera"),
        (games.ball, 250, IN_THE_SCRIPT, "The player is Ball. It moves with ui_up"),
        (games.tank, 150, IN_THE_SCRIPT, "turns with key:A and key:D"),
        (games.menus, 150, IN_THE_SCRIPT, "The player is Player."),
        (games.grid_map, None, "The player falls through ResearchLab", "jumps 1.3 high with jump"),
    ],
)
def test_the_bug_is_found_and_nothing_else(tmp_path, style, steps, bug, guess):
    result = play(style(tmp_path / "game"), tmp_path / "out", steps)
    assert [message[: len(bug)] for message in messages(result)] == [bug]
    assert guess in " ".join(result.notes)


@pytest.mark.parametrize(
    ("code", "note"),
    [
        ("get_tree().quit()", "The game quit."),
        ("body.frozen = true; get_parent().add_child(TextureRect.new())", "took the controls away"),
    ],
)
def test_the_end_of_a_game_is_no_bug(tmp_path, code, note):
    result = play(games.room(tmp_path / "game", code), tmp_path / "out", steps=60)
    assert (result.exit, result.findings) == (Exit.PASSED, [])
    assert note in " ".join(result.notes)


def test_a_node_that_a_script_made_and_never_named_goes_by_its_class(tmp_path):
    spawns = """
    func _ready():
        var zone = Area.new()
        zone.add_child($"../Bug/Shape".duplicate())
        zone.translation = Vector3(-1.5, 0.5, 1.5)
        zone.connect("body_entered", self, "_found")
        get_parent().call_deferred("add_child", zone)
    func _found(body):
        if body == self:
            get_node_or_null("Nothing").explode()
    """
    game = games.room(tmp_path / "game", "pass", player=WALKER + spawns)
    result = play(game, tmp_path / "out", steps=200)
    assert [message[:16] for message in messages(result)] == ["res://player.gd:"]
    assert result.coverage["interactables"].covered == 2


def test_a_level_that_was_not_played_is_no_pass(tmp_path):
    game = games.room(tmp_path / "game", 'get_tree().change_scene("res://next.tscn")')
    (game / "next.tscn").write_text((game / "level.tscn").read_text())
    result = play(game, tmp_path / "out", steps=30)
    assert result.exit is Exit.NO_ANSWER
    assert "the game has more: res://next.tscn" in result.doubts[0]


def test_the_walker_follows_the_search_and_finds_an_open_edge(tmp_path):
    level = Scene()
    level.box("Floor", (0, -0.5, 0), (3, 1, 3))
    level.player(WALKER)
    game = project(tmp_path / "game", level)
    result = play(game, tmp_path / "out", steps=None, agent="auto", grace=2)
    assert [message[:33] for message in messages(result)] == ["The player can fall off the level"]


def test_the_walker_starts_in_each_level_that_the_search_got_into(tmp_path):
    first, second = Scene(), Scene()
    first.room(4, 4)
    first.trigger("Exit", (1.5, 0.5, 1.5), 'get_tree().change_scene("res://roof.tscn")')
    second.box("Floor", (0, -0.5, 0), (3, 1, 3))
    for level in first, second:
        level.player()
    game = project(tmp_path / "game", {"level.tscn": first, "roof.tscn": second})
    result = playprobe.play(game, out=tmp_path / "out", options={"grace": 2}, shrink_seconds=3)
    [finding] = result.findings
    assert finding.message.startswith("In res://roof.tscn: The player can fall off the level")
    assert playprobe.replay(file := tmp_path / "out" / finding.replay).exit is Exit.FAILED
    (game / "exit.gd").write_text("extends Area\nfunc _on_entered(_body):\n\tpass\n")
    assert playprobe.replay(file).exit is Exit.NO_ANSWER


def test_a_stored_finding_of_a_menu_with_no_plan_still_fails(tmp_path):
    game = games.menus(tmp_path / "game")
    [finding] = play(game, tmp_path / "out", steps=150).findings
    file = tmp_path / "out" / finding.replay
    file.write_text(json.dumps(json.loads(file.read_text()) | {"plan": {"player": []}}))
    assert playprobe.replay(file).exit is Exit.FAILED


def test_a_script_that_fails_a_while_after_the_players_death_is_found(tmp_path):
    mourns = 'body.queue_free(); yield(get_tree().create_timer(2), "timeout"); body.hide()'
    result = play(games.room(tmp_path / "game", mourns), tmp_path / "out", steps=60)
    assert [message[: len(IN_THE_SCRIPT)] for message in messages(result)] == [IN_THE_SCRIPT]


def test_a_pit_with_a_slow_lift_is_no_trap(tmp_path):
    rides = """
    extends KinematicBody
    var frames = 0
    func _physics_process(delta):
        frames += 1
        translation.y = -3.5 + frames / 6000.0
    """
    level = Scene()
    level.box("Floor", (0, -2, 0), (2, 4, 2))
    level.box("Bottom", (0, -3.5, -2.5), (2, 1, 3))
    for name, x, z, width, depth in ("W", -2, -1, 2, 8), ("E", 2, -1, 2, 8), ("N", 0, -5, 2, 2):
        level.box(name, (x, 0, z), (width, 8, depth))
    level.box("S", (0, 0, 2), (2, 8, 2))
    level.box("Lift", (0, -3.5, -3.5), (1, 0.2, 1), "KinematicBody", script=rides)
    level.player()
    with walking(project(tmp_path / "game", level), jump="none") as world:
        world.reset(0)
        told = [each for _ in range(20) for each in world.step({"player": Move((0, 0, -2))})]
    assert not any(isinstance(each, Fault) for each in told)
    assert "may be a moving platform" in told[-1].message


def two_towers(folder):
    """For a player who cannot steer in the air. A crate leads back up from the floor."""
    runner = """
    extends KinematicBody
    var velocity = Vector3()
    func _physics_process(delta):
        if is_on_floor():
            var x = Input.get_action_strength("move_right") - Input.get_action_strength("move_left")
            var z = Input.get_action_strength("move_back")
            z -= Input.get_action_strength("move_forward")
            velocity = velocity.move_toward(Vector3(x, 0, z).normalized() * 5, 25 * delta)
            velocity.y = 8 if Input.is_action_pressed("jump") else 0
        velocity = move_and_slide(velocity + Vector3.DOWN * 20 * delta, Vector3.UP)
    """
    level = Scene()
    level.box("Floor", (0, -0.5, 0), (9, 1, 13))
    for name, x, z in ("W", -5, 0), ("E", 5, 0), ("N", 0, -7), ("S", 0, 7):
        level.box(name, (x, 5, z), (1, 10, 13) if x else (11, 10, 1))
    level.box("South", (0, 1.1, 3.8), (3, 2.2, 5))
    level.box("North", (0, 1.1, -3.8), (3, 2.2, 5))
    level.box("Crate", (2.5, 0.55, 4.5), (2, 1.1, 3))
    level.trigger("Bug", (0, 3, -4), 'get_node_or_null("Nothing").explode()')
    level.player(runner, at=(0, 2.25, 4.5))
    return project(folder, level)


def test_the_search_learns_to_leap_a_gap_from_a_run(tmp_path):
    result = play(two_towers(tmp_path / "game"), tmp_path / "out", steps=2500, agent="auto")
    assert [message[: len(IN_THE_SCRIPT)] for message in messages(result)] == [IN_THE_SCRIPT]


def test_a_pit_that_running_jumps_lead_out_of_is_no_trap(tmp_path):
    with walking(two_towers(tmp_path / "game")) as world:
        world.reset(0)
        told = [each for _ in range(30) for each in world.step({"player": Move((-4, 0, 4.5))})]
    assert not any(isinstance(each, Fault) for each in told)
    assert "may be a running jump" in told[-1].message
