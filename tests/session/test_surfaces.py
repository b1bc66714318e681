import math

import pytest

from playprobe.core.geometry import Box
from playprobe.core.observation import Observation
from playprobe.session.surfaces import Viewpoints, surfaces_seen

ROOM = Box((-2, -1, -2), (2, 3, 2))
AHEAD = 0, 0, -1
ALL_WAYS = [
    (x / math.hypot(x, y, z), y / math.hypot(x, y, z), z / math.hypot(x, y, z))
    for x in (-1, 0, 1)
    for y in (-1, 0, 1)
    for z in (-1, 0, 1)
    if x or y or z
]


def share(fixed, loose=(), ways=ALL_WAYS, spots=((0, 0, 0),)):
    viewpoints = Viewpoints(eye_height=1)
    for spot in spots:
        for way in ways:
            viewpoints.note(Observation(0, spot, None, (), (), facing=way))
    coverage = surfaces_seen(viewpoints, fixed, loose, spots)
    return coverage.covered / coverage.total


def test_one_look_in_a_cube_sees_the_circle_in_one_face():
    assert share([ROOM], ways=[AHEAD]) == pytest.approx(math.pi / 4 / 6, abs=0.02)
    assert share([ROOM]) == 1


def test_a_wall_hides_half_a_room_until_the_camera_goes_round_it():
    wall = Box((0.1, -1, -2), (0.1, 3, 2))
    assert share([ROOM, wall], spots=[(-1, 0, 0)]) == pytest.approx(0.5, abs=0.03)
    assert share([ROOM, wall], spots=[(-1, 0, 0), (1, 0, 0)]) == 1
    assert share([ROOM], [wall], spots=[(-1, 0, 0)]) == pytest.approx(7 / 8, abs=0.02)


def test_faces_that_are_buried_or_turned_out_of_the_scene_do_not_count():
    shell = [
        Box.around([2 * side * (i == axis) + (i == 1) for i in range(3)], size)
        for axis, size in enumerate([(0.2, 4.2, 4.2), (4.2, 0.2, 4.2), (4.2, 4.2, 0.2)])
        for side in (-1, 1)
    ]
    assert share([*shell, Box((0, 0, 0), (math.nan, 1, 1))]) == 1


def test_a_long_walk_is_judged_from_a_bounded_number_of_eyes():
    viewpoints = Viewpoints(eye_height=1)
    for n in range(10_000):
        viewpoints.note(Observation(0, (n % 100 - 50, 0, n // 100), None, (), (), facing=AHEAD))
    assert 40 < len(viewpoints.grouped()) <= 200
