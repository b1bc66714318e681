"""Plans: what an agent did, as skill calls that name entities."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from itertools import groupby
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, model_serializer

from playprobe.core.action import TICKS_PER_SECOND, Action, Detail, Hold, Step, Wait, name_of
from playprobe.core.geometry import Point
from playprobe.core.headset import Limb
from playprobe.core.screen import LEFT_BUTTON

Seconds = Annotated[float, Field(ge=0, le=86_400)]
Metres = Annotated[float, Field(ge=-100, le=100)]
Ticks = Annotated[int, Field(ge=0, le=86_400 * TICKS_PER_SECOND)]

TAP_TICKS = 4
"""A hold that is no longer reads as a press or a click."""

_ACTIONS = {kind.__name__.lower(): kind for kind in get_args(Action)}


class _Call(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    agent: str = Field(default="", exclude=True)
    """Who makes it in a team's plan. By default the world's first agent."""
    together: bool = Field(default=False, exclude=True)
    """Whether it shares its turn with the call before, so that both press at the same instant."""


class Use(_Call):
    skill: Literal["use"] = "use"
    entity: str
    near: Point | None = None
    """Where to search first."""
    patience: Seconds = 0.0
    """How long to wait for it if it is not there."""


class Drag(_Call):
    """Take hold of an entity, pull it along a vector, and let go."""

    skill: Literal["drag"] = "drag"
    entity: str
    by: tuple[Metres, Metres, Metres]
    near: Point | None = None
    patience: Seconds = 0.0


class Carry(_Call):
    """Pick an entity up, and let go of it at another."""

    skill: Literal["carry"] = "carry"
    entity: str
    to: str
    near: Point | None = None
    to_near: Point | None = None
    patience: Seconds = 0.0


class Take(_Call):
    """Pick an entity up and keep it, in a world with `Traits.pocket`."""

    skill: Literal["take"] = "take"
    entity: str
    near: Point | None = None
    patience: Seconds = 0.0


class PutDown(_Call):
    """Walk to `position`, and leave what was taken `at` a spot beside it."""

    skill: Literal["put_down"] = "put_down"
    position: Point
    at: Point


class PressKey(_Call):
    skill: Literal["press_key"] = "press_key"
    key: str


class SteerTo(_Call):
    skill: Literal["steer_to"] = "steer_to"
    position: Point


class TeleportTo(_Call):
    skill: Literal["teleport_to"] = "teleport_to"
    position: Point


class LookAt(_Call):
    skill: Literal["look_at"] = "look_at"
    entity: str
    near: Point | None = None


class GoTo(_Call):
    skill: Literal["go_to"] = "go_to"
    position: Point


class StepOff(_Call):
    skill: Literal["step_off"] = "step_off"
    position: Point
    towards: Point


class Pause(_Call):
    skill: Literal["wait"] = "wait"
    seconds: Seconds


class Pursue(_Call):
    """Explore and use all else, until an entity has been used or has opened."""

    skill: Literal["pursue"] = "pursue"
    entity: str
    near: Point | None = None


class Do(_Call):
    """A primitive action, for a failure that no skill brings about."""

    skill: Literal["do"] = "do"
    action: Literal[
        "move",
        "turn",
        "aim",
        "press",
        "grab",
        "bring",
        "release",
        "steer",
        "teleport",
        "key",
        "input",
        "wait",
    ]
    entity: str = ""
    key: str = ""
    towards: Point = (0, 0, 0)
    watching: Point | None = None
    values: tuple[float, ...] = ()
    steps: int = Field(default=1, ge=1, le=1_000_000)

    def primitive(self) -> Action:
        kind = _ACTIONS[self.action]
        action: Action = kind(*(getattr(self, field.name) for field in fields(kind)))
        return action


class HoldControls(_Call):
    """Raw controls, with the fields of `Hold`."""

    skill: Literal["hold"] = "hold"
    controls: tuple[str, ...] = ()
    ticks: Annotated[Ticks, Field(ge=1)] = 1
    rest: Ticks = 0
    at: str = ""
    pointer: tuple[float, float] | None = None
    look: tuple[float, float] = (0, 0)
    text: str = ""
    limbs: tuple[Limb, ...] = ()

    @classmethod
    def of(cls, hold: Hold) -> "HoldControls":
        own = ((name, getattr(hold, name), default) for name, default in _HELD.items())
        return cls(**{name: value for name, value, default in own if value != default})

    def primitive(self) -> Hold:
        return Hold(**{name: getattr(self, name) for name in _HELD}, detail=Detail.POSE)

    @model_serializer
    def _without_defaults(self) -> dict[str, object]:
        own = ((name, getattr(self, name), default) for name, default in _HELD.items())
        changed = {name: value for name, value, was in own if value != was}
        limbs = [
            {f.name: value for f in fields(limb) if (value := getattr(limb, f.name)) != f.default}
            for limb in self.limbs
        ]
        return {"skill": self.skill} | changed | ({"limbs": limbs} if limbs else {})


class Steering(BaseModel):
    """What the avatar has learned of a body's controls. See `avatar.handling.Handling`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    frame: Literal["view", "world", "heading"] = "world"
    movers: tuple[tuple[str, float, float], ...] = Field(min_length=1)
    turners: tuple[tuple[str, float], ...] = ()
    jump: str = ""
    jump_height: float = 0.0
    per_pixel: tuple[float, float] = (0, 0)
    """Radians of yaw and of pitch."""


class WalkTo(_Call):
    """Steer the body to a position with raw controls, by whatever way is open."""

    skill: Literal["walk_to"] = "walk_to"
    position: Point
    near: str = ""
    """The thing that was there, for people to read."""
    scene: str = ""
    facing: tuple[float, float] = (0, 0)
    """The camera's yaw and pitch there, where the mouse turns it."""
    steering: Steering


_HELD = {field.name: field.default for field in fields(Hold) if field.compare}

Handling = Use | Drag | Carry | Take
"""The calls that do something to an entity."""
Interaction = Handling | PutDown | PressKey
Call = Annotated[
    Interaction
    | LookAt
    | GoTo
    | SteerTo
    | TeleportTo
    | StepOff
    | Pause
    | Pursue
    | Do
    | HoldControls
    | WalkTo,
    Field(discriminator="skill"),
]


def by(agent: str, call: Call, *, together: bool = False) -> Call:
    return call.model_copy(update={"agent": agent, "together": together})


def turns(plan: Iterable[Call], first: str = "") -> list[dict[str, Call]]:
    """The calls that run side by side, by agent. `first` is the name of the world's first."""
    found: list[dict[str, Call]] = []
    for call in plan:
        agent = call.agent or first
        if not (call.together and found) or agent in found[-1]:
            found.append({})
        found[-1][agent] = call
    return found


def from_turns(plan: Iterable[Mapping[str, Call]]) -> list[Call]:
    return [
        by(agent, call, together=index > 0)
        for turn in plan
        for index, (agent, call) in enumerate(turn.items())
    ]


def describe(call: Call) -> str:
    """A call as people read it, such as `use(lever2)` or `bob: use(lever2)`."""
    who = f"{_quoted(call.agent)}{' at the same time' * call.together}: " if call.agent else ""
    return who + _as_text(call)


def _as_text(call: Call) -> str:
    match call:
        case HoldControls():
            return _hold_as_text(call)
        case Use() | Take() | LookAt() | Pursue():
            argument = _quoted(call.entity)
        case PressKey():
            argument = _quoted(call.key)
        case WalkTo():
            argument = (
                f"{_quoted(call.near)}{' at ' * bool(call.near)}{_coordinates(call.position)}"
            )
        case PutDown():
            argument = _coordinates(call.at)
        case Drag():
            argument = f"{_quoted(call.entity)}, by {_coordinates(call.by)}"
        case Carry():
            argument = f"{_quoted(call.entity)}, {_quoted(call.to)}"
        case GoTo() | SteerTo() | TeleportTo():
            argument = _coordinates(call.position)
        case StepOff():
            argument = _coordinates(call.towards)
        case Pause(seconds=seconds):
            argument = f"{seconds:g} s"
        case Do():
            return f"{call.action}({_aim(call)})" + f" for {call.steps} steps" * (call.steps > 1)
    return f"{call.skill}({argument})"


def _hold_as_text(call: HoldControls) -> str:
    """Such as `click(Start)`, `press(jump)` or `hold(jump, right, 0.4 s), wait(1 s)`."""
    spot = "({:g}, {:g})".format(*call.pointer) if call.pointer else ""
    target = " at ".join(filter(None, (_quoted(call.at), spot)))
    held, is_tap = [*map(_quoted, call.controls)], call.ticks <= TAP_TICKS and call.rest > 0
    is_click = is_tap and call.controls == (LEFT_BUTTON,)
    parts = [f"click({target})"] if is_click else [f"point({target})"] if target else []
    parts += map(_limb_as_text, call.limbs)
    parts += ["look({:g}, {:g})".format(*call.look)] * any(call.look)
    parts += [f"type({json.dumps(call.text)})"] * bool(call.text)
    if held and not is_click:
        lasting = "" if is_tap else f", {_seconds(call.ticks)}"
        parts.append(f"{'press' if is_tap else 'hold'}({', '.join(held)}{lasting})")
    if (idle := call.rest + call.ticks * (not held)) > TAP_TICKS or not parts:
        parts.append(f"wait({_seconds(idle)})")
    return ", ".join(parts)


def _limb_as_text(limb: Limb) -> str:
    """Such as `touch(left, key)` or `swing(right, turned 0, 0, 90)`."""
    verb = "touch" if limb.touches else "swing" if limb.glides else "aim"
    details = {
        _quoted(limb.at): limb.at,
        f"at {_coordinates(limb.spot or (0, 0, 0))}": limb.spot,
        f"by {_coordinates(limb.offset)}": any(limb.offset),
        f"turned {_coordinates(limb.turn)}": any(limb.turn),
        f"{limb.taps} taps": limb.taps,
    }
    return f"{verb}({', '.join([limb.name, *filter(details.get, details)])})"


def _seconds(ticks: int) -> str:
    return f"{round(ticks / TICKS_PER_SECOND, 2):g} s"


def is_raw(plan: Iterable[Call]) -> bool:
    return any(isinstance(call, HoldControls | WalkTo) for call in plan)


def _aim(call: Do) -> str:
    if call.action == "input":
        return ", ".join(f"{value:zg}" for value in call.values)
    if hasattr(call.primitive(), "towards"):
        return _coordinates(call.towards)
    return _quoted(call.entity or call.key)


def as_calls(steps: Iterable[Step]) -> list[Call]:
    calls: list[Call] = []
    for step, run in groupby(steps):
        count = len(list(run))
        if isinstance(step, Hold):
            calls += [HoldControls.of(step)] * count
            continue
        if not isinstance(step, dict):
            calls.append(_do(step, count))
            continue
        busy = {name: _do(each, count) for name, each in step.items() if each != Wait()}
        calls += from_turns([busy]) or [_do(Wait(), count)]
    return calls


def _do(action: Action, steps: int) -> Call:
    return Do.model_validate({"action": name_of(action), "steps": steps, **asdict(action)})


def interactions(plan: Iterable[Call]) -> int:
    return sum(
        call.steps
        if isinstance(call, Do) and call.action in ("press", "grab", "key", "input")
        else isinstance(call, Interaction)
        or (isinstance(call, HoldControls) and any(call.controls))
        for call in plan
    )


def rounded(point: Point) -> Point | None:
    """To the centimetre, for a file that people read."""
    x, y, z = point
    return (round(x, 2), round(y, 2), round(z, 2)) if math.isfinite(x + y + z) else None


def _quoted(name: str) -> str:
    return name if name.isprintable() else json.dumps(name)


def _coordinates(point: Point) -> str:
    return ", ".join(f"{round(coordinate, 2):zg}" for coordinate in point)
