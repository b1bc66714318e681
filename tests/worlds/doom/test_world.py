import re
from contextlib import closing
from dataclasses import replace

import pytest

from playprobe.core.action import Detail, Hold, Move, Press, Wait
from playprobe.core.errors import InputError
from playprobe.worlds.doom import KIND, DoomOptions
from tests.wads import Area, door, write_wad

ROOMS = """
    ########
    #@.d.+m#
    ########
"""


def opened(target, **options):
    return closing(KIND.open(str(target), DoomOptions(**options)))


def sights(world):
    return {entity.id for entity in world.observe("player").entities}


def play(world, action, steps):
    for _ in range(steps):
        assert not [each for each in world.step({"player": action}) if hasattr(each, "kind")]


def test_what_is_behind_a_door_is_seen_only_while_it_is_open(tmp_path):
    with opened(write_wad(tmp_path / "a.wad", ROOMS, d=door()), monsters=True) as world:
        world.reset(0)
        assert sights(world) == {"door1"}
        assert world.observe("player").screen.blocks_left == 1
        assert max(place.position[0] for place in world.observe("player").places) < 6.5
        assert {"health_bonus_1", "doom_imp_1"} < {entity.id for entity in world.truth()}
        play(world, Move((7, 0, 1)), 10)
        play(world, Press("door1"), 1)
        play(world, Wait(), 10)
        assert sights(world) == {"door1", "health_bonus_1", "doom_imp_1"}
        world.reset(0)
        assert sights(world) == {"door1"}


def test_holds_play_alike_however_closely_they_are_watched(tmp_path):
    holds = [
        Hold(("move_forward", "run"), 50),
        Hold(("use",), 3, rest=60),
        Hold(("fire", "move_left"), 200, look=(8, 0)),
    ]
    ends = []
    with opened(write_wad(tmp_path / "a.wad", ROOMS, d=door()), monsters=True) as world:
        for detail in (Detail.NONE, Detail.SCREEN):
            world.reset(0)
            used = []
            for hold in holds:
                play(world, replace(hold, detail=detail), 1)
                used += (now := world.observe("player")).used
            ends.append((now.position, now.facing, now.properties))
    assert ends[0] == ends[1]
    assert used == ["door1"] and now.properties["ammo"] < 50


def test_what_is_reached_in_better_health_counts_for_more(tmp_path):
    wad = write_wad(tmp_path / "a.wad", "#######\n#@w..+#\n#######", w=Area(harm=16))
    counts = []
    with opened(wad, monsters=True) as world:
        for steps_in_slime in (0, 30):
            world.reset(0)
            play(world, Move((5, 0, 1)), 4 + steps_in_slime)
            ran = set()
            for _ in range(10):
                play(world, Move((11, 0, 1)), 1)
                ran.update(world.observe("player").screen.ran)
            counts.append(sum("health_bonus_1" in name for name in ran))
    assert counts[0] > counts[1] > 0


@pytest.mark.parametrize(("secrets", "seen"), [(False, set()), (True, {"door1"})])
def test_a_secret_door_passes_for_a_wall(secrets, seen, tmp_path):
    with opened(
        write_wad(tmp_path / "a.wad", ROOMS, d=door(secret=True)), secrets=secrets
    ) as world:
        world.reset(0)
        assert sights(world) == seen


def test_a_shipped_map_is_seen_in_part():
    with opened("doom:Freedoom1/E1M1") as world:
        world.reset(0)
        assert 0 < len(world.observe("player").places) < len(world.blueprint().places) / 10
        assert world.code_coverage()["exit"] == {"the end of the map": False}


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("doom:freedom2/map01", "Did you mean 'freedoom2'"),
        ("doom:freedoom2/map99", "no map 'map99'. There are: MAP01, MAP02"),
        ("doom:missing.wad/map01", "missing.wad: No such file"),
    ],
)
def test_a_wrong_name_is_explained(target, message):
    with pytest.raises(InputError, match=re.escape(message)):
        opened(target)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a WAD file"),
        (lambda data: b"PK\3\4" + data, "unpack it first"),
        (lambda data: data[:-20], "cut short or damaged"),
        (lambda data: data.replace(b"THINGS", b"SOUNDS"), "holds no map"),
        (lambda data: data.replace(b"VERTEXES", b"SCRIPTS\0"), "MAP01: damaged"),
        (lambda data: data[:18] + b"\2" + data[19:], "no start for player 1"),
    ],
)
def test_a_damaged_file_is_explained(damage, message, tmp_path):
    wad = write_wad(tmp_path / "a.wad", ROOMS, d=door())
    wad.write_bytes(damage(wad.read_bytes()))
    with pytest.raises(InputError, match=message):
        opened(wad)
