"""Runs tests against a user's Python classes, in AltWalker's convention."""

import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from playprobe.models.machine import Machine, Step
from playprobe.run.classes.project import check_methods, imported
from playprobe.run.classes.walk import Walk


class ClassOutcome(NamedTuple):
    test: int
    """Counted from 1."""
    steps: int
    """The transitions that were begun."""
    failure: str | None = None
    """None only if the whole test was carried out."""
    element: str = ""
    """The method that failed, as `Class.method`."""
    details: str = ""
    """Its traceback."""


def run_classes(
    machine: Machine, tests: Sequence[Sequence[Step]], package: Path
) -> list[ClassOutcome]:
    """Each test is one of AltWalker's runs, with its fixtures and with new instances."""
    with imported(package) as module:
        check_methods(module, machine, tests)
        walks = (Walk(module, machine).along(test) for test in tests)
        return [_outcome(number, walk) for number, walk in enumerate(walks, 1)]


def _outcome(number: int, walk: Walk) -> ClassOutcome:
    if walk.failure is None:
        return ClassOutcome(number, walk.steps)
    method, error = walk.failure
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    own_frames = error.__traceback__ and error.__traceback__.tb_next
    details = "".join(traceback.format_exception(type(error), error, own_frames))
    return ClassOutcome(number, walk.steps, message, method, details)
