from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.navigation.mesh import Mesh


def slab(x0, z0, x1, z1, low=0.0, high=None):
    """Two triangles that wind opposite ways, and rise along x."""
    high = low if high is None else high
    a, b, c, d = (x0, low, z0), (x1, high, z0), (x1, high, z1), (x0, low, z1)
    return [(a, b, c), (a, d, c)]


def test_a_walk_crosses_a_side_that_shares_no_corner():
    mesh = Mesh([*slab(0, 0, 40, 40), *slab(40.001, 7, 45, 8)], climb=0.4)
    assert mesh.walk((1, 0, 7.5), 43, 0) == 0
    assert mesh.walk((1, 0, 9), 43, 0) is None


def test_a_walk_climbs_a_ramp_but_no_wall():
    ramp, top = slab(2, 0, 3, 1, 0, 1), slab(3, 0, 5, 3, 1)
    mesh = Mesh([*slab(0, 0, 2, 1), *ramp, *top, *slab(0, 2, 3, 3)], climb=0.4)
    assert mesh.walk((1, 0, 0.5), 1.5, 0) == pytest.approx(0.5)
    assert mesh.walk((1, 0, 0.5), 3, 0) == pytest.approx(1)
    assert mesh.walk((1, 0, 2.5), 3, 0) is None


def test_storeys_stay_apart():
    mesh = Mesh([*slab(0, 0, 9, 9), *slab(0, 0, 4, 9, 3), [(1, 7, 1)] * 3], climb=0.4)
    assert set(mesh.heights(1, 1)) == {0, 3}
    assert mesh.walk((1, 0, 2), 6, 0) == 0
    assert mesh.walk((1, 3, 2), 6, 0) is None


CELLS = list(product(range(4), repeat=2))


@given(st.sets(st.sampled_from(CELLS), max_size=5), *[st.sampled_from(CELLS)] * 2)
def test_a_walk_succeeds_when_every_point_of_it_is_on_a_floor(holes, start, end):
    floors = set(CELLS) - holes
    mesh = Mesh([t for x, z in floors for t in slab(x, z, x + 1, z + 1)], climb=0.4)
    # Off centre, so that no walk grazes a corner.
    x, z, dx, dz = start[0] + 0.37, start[1] + 0.58, end[0] - start[0], end[1] - start[1]
    crossed = {(int(x + dx * i / 1000), int(z + dz * i / 1000)) for i in range(1001)}
    assert (mesh.walk((x, 0, z), dx, dz) is not None) == (crossed <= floors)
