import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.geometry import Box
from playprobe.navigation.sight import in_sight

cells = st.tuples(*[st.integers(-3, 3)] * 3)
# Off the grid, so that no ray grazes an edge.
points = cells.map(lambda cell: (cell[0] + 0.113, cell[1] + 0.271, cell[2] - 0.377))


@given(points, points, st.lists(cells, max_size=12))
def test_a_target_is_hidden_if_a_walk_along_the_ray_enters_a_box(eye, target, centres):
    boxes = [Box.around(centre, (1, 1, 1)) for centre in centres]
    between = [box for box in boxes if not (box.contains(eye) or box.contains(target))]
    ray = np.linspace(eye, target, 5000)
    hidden = any(((ray > low) & (ray < high)).all(axis=1).any() for low, high in between)

    (seen,) = in_sight(eye, np.array([target]), np.array(boxes, float).reshape(-1, 2, 3))

    assert seen != hidden
    assert any(box.crosses(eye, target) for box in between) == hidden


def test_many_lines_at_once_fare_as_each_does_alone():
    random = np.random.default_rng(0)
    targets, lows = random.uniform(-9, 9, (2, 300, 3))
    boxes = np.stack([lows, lows + random.uniform(0.1, 2, (300, 3))], axis=1)
    alone = [in_sight((0, 0, 0), target[None], boxes).item() for target in targets]
    assert in_sight((0, 0, 0), targets, boxes).tolist() == alone
    assert 20 < sum(alone) < 280
