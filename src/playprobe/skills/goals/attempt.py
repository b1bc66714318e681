"""A goal is a description. An attempt is one go at it, with its budget and its outcome."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from enum import Enum
from typing import TypeVar, cast

from playprobe.core.action import Action, Wait
from playprobe.core.errors import InputError
from playprobe.skills.goals.actor import Actor
from playprobe.skills.plan import Call

Effort = Generator[Action | Enum, None, bool]
"""Like a skill, but a solver may also yield its request for a reset."""

Outcome = TypeVar("Outcome")

_DEEPEST = 100
_PARTS_TO_SHOW = 20


@dataclass(frozen=True, eq=False)
class Goal:
    _label: str
    _body: Callable[["Attempt"], Effort]
    _parts: tuple["Goal", ...] = ()
    _steps: float = math.inf
    _call: Call | None = None
    """If it is one call of a plan."""
    _account: Callable[[Actor], str] = lambda actor: ""
    """What was last seen of the things that it concerns."""

    def budget(self, steps: int) -> "Goal":
        """The same goal, failing if it is still open after so many steps of the world."""
        if not isinstance(steps, int) or steps < 0:
            raise InputError(f"A budget is a whole number of steps, not {steps!r:.60}.")
        return replace(self, _steps=steps)

    def __repr__(self) -> str:
        return self._label

    def __bool__(self) -> bool:
        raise InputError(f"{self} has not been played. Hand it to player.achieve().")


def as_goal(given: object) -> Goal:
    if not isinstance(given, Goal):
        raise InputError(
            f"{given!r:.60} is no goal. Write achieve(condition) or goal(condition, tactic)."
        )
    return given


def until(
    effort: Generator[Action | Enum, None, Outcome], stop: Callable[[], object]
) -> Generator[Action | Enum, None, Outcome | None]:
    """Its outcome, or None if `stop` held when it wanted another step."""
    with closing(effort):
        while True:
            try:
                decision = next(effort)
            except StopIteration as end:
                return cast(Outcome, end.value)
            if stop():
                return None
            yield decision


class CutShortError(Exception):
    """A part failed in a way that fails every goal above it."""


class Attempt:
    def __init__(self, goal: Goal, actor: Actor, parent: "Attempt | None" = None) -> None:
        self.goal = goal
        self.actor = actor
        self.status = "unfinished"
        self.reason = ""
        self.is_assertion = False
        """Whether its failure fails the test, whatever it is part of."""
        self._depth: int = parent._depth + 1 if parent else 0
        self._start = actor.steps
        self._end: int | None = None
        self._deadline: float = min(
            actor.steps + goal._steps, parent._deadline if parent else math.inf
        )
        self._parts: dict[int, Attempt] = {}
        """The latest attempt at each."""
        self._tries = 1
        if self._depth > _DEEPEST:
            raise InputError(f"Goals are nested more than {_DEEPEST} deep. Use repeat or while_.")

    @property
    def is_spent(self) -> bool:
        return self.actor.steps >= self._deadline

    def run(self) -> Effort:
        """Every step is charged to this goal and to all above it."""
        try:
            met = yield from until(self.goal._body(self), lambda: self.is_spent)
        except CutShortError:
            met = False
            self.reason += (
                "" if self.is_assertion else f" {self.goal._account(self.actor)}".rstrip()
            )
        finally:
            self._end = self.actor.steps
        if met is None:
            self.reason = f"{self.goal} ran out of budget. {self.goal._account(self.actor)}".strip()
        self.status = "met" if met else "failed"
        return bool(met)

    def fail(self, reason: str) -> bool:
        self.reason = reason
        return False

    def part(self, index: int, goal: Goal | None = None) -> Effort:
        """Attempt one of the goal's own parts, or another in its place."""
        part = Attempt(self.goal._parts[index] if goal is None else goal, self.actor, self)
        if earlier := self._parts.get(index):
            part._tries += earlier._tries
        self._parts[index] = part
        if (yield from part.run()):
            return True
        self.reason = part.reason
        if part.is_assertion or self.is_spent:
            self.is_assertion = part.is_assertion
            raise CutShortError
        return False

    def take_time(self, since: int) -> Iterator[Action]:
        """A turn of a loop costs a step at least, so that a budget ends every loop."""
        if self.actor.steps == since:
            yield Wait()

    def tree(self) -> Iterator[str]:
        steps = (self.actor.steps if self._end is None else self._end) - self._start
        margin = "  " * self._depth
        limit = f" of {self.goal._steps}" if self.goal._steps < math.inf else ""
        unit = "step" if steps == 1 and not limit else "steps"
        tries = f", try {self._tries}" if self._tries > 1 else ""
        yield f"{margin}{self.goal}: {self.status}, {steps}{limit} {unit}{tries}"
        indices = sorted({*self._parts, *range(len(self.goal._parts))})
        first = max(0, max(self._parts, default=0) + 2 - _PARTS_TO_SHOW)
        if first:
            yield f"{margin}  ... {first} more"
        for index in indices[first : first + _PARTS_TO_SHOW]:
            if index in self._parts:
                yield from self._parts[index].tree()
            else:
                yield f"{margin}  {self.goal._parts[index]}: not started"
