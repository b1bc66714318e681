"""The goals that leave the how to a search."""

from playprobe.agents.solvers import check_name, solve
from playprobe.agents.solvers.problem import Outcome
from playprobe.avatar import returning
from playprobe.core.action import Wait
from playprobe.core.errors import InputError
from playprobe.core.geometry import Point
from playprobe.skills.conditions import Condition
from playprobe.skills.goals.assertions import correction, evidence, is_so
from playprobe.skills.goals.attempt import Attempt, Effort, Goal, until
from playprobe.skills.goals.basics import of_call
from playprobe.skills.goals.watching import watch
from playprobe.skills.plan import Pursue, WalkTo


def achieve(condition: str, *, solver: str = "auto") -> Goal:
    """Explore and use whatever it takes to make a condition hold."""
    if not isinstance(condition, str):
        raise InputError(f'{condition!r:.60} is no goal, and no condition such as "door.open".')
    # Two, since each remembers its last judgement.
    wanted, judged = Condition(condition), Condition(condition)
    check_name(solver)

    def body(attempt: Attempt) -> Effort:
        actor = attempt.actor
        while not is_so(actor, judged):
            start = actor.steps
            search = solve(
                actor.player, wanted, solver=solver, seed=actor.seed, resets=actor.may_reset
            )
            solution = yield from until(search, lambda: is_so(actor, judged))
            if solution is None or is_so(actor, judged):
                break
            # The solver goes by memory, and a door may have swung shut behind its back.
            if solution.outcome is Outcome.MET and (yield from watch(actor, wanted)) is False:
                yield from attempt.take_time(start)
            elif solution.outcome is Outcome.MET and is_so(actor, judged) is not False:
                break
            else:
                why = solution.reason or wanted.last_seen(actor.memory)
                return attempt.fail(
                    f"Could not achieve {condition}. {why}{correction(actor, judged)}"
                )
        while not (actor.memory.settled or attempt.is_spent):
            yield Wait()
        return True

    return Goal(f"achieve({condition})", body, _account=lambda actor: evidence(actor, judged))


def walk_to(position: Point, **details: object) -> Goal:
    """In a replay: steer the body to a position with raw controls, as a finding's plan says."""

    def body(attempt: Attempt, call: WalkTo) -> Effort:
        player = attempt.actor.player
        steps = returning.walk_to(call, lambda: player.memory.now.screen)
        return (yield from player.perform(call, steps)) or attempt.fail(f"{attempt.goal} failed.")

    return of_call(body, skill="walk_to", position=position, **details)


def pursue(entity: str, *, near: Point | None = None) -> Goal:
    """In a replay: explore and use all else, until a thing has been used or has opened."""

    def refuse(attempt: Attempt, call: Pursue) -> Effort:
        raise InputError(f"{attempt.goal} belongs in the plan of a retest. Here, write achieve().")

    return of_call(refuse, skill="pursue", entity=entity, near=near)
