"""Reads text such as `random(edge_coverage(100))` into generators with their stop conditions."""

import math
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, UnexpectedInput

from playprobe.core.errors import InputError, suggest
from playprobe.models.validity import naming
from playprobe.models.walking import conditions
from playprobe.models.walking.conditions import Condition
from playprobe.models.walking.marks import Kind, Scope, marks

GENERATORS = (
    "random",
    "weighted_random",
    "quick_random",
    "a_star",
    "shortest_all_paths",
    "predefined_path",
)
_COVERAGES: dict[str, Kind] = {
    "edge_coverage": "edge",
    "vertex_coverage": "vertex",
    "requirement_coverage": "requirement",
}
_CONDITIONS = (
    *_COVERAGES,
    "dependency_edge_coverage",
    "reached_vertex",
    "reached_edge",
    "reached_shared_state",
    "length",
    "time_duration",
    "never",
    "predefined_path",
)
_LONGEST = 2_000
_MOST_BRACKETS = 100


class Phase(NamedTuple):
    generator: str
    condition: Condition
    scope: Scope
    seed: int | None


def parse_phases(text: str, scope: Scope) -> list[Phase]:
    if len(text) > _LONGEST or text.count("(") > _MOST_BRACKETS:
        limits = f"{_LONGEST} characters and {_MOST_BRACKETS} brackets"
        raise InputError(f"The generator is over the limits of {limits}.")
    with naming(f"'{text}'"):
        try:
            tree = _parser().parse(text)
        except UnexpectedInput as error:
            raise InputError("write it like random(edge_coverage(100) or length(50)).") from error
        return [_phase(each, scope) for each in tree.children]


@cache
def _parser() -> Lark:
    return Lark.open("phases.lark", rel_to=__file__, parser="lalr")


def _phase(tree: Any, scope: Scope) -> Phase:
    word, seed, stop = tree.children
    generator, condition = _known(word, GENERATORS, "generator"), _condition(stop, scope)
    if (generator == "predefined_path") != isinstance(condition, conditions.Route):
        raise InputError("a predefined path is written predefined_path(predefined_path).")
    return Phase(generator, condition, scope, int(seed[:-1]) if seed else None)


def _known(word: str, names: Iterable[str], kind: str) -> str:
    """`EdgeCoverage` is `edge_coverage`, `RandomPath` is `random` and `time` is `time_duration`."""

    def folded(name: str) -> str:
        return re.sub("(path|duration)$", "", name.lower().replace("_", ""))

    if found := next((name for name in names if folded(name) == folded(word)), None):
        return found
    hint = suggest(word, names) or f" There are: {', '.join(names)}."
    raise InputError(f"'{word}' is no {kind}.{hint}")


def _condition(tree: Any, scope: Scope) -> Condition:
    if tree.data != "condition":
        parts = [_condition(part, scope) for part in tree.children]
        return conditions.Joined(parts, needs_all=tree.data == "both")
    name = _known(tree.children[0], _CONDITIONS, "stop condition")
    argument = (tree.children[1] or "")[1:-1].strip()
    text = f"{name}({argument})" if argument else name
    match name:
        case "reached_vertex" | "reached_edge":
            kind: Kind = "edge" if name == "reached_edge" else "vertex"
            return conditions.Reached(text, scope.named(kind, argument.strip("'\"")))
        case "reached_shared_state":
            return conditions.Reached(text, scope.shared(argument.strip("'\"")))
        case "length":
            return conditions.Length(text, scope.marks["edge"], _number(text, argument))
        case "time_duration" | "never":
            seconds = math.inf if name == "never" else _number(text, argument)
            return conditions.Duration(text, scope.marks["edge"], seconds)
        case "predefined_path":
            if not (path := next((part.path for part in scope.parts if part.path), None)):
                raise InputError("the model has no predefinedPathEdgeIds.")
            return conditions.Route(text, path)
    return _coverage(name, text, _number(text, argument, most=100), scope)


def _coverage(name: str, text: str, percent: float, scope: Scope) -> Condition:
    if name in _COVERAGES:
        wanted = scope.marks[_COVERAGES[name]]
    else:
        wanted = marks("edge", (edge.id for edge in scope.edges if edge.dependency >= percent))
        percent = 100
    if not wanted and scope.part is None:
        raise InputError(f"the model has nothing for {text} to count.")
    return conditions.Coverage(text, wanted, percent)


def _number(text: str, argument: str, most: float = math.inf) -> float:
    if not re.fullmatch(r"[0-9]+(\.[0-9]*)?", argument) or float(argument) > most:
        raise InputError(f"{text} needs a number{f' from 0 to {most}' * (most < math.inf)}.")
    return float(argument)
