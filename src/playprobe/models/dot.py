"""Writes a model for Graphviz."""

from playprobe.core.text import printable
from playprobe.models.efsm import NOWHERE, Element, Model, Transition

_START = "start"


def as_dot(model: Model) -> str:
    """Guarded transitions are dotted and those with effects dashed, as in EvoMBT's figures."""
    nodes = {state.id: f"n{number}" for number, state in enumerate(model.states)}
    nodes[NOWHERE] = _START
    lines = ["node [shape=box, style=rounded];", f"{_START} [shape=point];"]
    for number, part in enumerate(dict.fromkeys(state.part for state in model.states)):
        own = [
            f"{nodes[state.id]} [label={_label(state, state.shared and f'({state.shared})')}];"
            for state in model.states
            if state.part == part
        ]
        if len(model.parts) > 1:
            head = f"subgraph cluster_{number} {{ label={_quoted(part)};"
            own = [head, *(f"  {line}" for line in own), "}"]
        lines += own
    first = next((each for each in model.transitions if each.id == model.first), None)
    if begins_at := first.source if first else model.start:
        lines.append(f"{_START} -> {nodes[begins_at]};")
    lines += [f"{nodes[t.source]} -> {nodes[t.target]} [{_look(t)}];" for t in model.transitions]
    return f"digraph {_quoted(model.name)} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _look(transition: Transition) -> str:
    guard = "" if transition.guard == "true" else f"[{transition.guard}]"
    style = "dotted" if guard else "dashed" if transition.effects else "solid"
    return f"label={_label(transition, guard)}, style={style}"


def _label(element: Element, detail: str) -> str:
    effects = (f"{name} = {text}" for name, text in element.effects.items())
    return _quoted("\n".join(filter(None, [element.name or element.id, detail, *effects])))


def _quoted(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"}
    return '"' + printable(text).translate(str.maketrans(escapes)) + '"'
