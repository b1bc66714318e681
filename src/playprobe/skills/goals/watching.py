"""The conditions of a script: text in the grammar of rules, or a function of the memory."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Any

from playprobe.core.action import Action, Wait
from playprobe.core.errors import InputError
from playprobe.skills.conditions import Condition
from playprobe.skills.goals.actor import Actor, Recollection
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
        return account(actor, self._test) if isinstance(self._test, Condition) else ""


def account(actor: Actor, condition: Condition) -> str:
    """What was last seen and when, and any name that seems misspelt."""
    memory = actor.memory
    all_seen = memory.seen.keys() >= set(condition.entities)
    misspelling = condition.misspelling(memory.seen.values()) if all_seen else ""
    return f"{condition.last_seen(memory)} {misspelling}".strip()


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
        while not (verdict := _judge(actor, condition, since)):
            if (action := next(rounds)) is None and seconds is None:
                deadline = min(deadline, memory.now.seconds + memory.traits.latency)
            # The next sighting would come too late. The margin is for rounding.
            if memory.now.seconds + memory.traits.step_seconds > deadline + 1e-6:
                break
            yield action or Wait()
    return verdict


def _rounds(actor: Actor, names: list[str], since: float) -> Generator[Action | None, None, None]:
    """Look at each thing in turn, for ever, with None after each round."""
    while True:
        for name in names:
            sighting = actor.sightings.get(name)
            if sighting is None or sighting.seen_at < since:
                yield from _look_for(actor, name)
        yield None
        since = actor.memory.now.seconds


def _look_for(actor: Actor, name: str) -> Iterator[Action]:
    memory = actor.memory
    known = None if name in memory.absent else memory.entities.get(name)
    if known or memory.now.listing is None:
        near = rounded(known.box.centre) if known else None
        yield from perform(actor, LookAt(entity=name, near=near))


def _judge(actor: Actor, condition: Condition, since: float) -> bool | None:
    memory, sightings = actor.memory, actor.sightings
    fresh = [n for n in condition.entities if n in sightings and sightings[n].seen_at >= since]
    fresh = [name for name in fresh if name not in memory.absent]
    sighted = [memory.seen[name] for name in fresh]
    verdict = condition.would_hold(sighted, memory.now)
    # Out of sight is not gone, so `not known(key)` must hold with the key where it was, too.
    stale = (memory.entities.keys() & condition.entities) - memory.absent - set(fresh)
    if verdict and stale:
        return (
            condition.would_hold([*sighted, *map(memory.entities.__getitem__, stale)], memory.now)
            or None
        )
    return verdict
