"""A model as the page draws it: what became of each element, and the paths to trace on it."""

import math
from collections import defaultdict
from itertools import pairwise
from typing import Any

from playprobe.models.efsm import Element, Model, State, Transition
from playprobe.report import wording
from playprobe.run.result import Result

MOST_ELEMENTS = 20_000
MOST_PATHS = 200
_CHARACTERS = 200
_GAP_BETWEEN_PARTS = 1.15


def witness_name(result: Result) -> str:
    return "Witness" if result.outcome == "holds" else "Counterexample"


def loop_words(result: Result) -> str:
    if result.loop is None:
        return ""
    if result.loop == len(result.witness or []):
        return "Then no transition is enabled, so it stays there for ever."
    return f"From step {result.loop + 1} on, it repeats for ever."


def paths_of(result: Result) -> dict[str, list[str]]:
    witness = {witness_name(result): result.witness} if result.witness else {}
    return witness | {f"Test {n}": test for n, test in enumerate(result.tests or [], 1)}


def names_of(model: Model | None) -> dict[str, str]:
    """Of the transitions whose name adds something to their id."""
    transitions = model.transitions if model else []
    return {each.id: each.name for each in transitions if each.name not in ("", each.id)}


def diagram(
    model: Model, result: Result, paths: dict[str, list[str]] | None = None
) -> dict[str, Any]:
    states = model.states[:MOST_ELEMENTS]
    number = {state.id: index for index, state in enumerate(states)}
    drawable = (t for t in model.transitions if t.target in number)
    transitions = [t for t in drawable if t.source in number or not t.source][:MOST_ELEMENTS]
    place = {transition.id: index for index, transition in enumerate(transitions)}
    of_state, of_transition = _fates(result, "states"), _fates(result, "transitions")
    paths = paths or paths_of(result)
    return {
        "states": [
            {"lines": _lines(state), "placed": at, "fate": of_state[state.id]}
            for state, at in zip(states, _places(states), strict=True)
        ],
        "transitions": [
            {
                "lines": _lines(each),
                "source": number.get(each.source),
                "target": number[each.target],
                "guarded": each.guard != "true",
                "fate": of_transition[each.id],
            }
            for each in transitions
        ],
        "shared": _shared(states),
        "start": number.get(model.start),
        "first": place.get(model.first or ""),
        "paths": [
            {"name": name, "steps": [place.get(s, place.get(s.partition("(")[0])) for s in path]}
            for name, path in list(paths.items())[:MOST_PATHS]
        ],
        "incomplete": len(states) < len(model.states) or len(transitions) < len(model.transitions),
    }


def _fates(result: Result, measure: str) -> dict[str, str]:
    if (coverage := (result.coverage or {}).get(measure)) is None:
        return defaultdict(lambda: "plain")
    missed = dict.fromkeys(coverage.unreachable, "infeasible")
    return defaultdict(lambda: "covered", missed | dict.fromkeys(coverage.undecided, "undecided"))


def _lines(element: Element) -> list[str]:
    """The first is its label."""
    lines = [*dict.fromkeys([element.name or element.id, element.id])]
    if isinstance(element, Transition) and element.guard != "true":
        lines.append(f"if {element.guard}")
    lines += [f"{name} = {value}" for name, value in list(element.effects.items())[:10]]
    if element.requirements:
        lines.append(f"Requirements: {', '.join(element.requirements)}")
    return [wording.one_line(line, _CHARACTERS) for line in lines]


def _shared(states: list[State]) -> list[tuple[int, int]]:
    groups = defaultdict(list)
    for index, state in enumerate(states):
        groups[state.shared].append(index)
    return [pair for tag, group in groups.items() if tag for pair in pairwise(group)]


def _places(states: list[State]) -> list[tuple[float, float] | None]:
    """As seen from above, the parts side by side. The page lays out a model that has none."""
    parts: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    for state in states:
        if state.position is None or not all(map(math.isfinite, state.position)):
            return [None] * len(states)
        parts[state.part][state.id] = (state.position[0], state.position[2])
    if any(len(set(part.values())) * 2 <= len(part) for part in parts.values()):
        return [None] * len(states)
    axes = [list(zip(*part.values(), strict=True)) for part in parts.values()]
    width, height = (max(max(a[n]) - min(a[n]) for a in axes) or 1 for n in (0, 1))
    places: dict[str, tuple[float, float]] = {}
    for index, (part, (xs, ys)) in enumerate(zip(parts.values(), axes, strict=True)):
        row, column = divmod(index, math.ceil(math.sqrt(len(parts))))
        left = column * width * _GAP_BETWEEN_PARTS - min(xs)
        top = row * height * _GAP_BETWEEN_PARTS - min(ys)
        places |= {name: (round(x + left, 3), round(y + top, 3)) for name, (x, y) in part.items()}
    return [places[state.id] for state in states]
