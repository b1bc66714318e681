"""Tactics: guarded actions, and the order in which they are offered."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, overload

from playprobe.core.errors import InputError
from playprobe.skills.goals.actor import Actor
from playprobe.skills.goals.attempt import Attempt, CutShortError, Effort, Goal, as_goal, until
from playprobe.skills.goals.structures import each_in_turn, first_to_succeed
from playprobe.skills.goals.watching import Guard, Test

Effect = Goal | Callable[[Any], Goal]


@dataclass(frozen=True, eq=False)
class Tactic:
    _kind: Literal["action", "give_up", "sequence", "first_of", "any_of"]
    _parts: tuple["Tactic", ...] = ()
    _guard: Guard | None = None
    _effect: Effect | None = None

    def __repr__(self) -> str:
        return f"The tactic {self._kind}(...)"


class _Offer(NamedTuple):
    action: Tactic
    value: object
    """Of its guard."""
    agenda: tuple[Tactic, ...]
    """What the sequences around it have left to do."""


def action(effect: Effect, *, when: Test | None = None) -> Tactic:
    """Enabled `when` a condition holds. An effect that is a function gets the guard's value."""
    checked = effect if callable(effect) else as_goal(effect)
    return Tactic("action", _guard=None if when is None else Guard(when), _effect=checked)


def give_up(*, when: Test | None = None) -> Tactic:
    """An action that fails its goal, at no cost."""
    return Tactic("give_up", _guard=None if when is None else Guard(when))


def any_of(*parts: Goal | Tactic) -> Tactic:
    """Offers the enabled actions of all its parts, of which one is drawn by the seed."""
    return Tactic("any_of", _as_tactics(parts))


@overload
def first_of(*parts: Goal) -> Goal: ...  # type: ignore[overload-overlap]
@overload
def first_of(*parts: Goal | Tactic) -> Tactic: ...
def first_of(*parts: Any) -> Goal | Tactic:
    """Of goals: tries each until one is met. Of tactics: the first that has an enabled action."""
    return first_to_succeed(*parts) if _are_goals(parts) else Tactic("first_of", _as_tactics(parts))


@overload
def sequence(*parts: Goal) -> Goal: ...  # type: ignore[overload-overlap]
@overload
def sequence(*parts: Goal | Tactic) -> Tactic: ...
def sequence(*parts: Any) -> Goal | Tactic:
    """Of goals: meets each in turn, until one fails. Of tactics: each has its turn."""
    return each_in_turn(*parts) if _are_goals(parts) else Tactic("sequence", _as_tactics(parts))


def goal(condition: Test, tactic: Goal | Tactic | None = None, *, name: str = "") -> Goal:
    """Follow a tactic, over and over, until a condition holds. Without one, it must hold now."""
    wanted = Guard(condition)
    label = f"goal({name or wanted.label})"
    root = None if tactic is None else _as_tactics((tactic,))[0]

    def body(attempt: Attempt) -> Effort:
        actor = attempt.actor
        if root is None:
            if (yield from wanted.find_out(actor)):
                return True
            attempt.reason = "It does not hold."
        elif (yield from _follow(attempt, root, lambda: wanted.value(actor))):
            return True
        return attempt.fail(f"{label} failed. {attempt.reason} {wanted.account(actor)}".strip())

    return Goal(label, body, _account=wanted.account)


def _follow(attempt: Attempt, root: Tactic, is_met: Callable[[], object]) -> Effort:
    actor = attempt.actor
    agenda: tuple[Tactic, ...] = ()
    while not is_met():
        current, *rest = agenda or (root,)
        if not (offers := _offers(current, tuple(rest), actor)):
            accounts = dict.fromkeys(guard.account(actor) for guard in _guards(current))
            return attempt.fail(" ".join(["No action is enabled.", *filter(None, accounts)]))
        chosen, value, agenda = actor.random.choice(offers)
        if (effect := chosen._effect) is None:
            return attempt.fail("Its tactic gave up.")
        start, made = actor.steps, as_goal(effect(value) if callable(effect) else effect)
        try:
            yield from until(attempt.part(0, made), is_met)
        except CutShortError:
            # Being met with the last step of the budget counts.
            if attempt.is_assertion or not is_met():
                raise
        if not is_met():
            yield from attempt.take_time(start)
    return True


def _offers(tactic: Tactic, agenda: tuple[Tactic, ...], actor: Actor) -> list[_Offer]:
    parts = tactic._parts
    match tactic._kind:
        case "sequence":
            return _offers(parts[0], parts[1:] + agenda, actor)
        case "first_of":
            return next(filter(None, (_offers(part, agenda, actor) for part in parts)), [])
        case "any_of":
            return [offer for part in parts for offer in _offers(part, agenda, actor)]
    if tactic._guard is None:
        return [_Offer(tactic, actor.recollection, agenda)]
    return [_Offer(tactic, value, agenda)] if (value := tactic._guard.value(actor)) else []


def _guards(tactic: Tactic) -> Iterator[Guard]:
    yield from [tactic._guard] if tactic._guard else ()
    for part in tactic._parts:
        yield from _guards(part)


def _are_goals(parts: tuple[object, ...]) -> bool:
    return bool(parts) and not any(isinstance(part, Tactic) for part in parts)


def _as_tactics(parts: tuple[Goal | Tactic, ...]) -> tuple[Tactic, ...]:
    """A goal stands for an action that is always enabled."""
    if not parts:
        raise InputError("sequence, first_of and any_of need at least one part.")
    return tuple(part if isinstance(part, Tactic) else action(as_goal(part)) for part in parts)
