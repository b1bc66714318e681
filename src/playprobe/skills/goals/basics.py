"""The goals that one skill meets."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from playprobe.core.entity import Affordance
from playprobe.core.errors import InputError, suggest
from playprobe.core.geometry import Point
from playprobe.core.options import explain
from playprobe.skills.goals.actor import Actor
from playprobe.skills.goals.attempt import Attempt, Effort, Goal
from playprobe.skills.goals.watching import perform
from playprobe.skills.plan import Call, GoTo, LookAt, Use, describe
from playprobe.skills.walking import travel

_CALLS: TypeAdapter[Call] = TypeAdapter(Call)
_TOUCHING = 0.25


def use(entity: str, *, near: Point | None = None, patience: float = 0.0) -> Goal:
    """Find a thing, walk up to it and use it. It uses nothing else to get there."""
    return of_call(skill="use", entity=entity, near=near, patience=patience)


def look_at(entity: str, *, near: Point | None = None) -> Goal:
    """Walk until a thing is in sight."""
    return of_call(skill="look_at", entity=entity, near=near)


def go_to(position: Point | str) -> Goal:
    """Walk to a point, or up to a thing; into it, if it is a trigger."""
    if isinstance(position, str):
        return Goal(f"go_to({position})", lambda attempt: _go_up_to(attempt, position))
    return of_call(skill="go_to", position=position)


def step_off(position: Point, *, towards: Point) -> Goal:
    """Walk to a point, and on from there whether or not there is a floor."""
    return of_call(skill="step_off", position=position, towards=towards)


def wait(seconds: float) -> Goal:
    return of_call(skill="wait", seconds=seconds)


def do(
    action: str,
    *,
    entity: str = "",
    towards: Point = (0, 0, 0),
    watching: Point | None = None,
    key: str = "",
    values: Sequence[float] = (),
    steps: int = 1,
) -> Goal:
    """A primitive action: move or turn `towards` a point, aim at or press an `entity`, or wait."""
    details = {"entity": entity, "towards": towards, "watching": watching, "key": key}
    return of_call(None, skill="do", action=action, values=values, steps=steps, **details)


def hold(
    controls: Sequence[str] = (),
    *,
    ticks: int = 1,
    rest: int = 0,
    at: str = "",
    pointer: tuple[float, float] | None = None,
    look: tuple[float, float] = (0, 0),
    text: str = "",
    limbs: Sequence[Mapping[str, Any]] = (),
) -> Goal:
    """Raw controls, as in the plan of a finding."""
    aims = {"at": at, "pointer": pointer, "look": look, "limbs": limbs}
    return of_call(None, skill="hold", controls=controls, ticks=ticks, rest=rest, text=text, **aims)


def of_call(body: Callable[[Attempt, Any], Effort] | None = None, **fields: object) -> Goal:
    try:
        call = _CALLS.validate_python(fields)
    except ValidationError as error:
        raise InputError(explain(error)) from error
    return Goal(describe(call), lambda attempt: (body or _carry_out)(attempt, call), _call=call)


def obstacle(actor: Actor, name: str | None) -> str:
    """Why a call that names this entity may have failed."""
    memory = actor.memory
    if not memory.now.alive:
        return "The player is dead."
    if name is None:
        return "No open way leads there."
    if name not in memory.entities:
        return f"{name} was never seen.{suggest(name, memory.entities)}"
    if name in memory.absent:
        return f"{name} is gone."
    if name not in actor.sightings:
        return f"{name} is in the scene, but was never in sight."
    return f"{name} was last seen at {actor.sightings[name].seen_at:.1f} s."


def _carry_out(attempt: Attempt, call: Call) -> Effort:
    actor, uses = attempt.actor, attempt.actor.uses
    while (yield from perform(actor, call)):
        # Otherwise it was a team mate who used it just then.
        if not isinstance(call, Use) or actor.uses > uses:
            return True
        yield from attempt.take_time(actor.steps)
    why = obstacle(actor, getattr(call, "entity", None))
    if isinstance(call, Use) and call.entity in actor.memory.entities:
        usable = call.entity in actor.memory.interactables
        why += " No open way leads to it, or it took no press." if usable else " It is not usable."
    return attempt.fail(f"{attempt.goal} failed. {why}")


def _go_up_to(attempt: Attempt, name: str) -> Effort:
    actor, memory = attempt.actor, attempt.actor.memory
    if name not in memory.entities:
        yield from perform(actor, LookAt(entity=name))
    if name not in memory.entities or name in memory.absent:
        return attempt.fail(f"{attempt.goal} failed. {obstacle(actor, name)}")

    def spots() -> set[Point]:
        is_trigger = Affordance.TRIGGER in memory.entities[name].affordances
        return memory.spots_beside(name, _TOUCHING) if is_trigger else memory.spots_beside(name)

    centre = memory.entities[name].box.centre
    if not (yield from perform(actor, GoTo(position=centre), travel(memory, spots, centre))):
        return attempt.fail(f"{attempt.goal} failed. {obstacle(actor, None)}")
    actor.player.plan[-1] = GoTo(position=memory.now.place or centre)
    return True
