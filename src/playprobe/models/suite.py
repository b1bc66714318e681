"""The content of `suite.json`: tests, with the model that they are paths of."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from playprobe.core.entity import Value
from playprobe.core.errors import InputError
from playprobe.core.files import read_stored
from playprobe.models.efsm import Model
from playprobe.models.files import MAX_BYTES
from playprobe.models.machine import Machine, Step


class Move(BaseModel):
    transition: str
    arguments: dict[str, Value] = {}


class Suite(BaseModel):
    format: Literal[1] = 1
    source: str
    """Where the model came from, as it was given."""
    model: Model
    tests: list[list[Move]]
    """Each begins at the model's start."""


def as_moves(steps: Iterable[Step]) -> list[Move]:
    return [Move(transition=step.transition.id, arguments=step.arguments) for step in steps]


def as_steps(machine: Machine, test: Sequence[Move]) -> Iterator[Step]:
    """Refuses a test that the model cannot take."""
    state, values = machine.model.start, machine.initial
    for number, move in enumerate(test, 1):
        fitting = (
            step
            for step in machine.steps[state]
            if step.transition.id == move.transition and step.arguments == move.arguments
        )
        if (step := next(fitting, None)) is None:
            given = f" with {move.arguments}" if move.arguments else ""
            raise InputError(f"step {number}: no '{move.transition}'{given} leaves '{state}'.")
        if not step.is_enabled(values):
            raise InputError(f"step {number}: the guard of '{move.transition}' is false there.")
        state, values = step.transition.target, step.after(values)
        yield step


def read_suite(path: Path) -> Suite:
    advice = "Give a suite.json that `playprobe generate` wrote."
    suite = read_stored(path, Suite, limit=MAX_BYTES, advice=advice)
    place = ""
    try:
        machine = Machine(suite.model)
        for number, test in enumerate(suite.tests, 1):
            place = f", test {number}"
            list(as_steps(machine, test))
    except InputError as error:
        raise InputError(f"{path}{place}: {error}") from error
    return suite
