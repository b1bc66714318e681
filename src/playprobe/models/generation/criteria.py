"""What a suite is to cover."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from playprobe.core.errors import InputError
from playprobe.models.generation.graph import Edge, Graph, edge_of
from playprobe.models.machine import Machine, Step

MOST_SEQUENCES = 200_000
LONGEST_SEQUENCE = 50


def state_graph(machine: Machine) -> Graph:
    return _marked(machine, machine.states, lambda step: step.visits, machine.initial_visits)


def transition_graph(machine: Machine) -> Graph:
    graph = _marked(machine, machine.transitions, lambda step: [step.transition.id])
    return replace(graph, wants_every_edge=True)


def requirement_graph(machine: Machine) -> Graph:
    at_the_start = sorted(machine.initial_requirements)
    return _marked(machine, machine.requirements, lambda s: sorted(s.requirements), at_the_start)


def sequence_graph(machine: Machine, k: int) -> Graph:
    """Its goals are the sequences of `k` transitions in a row, whatever their guards say.

    A node is one of the machine with the transitions that led there, so that each sequence is an
    edge, as in a de Bruijn graph.
    """
    _check_size(machine, k)
    keys: list[tuple[str, tuple[str, ...]]] = [(node, ()) for node in _start_first(machine)]
    numbers = {key: number for number, key in enumerate(keys)}
    sequences: dict[tuple[str, ...], int] = {}
    plain = {edge.step: edge for edge in transition_graph(machine).edges()}
    leaving: list[list[Edge]] = []
    for source, (node, before) in enumerate(keys):
        leaving.append([])
        for step in machine.steps[node]:
            taken = (*before, step.transition.id)
            goals = (sequences.setdefault(taken, len(sequences)),) if len(taken) == k else ()
            key = (step.target, taken[len(goals) :])
            if (target := numbers.setdefault(key, len(keys))) == len(keys):
                keys.append(key)
            leaving[-1].append(replace(plain[step], source=source, target=target, goals=goals))
    names = [" -> ".join(sequence) for sequence in sequences]
    return Graph(leaving, machine.initial, names, wants_every_edge=True)


def _check_size(machine: Machine, k: int) -> None:
    if not 1 <= k <= LONGEST_SEQUENCE:
        raise InputError(f"k is {k}, but a sequence has from 1 to {LONGEST_SEQUENCE} transitions.")
    walks, total = dict.fromkeys(machine.steps, 1), 0
    for _ in range(k):
        walks = {n: sum(walks[s.target] for s in steps) for n, steps in machine.steps.items()}
        if (total := total + sum(walks.values())) > MOST_SEQUENCES:
            raise InputError(
                f"The model has more than {MOST_SEQUENCES:,} sequences of up to {k} transitions. "
                "Choose a smaller --k."
            )


def _marked(
    machine: Machine,
    goals: Iterable[str],
    goals_of: Callable[[Step], Iterable[str]],
    at_the_start: Iterable[str] = (),
) -> Graph:
    number = {goal: index for index, goal in enumerate(goals)}
    nodes = {node: index for index, node in enumerate(_start_first(machine))}
    leaving = [
        [
            edge_of(machine, step, source, nodes[step.target], (number[g] for g in goals_of(step)))
            for step in machine.steps[node]
        ]
        for node, source in nodes.items()
    ]
    return Graph(leaving, machine.initial, list(number), tuple(number[g] for g in at_the_start))


def _start_first(machine: Machine) -> list[str]:
    return list(dict.fromkeys([machine.start, *machine.steps]))
