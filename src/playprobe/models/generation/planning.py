"""`plan`: walks from goal to goal, and starts another test where no more are in reach."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from playprobe.models.generation import postman
from playprobe.models.generation.graph import Edge, Path
from playprobe.models.generation.job import Job
from playprobe.models.generation.regions import View, components
from playprobe.models.generation.search import Search
from playprobe.models.generation.shortening import shortened
from playprobe.models.generation.witnesses import QUICK_BOUND, witnesses

_CHOICES = 12
"""How many open edges nearby are weighed against each other."""
_NEARBY = 200
"""Nodes. Beyond them, the first open edge will do."""
_MOST_FOR_THE_POSTMAN = 50_000
"""Edges of one region. Its time grows faster than their number, so larger ones are walked."""


def plan(job: Job) -> None:
    graph = job.graph.without(job.dead)
    job.rule_out(job.open - graph.goals_in_reach())
    tour = _Tour(job, View(graph, graph.guarding))
    try:
        tour.begin_with([])
        for witness in witnesses(job, tour.view, tour.visited):
            tour.begin_with(witness)
    finally:
        job.tests = [[edge.step for edge in path] for path in tour.finished()]


class _Tour:
    """Where all edges are wanted, it only has to visit a region. The postman does the rest."""

    def __init__(self, job: Job, view: View) -> None:
        self.view, self._job = view, job
        self._paths: list[Path] = []
        self._node, self._values = 0, view.graph.initial
        self.visited: set[int] = set()
        """Regions."""
        self._promised: set[int] = set()
        """The goals that are left to the postman."""
        self._component = components(len(view.graph.leaving), view.graph.edges())
        self._within: dict[int, list[Edge]] = defaultdict(list)
        """By component: the edges that do not leave it. The last is open, if any is."""
        for edge in view.graph.edges():
            if self._component[edge.source] == self._component[edge.target]:
                self._within[self._component[edge.source]].append(edge)

    def begin_with(self, path: Path | None) -> None:
        self._paths.append([])
        self._node, self._values = 0, self.view.graph.initial
        self._visit(0)
        while path is not None:
            for edge in path:
                self._take(edge)
            path = None if self._job.is_over else self._onwards()

    def finished(self) -> list[Path]:
        paths = shortened(self.view, self._paths, self._marks) or [[]]
        postman.complete(self.view, paths, self._promised)
        return shortened(self.view, paths, lambda edge: edge.goals)

    def _marks(self, edge: Edge) -> Iterator[Hashable]:
        yield from (goal for goal in edge.goals if goal not in self._promised)
        if (region := self.view.region[edge.target]) != self.view.region[0] and self._promised:
            yield ("region", region)

    def _take(self, edge: Edge) -> None:
        self._paths[-1].append(edge)
        self._node, self._values = edge.target, self.view.moves[edge].after(self._values)
        self._job.cover(edge.goals)
        self._visit(edge.target)

    def _visit(self, node: int) -> None:
        view = self.view
        if (region := view.region[node]) in self.visited:
            return
        self.visited.add(region)
        inner = [move.edge for move in view.prizes[region] if move.edge in view.inner]
        if view.graph.wants_every_edge and len(inner) <= _MOST_FOR_THE_POSTMAN:
            goals = {goal for edge in inner for goal in edge.goals}
            self._promised |= goals
            self._job.cover(goals)

    def _onwards(self) -> Path | None:
        """It leaves a component last, since there is no way back."""
        within = self._within[self._component[self._node]]
        while within and not self._is_open(within[-1]):
            within.pop()
        staying = within and self._towards(lambda edge: self._is_open(edge) and self._stays(edge))
        return staying or self._towards(self._is_open)

    def _towards(self, is_wanted: Callable[[Edge], bool]) -> Path | None:
        if edge := min(self._nearby(is_wanted), key=self._reluctance, default=None):
            return self.view.joined(self._node, [edge])
        job = self._job
        search = Search(self.view, job.budget, self._node, self._values, is_wanted)
        return search.find(job.open, min(QUICK_BOUND, job.budget.bound))

    def _nearby(self, is_wanted: Callable[[Edge], bool]) -> Path:
        view, found = self.view, Path()
        for seen, node in enumerate(view.around(self._node)):
            wanted = filter(is_wanted, view.graph.leaving[node])
            found += (edge for edge in wanted if view.moves[edge].is_enabled(self._values))
            if len(found) >= (_CHOICES if seen < _NEARBY else 1):
                break
        return found[:_CHOICES]

    def _reluctance(self, edge: Edge) -> int:
        """Finish a region, then go on to new ones, and go back last, as in a depth-first walk."""
        if (region := self.view.region[edge.target]) == self.view.region[edge.source]:
            return 0
        return 2 if region in self.visited else 1

    def _is_open(self, edge: Edge) -> bool:
        return not self._job.open.isdisjoint(edge.goals)

    def _stays(self, edge: Edge) -> bool:
        return self._component[edge.target] == self._component[self._node]
