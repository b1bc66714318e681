import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe.campaigns.routes.likeness import Likeness, sides
from playprobe.core.geometry import Box

START, END = (0, 5), (10, 5)
HALL = Likeness([Box((4, 0, 4), (6, 2, 6))], END, in_metres=True)
CORNERS = st.lists(st.tuples(st.integers(0, 10), st.integers(0, 10)), max_size=6)


def track(*corners):
    return np.array([START, *corners, END], float)


def alike(one, other, likeness=HALL):
    return likeness.are_alike(likeness.shape(track(*one)), likeness.shape(track(*other)))


@settings(max_examples=60)
@given(CORNERS, CORNERS)
def test_sides_differ_where_two_tracks_wind_round_the_point(one, other):
    middle = np.array([[math.pi, math.e]])
    loop = np.vstack([track(*one), track(*other)[::-1]]) - middle
    angles = np.unwrap(np.arctan2(*loop.T))
    windings = round((angles[-1] - angles[0]) / math.tau)
    assert (sides(track(*one), middle) != sides(track(*other), middle))[0] == windings % 2


def test_only_the_side_counts_and_not_the_berth_or_a_lap():
    assert alike([(5, 7)], [(1, 10), (9, 10)])
    assert not alike([(5, 7)], [(5, 3)])
    assert alike([(5, 7)], [(2, 8), (8, 8), (8, 2), (3, 2), (3, 9), (9, 9)])


def test_without_walls_routes_must_part_far():
    field = Likeness([], END, in_metres=True)
    assert alike([(5, 5)], [(5, 6)], field)
    assert not alike([(5, 5)], [(5, 10)], field)
