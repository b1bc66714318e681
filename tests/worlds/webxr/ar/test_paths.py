import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe.core.errors import InputError
from playprobe.core.options import parse_options
from playprobe.worlds.webxr.ar.directions import (
    AHEAD,
    RIGHT,
    UP,
    about,
    level,
)
from playprobe.worlds.webxr.ar.measures import Part, overlap, stance
from playprobe.worlds.webxr.ar.options import GALLERY, AROptions
from playprobe.worlds.webxr.ar.paths import fitted, from_gallery
from playprobe.worlds.webxr.ar.room import Room
from playprobe.worlds.webxr.ar.screen import eccentricity, tappable
from playprobe.worlds.webxr.ar.tracks import read_track
from playprobe.worlds.webxr.packages import Packages
from tests.worlds.webxr.apps import ROOT
from tests.worlds.webxr.ar.phones import ROOMS

RECORDINGS = ROOT.parent / "shared/recordings"
SECONDS = np.linspace(0, 10, 41)
WALK = np.column_stack([SECONDS / 2, np.sin(SECONDS) / 10, -SECONDS / 4])
LOOKS = level(0.4 + SECONDS / 4, np.full(41, -0.5))
QUATERNIONS = LOOKS.as_quat()
CUBE = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], float)


@pytest.fixture(scope="module")
def rooms():
    return {name: Room.load(name, Packages()) for name in ROOMS}


def written(path, positions=WALK, turns=QUATERNIONS, header="", delimiter=","):
    np.savetxt(path, np.column_stack([SECONDS, positions, turns]), "%.6f", delimiter, "\n", header)
    return path


def assert_is_the_walk(track):
    assert track.positions == pytest.approx(WALK, abs=1e-3)
    assert track.turns.approx_equal(LOOKS, atol=1e-4).all()


def assert_stays_clear(path, room):
    ways = np.diff(path.positions, axis=0, prepend=room.stand[None])
    assert room.cast(path.positions - ways, ways)[0].min() > 1
    assert room.clearance(path.positions).min() > 0.1


@pytest.mark.parametrize("name", GALLERY)
def test_the_gallery_stays_clear_of_every_room_and_shows_a_level_surface(rooms, name):
    for room in rooms.values():
        path = from_gallery(name, room)
        assert_stays_clear(path, room)
        assert {"floor", "table"} & tappable(room, path.at(0)).keys()
        assert path.at(path.duration + 1).turn.approx_equal(path.at(1).turn)


def test_panning_looks_away_from_all_that_it_shows(rooms):
    for room in rooms.values():
        poses = [from_gallery("pan", room).at(seconds) for seconds in range(12)]
        for spot in (spot for pose in poses for spot in tappable(room, pose).values()):
            assert max(eccentricity(pose, spot) for pose in poses) > 1.2


@pytest.mark.parametrize("is_inverse", [False, True])
@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize(
    "camera", [(RIGHT, UP, -AHEAD), (RIGHT, -UP, AHEAD), (AHEAD, -RIGHT, UP)], ids=range(3)
)
def test_the_axes_of_a_track_are_worked_out(tmp_path, camera, up, is_inverse):
    quarters = [about(axis, n * np.pi / 2) for axis in np.eye(3) for n in range(4)]
    mounts = (a * b for a in quarters for b in quarters)
    mount = next(turn for turn in mounts if np.allclose(turn.apply(np.eye(3)), camera))
    world = about(RIGHT, np.pi / 2 * (up == "z"))
    positions, turns = world.apply(WALK), world * LOOKS * mount
    if is_inverse:
        positions, turns = -turns.inv().apply(positions), turns.inv()

    assert_is_the_walk(
        read_track(written(tmp_path / "t.csv", positions, turns.as_quat()), AROptions())
    )


@pytest.mark.parametrize(
    ("scale", "header", "options"),
    [
        (100, "", {}),
        (1000, "", {}),
        (1000, "time,x (mm),y (mm),z (mm),qx,qy,qz,qw", {}),
        (2, "", {"path_scale": 0.5}),
    ],
)
def test_so_is_its_unit(tmp_path, scale, header, options):
    file = written(tmp_path / "t.csv", WALK * scale, header=header)

    assert_is_the_walk(read_track(file, AROptions(**options)))


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_path(tmp_path):
    names = "Time;Position.X;Position.Y;Position.Z;Rot W;Rot X;Rot Y;Rot Z"
    file = written(tmp_path / "t.csv", turns=np.roll(QUATERNIONS, 1, axis=1), delimiter=";")
    rows = file.read_text().replace(".", ",")
    file.write_text(f"\ufeffMy walk\n{names}\n{rows}11;;;;;;;\n\n", newline="\r\n")

    assert_is_the_walk(read_track(file, AROptions()))


def test_a_track_that_is_too_large_is_shrunk_and_never_jumps(rooms, tmp_path):
    track = read_track(written(tmp_path / "t.tum", delimiter=" "), AROptions())
    for room in rooms.values():
        path = fitted(track, room)
        assert_stays_clear(path, room)
        assert "shrunk" in path.notes[-1]
        assert path.at(10.5).position == pytest.approx(path.at(9.5).position)


@pytest.mark.skipif(not RECORDINGS.is_dir(), reason="needs the third-party recordings")
@pytest.mark.parametrize("name", ["tango_nero.csv", "freiburg1_xyz-groundtruth.txt"])
def test_real_tracks_are_held_level_look_down_and_fit(rooms, name):
    track = read_track(RECORDINGS / name, AROptions())

    assert np.abs(track.turns.apply(RIGHT)[:, 1]).mean() < 0.1
    assert -0.8 < track.turns.apply(AHEAD)[:, 1].mean() < -0.2
    assert np.ptp(track.positions[:, 1]) < 1.2
    assert_stays_clear(fitted(track, rooms["office_small"]), rooms["office_small"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "time,x,y,z\n0,1,2,3\n1,1,2,3\n", "no column for qx, qy, qz, qw"),
        ("t.csv", "0,0,0,0,0,0,0,1\n", "needs two poses"),
        ("t.csv", "0,0,0,0,1,5,5,5\n1,0,0,0,1,5,5,5\n", "no unit quaternion"),
        ("t.csv", "0,0,0,0,0,0,0,1\n90000,0,0,0,0,0,0,1\n", r"time \(ms\)"),
        ("t.json", json.dumps({"format": 2, "poses": []}), "newer than this Playprobe"),
        ("t.json", json.dumps({"format": 1, "poses": []}), "needs two poses"),
        ("t.json", "[1, 2]", "playprobe record"),
    ],
)
def test_a_bad_track_is_refused_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)

    with pytest.raises(InputError, match=cause):
        read_track(tmp_path / name, AROptions())


def test_names_are_taken_in_any_case_and_wrong_ones_are_answered_with_the_right_ones():
    (options,) = parse_options({"room": "Office Small", "path": "Circle"}, AROptions)

    assert (options.room, options.path) == ("office_small", "circle")
    with pytest.raises(InputError, match="music_room"):
        parse_options({"room": "kitchen"}, AROptions)
    with pytest.raises(InputError, match="approach"):
        parse_options({"path": "orbit"}, AROptions)


def triples(low, high):
    return st.tuples(*[st.floats(low, high)] * 3).map(np.array)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(triples(0.1, 1), triples(0.1, 1), triples(-1, 1), triples(-3, 3))
def test_the_overlap_of_two_boxes_is_the_least_along_their_sides(first, second, offset, angles):
    turn = level(*angles[:2]) * about(AHEAD, angles[2])
    a, b = (
        [Part(turn.apply(corners), turn.apply(np.eye(3)))]
        for corners in (CUBE * first, CUBE * second + offset)
    )

    naive = max(0, np.minimum(first - offset, offset + second).min())
    assert overlap(a, b) == pytest.approx(naive, abs=1e-9)


def test_round_objects_whose_boxes_meet_do_not_overlap():
    rim = about(UP, np.linspace(0, 2 * np.pi, 33)).apply(0.1 * RIGHT)
    post = np.vstack([rim, rim + UP])
    near, touching = ([Part(post + gap * (1 - UP), np.eye(3))] for gap in (0.15, 0.1))

    assert overlap([Part(post, np.eye(3))], near) == 0
    assert overlap([Part(post, np.eye(3))], touching) == pytest.approx(0.059, abs=0.002)


@pytest.mark.parametrize(("lift", "lean"), [(0, 0), (0.1, 0), (-0.04, 0), (0, 20), (0, 180)])
def test_a_gap_and_a_tilt_are_measured_from_the_table(rooms, lift, lean):
    room, turn = rooms["meeting_room"], about(RIGHT, np.radians(lean))
    points = turn.apply(CUBE / 10)
    points += room.focus + (lift - points[:, 1].min()) * UP

    assert stance(room, points, turn.apply(UP)) == pytest.approx((lift, lean), abs=0.01)
