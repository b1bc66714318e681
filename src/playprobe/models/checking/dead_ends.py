"""Looks for states from which a goal can never be reached."""

from collections import defaultdict

from playprobe.core.graphs import flood, shortest_path
from playprobe.expressions import Expression, ExpressionError
from playprobe.models.checking.automaton import Automaton, is_temporal
from playprobe.models.checking.graph import DEPTH, Answer, BoundError, Bounds, Graph
from playprobe.models.checking.systems import System


def find_dead_end(system: System, goal: Expression, bounds: Bounds) -> tuple[Answer, int]:
    """A shortest way into one, and how many there are.

    What lies beyond a bound may hold the goal, so each that is counted is proved.
    """
    if is_temporal(goal):
        raise ExpressionError("A goal is about one state, as in door3.open or at(Finish).")
    automaton, graph = Automaton(goal, system, holds=True), Graph(system, bounds)
    sources, unfolded, cut_by = defaultdict(list), 0, ""
    try:
        while unfolded < len(graph.states):
            for _, target in graph.successors(unfolded):
                sources[target].append(unfolded)
            unfolded += 1
    except BoundError as error:
        cut_by = str(error)
    hopeful = [
        number
        for number, state in enumerate(graph.states)
        if number >= unfolded
        or number in graph.clipped
        or automaton.accepts_standstill(automaton.start, automaton.letter(state))
    ]
    dead = set(range(unfolded)) - flood(hopeful, sources.__getitem__)
    witness = None
    if dead:
        way = [] if 0 in dead else shortest_path(0, graph.successors, dead.__contains__)
        witness = graph.witness(way or [])
    return Answer(witness, len(graph.states), cut_by or DEPTH * bool(graph.clipped)), len(dead)
