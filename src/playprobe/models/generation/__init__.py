"""Makes test suites from a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from playprobe.core.errors import InputError, suggest
from playprobe.models.generation import criteria
from playprobe.models.generation.effects import Effects
from playprobe.models.generation.evolution.searches import SEARCHES, Evolution
from playprobe.models.generation.graph import Graph
from playprobe.models.generation.job import Budget, Job, Measure, Test
from playprobe.models.generation.planning import plan
from playprobe.models.generation.ranges import dead_steps
from playprobe.models.machine import Machine, Step

CRITERIA = {
    "state": ("states",),
    "transition": ("transitions",),
    "k-transition": ("k_transitions",),
    "requirement": ("requirements",),
    "effect": ("transitions", "effects"),
}
"""Each with the measures whose goals it has."""
ALGORITHMS = ("plan", *SEARCHES, "graphwalker")


@dataclass
class Generated:
    tests: list[Test] = field(default_factory=list)
    measures: dict[str, Measure] = field(default_factory=dict)
    """Those of the criterion, and always states and transitions."""
    progress: list[tuple[float, int]] = field(default_factory=lambda: [(0.0, 0)])
    """Seconds, and the goals covered by then."""
    unmet: list[str] = field(default_factory=list)
    """Sentences on the stop conditions of a GraphWalker generator that were not met."""
    interrupted: bool = False


def is_graphwalkers(algorithm: str) -> bool:
    return algorithm == "graphwalker" or "(" in algorithm


def generate(
    machine: Machine,
    criterion: str = "transition",
    algorithm: str = "plan",
    *,
    k: int = 3,
    seed: int = 0,
    budget: Budget | None = None,
    on_progress: Callable[[int, int], None] = lambda covered, total: None,
) -> Generated:
    """Ctrl-C ends the search, and what it has found by then is the suite."""
    _check_names(criterion, algorithm)
    budget, made = budget or Budget(), Generated()
    graphs = _graphs(machine, criterion, k)
    graph = graphs[CRITERIA[criterion][0]]
    effects = Effects(machine, graph) if criterion == "effect" else None
    total = len(graph.goals) + len(effects.all if effects else ())

    def count(more: int) -> None:
        made.progress.append((budget.elapsed, made.progress[-1][1] + more))
        on_progress(made.progress[-1][1], total)

    job = Job(machine, graph, dead_steps(machine), budget, Random(seed), count)
    try:
        if algorithm == "plan":
            plan(job)
            if effects:
                effects.plan(job)
        elif is_graphwalkers(algorithm):
            made.unmet = _walk(job, None if algorithm == "graphwalker" else algorithm, seed)
        else:
            Evolution(job).run(SEARCHES[algorithm])
    except KeyboardInterrupt:
        made.interrupted = True
    # A test of no steps still checks the start.
    made.tests = job.tests or [[] for _ in graph.at_the_start[:1]]
    made.measures = {key: _measure(each, made.tests, job) for key, each in graphs.items()}
    if effects:
        made.measures["effects"] = effects.measure(made.tests, job.dead)
    return made


def _check_names(criterion: str, algorithm: str) -> None:
    if criterion not in CRITERIA:
        hint = suggest(criterion, CRITERIA) or f" There are: {', '.join(CRITERIA)}."
        raise InputError(f"'{criterion}' is no criterion.{hint}")
    if algorithm not in ALGORITHMS and not is_graphwalkers(algorithm):
        raise InputError(
            f"'{algorithm}' is no algorithm.{suggest(algorithm, ALGORITHMS)} There are: "
            f"{', '.join(ALGORITHMS)}, and generators such as 'quick_random(edge_coverage(100))'."
        )


def _graphs(machine: Machine, criterion: str, k: int) -> dict[str, Graph]:
    graphs = {
        "states": criteria.state_graph(machine),
        "transitions": criteria.transition_graph(machine),
    }
    if criterion == "k-transition":
        graphs["k_transitions"] = criteria.sequence_graph(machine, k)
    if machine.requirements or criterion == "requirement":
        graphs["requirements"] = criteria.requirement_graph(machine)
    return graphs


def _walk(job: Job, generator: str | None, seed: int) -> list[str]:
    # The walker imports this package, for its proofs.
    from playprobe.models.walking import walk

    node, test = 0, Test()

    def record(step: Step | None) -> None:
        nonlocal node, test
        if step is None:
            node, test = 0, []
            return
        if not test:
            job.tests.append(test)
        test.append(step)
        edge = job.graph.by_step[node][step]
        node, job.budget.spent = edge.target, job.budget.spent + 1
        job.cover(edge.goals)

    limits = {"max_steps": job.budget.steps, "seconds": job.budget.seconds}
    walked = walk(job.machine, generator, seed=seed, on_step=record, **limits)
    job.tests = [test for test in walked.tests if test]
    return walked.unmet


def _measure(graph: Graph, tests: list[Test], job: Job) -> Measure:
    """Coverage is counted from the tests alone, whatever the algorithm believed."""
    covered = set[int]().union(*map(graph.goals_on, tests))
    possible = graph.without(job.dead | _lost_steps(job)).goals_in_reach()
    if graph is job.graph:
        possible -= job.infeasible
    measure = Measure([], [], [])
    for goal, name in enumerate(graph.goals):
        missed = measure.undecided if goal in possible else measure.infeasible
        (measure.covered if goal in covered else missed).append(name)
    return measure


def _lost_steps(job: Job) -> set[Step]:
    """Those that would cover an infeasible goal, however a test came to them."""
    kept = {edge.step for edge in job.graph.edges() if job.infeasible.isdisjoint(edge.goals)}
    return {edge.step for edge in job.graph.edges()} - kept
