"""The goals for what is more than a press: holding things, keys, and an app's ways to move."""

from playprobe.core.geometry import Point
from playprobe.skills.goals.attempt import Goal
from playprobe.skills.goals.basics import of_call


def drag(entity: str, *, by: Point, near: Point | None = None, patience: float = 0.0) -> Goal:
    """Take hold of a thing, pull it `by` so many metres along each axis, and let go."""
    return of_call(skill="drag", entity=entity, by=by, near=near, patience=patience)


def carry(
    entity: str,
    to: str,
    *,
    near: Point | None = None,
    to_near: Point | None = None,
    patience: float = 0.0,
) -> Goal:
    """Pick a thing up, walk to another, and let go of it there."""
    return of_call(
        skill="carry", entity=entity, to=to, near=near, to_near=to_near, patience=patience
    )


def take(entity: str, *, near: Point | None = None, patience: float = 0.0) -> Goal:
    """Pick a thing up and keep it, where other things can be used meanwhile."""
    return of_call(skill="take", entity=entity, near=near, patience=patience)


def put_down(position: Point, *, at: Point) -> Goal:
    """Walk to a point, and leave what was taken at one beside it."""
    return of_call(skill="put_down", position=position, at=at)


def press_key(key: str) -> Goal:
    """Press a key such as `Space`, or a controller's button such as `a-button`."""
    return of_call(skill="press_key", key=key)


def steer_to(position: Point) -> Goal:
    """Go to a point with the thumbstick."""
    return of_call(skill="steer_to", position=position)


def teleport_to(position: Point) -> Goal:
    """Aim a teleport at a point on the floor. The app decides where the player lands."""
    return of_call(skill="teleport_to", position=position)
