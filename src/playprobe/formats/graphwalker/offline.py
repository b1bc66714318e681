"""Tests as `gw offline` and `altwalker offline` print them."""

import json
from collections.abc import Iterable, Iterator

from playprobe.models.machine import Machine, Step
from playprobe.models.visits import (
    after,
    as_data,
    class_name,
    method_name,
    own_id,
    variables_of,
    visits,
)


def offline_lines(machine: Machine, test: Iterable[Step], *, verbose: bool = False) -> str:
    """One JSON object for each edge and vertex. Its data are those after its actions."""
    records = _records(machine, test)
    lines = (
        records if verbose else ({"currentElementName": r["currentElementName"]} for r in records)
    )
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)


def altwalker_steps(machine: Machine, test: Iterable[Step]) -> str:
    """What `altwalker walk` replays."""
    keys = {"id": "currentElementID", "name": "currentElementName", "modelName": "modelName"}
    steps = ({key: record[old] for key, old in keys.items()} for record in _records(machine, test))
    return "[\n" + ",\n".join(f" {json.dumps(step)}" for step in steps) + "\n]\n"


def _records(machine: Machine, test: Iterable[Step]) -> Iterator[dict[str, object]]:
    model, values = machine.model, machine.declared
    seen = {part: variables_of(model, part) for part in {state.part for state in model.states}}
    for visit in visits(machine, test):
        element, values = visit.element, after(machine, visit, values)
        data = {name: values[index] for name, index in seen.get(element.part, {}).items()}
        data |= visit.step.arguments if visit.step else {}
        yield {
            "modelName": class_name(model, element),
            "currentElementID": own_id(element),
            "currentElementName": method_name(model, element),
            "data": [{name: as_data(value)} for name, value in data.items()],
            "properties": [{key: value} for key, value in element.properties.items()],
        }
