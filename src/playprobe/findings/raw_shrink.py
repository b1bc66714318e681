"""Cuts a plan of raw controls down to the few inputs that matter.

Time often matters where an input does not, so calls are also replaced by waiting as long.
"""

from collections.abc import Callable, Iterator, Sequence

from playprobe.skills.plan import TAP_TICKS, Call, HoldControls, WalkTo, is_raw

Attempt = Callable[[list[Call]], list[Call] | None]
"""Replays a plan, and gives as much of it as it took to show what is sought, or else None."""

_TAILS = 1, 4, 16, 64
_SHORT = 5
_WAIT = HoldControls()


def shrink_raw(
    plan: list[Call],
    attempt: Attempt,
    shortcut: Sequence[Call] = (),
    anchor: Callable[[list[Call]], list[list[Call]]] = lambda plan: [],
) -> list[Call]:
    """`shortcut` is a quicker way to the scene in which the plan ends. See also `anchoring`."""
    refused: set[tuple[Call, ...]] = set()

    def accept(calls: list[Call]) -> bool:
        # A plan without a hold would not be known for a raw one.
        calls = _joined(calls if is_raw(calls) else [*calls, _WAIT])
        if calls == plan or tuple(calls) in refused:
            return False
        if (shown := attempt(calls)) is None:
            refused.add(tuple(calls))
            return False
        plan[:] = shown
        return True

    plan = list(plan)
    any(map(accept, (each for each in _guesses(plan[:], shortcut) if len(each) < len(plan))))
    if len(plan) > _SHORT and any(map(accept, anchor(plan[:]))):
        any(map(accept, (each for each in _from_anchors(plan[:]) if len(each) < len(plan))))
    while True:
        before, size = plan[:], max(1, len(plan) // 2)
        while size:
            _drop_stretches(plan, size, accept)
            size //= 2
        for index in reversed(range(len(plan))):
            while index < len(plan) and any(
                accept([*plan[:index], simpler, *plan[index + 1 :]])
                for simpler in _simpler(plan[index])
            ):
                pass
        if plan == before:
            return plan


def _guesses(plan: list[Call], shortcut: Sequence[Call]) -> Iterator[list[Call]]:
    yield []
    yield list(shortcut)
    for tail in _TAILS:
        yield [*shortcut, *plan[-tail:]]
    yield [*shortcut, _waiting(plan)]


def _from_anchors(plan: list[Call]) -> Iterator[list[Call]]:
    """Straight from the start of the last scene to one of the last anchors."""
    anchors = [(index, call.scene) for index, call in enumerate(plan) if isinstance(call, WalkTo)]
    of_the_scene = [index for index, scene in anchors if scene == anchors[-1][1]]
    for tail in _TAILS[:3]:
        if tail < len(of_the_scene):
            yield [*plan[: of_the_scene[0]], *plan[of_the_scene[-tail] :]]


def _drop_stretches(plan: list[Call], size: int, accept: Callable[[list[Call]], bool]) -> None:
    """From the end, since the beginning is mostly the way through the menus."""
    end = len(plan)
    while (end := min(end, len(plan))) > 0:
        start = max(0, end - size)
        head, stretch, rest = plan[:start], plan[start:end], plan[end:]
        if size > 1 and rest and not isinstance(rest[0], WalkTo):
            rest = [*[call for call in stretch if isinstance(call, WalkTo)][-1:], *rest]
        if not (rest and accept([*head, *rest])) and any(map(_is_hold, stretch)):
            accept([*head, _waiting(stretch), *rest])
        end = start


def _simpler(call: Call) -> Iterator[Call]:
    if not isinstance(call, HoldControls):
        return
    changes: list[dict[str, object]] = [
        {"controls": tuple(other for other in call.controls if other != control)}
        for control in call.controls
    ]
    changes += [{"at": "", "pointer": None}, {"look": (0, 0)}, {"text": ""}]
    changes += [
        {"limbs": tuple(other for other in call.limbs if other != limb)} for limb in call.limbs
    ]
    if call.controls and (call.ticks > TAP_TICKS or not call.rest):
        changes.append({"ticks": TAP_TICKS - 1, "rest": max(1, call.rest)})
    changes += [{"rest": call.rest // 4}] * (call.rest > 2 * TAP_TICKS)
    changes += [{"ticks": call.ticks // 2}] * (call.ticks > 4 * TAP_TICKS and not call.text)
    yield from filter(call.__ne__, (call.model_copy(update=change) for change in changes))


def _is_hold(call: Call) -> bool:
    return isinstance(call, HoldControls)


def _waiting(calls: Sequence[Call]) -> HoldControls:
    ticks = sum(call.ticks + call.rest for call in calls if isinstance(call, HoldControls))
    return HoldControls(ticks=max(1, ticks))


def _joined(calls: list[Call]) -> list[Call]:
    """Neighbours that together are one hold become one call. The game cannot tell."""
    joined: list[Call] = []
    for call in calls:
        last = joined[-1] if joined else None
        if not (isinstance(call, HoldControls) and isinstance(last, HoldControls)):
            joined.append(call)
        elif _is_plain(call) and not call.controls and (last.rest or last.ticks > 1):
            joined[-1] = last.model_copy(update={"rest": last.rest + call.ticks + call.rest})
        elif (
            _is_plain(call) and _is_plain(last) and call.controls == last.controls and not last.rest
        ):
            joined[-1] = call.model_copy(update={"ticks": last.ticks + call.ticks})
        else:
            joined.append(call)
    return joined


def _is_plain(call: HoldControls) -> bool:
    return call == HoldControls(controls=call.controls, ticks=call.ticks, rest=call.rest)
