from typing import NamedTuple

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.graphs import breadth_first, components, euler_trail, shortest_path

nodes = st.integers(0, 5)
graphs = st.lists(st.tuples(nodes, nodes)).map(lambda edges: nx.DiGraph([(0, 0), *edges]))


class Edge(NamedTuple):
    source: int
    target: int


@given(graphs, nodes)
def test_the_searches_agree_with_networkx(graph, goal):
    depths = nx.single_source_shortest_path_length(graph, 0)
    assert [depths[node] for node in breadth_first([0], graph.successors)] == [*depths.values()]

    way = shortest_path(0, lambda node: ((node, end) for end in graph[node]), goal.__eq__)
    assert (way and len(way)) == (max(1, depths[goal]) if goal in depths else None)
    assert all(graph.has_edge(*step) for step in way or ())

    expected = nx.strongly_connected_components(graph)
    assert sorted(map(sorted, components(graph, graph.successors))) == sorted(map(sorted, expected))


@given(st.lists(nodes), st.randoms())
def test_a_round_trip_is_put_together_from_its_shuffled_edges(stops, rng):
    edges = list(map(Edge, [0, *stops], [*stops, 0]))
    rng.shuffle(edges)
    trail = euler_trail(0, {node: [e for e in edges if e.source == node] for node in range(6)})
    assert sorted(trail) == sorted(edges)
    assert [edge.source for edge in trail] == [0, *(edge.target for edge in trail[:-1])]
