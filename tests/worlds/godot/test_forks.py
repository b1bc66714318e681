"""Snapshots of a Godot 4 game."""

import psutil

from playprobe.core.action import Hold
from playprobe.core.incident import Kind
from tests.worlds.godot.test_godot4 import buttons, game, opened

GAME = """
    extends Control
    var thread := Thread.new()
    var go := Semaphore.new()
    var file
    @onready var first_process := OS.get_process_id()
    func _ready():
        thread.start(func(): go.wait(); return "joined")
    func _on_save():
        print(">", randi(), " saved before: ", FileAccess.file_exists("user://a/save"))
        DirAccess.make_dir_absolute("user://a")
        FileAccess.open("user://a/save", FileAccess.WRITE).store_8(1)
    func _on_join():
        go.post()
        WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(print.bind(">task")))
        print(">", thread.wait_to_finish())
    func _on_open():
        file = FileAccess.open("user://log", FileAccess.WRITE)
    func _on_crash():
        OS.kill(OS.get_process_id())
    func _on_picky():
        if OS.get_process_id() != first_process: _on_crash()
"""


def opened_game(folder):
    return opened(game(folder, GAME, buttons("Save", "Join", "Open", "Crash", "Picky")))


def click(world, name):
    faults = world.step({"player": Hold(("mouse:left",), 3, 3, at=f"Main/{name}")})
    return [fault.kind for fault in faults] + [x for x in world.logged() if x.startswith(">")]


def test_a_snapshot_has_the_chance_the_saves_and_the_threads_of_its_time(tmp_path):
    before = psutil.Process().children()
    with opened_game(tmp_path) as world:
        world.reset(0)
        start = world.snapshot()
        first = click(world, "Save")
        saved = world.snapshot()
        second = click(world, "Save")
        assert first[0].endswith("false") and second[0].endswith("true")
        for snapshot, expected in [(start, first), (saved, second), (start, first)]:
            world.restore(snapshot)
            assert click(world, "Save") + click(world, "Join") == [*expected, ">task", ">joined"]
        click(world, "Open")
        assert world.snapshot() is None, "copies would share the open file"
    assert psutil.Process().children() == before


def test_a_crash_of_a_fork_counts_only_if_a_new_engine_crashes_too(tmp_path):
    with opened_game(tmp_path) as world:
        world.reset(0)
        start = world.snapshot()
        assert (click(world, "Crash"), world.doubts()) == ([Kind.CRASH], [])
        world.restore(start)
        assert click(world, "Picky") == []
        assert "snapshots=false" in world.doubts()[0]
        world.restore(start)
        assert (click(world, "Picky"), world.snapshot()) == ([], None)
