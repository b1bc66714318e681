import math
from itertools import pairwise, product

from hypothesis import given
from hypothesis import strategies as st

from playprobe.navigation.paths import cheapest_path

POINTS = [(x, 0, z) for x, z in product(range(3), repeat=2)]
points = st.sampled_from(POINTS)


@given(st.dictionaries(st.tuples(points, points), st.integers(0, 5)), points, points, st.booleans())
def test_no_path_is_cheaper(tolls, start, goal, guided):
    graph = {point: {} for point in POINTS}
    for (a, b), toll in tolls.items():
        graph[a][b] = math.dist(a, b) + toll
    best = dict.fromkeys(POINTS, math.inf) | {start: 0}
    for _, (a, b) in product(POINTS, tolls):
        best[b] = min(best[b], best[a] + graph[a][b])

    path = cheapest_path(graph, start, {goal}, (lambda p: math.dist(p, goal)) if guided else None)

    assert (path is None) == (best[goal] == math.inf)
    if path:
        assert (path[0], path[-1]) == (start, goal)
        assert math.isclose(sum(graph[a][b] for a, b in pairwise(path)), best[goal])
