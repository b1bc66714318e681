"""The content of `suite.json`: tests, with the model that they are paths of."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from playprobe.core.errors import InputError
from playprobe.core.files import read_stored
from playprobe.models.efsm import Model
from playprobe.models.files import LARGEST_FILE
from playprobe.models.machine import Machine, Step


class Suite(BaseModel):
    format: Literal[1] = 1
    source: str
    """Where the model came from, as it was given."""
    model: Model
    tests: list[list[str]]
    """The ids of steps from the start, which hold their arguments: `pay(coin=2)`."""


def suite_of(source: str, machine: Machine, tests: Iterable[Iterable[Step]]) -> Suite:
    ids = [[step.id for step in test] for test in tests]
    return Suite(source=source, model=machine.model, tests=ids)


def read_suite(path: Path) -> Suite:
    """Refuses a test that the model cannot take."""
    advice = "Give a suite.json that `playprobe generate` wrote."
    suite = read_stored(path, Suite, limit=LARGEST_FILE, advice=advice)
    place = ""
    try:
        machine = Machine(suite.model)
        for number, test in enumerate(suite.tests, 1):
            place = f"test {number}, "
            machine.follow(test)
    except InputError as error:
        raise InputError(f"{path}: {place}{error}") from error
    return suite
