"""The conditions of a script: text in the grammar of rules, or a function of the memory."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import Any

from playprobe.core.action import Action, Wait
from playprobe.core.errors import InputError
from playprobe.skills.conditions import Condition
from playprobe.skills.goals.actor import Actor, Recollection
from playprobe.skills.memory import Memory
from playprobe.skills.plan import Call, LookAt, rounded
from playprobe.skills.walking import Skill, land

Test = str | Callable[[Recollection], Any]
Answer = Generator[Action, None, bool | None]


class Guard:
    def __init__(self, test: Test) -> None:
        if not (isinstance(test, str) or callable(test)):
            raise InputError(f"{test!r:.60} is no condition. Give text or a function of memory.")
        self._test = Condition(test) if isinstance(test, str) else test
        self.label = test if isinstance(test, str) else getattr(test, "__name__", "function")

    def value(self, actor: Actor) -> Any:
        """On what is known now."""
        if isinstance(self._test, Condition):
            return self._test.holds(actor.memory)
        return self._test(actor.recollection)

    def find_out(self, actor: Actor) -> Answer:
        """Go and look, unless the answer is known."""
        if (value := self.value(actor)) is None and isinstance(self._test, Condition):
            return (yield from watch(actor, self._test))
        return bool(value)

    def account(self, actor: Actor) -> str:
        if not isinstance(self._test, Condition):
            return ""
        return self._test.last_seen(actor.memory) + misspelt_property(actor, self._test)


def misspelt_property(actor: Actor, condition: Condition) -> str:
    """A sentence to append, or nothing. An entity that was never seen may yet exist."""
    seen = actor.memory.seen
    problem = seen.keys() >= set(condition.entities) and condition.misspelling(seen.values())
    return f" {problem}" if problem else ""


def perform(actor: Actor, call: Call, skill: Skill | None = None) -> Skill:
    """Carry out a call as a replay would: search for what it names, and try every gate."""
    player = actor.player
    player.searches = True
    player.memory.hope()
    if call.skill not in ("do", "wait"):
        yield from land(player.memory)
    return (yield from player.perform(call, skill))


def watch(actor: Actor, condition: Condition, seconds: float | None = None) -> Answer:
    """Judge by sightings from now on, until it holds or the time is up.

    With no time given, that is once everything has been looked for and effects have had theirs.
    """
    memory = actor.memory
    since = memory.now.seconds
    deadline = since + (math.inf if seconds is None else seconds)
    with closing(_rounds(actor, condition.entities, since)) as rounds:
        while not (verdict := condition.holds(memory, partial(_was_seen, actor, since))):
            if (action := next(rounds)) is None and seconds is None:
                deadline = min(deadline, memory.now.seconds + memory.traits.latency)
            if not has_time(memory, deadline):
                break
            yield action or Wait()
    return verdict


def has_time(memory: Memory, deadline: float) -> bool:
    """For one more step. The margin is for rounding."""
    return memory.now.seconds + memory.traits.step_seconds <= deadline + 1e-6


def _rounds(actor: Actor, names: list[str], since: float) -> Generator[Action | None, None, None]:
    """Look at each thing in turn, for ever, with None after each round."""
    memory = actor.memory
    while True:
        for name in names:
            if not (_was_seen(actor, since, name) or memory.is_missing(name)):
                known = memory.entities.get(name)
                near = rounded(known.box.centre) if known else None
                yield from perform(actor, LookAt(entity=name, near=near))
        yield None
        since = memory.now.seconds


def _was_seen(actor: Actor, since: float, name: str) -> bool:
    sighting = actor.sightings.get(name)
    return sighting is not None and sighting.seen_at >= since and name not in actor.memory.absent
