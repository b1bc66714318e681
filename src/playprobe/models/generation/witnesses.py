"""Finds a path from the start to a goal, or proves that there is none.

Where the whole model has too many configurations, a goal is sought with no variable tracked. If a
guard blocks the path found, its variables are tracked too, and the search is repeated (abstraction
refinement, after Clarke and others, 2000). A view allows all that the model does, so a goal that
an exhausted search of any view has not met is infeasible.
"""

from collections import Counter
from collections.abc import Iterator
from collections.abc import Set as AbstractSet

from playprobe.models.generation.distances import distance_to
from playprobe.models.generation.graph import Path, Variables
from playprobe.models.generation.job import Job
from playprobe.models.generation.regions import View
from playprobe.models.generation.search import Search

QUICK_BOUND = 2_000
_GROWTH = 5
_AIMS_IN_VAIN = 16
"""With one bound. No two share a search, so many would starve the searches that all share."""
_SEARCHES_KEPT = 2
"""Of full size, beside the one at work. Others are begun again when they are needed."""


def witnesses(job: Job, whole: View, visited: AbstractSet[int]) -> Iterator[Path]:
    """Paths to open goals, which the caller covers. Goals that have none are ruled out.

    All goals get a small bound before any gets a large one, so a hard one starves no other.
    """
    graph, budget = whole.graph, job.budget
    searches: dict[Variables, Search] = {}
    """The last used comes last."""
    misses: Counter[int] = Counter()

    def seek(goals: set[int], tracked: Variables, bound: int) -> Path | None:
        if (search := searches.pop(tracked, None)) is None:
            view = whole if tracked == whole.tracked else View(graph, tracked)
            search = Search(view, budget, 0, graph.initial)
        while sum(each.size for each in searches.values()) > _SEARCHES_KEPT * budget.bound:
            del searches[next(iter(searches))]
        searches[tracked] = search
        if (path := search.find(goals, bound)) is None and search.is_exhausted:
            job.rule_out(job.open - search.reached.keys())
        return path

    for bound in _bounds(budget.bound):
        while not job.is_over and (path := seek(job.open, whole.tracked, bound)):
            yield path
        yield from _aimed(job, whole, visited, misses, bound)
        for goal in sorted(job.open):
            tracked = Variables()
            while goal in job.open and not job.is_over and (path := seek({goal}, tracked, bound)):
                if (blocking := _blocking(whole, path)) is None:
                    yield path
                else:
                    tracked = graph.with_inputs(tracked | blocking)


def _aimed(
    job: Job, whole: View, visited: AbstractSet[int], misses: Counter[int], bound: int
) -> Iterator[Path]:
    """Searches for one goal each. Those beyond the visited regions mostly lie behind one within."""
    missed: set[int] = set()
    while not job.is_over and len(missed) < _AIMS_IN_VAIN:
        near = {goal for r in visited for move in whole.prizes[r] for goal in move.edge.goals}
        if not (goals := (near & job.open or job.open) - missed):
            return
        goal = min(sorted(goals), key=misses.__getitem__)
        distance = distance_to(goal, whole)
        search = Search(whole, job.budget, 0, whole.graph.initial, distance=distance)
        while goal in job.open and (path := search.find(job.open, bound)):
            yield path
        if goal in job.open:
            missed.add(goal)
            misses[goal] += 1


def _bounds(last: int) -> Iterator[int]:
    bound = QUICK_BOUND
    while bound < last:
        yield bound
        bound *= _GROWTH
    yield last


def _blocking(whole: View, path: Path) -> Variables | None:
    """The variables of the last guard that fails. Those near the goal make the smallest proofs."""
    values, blocking = whole.graph.initial, None
    for edge in path:
        if edge.guard and not edge.guard.value(values):
            blocking = edge.guard.reads
        values = whole.moves[edge].after(values)
    return blocking
