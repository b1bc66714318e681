"""Puts `walk_to` calls into a raw plan, so that each input is made from where it was first made.

Steering is most of a plan, and no single hold of it can go without leading all later ones astray.
With such anchors, whole stretches can.
"""

import math
import time
from collections.abc import Mapping

from playprobe.agents.replayer import Replayer
from playprobe.core.action import Detail
from playprobe.core.screen import Screen
from playprobe.session.session import Session
from playprobe.skills.plan import Call, HoldControls, Steering, WalkTo, interactions, rounded

_BESIDE = 2.0


def anchored(
    plan: list[Call], session: Session, steering: Mapping[str, Steering], deadline: float
) -> list[list[Call]]:
    """Two such plans: of the calls after which something happened, and of all. Or else none."""
    screens = _screens(plan, session, deadline) if steering else []
    anchors = [_anchor(screen, steering) for screen in screens]
    if len(screens) <= len(plan) or not any(anchors):
        return []
    eventful: list[Call] = []
    whole: list[Call] = []
    happened = [_is_eventful(*screens[index : index + 2]) for index in range(len(plan))]
    happened[-1] = True
    for index, call in enumerate(plan):
        here, there = anchors[index : index + 2]
        _append(whole, here, call)
        if here and there and _only_steers(call, here.steering):
            _append(eventful, there if happened[index] else None)
        # An input may take a moment to show.
        elif happened[index] or (happened[index + 1] and interactions([call])):
            _append(eventful, here, _let_go(call))
        elif screens[index].pose is None or screens[index].is_paused:
            _append(eventful, None, call)
    return [eventful, whole]


def _screens(plan: list[Call], session: Session, deadline: float) -> list[Screen]:
    """Before each call, and after the last."""
    session.least_detail, screens = max(session.least_detail, Detail.SCREEN), []
    if all(isinstance(call, HoldControls) for call in plan):
        for _ in session.drive(Replayer(session.traits, plan, 0, pursues=False)):
            screens.append(session.now.screen or Screen())
            if len(screens) > len(plan) or time.monotonic() > deadline:
                break
    return screens


def _anchor(screen: Screen, steering: Mapping[str, Steering]) -> WalkTo | None:
    pose = screen.pose
    if not (pose and (known := steering.get(pose.body)) and (position := rounded(pose.position))):
        return None
    if screen.is_paused or (known.jump and not pose.is_grounded):
        return None
    gaps = ((math.dist(position, thing.position), thing.id) for thing in screen.things)
    gap, near = min(gaps, default=(math.inf, ""))
    return WalkTo(
        position=position,
        near=near if gap < _BESIDE * pose.size else "",
        scene=screen.scene,
        facing=(pose.view, pose.pitch) if any(known.per_pixel) else (0, 0),
        steering=known,
    )


def _is_eventful(before: Screen, after: Screen) -> bool:
    looks = [(each.scene, each.is_paused, _buttons(each)) for each in (before, after)]
    return bool(after.ran or after.variables) or looks[0] != looks[1]


def _buttons(screen: Screen) -> set[str]:
    return {widget.id for widget in screen.widgets if widget.kind != "area"}


def _let_go(call: Call) -> Call:
    """Or the next call that is kept might not press the same control anew."""
    is_held = isinstance(call, HoldControls) and call.controls and not call.rest
    return call.model_copy(update={"rest": 1}) if is_held else call


def _only_steers(call: Call, steering: Steering) -> bool:
    steers = {name for name, *_ in (*steering.movers, *steering.turners)} | {steering.jump}
    return (
        isinstance(call, HoldControls) and bool(call.controls) and steers.issuperset(call.controls)
    )


def _append(plan: list[Call], anchor: WalkTo | None, *calls: Call) -> None:
    last = next((call for call in reversed(plan[-8:]) if isinstance(call, WalkTo)), None)
    plan += [anchor] if anchor and (anchor != last or not calls) else []
    plan += calls
