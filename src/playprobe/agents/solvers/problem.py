"""What a solver is given, and what it returns."""

import random
from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator

from playprobe.agents.agent import Request
from playprobe.agents.artifacts import Keeps
from playprobe.core.action import Action
from playprobe.core.geometry import Point
from playprobe.core.options import Options
from playprobe.skills.conditions import Condition
from playprobe.skills.player import Player


class Outcome(StrEnum):
    MET = "met"
    UNREACHABLE = "unreachable"
    BUDGET = "budget"
    FAILS = "fails"
    """Of a scripted test; no solver returns it."""


class Solution(NamedTuple):
    outcome: Outcome
    reason: str = ""


Search = Generator[Action | Request, None, Solution]
"""It is stopped as soon as the goal is met, so it returns only to give up."""

_Written = Annotated[Point, BeforeValidator(lambda v: v.split(",") if isinstance(v, str) else v)]


class SolverOptions(Options):
    policy: Literal["nearest_to_agent", "nearest_to_target", "random"] = "nearest_to_agent"
    """Which candidate `sa1` and `sa2` try next."""
    near: _Written | None = None
    """Tells `sa2` roughly where the target is."""


@dataclass(frozen=True)
class Problem:
    player: Player
    goal: Condition
    rng: random.Random
    resets: bool
    options: SolverOptions
    keep: Callable[[Keeps], None]
    """Has what a solver learns saved at the end."""
