from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from playprobe.core.geometry import Box
from playprobe.navigation.cuts import cuts


def points(low, high, shift):
    """The shifts keep points off the planes of the boxes, and rays off their edges."""
    return st.tuples(*(st.integers(low, high).map(lambda n, s=s: n + s) for s in shift))


BOXES = st.builds(Box.around, points(-1, 1, (0, 0, 0)), points(3, 7, (0, 0, 0)))


def by_definition(target, eye, box):
    """The planes through the target and an edge of the face it meets that leave the box whole."""
    target, corners = np.array(target), np.array(list(product(*zip(*box, strict=True))))
    hits = []
    for axis, side in product(range(3), box):
        share = (side[axis] - target[axis]) / (eye[axis] - target[axis])
        point = target + share * (eye - target)
        if share > 0 and np.allclose(box.nearest(point), point):
            hits.append((share, axis, side[axis]))
    _, axis, level = min(hits)
    face = corners[corners[:, axis] == level]
    for a, b in product(face, face):
        if tuple(a) < tuple(b) and np.count_nonzero(a - b) == 1:
            normal = np.cross(a - target, b - target)
            sides = (corners - target) @ normal
            if sides.min() > -1e-9 or sides.max() < 1e-9:
                yield abs((eye - target) @ normal) / np.linalg.norm(normal)


@given(points(-7, 7, (0.13, 0.29, 0.37)), points(-2, 2, (0.071, 0.113, 0.191)), BOXES)
def test_cuts_are_those_of_the_definition(target, through, box):
    eye = tuple(b + 2.3 * (b - a) for a, b in zip(target, through, strict=True))
    assume(box.crosses(target, eye) and not box.contains(target) and not box.contains(eye))
    found = sorted(cut.distance(eye) for cut in cuts(target, eye, [box]))
    assert found == pytest.approx(sorted(by_definition(target, eye, box)))


def test_the_facing_surface_is_the_one_nearest_to_the_target():
    near, far = Box((-1, 0, 2), (1, 4, 3)), Box((-9, 0, 6), (9, 4, 7))
    target, eye = (0, 1, 0), (0, 1, 10)
    assert cuts(target, eye, [far, near]) == cuts(target, eye, [near])
    assert cuts(target, (20, 1, 1), [far, near]) == []


def test_a_walking_camera_can_look_over_a_crate_but_not_over_a_wall():
    def open_to_an_eye(height):
        found = cuts((0, 0.2, 0), (0, 1.6, 9), [Box((-1, 0, 2), (1, height, 3))])
        return [cut.edge_height for cut in found if cut.meets(1.6)]

    assert (open_to_an_eye(1), open_to_an_eye(3)) == ([None, None, 1], [None, None])
