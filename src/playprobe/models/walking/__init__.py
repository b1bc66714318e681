"""GraphWalker's generators and stop conditions. Unlike its own, each walk ends."""

import math
from collections.abc import Callable
from random import Random
from time import monotonic
from typing import NamedTuple

from playprobe.core.errors import InputError
from playprobe.models.machine import Machine, Step
from playprobe.models.validity import naming
from playprobe.models.walking.marks import Scope
from playprobe.models.walking.phases import parse_phases
from playprobe.models.walking.walker import Walker

MOST_STEPS = 500_000


class Walked(NamedTuple):
    tests: list[list[Step]]
    unmet: list[str]
    """A sentence for each stop condition that was not met."""


def walk(
    machine: Machine,
    generator: str | None,
    *,
    seed: int = 0,
    max_steps: float = MOST_STEPS,
    seconds: float = math.inf,
    on_step: Callable[[Step | None], None] = lambda _: None,
) -> Walked:
    """Without a generator, each part of the model has its own. `on_step` gets None at a restart.

    As in GraphWalker, a seed of 0 gives way to the model's.
    """
    if generator is None:
        plans = []
        for part in machine.model.parts:
            if part.generator:
                with naming(f"The generator of '{part.name}'"):
                    plans.append(parse_phases(part.generator, Scope(machine, part.name)))
        if not plans:
            example = "'quick_random(edge_coverage(100))'"
            raise InputError(f"The model names no generator. Give one, such as {example}.")
    else:
        plans = [parse_phases(generator, Scope(machine))]
    deadline, most = monotonic() + seconds, min(max_steps, MOST_STEPS)
    walker = Walker(machine, plans, Random(seed or machine.model.seed or 0), on_step)
    walker.run(lambda: walker.steps >= most or monotonic() >= deadline)
    return Walked([test for test in walker.tests if test] or [[]], walker.unmet)
