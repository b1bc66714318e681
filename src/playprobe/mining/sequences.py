"""Rules between steps: their order, which go together, and deadlines between events."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from operator import itemgetter
from typing import NamedTuple

import networkx as nx
import numpy as np

from playprobe.mining.limits import (
    SHARE,
    Proposal,
    exact,
    fitted_count,
    rough,
    spread,
    stays_positive,
    upper_limit,
)
from playprobe.mining.samples import Floats
from playprobe.mining.steps import Moments, Step

_PLAYED_SLACK = 0.25
"""Seconds. In a game, a delay that varies by more is the player's doing, and no rule."""


class _Edge(NamedTuple):
    text: str
    words: str
    moments: Moments
    step: Step | None
    is_start: bool = True


def deadlines(steps: Sequence[Step]) -> Iterator[Proposal]:
    """For each event, the other event that it follows most promptly.

    Starts follow starts where they can, and rank first. So a step that is left out of a routine
    fails a rule, even if those on the ends are not kept.
    """
    edges = [_Edge(f"{s.name}.start", f"{s.name} starts", s.starts, s) for s in steps]
    edges += [_Edge(f"{s.name}.end", f"{s.name} ends", s.ends, s, False) for s in steps]
    edges = [edge for edge in edges if all(any(map(len, run)) for run in edge.moments)]
    causes = list(edges)
    played = any(step.signal.played for step in steps)
    if steps and not played:
        zero = [[np.zeros(1) for _ in run] for run in steps[0].starts]
        causes.append(_Edge("start(true)", "the run begins", zero, None))
    for effect in sorted(edges, key=lambda edge: _first(edge.moments)):
        found = [(cause, _deadline(cause, effect)) for cause in causes if cause is not effect]
        ranked = [
            ((effect.is_start and cause.is_start and not played, rule.strength), rule)
            for cause, rule in found
            if rule
        ]
        if ranked:
            yield max(ranked, key=itemgetter(0))[1]


def _first(moments: Moments) -> float:
    return float(np.mean([episode[0] for run in moments for episode in run if len(episode)]))


def _deadline(cause: _Edge, effect: _Edge) -> Proposal | None:
    involved = [step for step in (cause.step, effect.step) if step]
    played = involved[0].signal.played
    runs = []
    is_routine = not played
    for cause_run, effect_run in zip(cause.moments, effect.moments, strict=True):
        delays = []
        for causes, effects in zip(cause_run, effect_run, strict=True):
            if (paired := _delays(causes, effects, at_once=played)) is None:
                return None
            delays.append(paired)
            is_routine &= len(causes) == len(effects) == len(effect.moments[0][0])
        runs.append(np.concatenate(delays))
        if not len(runs[-1]):
            return None
    longest, every = np.array([run.max() for run in runs]), np.concatenate(runs)
    if played and np.ptp(every) > _PLAYED_SLACK:
        return None
    if not (played or stays_positive(np.array([run.min() for run in runs]))):
        return None  # In another run the effect may come first.
    sampled = [s.signal.period for s in involved if len(s.signal.runs[0][0].times) > 20]
    slack = _PLAYED_SLACK if played else max([0.01, *(2 * period for period in sampled)])
    usual = float(longest[: fitted_count(len(longest))].max())
    if (limit := upper_limit(longest, max(slack, 2 * SHARE * usual))) is None:
        return None
    return Proposal(
        f"{effect.words} in time after {cause.words}",
        f"{cause.text} -> eventually[0s, {exact(limit.value)}s] {effect.text}",
        f"Seen {len(every)} times, after {spread(every)} s. Margin {rough(limit.margin)} s.",
        effect.is_start + 1 / (1 + limit.value),
        {name: field for step in involved for name, field in step.signal.declared.items()},
        {step.name: step.condition for step in involved},
        # A routine's run ends after its last event. Any other may be cut off at any time.
        "fail" if is_routine else "ignore",
    )


def _delays(causes: Floats, effects: Floats, at_once: bool) -> Floats | None:
    """None unless the two take turns. The end of the run may part the last pair."""
    if not 0 <= len(causes) - len(effects) <= (len(causes) > 1):
        return None
    delays = effects - causes[: len(effects)]
    in_turn = (delays >= 0 if at_once else delays > 0).all() and (
        effects[: len(causes) - 1] <= causes[1:]
    ).all()
    return delays if in_turn else None


def agreements(steps: Sequence[Step]) -> Iterator[Proposal]:
    """Flags and modes that always switch together, such as a button and its door."""
    for step in steps:
        for twin in (each for each in step.twins if each.signal.kind == "word"):
            signals = step.signal, twin.signal
            known = " and ".join(f"known({each.name})" for each in signals if each.has_holes)
            same = f"{step.condition} <-> {twin.condition}"
            yield Proposal(
                f"{step.condition} goes with {twin.condition}".replace("`", ""),
                f"{known} -> ({same})" if known else same,
                f"They switched on together {(count := _count(step.starts))} times.",
                count,
                step.signal.declared | twin.signal.declared,
            )


def _count(moments: Moments) -> int:
    return sum(len(episode) for run in moments for episode in run)


def orders(steps: Sequence[Step]) -> Iterator[Proposal]:
    """A step never starts before another has. Those that follow from two others are left out."""
    graph: nx.DiGraph[Step] = nx.DiGraph()
    for first, second in permutations(sorted(steps, key=lambda step: _first(step.starts)), 2):
        if (leads := _leads(first, second)) is not None:
            graph.add_edge(first, second, leads=leads)
    for first, second, leads in graph.edges(data="leads"):
        if any(graph.has_edge(between, second) for between in graph[first]):
            continue
        yield Proposal(
            f"{second.name} comes only after {first.name}",
            f"{second.name}.start -> once {first.name}",
            f"Seen {len(leads)} times, {spread(leads)} s later.",
            leads.mean() / (leads.std() + 0.01),
            first.signal.declared | second.signal.declared,
            {step.name: step.condition for step in (first, second)},
        )


def _leads(first: Step, second: Step) -> Floats | None:
    """By how much `first` led in each episode, if always and by too much to be chance."""
    runs = []
    for first_run, second_run in zip(first.starts, second.starts, strict=True):
        pairs = zip(first_run, second_run, strict=True)
        runs.append([b[0] - a[0] if len(a) else -1.0 for a, b in pairs if len(b)])
        if min(runs[-1]) <= 0:
            return None
    return leads if stays_positive(leads := np.concatenate(runs)) else None
