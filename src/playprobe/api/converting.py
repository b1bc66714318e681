"""What `playprobe model` says of a model, and the formats that it writes."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from playprobe.api.models import open_model
from playprobe.core.errors import InputError
from playprobe.core.text import listed
from playprobe.formats import evombt
from playprobe.formats.graphwalker.offline import altwalker_steps, offline_lines
from playprobe.formats.graphwalker.writer import as_graphwalker
from playprobe.models.dot import as_dot
from playprobe.models.efsm import Model
from playprobe.models.files import as_lines
from playprobe.models.generation.ranges import dead_steps
from playprobe.models.machine import Machine, Step
from playprobe.models.suite import read_suite
from playprobe.report.wording import count
from playprobe.run.folder import Folder

_OF_MODELS: dict[str, Callable[[Model], str]] = {
    "json": as_lines,
    "graphwalker": as_graphwalker,
    "dot": as_dot,
}
_OF_TESTS: dict[str, Callable[[Machine, list[Step]], str]] = {
    "offline": offline_lines,
    "offline-verbose": partial(offline_lines, verbose=True),
    "altwalker": altwalker_steps,
}
_NAMED = 20


def convert(sources: Sequence[str], to: str, *, blocked: bool = True) -> list[str]:
    """The content of each file: one, or one for each test of a suite."""
    if to in _OF_MODELS:
        return [_OF_MODELS[to](open_model(sources, blocked=blocked).model)]
    name, *others = sources
    if to == "level":
        if others or not name.startswith(evombt.SCHEME):
            raise InputError("--to level draws one of EvoMBT's random levels, like evombt:large.")
        return [evombt.random_level(name)]
    if others:
        raise InputError(f"--to {to} takes one suite, as `playprobe generate` writes it.")
    suite = read_suite(Folder(Path(name)).suite if Path(name).is_dir() else Path(name))
    machine = Machine(suite.model)
    return [_OF_TESTS[to](machine, machine.follow(test)) for test in suite.tests]


def describe(machine: Machine) -> Iterator[str]:
    """Its size, and what looks like a slip. It goes by the same steps as a walk does."""
    model, dead = machine.model, dead_steps(machine)
    sizes = {
        "state": len(model.states),
        "transition": len(model.transitions),
        "variable": len(model.variables),
        "requirement": len(machine.requirements),
    }
    counted = (count(size, noun) for noun, size in sizes.items() if size)
    yield f"{model.name or 'The model'}: {', '.join(counted)}."
    yield from model.left_out
    live = [step for steps in machine.steps.values() for step in steps if step not in dead]
    reached = set(machine.initial_visits).union(*(step.visits for step in live))
    taken, left = {step.transition.id for step in live}, {step.source for step in live}
    for heading, ids in (
        ("States that no test can reach", [s for s in machine.states if s not in reached]),
        ("Transitions that no test can take", [t for t in machine.transitions if t not in taken]),
        ("States with no way out", sorted(s for s in reached if machine.node_of[s] not in left)),
    ):
        if ids:
            yield f"{heading}: {listed(ids, _NAMED)}."
