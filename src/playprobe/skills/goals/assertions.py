"""Judging outcomes: by ground truth where the world tells it, and else by fresh sightings."""

from playprobe.core.action import Wait
from playprobe.core.entity import Entity
from playprobe.core.errors import InputError
from playprobe.skills.conditions import Condition, spelt_out
from playprobe.skills.goals.actor import Actor
from playprobe.skills.goals.attempt import Attempt, Effort, Goal
from playprobe.skills.goals.watching import Answer, has_time, misspelt_property, watch


def expect(condition: str, *, within: float | None = None) -> Goal:
    """Assert that a condition holds, `within` so many world seconds from now."""
    if not isinstance(condition, str):
        raise InputError(f'{condition!r:.60} is no condition such as "door.open".')
    if within is not None and not (isinstance(within, int | float) and within >= 0):
        raise InputError(f"'within' is a number of seconds, not {within!r:.60}.")
    parsed = Condition(condition)
    wanted = condition if within is None else f"{condition} within {within:g} s"

    def body(attempt: Attempt) -> Effort:
        actor, since = attempt.actor, attempt.actor.memory.now.seconds
        attempt.is_assertion = True
        if verdict := (
            yield from (watch if actor.truth is None else _await)(actor, parsed, within)
        ):
            return True
        what = "it was not known to hold" if verdict is None else "it did not hold"
        when = f"from {since:.1f} s to {actor.memory.now.seconds:.1f} s"
        return attempt.fail(f"Expected {wanted}, but {what} {when}. {evidence(actor, parsed)}")

    return Goal(f"expect({wanted})", body, _account=lambda actor: evidence(actor, parsed))


def is_so(actor: Actor, condition: Condition) -> bool | None:
    """None where the world does not tell."""
    if actor.truth is None:
        return None
    return condition.would_hold(_facts(actor, condition), actor.memory.now)


def evidence(actor: Actor, condition: Condition) -> str:
    return condition.last_seen(actor.memory) + correction(actor, condition)


def correction(actor: Actor, condition: Condition) -> str:
    """Sentences to append: a name that is misspelt, or where the player's memory is wrong."""
    if actor.truth is None:
        return misspelt_property(actor, condition)
    facts, seen = _facts(actor, condition), actor.memory.seen
    if problem := condition.misspelling([*seen.values(), *actor.truth.values()]):
        return f" {problem}"
    unseen = (each for each in facts if each != seen.get(each.id))
    return "".join(f" In fact {e.id} has {spelt_out(e.properties.items())}." for e in unseen)


def _facts(actor: Actor, condition: Condition) -> list[Entity]:
    """Team mates are no part of the truth, so those in sight are added."""
    truth, in_sight = actor.truth or {}, {each.id: each for each in actor.memory.now.entities}
    return [each for name in condition.entities if (each := truth.get(name, in_sight.get(name)))]


def _await(actor: Actor, condition: Condition, seconds: float | None) -> Answer:
    memory = actor.memory
    deadline = memory.now.seconds + (memory.traits.latency if seconds is None else seconds)
    while not (verdict := is_so(actor, condition)) and has_time(memory, deadline):
        yield Wait()
    return verdict
