"""The share of things that `playprobe test` uses in games made with Godot XR Tools.

    python benchmarks/godot_xr.py GAME... [--seconds 300] [--steps N] [--agent vrguide] [--seed N]

A copy of each game, beside it, gets an autoload that listens to the toolkit's own signals, so the
count does not rest on what Playprobe believes. A thing is a pickable, a handle, an area button or
a pointer's target that is visible and enabled, and is neither worn nor a panel with no button. It
is used once a hand has grabbed or pressed it. Where the hands cannot grab, pickables do not count.
"""

import argparse
import shutil
from collections import defaultdict
from pathlib import Path

import playprobe

METER = """\
extends Node

var _things = {}
var _told = {}
var _grabber = null

func _enter_tree():
    get_tree().node_added.connect(_admit)

func _admit(node):
    if node.has_method("get_controller") and "grab_distance" in node:
        _grabber = node
    if not node is CollisionObject3D:
        return
    if node.has_signal("grabbed"):
        node.grabbed.connect(func(_it, by): if by.has_method("get_controller"): _tell("used", node))
    elif node.has_signal("button_pressed"):
        node.button_pressed.connect(func(_it): _tell("used", node))
    elif node.has_signal("pointer_event"):
        node.pointer_event.connect(func(event): if event.event_type == 2: _tell("used", node))
    else:
        return
    var room = node
    while room and not room.has_signal("request_load_scene") and not room is XROrigin3D:
        room = room.get_parent()
    if room and not room is XROrigin3D:
        var name = str(room.get_path_to(node)).get_slice("@", 0)
        _things[node.get_instance_id()] = "%s\\t%s" % [room.scene_file_path.get_file(), name]

func _process(_delta):
    for id in _things.keys() if Engine.get_process_frames() % 60 == 0 else []:
        var node = instance_from_id(id)
        if node == null:
            _things.erase(id)
        elif node.is_inside_tree() and node.is_visible_in_tree() and node.get("enabled") != false:
            var buttons = node.get_parent().find_children("*", "BaseButton", true, false)
            var can_be_held = is_instance_valid(_grabber) or not node.has_signal("grabbed")
            if node.can_process() and can_be_held and (buttons or not "screen_size" in node):
                _tell("seen", node)

func _tell(what, node):
    var line = "%s\\t%s" % [what, _things.get(node.get_instance_id())]
    if _things.has(node.get_instance_id()) and not _told.has(line):
        _told[line] = true
        var file = FileAccess.open("LOG", FileAccess.READ_WRITE)
        file.seek_end()
        file.store_line(line)
"""


def metered(game: Path, log: Path) -> Path:
    copy = log.with_name("game")
    shutil.rmtree(log.parent, ignore_errors=True)
    shutil.copytree(game, copy)
    log.touch()
    (copy / "addons" / "meter.gd").write_text(METER.replace("LOG", log.as_posix()))
    with (copy / "project.godot").open("a") as settings:
        settings.write('\n[autoload]\nMeter="res://addons/meter.gd"\n')
    return copy


def measure(game: Path, **budget) -> None:
    log = game.with_name(f"{game.name}-metered") / "log.tsv"
    result = playprobe.play(
        metered(game, log), out=log.with_name("out"), shrink_seconds=0, **budget
    )
    seen, used = defaultdict(set), defaultdict(set)
    for line in log.read_text().splitlines():
        what, room, thing = line.split("\t")
        seen[room].add(thing)
        used[room].update([thing] * (what == "used"))
    for room, things in seen.items():
        missed = ", ".join(sorted(things - used[room]))
        print(f"  {room}: {len(used[room])} of {len(things)}. {missed:.400}")
    share = sum(map(len, used.values())) / max(1, sum(map(len, seen.values())))
    print(f"{game.name}: {share:.0%} used in {len(seen)} rooms with things (target: 90%)")
    functions, played = result.coverage["functions"], result.cost.world_seconds
    print(f"  {functions.covered} of {functions.total} functions in {played:.0f} s of play")
    print("".join(f"  {finding.message:.200}\n" for finding in result.findings), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("games", type=Path, nargs="*")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--agent", default="auto")
    parser.add_argument("--seed", type=int, default=0)
    budget = vars(parser.parse_args())
    if not (games := budget.pop("games")):
        print("Name a game made with Godot XR Tools to run this benchmark.")
    for game in games:
        measure(game.resolve(), **budget)


if __name__ == "__main__":
    main()
