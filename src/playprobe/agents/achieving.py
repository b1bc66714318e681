"""The goals that leave the how to a search."""

from playprobe.agents.solvers import check_name, solve
from playprobe.agents.solvers.task import Outcome
from playprobe.core.errors import InputError
from playprobe.core.geometry import Point
from playprobe.skills.conditions import Condition
from playprobe.skills.goals.attempt import Attempt, Effort, Goal
from playprobe.skills.goals.basics import of_call
from playprobe.skills.goals.watching import account, misspelt_property, watch
from playprobe.skills.plan import Pursue


def achieve(condition: str, *, solver: str = "auto") -> Goal:
    """Explore and use whatever it takes to make a condition hold."""
    if not isinstance(condition, str):
        raise InputError(f'{condition!r:.60} is no goal, and no condition such as "door.open".')
    wanted = Condition(condition)
    check_name(solver)

    def body(attempt: Attempt) -> Effort:
        actor = attempt.actor
        while True:
            start = actor.steps
            outcome, reason = yield from solve(
                actor.player, wanted, solver=solver, seed=actor.seed, resets=actor.may_reset
            )
            if outcome is not Outcome.MET:
                hint = misspelt_property(actor, wanted)
                return attempt.fail(f"Could not achieve {condition}. {reason}{hint}")
            # The solver goes by memory, and a door may have swung shut behind its back.
            if (yield from watch(actor, wanted)) is not False:
                return True
            yield from attempt.take_time(start)

    return Goal(f"achieve({condition})", body, _account=lambda actor: account(actor, wanted))


def pursue(entity: str, *, near: Point | None = None) -> Goal:
    """In a replay: explore and use all else, until a thing has been used or has opened."""

    def refuse(attempt: Attempt, call: Pursue) -> Effort:
        raise InputError(f"{attempt.goal} belongs in the plan of a retest. Here, write achieve().")

    return of_call(refuse, skill="pursue", entity=entity, near=near)
