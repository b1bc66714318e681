"""Goals made of goals."""

from collections.abc import Callable, Mapping

from playprobe.skills.goals.actor import Recollection
from playprobe.skills.goals.attempt import Attempt, Effort, Goal, as_goal, until
from playprobe.skills.goals.watching import Guard, Test


def each_in_turn(*goals: Goal) -> Goal:
    def body(attempt: Attempt) -> Effort:
        for index in range(len(goals)):
            if not (yield from attempt.part(index)):
                return False
        return True

    return _structure("sequence", body, *goals)


def first_to_succeed(*goals: Goal) -> Goal:
    def body(attempt: Attempt) -> Effort:
        for index in range(len(goals)):
            if (yield from attempt.part(index)):
                return True
        return False

    return _structure("first_of", body, *goals)


def repeat(goal: Goal) -> Goal:
    """Try a goal until it succeeds, each time with a fresh budget of its own."""

    def body(attempt: Attempt) -> Effort:
        while True:
            start = attempt.actor.steps
            if (yield from attempt.part(0)):
                return True
            yield from attempt.take_time(start)

    return _structure("repeat", body, goal)


def if_(condition: Test, then: Goal, otherwise: Goal | None = None) -> Goal:
    """Test once, and attempt one branch."""
    guard = Guard(condition)

    def body(attempt: Attempt) -> Effort:
        if (holds := (yield from guard.find_out(attempt.actor))) is None:
            return _cannot_tell(attempt, guard)
        if holds or otherwise is not None:
            return (yield from attempt.part(0 if holds else 1))
        return True

    return _structure(f"if_({guard.label})", body, then, *[otherwise] * (otherwise is not None))


def while_(condition: Test, goal: Goal) -> Goal:
    """Attempt a goal for as long as a condition holds, whether it succeeds or not."""
    guard = Guard(condition)

    def body(attempt: Attempt) -> Effort:
        while holds := (yield from guard.find_out(attempt.actor)):
            start = attempt.actor.steps
            yield from attempt.part(0)
            yield from attempt.take_time(start)
        return holds is not None or _cannot_tell(attempt, guard)

    return _structure(f"while_({guard.label})", body, goal)


def deploy(make: Callable[[Recollection], Goal]) -> Goal:
    """A goal that is made from the memory when its turn comes."""
    return Goal(
        "deploy", lambda attempt: attempt.part(0, as_goal(make(attempt.actor.recollection)))
    )


def interruptible(goal: Goal, handlers: Mapping[Test, Goal]) -> Goal:
    """When a condition holds, drop the goal, attempt the first such handler, and start again."""
    guards = [Guard(condition) for condition in handlers]

    def body(attempt: Attempt) -> Effort:
        actor, due = attempt.actor, 0

        def is_interrupted() -> bool:
            nonlocal due
            due = next((index for index, guard in enumerate(guards, 1) if guard.value(actor)), 0)
            return due > 0

        while True:
            start = actor.steps
            if (met := (yield from until(attempt.part(0), is_interrupted))) is not None:
                return met
            if not (yield from attempt.part(due)):
                return False
            yield from attempt.take_time(start)

    return _structure("interruptible", body, goal, *handlers.values())


def _structure(label: str, body: Callable[[Attempt], Effort], *parts: object) -> Goal:
    return Goal(label, body, tuple(map(as_goal, parts)))


def _cannot_tell(attempt: Attempt, guard: Guard) -> bool:
    return attempt.fail(f"Could not tell whether {guard.label}. {guard.account(attempt.actor)}")
