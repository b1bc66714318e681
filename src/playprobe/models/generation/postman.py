"""Adds the free edges that tests still miss, at the least cost in edges taken twice.

Free edges change no value that a guard reads, so a round of them fits in wherever a test passes.
The edges to repeat are a minimum-cost flow, as in the directed Chinese postman problem.
"""

from collections import Counter, defaultdict

import networkx as nx

from playprobe.core.graphs import euler_trail
from playprobe.models.generation.graph import Edge, Path
from playprobe.models.generation.regions import View

_ANYWHERE = -1
_WORTH_A_SOLVER = 3_000
"""Edges. NetworkX takes 30 times as long for 10 times as many, and SciPy long to import."""


def complete(view: View, paths: list[Path], goals: set[int]) -> None:
    """Each goal lies on an inner edge of a region that some path visits."""
    missing = goals.difference(goal for path in paths for edge in path for goal in edge.goals)
    unused: dict[int, list[Edge]] = defaultdict(list)
    last_in = {view.region[_end(path)]: path for path in paths}
    for region, prizes in enumerate(view.prizes):
        inner = [move.edge for move in prizes if move.edge in view.inner]
        if wanted := list({e.goals: e for e in inner if missing.issuperset(e.goals)}.values()):
            missing.difference_update(goal for edge in wanted for goal in edge.goals)
            # A path that ends here need not come back.
            start = _end(last_in[region]) if region in last_in else None
            for edge in wanted + _repeats(inner, wanted, start):
                unused[edge.source].append(edge)
    for path in last_in.values():
        path += euler_trail(_end(path), unused)
    for path in paths:
        rounds = [(edge, *euler_trail(edge.target, unused)) for edge in path]
        path[:] = euler_trail(0, unused) + [edge for each in rounds for edge in each]


def _end(path: Path) -> int:
    return path[-1].target if path else 0


def _repeats(inner: list[Edge], wanted: list[Edge], start: int | None) -> list[Edge]:
    """With these, every node is left as often as it is entered, but for the ends of a trail."""
    demand = Counter(edge.source for edge in wanted)
    demand.subtract(edge.target for edge in wanted)
    between = {(edge.source, edge.target): edge for edge in inner if edge.source != edge.target}
    network: nx.DiGraph[int] = nx.DiGraph()
    network.add_edges_from(between, weight=1)
    if start is not None:
        demand.update({start: -1, _ANYWHERE: 1})
        network.add_edges_from((node, _ANYWHERE) for node in {start, *network})
    if not any(demand.values()):
        return []
    nx.set_node_attributes(network, demand, "demand")
    flow = nx.min_cost_flow(network) if len(between) < _WORTH_A_SOLVER else _solved(network)
    return [edge for (source, target), edge in between.items() for _ in range(flow[source][target])]


def _solved(network: "nx.DiGraph[int]") -> dict[int, dict[int, int]]:
    """The cheapest flow as a linear program, whose corners are whole numbers."""
    from scipy.optimize import linprog

    edges = list(network.edges(data="weight", default=0))
    amounts = linprog(
        [weight for *_, weight in edges],
        A_eq=nx.incidence_matrix(network, oriented=True),
        b_eq=[demand for _, demand in network.nodes(data="demand", default=0)],
        method="highs-ds",
    ).x
    flow: dict[int, dict[int, int]] = defaultdict(dict)
    for (source, target, _), amount in zip(edges, amounts, strict=True):
        flow[source][target] = round(amount)
    return flow
