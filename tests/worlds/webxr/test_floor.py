from hypothesis import given
from hypothesis import strategies as st

from playprobe.worlds.webxr.floor import Area, PageFloor

AREA = Area(-3, -3, 3, 3)
solids = st.frozensets(st.tuples(st.integers(-8, 8), st.integers(-8, 8)), max_size=25)


def exits(floor):
    return {point: place.exits for point, place in floor.places.items()}


@given(st.lists(st.tuples(solids, st.sampled_from([0.0, 2.0])), min_size=2, max_size=4))
def test_a_patched_floor_equals_one_laid_afresh(layouts):
    floor, known = None, {}
    for solid, level in layouts:
        floor = PageFloor(AREA, level, solid, frozenset(), known, floor)
        assert exits(floor) == exits(PageFloor(AREA, level, solid, frozenset(), {}, None))
