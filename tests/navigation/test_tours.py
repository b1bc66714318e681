from itertools import pairwise, permutations, product
from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.geometry import degrees_between
from playprobe.navigation.stations import Stations
from playprobe.navigation.tours import Tours, Views

TURN_SPEED = 10


def seconds(views, walking):
    return sum(
        max(walking[a, b], degrees_between(facing, next_facing) / TURN_SPEED)
        for (a, facing), (b, next_facing) in pairwise(views)
    )


@given(st.integers(0, 10**6), st.lists(st.integers(1, 3), min_size=1, max_size=4))
def test_a_tour_is_as_short_as_the_best_of_all_orders_and_viewpoints(seed, counts):
    random = np.random.default_rng(seed)
    spots = random.uniform(0, 24, (6, 2))
    walking = np.linalg.norm(spots[:, None] - spots, axis=2)

    def views(count):
        directions = random.normal(size=(count, 3))
        return Views(
            random.choice(6, count), directions / np.linalg.norm(directions, axis=1)[:, None]
        )

    start, targets = views(1), [views(count) for count in counts]
    first, *layers = ([*zip(*each, strict=True)] for each in (start, *targets))
    stops = Tours(start, targets, walking, TURN_SPEED).best([], 15, Random(0))
    assert sorted(stop.target for stop in stops) == list(range(len(targets)))
    taken = seconds(first + [layers[stop.target][stop.view] for stop in stops], walking)
    routes = (route for order in permutations(layers) for route in product(first, *order))
    # The planner adds up to 2% to each leg, to break ties.
    assert taken <= stops[-1].seconds <= 1.02 * min(seconds(route, walking) for route in routes)


def test_stations_are_those_that_can_be_walked_to_and_walks_go_round():
    a, b, c, island = (0, 0, 0), (3, 0, 0), (3, 0, 4), (1, 0, 1)
    stations = Stations({a: {b: 1}, b: {a: 1, c: 1}, c: {}, island: {}}, a)
    assert sorted(stations.places[index] for index in stations.spread) == [a, b, c]
    assert sorted(stations.along([0, 1])) == [0, 1]
    assert stations.metres([0, 2]).tolist() == [[0, 7], [np.inf, 0]]


def test_the_estimate_of_a_long_walk_goes_round_too():
    hairpin = [*((x, 0, 0) for x in range(40)), *((x, 0, 1) for x in reversed(range(40)))]
    graph = {place: {} for place in hairpin}
    for a, b in pairwise(hairpin):
        graph[a][b] = graph[b][a] = 1
    some = [0, 5, 30, 74, 79]
    truth = np.abs(np.subtract.outer(some, some))
    metres = Stations(graph, hairpin[0]).metres(some)
    assert ((0.8 * truth <= metres) & (metres <= truth)).all()
