import math

from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.geometry import flat_distance
from playprobe.navigation.floor import Floor
from playprobe.navigation.paths import Steps, cheapest_path
from playprobe.navigation.steering import Headway, stride_towards

POINTS = st.tuples(*[st.integers(-9, 9)] * 3)


def test_a_survey_asks_once_for_each_place_and_keeps_a_drop_one_way():
    floor, asked = Floor(1), []

    def eastward(point):
        asked.append(point)
        return [(point[0] + 1, 0, 0)] * (point[0] < 3)

    floor.survey((2, 0, 0), eastward)
    floor.survey((0, 0, 0), eastward)
    assert sorted(asked) == floor.reachable((0, 0, 0)) == [(x, 0, 0) for x in range(4)]
    assert floor.near((1.2, 0, 0), 1) == [(1, 0, 0), (2, 0, 0), (0, 0, 0)]
    assert floor.place((0, 0, 0), ((1, 0, 0),)) is floor.places[0, 0, 0]
    assert cheapest_path(Steps(floor.places), (0, 0, 0), {(3, 0, 0)}) == sorted(asked)
    assert cheapest_path(Steps(floor.places), (3, 0, 0), {(0, 0, 0)}) is None


@given(POINTS, POINTS, st.integers(1, 9))
def test_a_stride_goes_straight_and_never_past_its_goal(feet, goal, length):
    end, away = stride_towards(feet, goal, length), flat_distance(feet, goal)
    assert math.isclose(flat_distance(feet, end), min(length, away))
    assert math.isclose(math.dist(feet, end) + math.dist(end, goal), math.dist(feet, goal))


def test_dithering_is_no_headway_but_creeping_is():
    dithering, creeping = Headway(1, 10), Headway(1, 10)
    for step in range(1, 7):
        dithering.note(10 + 2 * (step % 2))
        creeping.note(10 - 0.6 * step)
    assert (dithering.stalled, creeping.stalled) == (6, 0)
